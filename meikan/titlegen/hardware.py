"""Which device, which number format, and what makes a CPU fast."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch
from torch import distributed, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

Network = TypeVar("Network", bound=nn.Module)

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4

# Read when the first kernel is compiled. The default holds too few for all the shapes of a training run.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16384")
os.environ.setdefault("LRU_CACHE_CAPACITY", "16384")


def join_devices() -> tuple[torch.device, int, int]:
    """This process's device, its rank, and the number of processes that torchrun started."""
    cuda, processes = torch.cuda.is_available(), int(os.environ.get("WORLD_SIZE", 1))
    device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if cuda else "cpu")
    if cuda:
        torch.cuda.set_device(device)
    if processes > 1 and not distributed.is_initialized():
        distributed.init_process_group("nccl" if cuda else "gloo")
    return device, distributed.get_rank() if processes > 1 else 0, processes


def needs_loss_scaling(device: torch.device) -> bool:
    """Whether this is a GPU without bfloat16, which then uses float16."""
    return device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)


@contextmanager
def mixed_precision(device: torch.device) -> Iterator[None]:
    """Half precision on a GPU, and on a CPU that has bfloat16 instructions."""
    if device.type == "cuda":
        with torch.autocast("cuda", torch.float16 if needs_loss_scaling(device) else torch.bfloat16):
            yield
    elif torch.cpu.get_capabilities().get("avx512_bf16"):
        # On texts this short, plain attention in bfloat16 is three times as fast as the fused kernel.
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
        with torch.autocast("cpu", torch.bfloat16), sdpa_kernel(SDPBackend.MATH):
            yield
    else:
        yield


def ready_to_write(network: Network) -> Network:
    """On the best device, with its weights converted once instead of at every step."""
    keep_freed_memory()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    with mixed_precision(device):
        for layer in network.modules():
            if isinstance(layer, nn.Linear) and torch.is_autocast_enabled(device.type):
                layer.weight = nn.Parameter(layer.weight.to(torch.get_autocast_dtype(device.type)), False)
    return network.to(device)


def keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and the next step pays to fault it in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
