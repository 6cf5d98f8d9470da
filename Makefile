PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
# Compiling only the modules that are imported takes a minute off the install.
unexport PYTHONDONTWRITEBYTECODE

NEWEST_VENV ?= build/newest
NEWEST_PYTHON ?= $(shell for minor in $$(seq 30 -1 11); do \
	python3.$$minor -c '' 2>/dev/null && echo python3.$$minor && break; done)

.PHONY: demo test lint newest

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

# What a user gets today: the wheel, with the newest libraries and no constraints.txt.
newest:
	test -x $(NEWEST_VENV)/bin/python || $(NEWEST_PYTHON) -m venv $(NEWEST_VENV)
	$(NEWEST_VENV)/bin/python -m pip install --quiet --upgrade build
	rm -rf $(NEWEST_VENV)/dist
	$(NEWEST_VENV)/bin/python -m build --outdir $(NEWEST_VENV)/dist > $(NEWEST_VENV)/build.log
	$(NEWEST_VENV)/bin/python -m pip uninstall --quiet --yes fsrl_plugins
	$(NEWEST_VENV)/bin/python -m pip install --quiet --upgrade --upgrade-strategy eager $(NEWEST_VENV)/dist/*.whl
	$(NEWEST_VENV)/bin/python tests/run_readme.py

$(INSTALLED): setup.cfg setup.py constraints.txt $(wildcard upstream/*.* upstream/added/*.py upstream/patches/*)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@
