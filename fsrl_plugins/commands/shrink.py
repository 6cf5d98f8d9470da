import argparse
import json
import shutil
import tarfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from allennlp.commands import Subcommand
from allennlp.common import Params
from allennlp.common.meta import META_NAME
from allennlp.common.params import remove_keys_from_params
from allennlp.models.archival import CONFIG_NAME, load_archive

from fsrl_plugins.archive import ASSETS, locate, unpacked
from fsrl_plugins.commands.common import NewCommand, refuse_to_overwrite
from fsrl_plugins.formats import lexicons
from fsrl_plugins.formats.files import staged
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.models import FrameParser
from fsrl_plugins.modules.int8 import shrink_weights


@Subcommand.register("shrink")
class Shrink(NewCommand):
    """Copy an archive with its weights in int8, at about a fifth of the size."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("archive", help="a model archive or a run folder")
        parser.add_argument("output_file", help="the archive to write")
        parser.add_argument("-o", "--overrides", default="", help="settings to store in the copy")

    def run(self, args: argparse.Namespace) -> None:
        refuse_to_overwrite(args.output_file, str(locate(args.archive)))
        with unpacked(args.archive) as source, TemporaryDirectory() as folder:
            _copy(source, Path(folder), args.overrides)
            with staged(Path(args.output_file)) as partial, tarfile.open(partial, "w:gz") as tar:
                for path in sorted(Path(folder).iterdir()):
                    tar.add(path, path.name, filter=_anonymous)


def _copy(source: Path, copy: Path, overrides: str) -> None:
    archive = load_archive(source, overrides=overrides)
    torch.save(shrink_weights(archive.model.state_dict()), copy / "weights.th")
    config = archive.config.as_dict(quiet=True)
    remove_keys_from_params(Params(config["model"]))
    (copy / CONFIG_NAME).write_text(json.dumps(config, indent=2))
    shutil.copy(source / META_NAME, copy)
    for name in (ASSETS, "vocabulary"):
        shutil.copytree(source / name, copy / name, ignore=shutil.ignore_patterns(".lock"))
    if isinstance(archive.model, FrameParser):
        # What it needs of the definitions is in its weights.
        entries = archive.model.lexicon.values()
        bare = Lexicon.of(replace(entry, definition=(), role_definitions={}) for entry in entries)
        (copy / ASSETS / lexicons.ASSET).write_text(bare.to_json())


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)
