"""
Runs the README's commands and Python in an empty folder, with the package that this Python has
installed. Fixtures stand in for the corpora and the encoder, so it needs no network.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "fixtures"
# These install the package, need a clone, or run until they are stopped.
LEFT_OUT = re.compile(r"pip |make |curl |allennlp serve ")
# A tqdm bar, a tqdm count, or a log line that is not a warning.
PROGRESS = re.compile(r".*\[\d+:\d\d.*(/s|s/).*\]|[\d-]+ [\d:,]+ - INFO - .*|")
# True of the fixtures, and not of the corpus that they stand in for.
STAND_INS = re.compile(r".* has only 1 of the \d+ standard \w+ documents")


def steps(readme):
    """What to show and what to run, for each command and each block of Python."""
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", readme, re.DOTALL | re.MULTILINE):
        if language == "python":
            yield "(the Python example)", [sys.executable, "-c", block]
        elif language == "sh":
            for line in block.replace("\\\n", "").splitlines():
                command = re.sub(r"(^|\s+)#.*", "", line)
                if command and not LEFT_OUT.match(command):
                    yield command, ["bash", "-o", "pipefail", "-c", _shortened(command)]


def _shortened(command):
    if "allennlp train " not in command:
        return command
    overrides = {"trainer.num_epochs": 2}
    if "frame_parser_fn17" in command:
        command = f"FSRL_ENCODER=fixtures/tiny_bert {command}"
        overrides["trainer.no_grad"] = []  # That would be all of so small an encoder.
    return f"{command} --overrides '{json.dumps(overrides)}'"


def noise(stderr):
    lines = re.split(r"[\r\n]", stderr.replace("\x1b[A", ""))
    return [
        line for line in lines if not (PROGRESS.fullmatch(line.strip()) or STAND_INS.match(line))
    ]


def _stand_in_for_corpora(folder):
    shutil.copytree(FIXTURES / "framenet", folder / "nltk_data/corpora/framenet_v17")
    for name, fixture in {"train": "train", "dev": "dev", "test": "dev"}.items():
        source = FIXTURES / f"conll/up1-english-{fixture}.conllu"
        shutil.copy(source, folder / f"en_ewt-up-{name}.conllu")


def main():
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{variables['PATH']}"
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        _stand_in_for_corpora(Path(folder))
        variables |= {"NLTK_DATA": f"{folder}/nltk_data", "HF_HUB_OFFLINE": "1"}
        for shown, arguments in steps((ROOT / "README.md").read_text("utf-8")):
            done = subprocess.run(
                arguments, cwd=folder, env=variables, input="", capture_output=True, text=True
            )
            problems = noise(done.stderr) + [f"status {done.returncode}"] * bool(done.returncode)
            print("FAILED" if problems else "ok    ", shown, flush=True)
            sys.stdout.writelines(f"       {problem}\n" for problem in problems)
            failures += bool(problems)
    sys.exit(f"{failures} of the README's steps failed" if failures else 0)


if __name__ == "__main__":
    main()
