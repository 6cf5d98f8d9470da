"""Chooses the device and the precision from the hardware."""

from functools import cache
from typing import Optional

import torch
from allennlp.common.checks import ConfigurationError

from fsrl_plugins.errors import InputError

PRECISIONS = ("auto", "bf16", "fp32")


def default_device() -> int:
    return 0 if torch.cuda.is_available() else -1


def checked_device(device: Optional[int]) -> int:
    if device is None:
        return default_device()
    if device >= (count := torch.cuda.device_count()):
        raise InputError(f"there is no GPU {device}: torch finds {count}; -1 is the CPU")
    return device


def autocast(device: torch.device, precision: str) -> torch.autocast:
    if precision not in PRECISIONS:
        raise ConfigurationError(f"precision is one of {', '.join(PRECISIONS)}, not {precision!r}")
    enabled = has_bf16(device.type) if precision == "auto" else precision == "bf16"
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


@cache
def has_bf16(device_type: str) -> bool:
    """Emulated bf16 is several times slower than fp32, so it does not count."""
    if device_type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return device_type == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def in_whole_vectors(length: int) -> int:
    """
    `length`, rounded up. A CPU sums the ragged end of a row in another order than the rest. That
    changes the last bit, which rounding to int8 or bf16 then blows up into another label. With
    no ragged end, attention gives a sentence the same bits however much padding its batch has.
    """
    return -(-length // 16) * 16
