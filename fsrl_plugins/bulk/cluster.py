"""Connects to Ray, or starts one that stays on this machine."""

import logging
import os
import site
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Optional

import torch

from fsrl_plugins.errors import InputError


@contextmanager
def connected(address: Optional[str]) -> Iterator[Any]:
    """Gives the `ray` module. With no `address`, Ray listens on loopback and calls nobody."""
    with TemporaryDirectory() as home, _variables(_private_to(home) if address is None else {}):
        try:
            import ray
        except ModuleNotFoundError:
            raise InputError("this needs Ray: pip install 'fsrl_plugins[ray]'") from None
        # Ray would count GPUs that torch cannot use, such as Apple's.
        local: dict[str, Any] = {"include_dashboard": False, "num_gpus": torch.cuda.device_count()}
        options = local if address is None else {}
        ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False, **options)
        try:
            # Ray prints its notices, and standard output is for results.
            with redirect_stdout(sys.stderr):
                yield ray
        finally:
            ray.shutdown()


def _private_to(home: str) -> dict[str, str]:
    # Without this file in its home, Ray asks the clouds' metadata servers where it is running,
    # even when its usage statistics are off.
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": home,
        "USERPROFILE": home,
        "PYTHONUSERBASE": site.getuserbase(),
        "RAY_BACKEND_LOG_LEVEL": "fatal",
        "RAY_USAGE_STATS_ENABLED": "0",
        # Despite its name, this keeps Ray to loopback on Linux too.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }


@contextmanager
def _variables(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
