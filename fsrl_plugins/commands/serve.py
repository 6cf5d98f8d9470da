import argparse
import signal
import sys
from contextlib import suppress

from allennlp.commands import Subcommand

from fsrl_plugins.commands.common import NewCommand, positive
from fsrl_plugins.errors import InputError
from fsrl_plugins.predictors import load
from fsrl_plugins.server import Limits


@Subcommand.register("serve", exist_ok=True)
class Serve(NewCommand):
    """Answer POST /predict and /predict_batch over HTTP."""

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add, limits = parser.add_argument, Limits()
        add("archive", help="a model archive, frames-en or propbank-en")
        add("--host", default="127.0.0.1", help="the address to listen on")
        add("--port", type=int, default=8000, help="0 takes any free one")
        add("--allow-host", action="append", metavar="NAME", help="another name to answer to")
        add("--max-body", type=positive, default=limits.body_bytes, help="in bytes")
        add("--max-queue", type=positive, default=limits.queue, help="in unanswered requests")
        add("--tasks", help="frames, propbank, or frames,propbank (default = the model's)")
        add("--spacy-model", help="a spaCy pipeline, for a model that needs tags and trees")
        add("--cuda-device", type=int, help="-1 for the CPU (default = a GPU where there is one)")
        add("-o", "--overrides", default="", help="settings to change, as JSON")

    def run(self, args: argparse.Namespace) -> None:
        try:
            from fsrl_plugins.server.listening import create_server, is_loopback, listen, url_of
        except ModuleNotFoundError as error:
            cause = f"this needs {error.name}: pip install 'fsrl_plugins[serve]'"
            raise InputError(cause) from None

        with listen(args.host, args.port) as listener:
            tasks = None if args.tasks is None else args.tasks.split(",")
            options = {"tasks": tasks, "spacy_model": args.spacy_model}
            predictor = load(args.archive, args.cuda_device, args.overrides, **options)
            checks_host = args.allow_host or is_loopback(listener)
            hosts = [args.host, *(args.allow_host or ())] if checks_host else None
            server = create_server(predictor, Limits(args.max_body, args.max_queue), hosts)
            # uvicorn finishes what it has accepted, and then raises the signal again.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                print(f"listening on {url_of(listener)}", file=sys.stderr, flush=True)
                server.run([listener])
