"""What a worker does: one run's commands, in a folder of its own."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from navforge.campaign._definition import SIMULATIONS, Step
from navforge.campaign._errors import JobError, UnmetError
from navforge.campaign._gpus import Share, share_of_gpus

ATTEMPT = "attempt-"
PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


@dataclass(frozen=True)
class Recipe:
    """What all jobs share. The paths are absolute, and mean the same on every worker."""

    program: Path
    scenario: Path
    directory: Path
    steps: tuple[Step, ...]
    scores: dict[str, str]
    threads: int
    scratch: Path
    kept: Path | None


@dataclass(frozen=True)
class Job:
    name: str
    arguments: tuple[str, ...]  # of the first step
    cells: dict[str, Any] = field(default_factory=dict)  # that tell it from the others in the table


@dataclass(frozen=True)
class Outcome:
    scores: dict[str, float] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    error: str | None = None
    unmet: list[str] | None = None  # None where there are no requirements


def call(
    command: Sequence[str | Path], directory: Path, variables: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    """The command dies with its caller, so a killed worker leaves nothing running."""
    return subprocess.run(
        command,
        cwd=directory,
        env={**os.environ, **(variables or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
        preexec_fn=lambda: _prctl(PR_SET_PDEATHSIG, int(signal.SIGKILL)),
    )


def cause_of(ended: subprocess.CompletedProcess[str]) -> str:
    if ended.returncode < 0:
        return f"ended by a signal: {signal.strsignal(-ended.returncode)}"
    lines = [line for line in ended.stderr.splitlines() if not line.startswith("navforge: warning: ")]
    return " ".join(lines).removeprefix("navforge: error: ") or f"exit status {ended.returncode}"


def _number_at(report: Any, pointer: str) -> float | None:
    for part in pointer.split("/")[1:]:
        members = {str(i): item for i, item in enumerate(report)} if isinstance(report, list) else report
        report = (
            members.get(part.replace("~1", "/").replace("~0", "~")) if isinstance(members, dict) else None
        )
    return report if type(report) in (int, float) else None


def _command(recipe: Recipe, job: Job, step: Step, folder: Path) -> list[str | Path]:
    name, *flags = step
    own: list[str | Path] = [folder]
    if name in SIMULATIONS:
        own = [recipe.scenario, "-o", folder, "--threads", str(recipe.threads), *job.arguments]
    elif name == "receive":
        threads = [] if "--threads" in " ".join(flags) else ["--threads", str(recipe.threads)]
        own += ["-o", folder, *threads]
    return [recipe.program, name, *own, "--quiet", *flags]


def _perform_in(folder: Path, job: Job, recipe: Recipe, share: Share) -> Outcome:
    warnings = []
    for step in recipe.steps:
        ended = call(_command(recipe, job, step, folder), recipe.directory, share.variables(step))
        # The folder's name is random, and the table must not be.
        ended.stderr = ended.stderr.replace(str(folder), f"runs/{job.name}")
        if ended.returncode not in (0, UnmetError.status):
            raise JobError(f"{step[0]}: {cause_of(ended)}")
        lines = [line for line in ended.stderr.splitlines() if not line.startswith("Failed: ")]
        warnings += [line.removeprefix("navforge: warning: ") for line in lines]
    report = json.loads((folder / "report.json").read_bytes()) if recipe.scores else {}
    found = {name: _number_at(report, pointer) for name, pointer in recipe.scores.items()}
    scores = {name: score for name, score in found.items() if score is not None}
    if "requirements" not in report:
        return Outcome(scores, warnings)
    unmet = [check["requirement"] for check in report["requirements"]["checks"] if not check["passed"]]
    return Outcome(scores, warnings, unmet=list(dict.fromkeys(unmet)))


def perform(job: Job, recipe: Recipe) -> Outcome:
    """Safe to repeat: each attempt has a new folder, which is kept only once its commands have ended."""
    try:
        # It lies as deep as a kept run, since the paths in a manifest are relative to its folder.
        with tempfile.TemporaryDirectory(
            prefix=ATTEMPT, dir=recipe.scratch.parent, ignore_cleanup_errors=True
        ) as attempt:
            folder = Path(attempt)
            try:
                with share_of_gpus(recipe.program, recipe.scratch) as share:
                    outcome = _perform_in(folder, job, recipe, share)
            except JobError as error:
                outcome = Outcome(error=str(error))
            if recipe.kept and any(folder.iterdir()):
                shutil.rmtree(recipe.kept / job.name, ignore_errors=True)
                shutil.copymode(recipe.kept, folder)  # a temporary folder is private
                folder.rename(recipe.kept / job.name)
            return outcome
    except OSError as error:
        return Outcome(error=f"on {os.uname().nodename}: {error}")
