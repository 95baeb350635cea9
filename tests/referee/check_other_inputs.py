"""Let gnss-sdr fix on `navforge gps-sdr-sim`, or on a run fed live. The truth is the formula of the drive."""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gnss_sdr
from check_fixes import FIRST_FIX_S, SKIPPED, skip
from gnss_sdr_signals import SIGNALS
from run_folder import RunFolder

DURATION_S = 45
FIRST_FRAME_S = 6
RATE_HZ = 2_600_000
SEMI_MAJOR_AXIS_M = 6_378_137
SILENT_S = (12, 13)
LEAST_SATELLITES = 6
RMS_UNDER_M = 3


def true_ecef_m(t_s: float) -> tuple[float, float, float]:
    """A circle at 10 m/s, where the equator meets the prime meridian."""
    return SEMI_MAJOR_AXIS_M + 50, 100 * math.sin(t_s / 10), 100 * math.cos(t_s / 10)


def row(t_s: float) -> str:
    return ",".join(f"{value:.4f}" for value in (t_s, *true_ecef_m(t_s))) + "\n"


def from_gps_sdr_sim(navforge: Path, folder: Path) -> tuple[Path, float, list[int]]:
    """The samples, the start's time of week, and the PRNs. The ephemerides are moved by years."""
    (folder / "sky.json").write_text(json.dumps({"version": 1, "duration_s": 1, "observables": {}}))
    subprocess.run([navforge, "run", "sky.json", "-qo", "."], cwd=folder, check=True)
    (folder / "motion.csv").write_text("".join(row(k / 10) for k in range(10 * DURATION_S + 1)))
    flags = [
        "-e",
        "sky.nav",
        "-u",
        "motion.csv",
        "-T",
        "2025/06/08,02:00:24",
        "-b",
        "8",
        "-o",
        "sim.sigmf-data",
    ]
    ended = subprocess.run([navforge, "gps-sdr-sim", *flags], cwd=folder, check=True, stderr=subprocess.PIPE)
    metadata = {
        "global": {"core:datatype": "ci8", "core:sample_rate": RATE_HZ},
        "captures": [{"core:frequency": SIGNALS["gps_l1ca"].centre_hz}],
    }
    (folder / "sim.sigmf-meta").write_text(json.dumps(metadata))
    table = [
        line.split() for line in ended.stderr.splitlines() if line[:2].isdigit() and len(line.split()) == 5
    ]
    return folder / "sim.sigmf-data", 7224, [int(fields[0]) for fields in table if float(fields[2]) > 5]


def from_live_poses(navforge: Path, folder: Path) -> tuple[Path, float, list[int]]:
    """The same. Poses go by the clock at 50 Hz, and a second of them is lost while the receiver tracks."""
    scenario = {"version": 1, "sky": {"cn0_dbhz": 45}, "channels": [{"sample_rate_hz": RATE_HZ}]}
    (folder / "s.json").write_text(json.dumps(scenario))
    command = [navforge, "run", folder / "s.json", "-qo", folder, "--realtime", "--poses", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) as live:
        assert live.stdin
        started_s = time.monotonic()
        for t_s in (k / 50 for k in range(50 * DURATION_S + 1)):
            time.sleep(max(0, started_s + t_s - time.monotonic()))
            if not SILENT_S[0] < t_s < SILENT_S[1]:
                live.stdin.write(row(t_s).encode())
    run = RunFolder(folder)
    return run.samples, run.start_s % 604_800, run.prns


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("navforge", type=Path)
    parser.add_argument("input", choices=["gps-sdr-sim", "live"])
    args = parser.parse_args()
    if obstacle := gnss_sdr.obstacle():
        return skip(obstacle, 1 if os.environ.get("CI") else SKIPPED)
    live = args.input == "live"
    with tempfile.TemporaryDirectory(prefix="run-", dir=".") as folder:
        simulate = from_live_poses if live else from_gps_sdr_sim
        samples, start_s, prns = simulate(args.navforge.resolve(), Path(folder).resolve())
        reception = gnss_sdr.with_retries(
            lambda: gnss_sdr.receive(samples, SIGNALS["gps_l1ca"], prns, ionosphere=True, troposphere=live),
            LEAST_SATELLITES,
            start_s + DURATION_S,
        )
        if reception.usual_satellites() < LEAST_SATELLITES:
            print(reception.log[-4000:], "FAILED: no fixes on enough satellites", sep="\n")
            return 1

    errors_m = {
        (t_s := fix.time_of_week_s - start_s): math.dist(fix.ecef_m, true_ecef_m(t_s))
        for fix in reception.fixes
    }
    rms_m = math.sqrt(statistics.fmean(error**2 for error in errors_m.values()))
    gaps = set(range(FIRST_FRAME_S + FIRST_FIX_S, DURATION_S - 1)) - set(map(math.floor, errors_m))
    print(
        f"{len(errors_m)} fixes from {min(errors_m):.1f} s on {reception.usual_satellites()} of {len(prns)} "
        f"satellites: RMS {rms_m:.2f} m; seconds with none: {sorted(gaps)}"
    )
    return 0 if rms_m < RMS_UNDER_M and not gaps else 1


if __name__ == "__main__":
    sys.exit(main())
