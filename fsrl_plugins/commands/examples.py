import argparse
import shutil
from pathlib import Path

from allennlp.commands import Subcommand

from fsrl_plugins.commands.common import NewCommand
from fsrl_plugins.errors import InputError

_FOLDERS = ("training_configs", "fixtures")


@Subcommand.register("examples")
class Examples(NewCommand):
    """Copy training_configs/ and fixtures/ into a folder."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, nargs="?", default=".", help="where to put them")

    def run(self, args: argparse.Namespace) -> None:
        package = Path(__file__).resolve().parents[1]
        # A wheel holds the folders inside the package, and a checkout beside it.
        source = package if (package / _FOLDERS[0]).exists() else package.parent
        for name in _FOLDERS:
            if (args.folder / name).exists():
                raise InputError("already exists; name another folder", str(args.folder / name))
        for name in _FOLDERS:
            shutil.copytree(source / name, args.folder / name)
            print(args.folder / name)
