"""`navforge campaign FILE -o DIR`."""

import argparse
import os
import shutil
import sys
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path

from navforge._program import program_path
from navforge.campaign._definition import Campaign, read_campaign
from navforge.campaign._errors import JobError, UnmetError
from navforge.campaign._fingerprint import fingerprint
from navforge.campaign._folder import Folder, write_whole
from navforge.campaign._job import Job, Outcome, Recipe, perform
from navforge.campaign._join import is_whole, join_slices
from navforge.campaign._plan import plan_jobs
from navforge.campaign._progress import Progress
from navforge.campaign._table import Result, label, table_csv

MOST_LISTED = 20
INTERRUPTED = 130


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError("must be from 1 to 1024")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    about = "Run a scenario over a grid of parameters and seeds, or in time slices"
    parser = argparse.ArgumentParser("navforge campaign", description=about, allow_abbrev=False)
    parser.add_argument("file", metavar="FILE", type=Path, help="the campaign's JSON file (required)")
    parser.add_argument(
        "-o",
        "--output",
        metavar="DIR",
        type=Path,
        required=True,
        help="the folder to write, or to resume (required)",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--workers",
        metavar="N",
        type=_count,
        help="the processes of the local cluster, from 1 to 1024 (default: enough to fill the cores)",
    )
    where.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="use this Dask scheduler's cluster, such as one from dask-jobqueue on Slurm",
    )
    where.add_argument("--serial", action="store_true", help="make one run at a time, with no Dask")
    parser.add_argument(
        "--threads",
        metavar="N",
        type=_count,
        default=1,
        help="the threads of each run, drive or receive, from 1 to 1024 (default: 1)",
    )
    parser.add_argument(
        "--force",
        action="store_true",
        help="start again; the earlier results stay until the new ones are whole, if the disk has room",
    )
    parser.add_argument(
        "-q",
        "--quiet",
        action="store_true",
        help="print no progress or summary; warnings and failures still show",
    )
    return parser


def _outcomes(jobs: Sequence[Job], recipe: Recipe, args: argparse.Namespace) -> Generator[Result, None, None]:
    if args.serial or not jobs:
        return ((job, perform(job, recipe)) for job in jobs)
    from navforge.campaign._cluster import outcomes_on_dask  # takes a second

    workers = args.workers or max(1, len(os.sched_getaffinity(0)) // args.threads)
    return outcomes_on_dask(jobs, recipe, args.scheduler, workers)


def _is_joined(folder: Folder) -> bool:
    return not folder.is_replacing and is_whole(folder.recording)


def _finished(campaign: Campaign, jobs: Sequence[Job], folder: Folder) -> dict[str, Outcome]:
    if campaign.slice_s and not _is_joined(folder):
        jobs = [job for job in jobs if is_whole(folder.runs / job.name)]
    return {job.name: outcome for job in jobs if (outcome := folder.recall(job))}


def _run_the_rest(
    campaign: Campaign, jobs: list[Job], folder: Folder, args: argparse.Namespace
) -> list[Result]:
    outcomes = _finished(campaign, jobs, folder)
    if outcomes and not args.quiet:
        _say(f"Resuming: {len(outcomes)} of {len(jobs)} runs are done")
    kept = folder.runs if campaign.keep_files else None
    if kept:
        kept.mkdir(exist_ok=True)
    recipe = Recipe(
        program=program_path(),
        scenario=campaign.scenario,
        directory=campaign.folder,
        steps=campaign.steps,
        scores=campaign.scores,
        threads=args.threads,
        scratch=folder.scratch,
        kept=kept,
    )
    rest = [job for job in jobs if job.name not in outcomes]
    with (
        closing(_outcomes(rest, recipe, args)) as arriving,
        closing(Progress(len(jobs), len(outcomes))) as shown,
    ):
        for job, outcome in arriving:
            folder.remember(job, outcome)
            outcomes[job.name] = outcome
            if not args.quiet:
                shown.count(failed=outcome.error is not None)
    return [(job, outcomes[job.name]) for job in jobs]


def _gather(campaign: Campaign, results: list[Result], folder: Folder) -> list[Path]:
    table = table_csv(results, campaign.scores)
    failures = sum(outcome.error is not None for _, outcome in results)
    if folder.is_replacing and failures >= (1 if campaign.slice_s else len(results)):
        return []  # nothing that could replace the earlier results
    if not campaign.slice_s:
        from navforge.campaign._plot import plot_png  # the workers import this module too

        plot = plot_png(results, list(campaign.scores))
        folder.drop_earlier()
        write_whole(folder.table, table)
        write_whole(folder.plot, plot)
        return [folder.table, folder.plot]
    if not failures and not _is_joined(folder):
        draft = folder.scratch / "recording"
        join_slices([folder.runs / job.name for job, _ in results], draft)
        folder.drop_earlier()
        shutil.rmtree(folder.recording, ignore_errors=True)
        draft.rename(folder.recording)
    write_whole(folder.table, table)
    if failures:
        return [folder.table]
    shutil.rmtree(folder.runs)
    return [folder.table, folder.recording]


def _tell_of_trouble(campaign: Campaign, results: list[Result], is_listed: bool) -> None:
    warnings = Counter(warning for _, outcome in results for warning in dict.fromkeys(outcome.warnings))
    for warning, count in warnings.most_common(MOST_LISTED):
        _say(f"navforge: warning: in {count} of the runs: {warning}")
    failed = [(job, outcome) for job, outcome in results if outcome.error is not None]
    for name, pointer in campaign.scores.items():
        if len(failed) < len(results) and all(name not in outcome.scores for _, outcome in results):
            _say(f'navforge: warning: no run has a number at {pointer} in its report, so "{name}" is empty')
    for job, outcome in failed[:MOST_LISTED]:
        point = ", ".join(f"{key}={label(value)}" for key, value in job.cells.items())
        _say(f"Run {job.name} ({point}) failed: {outcome.error}")
    if failed:
        where = "; table.csv lists them all" if is_listed else ", so any earlier results stay"
        raise JobError(f"{len(failed)} of {len(results)} runs failed{where}")


def _sum_up_requirements(results: list[Result], quiet: bool) -> None:
    judged = [outcome.unmet for _, outcome in results if outcome.unmet is not None]
    counts = Counter(name for unmet in judged for name in unmet)
    summary = f"{judged.count([])} of {len(judged)} runs meet the requirements"
    if counts:
        raise UnmetError("; ".join([summary, *(f"{name} fails in {n}" for name, n in counts.most_common())]))
    if judged and not quiet:
        _say(summary)


def _run_campaign(args: argparse.Namespace) -> None:
    campaign = read_campaign(args.file)
    jobs = plan_jobs(program_path(), campaign)
    folder = Folder(args.output)
    with folder.claimed(fingerprint(program_path(), campaign), args.force):
        results = _run_the_rest(campaign, jobs, folder, args)
        written = _gather(campaign, results, folder)
    if written and not args.quiet:
        _say(f"Wrote {' and '.join(path.name for path in written)} to {args.output}, from {len(jobs)} runs")
    _tell_of_trouble(campaign, results, is_listed=bool(written))
    _sum_up_requirements(results, args.quiet)


def main(argv: list[str]) -> int:
    """Takes the arguments after `campaign`, and returns the exit status."""
    try:
        _run_campaign(_parser().parse_args(argv))
    except SystemExit as usage:
        return 2 if usage.code else 0
    except (JobError, OSError) as error:
        _say(f"navforge: error: {error}")
        return error.status if isinstance(error, JobError) else JobError.status
    except KeyboardInterrupt:
        _say("navforge: interrupted; the same command resumes")
        return INTERRUPTED
    return 0
