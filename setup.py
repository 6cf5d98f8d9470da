"""Lists the packages, which is the one thing setup.cfg cannot do: AllenNLP is assembled first."""

import runpy

from setuptools import find_namespace_packages, setup

ASSEMBLED = "upstream/assembled"
FOLDERS = {
    "fsrl_plugins": "fsrl_plugins",
    "fsrl_plugins.fixtures": "fixtures",
    "fsrl_plugins.training_configs": "training_configs",
    "fsrl_spacy": "fsrl_spacy",
    "allennlp": f"{ASSEMBLED}/allennlp",
    "allennlp_models": f"{ASSEMBLED}/allennlp_models",
}

runpy.run_path("upstream/assemble.py")["assemble"]()

subpackages = [
    f"{package}.{name}"
    for package, folder in FOLDERS.items()
    for name in find_namespace_packages(folder, exclude=["*__pycache__"])
]
setup(packages=[*FOLDERS, *subpackages], package_dir=FOLDERS)
