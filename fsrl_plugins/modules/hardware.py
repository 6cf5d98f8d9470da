"""Chooses the device and the precision from the hardware."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError

from fsrl_plugins.errors import InputError

PRECISIONS = ("auto", "bf16", "fp32")
_LARGEST_SCALE = 32


def default_device() -> int:
    return 0 if torch.cuda.is_available() else -1


def checked_device(device: Optional[int]) -> int:
    if device is None:
        return default_device()
    if device >= (count := torch.cuda.device_count()):
        raise InputError(f"there is no GPU {device}: torch finds {count}; -1 is the CPU")
    return device


def autocast(device: torch.device, precision: str) -> AbstractContextManager:
    if precision not in PRECISIONS:
        raise ConfigurationError(f"precision is one of {', '.join(PRECISIONS)}, not {precision!r}")
    enabled = has_bf16(device.type) if precision == "auto" else precision == "bf16"
    return torch.autocast(device.type, torch.bfloat16) if enabled else full_precision(device)


def full_precision(device: torch.device) -> AbstractContextManager:
    """Turns off any autocast that the caller has on."""
    is_on = torch.amp.is_autocast_available(device.type) and torch.is_autocast_enabled(device.type)
    return torch.autocast(device.type, enabled=False) if is_on else nullcontext()


@cache
def has_bf16(device_type: str) -> bool:
    """Emulated bf16 is several times slower than fp32, so it does not count."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device_type == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def device_in_use() -> torch.device:
    """A GPU once anything has been put on one."""
    cuda = torch.cuda
    used = (i for i in range(cuda.device_count()) if cuda.memory_allocated(i))
    index = next(used, None) if cuda.is_initialized() else None
    return torch.device("cpu") if index is None else torch.device("cuda", index)


@cache
def batch_scale(device: torch.device) -> int:
    """How many times a CPU's batch suits this device: one for each gigabyte that a GPU has free."""
    if device.type != "cuda":
        return 1
    free, _ = torch.cuda.mem_get_info(device)
    return min(max(free >> 30, 1), _LARGEST_SCALE)
