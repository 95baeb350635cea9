"""Simulate a scenario, let gnss-sdr fix on its first signal, and hold the fixes to the truth."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import gnss_sdr
from gnss_sdr_signals import SIGNALS
from run_folder import WEEK_S, RunFolder

SKIPPED = 77
FRAME_S = 30
# On GPS L1 C/A the ephemeris takes 18 s from the start of the first frame. A fix is due a subframe later.
FIRST_FIX_S = 25
# gnss-sdr takes the TOW count 0, which ends every week, for "unknown" and misses a bit. Its time is then
# 20 ms late until the next subframe ends.
LOST_AFTER_WEEK_END_S = 6.2


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("navforge", type=Path)
    parser.add_argument("scenario", type=Path)
    bound = parser.add_mutually_exclusive_group(required=True)
    bound.add_argument("--mean-under-m", type=float, help="bound on the mean distance from the truth")
    bound.add_argument("--rms-under-m", type=float, help="bound on the 3D RMS error")
    parser.add_argument("--channel", help="JSON that replaces the first channel")
    parser.add_argument("--ephemeris", help="a navigation file, relative to the test data")
    parser.add_argument("--trajectory", help="a trajectory file, relative to the test data")
    parser.add_argument("--set", action="append", default=[], help="as for navforge run")
    parser.add_argument("--score-from-s", type=float, default=0, help="earlier fixes are not scored")
    parser.add_argument("--slice-s", nargs=2, metavar=("FROM", "TO"))
    parser.add_argument("--first-fix-s", type=int, help="when a fix is due; default: as for GPS L1 C/A")
    parser.add_argument("--last-toe-s", type=int, help="the receiver must end on this ephemeris")
    parser.add_argument("--satellites", type=int, default=7, help="the fewest that most fixes may use")
    return parser.parse_args()


def skip(reason: str, status: int = SKIPPED) -> int:
    print(f"Not run: {reason}")
    return status


def data_path(relative: str) -> Path:
    default = Path(__file__).resolve().parents[3] / "shared/data"
    return Path(os.environ.get("NAVFORGE_TEST_DATA", default), relative).resolve()


def simulate(args: argparse.Namespace, folder: Path) -> RunFolder:
    options = [f"--set={setting}" for setting in args.set]
    if args.channel:
        options += ["--set", f"/channels/0={args.channel}"]
    if args.ephemeris:
        options += ["--set", f"/sky/ephemeris={json.dumps([str(data_path(args.ephemeris))])}"]
    if args.trajectory:
        options += ["--set", f"/trajectory/file={json.dumps(str(data_path(args.trajectory)))}"]
    if args.slice_s:
        options += ["--from", args.slice_s[0], "--to", args.slice_s[1]]
    subprocess.run([args.navforge, "run", args.scenario, "-o", folder, "--quiet", *options], check=True)
    return RunFolder(folder)


def receive(run: RunFolder, satellites: int) -> gnss_sdr.Reception:
    return gnss_sdr.with_retries(
        lambda: gnss_sdr.receive(run.samples, SIGNALS[run.signal], run.prns, run.ionosphere),
        satellites,
        run.start_s + round(run.to_s),
    )


def seconds_without_fix(run: RunFolder, times_s: list[float], due_s: int | None) -> list[int]:
    if due_s is None:
        due_s = round(run.from_s + -(run.start_s + run.from_s) % FRAME_S) + FIRST_FIX_S
    # The receiver drops what is in its buffers when the file ends.
    seconds = set(range(due_s, round(run.to_s) - 1)) - set(map(math.floor, times_s))
    return sorted(second for second in seconds if (run.start_s + second) % WEEK_S > LOST_AFTER_WEEK_END_S)


def complaints(args: argparse.Namespace, run: RunFolder, reception: gnss_sdr.Reception) -> list[str]:
    """No fix is left out as an outlier."""
    fixes = [fix for fix in reception.fixes if fix.time_of_week_s % WEEK_S > LOST_AFTER_WEEK_END_S]
    if not fixes:
        return ["no fix"]
    times_s = [run.t_s(fix.time_of_week_s) for fix in fixes]
    errors_m = [
        [a - b for a, b in zip(fix.ecef_m, run.antenna_ecef_m(t_s), strict=True)]
        for fix, t_s in zip(fixes, times_s, strict=True)
        if t_s >= args.score_from_s
    ]
    mean_m = statistics.fmean(math.hypot(*error) for error in errors_m)
    rms_m = math.sqrt(statistics.fmean(math.hypot(*error) ** 2 for error in errors_m))
    bias_m = math.hypot(*map(statistics.fmean, zip(*errors_m, strict=True)))
    satellites = reception.usual_satellites()
    print(
        f"{len(times_s)} fixes from {times_s[0]:.1f} to {times_s[-1]:.1f} s on {satellites} of "
        f"{len(run.prns)} satellites: mean {mean_m:.2f} m, RMS {rms_m:.2f} m, bias {bias_m:.2f} m"
    )

    found = []
    if satellites < args.satellites:
        found.append(f"the fixes use fewer than {args.satellites} satellites")
    if args.mean_under_m and not mean_m < args.mean_under_m:
        found.append(f"the mean error is not under {args.mean_under_m} m")
    if args.rms_under_m and not rms_m < args.rms_under_m:
        found.append(f"the RMS error is not under {args.rms_under_m} m")
    if gaps := seconds_without_fix(run, times_s, args.first_fix_s):
        found.append(f"no fix in seconds {gaps}")
    if args.last_toe_s is not None and statistics.mode(reception.toe_s.values()) != args.last_toe_s:
        found.append(f"the receiver ended on these toes: {reception.toe_s}")
    return found


def main() -> int:
    args = parse_arguments()
    if obstacle := gnss_sdr.obstacle():
        return skip(obstacle, 1 if os.environ.get("CI") else SKIPPED)
    for relative in (args.ephemeris, args.trajectory):
        if relative and not data_path(relative).exists():
            return skip(f"{data_path(relative)} is absent; set NAVFORGE_TEST_DATA")
    # Not in /tmp, which may be memory: the samples are hundreds of megabytes.
    with tempfile.TemporaryDirectory(prefix="run-", dir=".") as folder:
        run = simulate(args, Path(folder).resolve())
        reception = receive(run, args.satellites)
    if found := complaints(args, run, reception):
        print(reception.log[-4000:], *(f"FAILED: {complaint}" for complaint in found), sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
