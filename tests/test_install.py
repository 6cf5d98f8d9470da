"""The wheel, built from the sdist as a release would be, and run away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile

from tests.run_readme import noise, steps
from tests.support import ROOT, allennlp


def test_the_wheel_holds_allennlp_and_the_examples(tmp_path):
    generated = shutil.ignore_patterns(".*", "runs", "build", "dist", "*.egg-info", "__pycache__")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=generated)
    subprocess.run(
        [sys.executable, "-m", "build", "-o", tmp_path, source], check=True, capture_output=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    site = tmp_path / "site"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert (site / "allennlp/LICENSE").exists()
    assert (site / "fsrl_plugins/pretrained/frames-en.tar.gz").exists()
    assert (site / "fsrl_plugins/views/templates/page.html").exists()
    assert (site / "allennlp_models/structured_prediction/tools/srl-eval.pl").exists()

    code = (
        "import allennlp, allennlp.__main__, fsrl_plugins;"
        "print(allennlp.__file__, fsrl_plugins.__file__); allennlp.__main__.run()"
    )
    variables = {**os.environ, "PYTHONPATH": str(site)}
    printed = subprocess.check_output(
        [sys.executable, "-c", code, "examples", "copy"], cwd=tmp_path, env=variables, text=True
    )
    assert printed.count(str(site)) == 2

    def files(root):
        found = (
            path for name in ("training_configs", "fixtures") for path in (root / name).rglob("*")
        )
        return {path.relative_to(root) for path in found if "__pycache__" not in path.parts}

    assert files(tmp_path / "copy") == files(ROOT)


def test_examples_overwrites_nothing(tmp_path):
    assert allennlp("examples", tmp_path).error is None
    (tmp_path / "training_configs/demo.jsonnet").write_text("mine")
    assert "already exists" in allennlp("examples", tmp_path).error
    assert (tmp_path / "training_configs/demo.jsonnet").read_text() == "mine"


def test_the_readme_check_finds_the_commands_and_tells_progress_from_noise():
    readme = "```sh\npip install .\n# Then:\nA=1 \\\n  allennlp score 'x#dev' y  # both\n```\n"
    assert [shown for shown, _ in steps(readme)] == ["A=1   allennlp score 'x#dev' y"]
    stderr = (
        "\r 50%|##  | 1/2 [00:01<00:01,  1.00it/s]\r3 lines [00:02,  1.50s/ lines]\n"
        "2027-01-02 10:00:00,000 - INFO - a - b\nnanobind: leaked 2 types!\n"
    )
    assert noise(stderr) == ["nanobind: leaked 2 types!"]
