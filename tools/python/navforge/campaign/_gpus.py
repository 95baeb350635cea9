"""Spreads the runs that share a host over its GPUs."""

import fcntl
import itertools
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

VISIBLE = "CUDA_VISIBLE_DEVICES"


@cache
def _gpus(program: Path) -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    listing = subprocess.run([program, "gpus"], capture_output=True, check=False).stdout
    count = len(re.findall(rb"^GPU \d+:", listing, re.MULTILINE))
    return os.environ[VISIBLE].split(",")[:count] if VISIBLE in os.environ else [str(i) for i in range(count)]


@contextmanager
def own_gpu(program: Path, scratch: Path) -> Iterator[dict[str, str]]:
    """Gives the environment in which a run sees one GPU, which the fewest others have.

    A run locks the host's first free slot, and slots take the GPUs in turn. That needs no word from the
    scheduler, and a worker that dies frees its slot.
    """
    gpus = _gpus(program)
    if len(gpus) < 2:
        yield {}
        return
    for slot in itertools.count():
        with (scratch / f"gpu-slot-{os.uname().nodename}-{slot}").open("w") as file:
            turn = os.getpid()  # for a file system that has no locks
            with suppress(OSError):
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                turn = slot
            yield {VISIBLE: gpus[turn % len(gpus)]}
            return
