"""Spreads the runs that share a host over its GPUs."""

import fcntl
import itertools
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

VISIBLE = "CUDA_VISIBLE_DEVICES"
# Each process takes a context and pinned memory, and a GPU serves one at a time. Further runs use the CPU.
RUNS_FOR_EACH_GPU = 2


@cache
def _gpus(program: Path) -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    listing = subprocess.run([program, "gpus"], capture_output=True, check=False).stdout
    count = len(re.findall(rb"^GPU \d+:", listing, re.MULTILINE))
    return os.environ[VISIBLE].split(",")[:count] if VISIBLE in os.environ else [str(i) for i in range(count)]


@dataclass(frozen=True)
class Share:
    """A run's place among those on its host."""

    gpus: list[str]
    slot: int

    def variables(self, flags: Sequence[str]) -> dict[str, str]:
        """The environment of a step with these flags."""
        backends = [flag.removeprefix("--backend=") for flag in flags]
        if not self.gpus or any(name.startswith("cuda:") for name in backends):
            return {}
        is_crowded = self.slot >= RUNS_FOR_EACH_GPU * len(self.gpus) and "cuda" not in backends
        return {VISIBLE: "" if is_crowded else self.gpus[self.slot % len(self.gpus)]}


@contextmanager
def share_of_gpus(program: Path, scratch: Path) -> Iterator[Share]:
    """A run locks the host's first free slot, and slots take the GPUs in turn.

    That needs no word from the scheduler, and a worker that dies frees its slot.
    """
    gpus = _gpus(program)
    if not gpus:
        yield Share([], 0)
        return
    for slot in itertools.count():
        with (scratch / f"gpu-slot-{os.uname().nodename}-{slot}").open("w") as file:
            turn = os.getpid() % len(gpus)  # for a file system that has no locks
            with suppress(OSError):
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    continue
                turn = slot
            yield Share(gpus, turn)
            return
