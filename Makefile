PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# Compiling only the modules that are imported takes a minute off the install.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint

demo: $(INSTALLED)
	$(BIN)/allennlp train training_configs/demo.jsonnet --force
	$(BIN)/allennlp evaluate runs/demo/model.tar.gz 'fixtures/framenet#test'
	$(BIN)/allennlp predict runs/demo/model.tar.gz fixtures/input.jsonl --output-file runs/demo/output.jsonl --silent
	echo 'Mara sold the boat to Ivo.' | $(BIN)/allennlp predict frames-en - > runs/demo/frames-en.jsonl
	@$(BIN)/allennlp show runs/demo/frames-en.jsonl

test: lint
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(INSTALLED): setup.cfg setup.py constraints.txt $(wildcard upstream/*.* upstream/patches/*)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
