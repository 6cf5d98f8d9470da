"""Keeps the libraries' logs from burying ours."""

import logging
import os

import transformers

# Tells the processes that a command spawns to be as quiet as it is.
QUIET_VARIABLE = "FSRL_QUIET_LIBRARIES"


def quieten() -> None:
    if os.environ.get("ALLENNLP_DEBUG") or os.environ.get("ALLENNLP_LOG_LEVEL"):
        return
    os.environ[QUIET_VARIABLE] = "1"
    for library in ("allennlp", "cached_path", "filelock", "httpx", "httpx2"):
        logging.getLogger(library).setLevel(logging.WARNING)
    logging.getLogger("allennlp.training.gradient_descent_trainer").addFilter(_is_news)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()


def set_up_on_import() -> None:
    # Replacing a subcommand is logged, which would open the output of every command.
    for name in ("registrable", "plugins"):
        logging.getLogger(f"allennlp.common.{name}").setLevel(logging.WARNING)
    if os.environ.get(QUIET_VARIABLE):
        quieten()


def _is_news(record: logging.LogRecord) -> bool:
    """The trainer warns on every run that has no `patience`."""
    return "patience was set to None" not in str(record.msg)
