"""Have Pocket SDR track and decode the highest satellite of each signal, and print a table of the results."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from check_fixes import skip
from pocket_sdr import COMPONENTS, code_error_m, track
from run_folder import RunFolder, read_rows

SCENARIO = {
    "version": 1,
    "seed": 1,
    "origin": {"lat_deg": 25.04, "lon_deg": 102.71, "height_m": 1900},
}
# Long enough for two messages after the lock has settled.
DURATIONS_S = {"L1CD": 60, "B1CD": 60, "L2CM": 50, "I5S": 50, "E5AI": 40, "L1CA": 25, "L5I": 25}
DURATIONS_S |= {"B1I": 25, "B2I": 25, "B3I": 25}
# A search has to end before the replay overwrites the samples that it began on.
SPEEDS = dict.fromkeys(["gps_l1c", "gps_l2c", "qzss_l1c", "qzss_l2c", "beidou_b1c"], 3.0) | {
    "galileo_e5": 0.4
}
SETTLED_S = 6
# Its usual code loop rings for half a minute, and it usually searches for no code that is over 4 ms long.
OPTIONS = "b_dll = 1.5\nmax_acq = 20\n"


def simulate(
    navforge: Path, folder: Path, signal: str, duration_s: float, sky: dict[str, list[str]]
) -> RunFolder:
    scenario = SCENARIO | {"duration_s": duration_s, "sky": sky, "channels": [{"signals": [signal]}]}
    scenario["observables"] = {"nav_version": 3, "signals": [signal]}
    (folder / "scenario.json").write_text(json.dumps(scenario))
    subprocess.run(
        [navforge, "run", folder / "scenario.json", "-o", folder / "run", "--quiet", "--force"], check=True
    )
    return RunFolder(folder / "run")


def judge(navforge: Path, program: str, folder: Path, signal: str) -> bool:
    components = COMPONENTS[signal]
    simulate(navforge, folder, signal, 0.1, {})
    rows = read_rows(folder / "run/satellites.csv")
    satellite = max(rows, key=lambda row: float(row["elevation_deg"]))["satellite"]
    run = simulate(navforge, folder, signal, DURATIONS_S.get(components[0], 15), {"satellites": [satellite]})
    rows = read_rows(folder / "run/satellites.csv")
    speed = SPEEDS.get(signal, min(6, 100e6 / (run.sample_rate_hz * len(components))))
    log = track(program, run, [(component, satellite) for component in components], speed, OPTIONS)

    lines = [
        [line for line in log["$CH"] if line[4] == one and float(line[6]) > SETTLED_S] for one in components
    ]
    if not all(lines):
        print(f"| `{signal}` | {satellite} | not tracked |")
        return False
    errors_m = [code_error_m(own, rows, run) for own in lines]
    cn0s_dbhz = [statistics.fmean(float(line[7]) for line in own) for own in lines]
    # It counts a failure for each false start before it has found the frames.
    counts = [(int(line[22]), int(line[23])) for line in lines[0] if int(line[22]) > 0] or [(0, 0)]
    decoded, failed = counts[-1][0], counts[-1][1] - counts[0][1]
    cells = [
        ", ".join(components),
        f"{run.sample_rate_hz / 1e6:g}",
        f"{float(rows[0]['cn0_dbhz']):.1f}",
        ", ".join(f"{cn0_dbhz:.1f}" for cn0_dbhz in cn0s_dbhz),
        ", ".join(f"{error_m:.2f}" for error_m in errors_m),
        f"{decoded} of {decoded + failed}",
    ]
    print(f"| `{signal}` | {' | '.join(cells)} |", flush=True)
    return decoded > 0 and failed == 0 and max(map(abs, errors_m)) < 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("navforge", type=Path)
    parser.add_argument("signals", nargs="*", default=list(COMPONENTS))
    args = parser.parse_args()
    if not (program := os.environ.get("NAVFORGE_POCKET_TRK")):
        return skip("set NAVFORGE_POCKET_TRK to Pocket SDR's pocket_trk")
    print(
        "| Signal | Channels | MS/s | True C/N0, dB-Hz | Measured C/N0 | Code error, m | Messages decoded |"
    )
    print("| --- " * 7 + "|", flush=True)
    with tempfile.TemporaryDirectory(prefix="run-", dir=".") as name:
        failed = [one for one in args.signals if not judge(args.navforge, program, Path(name).resolve(), one)]
    print(*(f"FAILED: {signal}" for signal in failed), sep="\n")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
