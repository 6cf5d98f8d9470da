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
from allennlp.models.archival import CONFIG_NAME

from fsrl_plugins import format_1
from fsrl_plugins.annotations import Task
from fsrl_plugins.archive import locate, unpacked
from fsrl_plugins.assets import ASSETS, LEXICONS, Assets
from fsrl_plugins.commands.common import NewCommand, refuse_to_overwrite
from fsrl_plugins.formats.files import staged
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.models import OnePassParser
from fsrl_plugins.modules.int8 import shrink_weights
from fsrl_plugins.predictors.loading import load_folder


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
    archive = load_folder(source, overrides=overrides)
    torch.save(shrink_weights(archive.model.state_dict()), copy / "weights.th")
    config = archive.config.as_dict(quiet=True)
    remove_keys_from_params(Params(config["model"]))
    shutil.copy(source / META_NAME, copy)
    for name in (ASSETS, "vocabulary"):
        shutil.copytree(source / name, copy / name, ignore=shutil.ignore_patterns(".lock"))
    format_1.upgrade_assets(config["model"], copy)
    config["model"] = format_1.current_model(config["model"])
    (copy / CONFIG_NAME).write_text(json.dumps(config, indent=2))
    if isinstance(archive.model, OnePassParser):
        for task in archive.model.tasks:
            bare = _without_definitions(Assets(str(copy)).lexicon(task, None), task)
            (copy / ASSETS / LEXICONS[task]).write_text(bare.to_json())


def _without_definitions(lexicon: Lexicon, task: Task) -> Lexicon:
    """What the parser needs of them is in its weights. PropBank's short role labels are output."""
    return Lexicon.of(
        replace(
            entry,
            definition=(),
            role_definitions=entry.role_definitions if task is Task.PROPBANK else {},
        )
        for entry in lexicon.values()
    )


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)
