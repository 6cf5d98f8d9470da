"""Keeps the libraries' logs from burying ours. Only commands do this, never a library call."""

import logging
import os
import sys

# Tells the processes that a command spawns to be as quiet as it is.
QUIET_VARIABLE = "FSRL_QUIET_LIBRARIES"


def quieten() -> None:
    if os.environ.get("ALLENNLP_DEBUG") or os.environ.get("ALLENNLP_LOG_LEVEL"):
        return
    os.environ[QUIET_VARIABLE] = "1"
    for library in ("allennlp", "cached_path", "filelock", "httpx", "httpx2"):
        logging.getLogger(library).setLevel(logging.WARNING)
    logging.getLogger("allennlp.training.gradient_descent_trainer").addFilter(_is_news)
    # transformers is slow to import, and reads these if it ever is.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    if transformers := sys.modules.get("transformers"):
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()


def follow_the_parent_command() -> None:
    if os.environ.get(QUIET_VARIABLE):
        quieten()


def _is_news(record: logging.LogRecord) -> bool:
    """The trainer warns on every run that has no `patience`."""
    return "patience was set to None" not in str(record.msg)
