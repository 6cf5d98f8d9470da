import argparse

from allennlp.commands import Subcommand

from fsrl_plugins.commands.common import NewCommand
from fsrl_plugins.predictors import load


@Subcommand.register("serve", exist_ok=True)
class Serve(NewCommand):
    """Answer POST /predict and /predict_batch over HTTP."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("archive", help="a model archive, frames-en or propbank-en")
        parser.add_argument("--port", type=int, default=8000)

    def run(self, args: argparse.Namespace) -> None:
        import uvicorn

        from fsrl_plugins.server.app import create_app

        uvicorn.run(create_app(load(args.archive)), port=args.port, access_log=False)
