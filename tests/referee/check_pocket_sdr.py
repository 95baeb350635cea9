"""Simulate a scenario, and hold what Pocket SDR tracks and decodes of its first signal to the truth."""

import argparse
import math
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from check_fixes import skip
from pocket_sdr import COMPONENTS, Log, Records, code_error_m, read_ephemerides, track
from run_folder import RunFolder, read_rows, rotated

# The place of each term in an $EPH line, and in the satellite's record in sky.nav.
BEIDOU_TERMS = {3: 3, 4: 28, 6: 24, 10: 10, 11: 8, 12: 15, 13: 13, 14: 17, 15: 6, 16: 5, 17: 18, 18: 19}
BEIDOU_TERMS |= {19: 16, 20: 4, 21: 7, 22: 9, 23: 12, 24: 14, 25: 11, 27: 0, 28: 1, 29: 2, 30: 25}
GLONASS_TERMS = {4: 10, 5: 6, 10: 3, 11: 7, 12: 11, 13: 4, 14: 8, 15: 12, 16: 5, 17: 9, 18: 13}
GLONASS_TERMS |= {19: 0, 20: 1, 21: 16}
SETTLED_S = 15


def judge_ephemerides(log: Log, records: Records, satellites: list[str]) -> list[str]:
    found = []
    for satellite in satellites:
        lines = [line for line in log["$EPH"] if line[1] == satellite]
        if not lines:
            found.append(f"no ephemeris from {satellite}")
        for line in lines:
            for theirs, ours in (GLONASS_TERMS if satellite[0] == "R" else BEIDOU_TERMS).items():
                if not math.isclose(float(line[theirs]), records[satellite][ours], rel_tol=2e-12):
                    found.append(f"{satellite} has {line[theirs]} for {records[satellite][ours]}")
    return found


def judge_almanacs(log: Log, records: Records) -> list[str]:
    """Pocket SDR logs no position from an almanac, so this takes the terms that hardly change in a day."""
    almanacs = {line[1]: list(map(float, line[3:])) for line in log["$ALM"] if line[1] in records}
    print(f"Almanacs of {' '.join(sorted(almanacs))}")
    found = [] if almanacs else ["no almanac"]
    for satellite, terms in almanacs.items():
        ours = records[satellite]
        if satellite[0] == "R":
            good = terms[9] == ours[10] and abs(terms[1] - ours[0]) < 2**-18
        else:
            good = abs(terms[2] - ours[10]) < 1000 and abs(terms[3] - ours[8]) < 1e-6
            good &= abs(terms[10] - ours[0]) < 2e-6
        if not good:
            found.append(f"the almanac of {satellite} is {terms}")
    return found


def judge_code_phases(
    log: Log, rows: list[dict[str, str]], satellites: list[str], run: RunFolder
) -> list[str]:
    settled = [
        line for line in log["$CH"] if line[4] == COMPONENTS[run.signal][0] and float(line[6]) > SETTLED_S
    ]
    errors_m = {
        satellite: code_error_m(
            [line for line in settled if line[3] == satellite],
            [row for row in rows if (row["signal"], row["satellite"]) == (run.signal, satellite)],
            run,
        )
        for satellite in satellites
    }
    print("Code errors, m:", *(f"{satellite} {error_m:.2f}" for satellite, error_m in errors_m.items()))
    return [f"the code of {satellite} is off" for satellite, error_m in errors_m.items() if abs(error_m) > 2]


def judge_fixes(log: Log, run: RunFolder, bound_m: float) -> list[str]:
    errors_m = []
    for line in log["$POS"]:
        lat_deg, lon_deg, height_m = map(float, line[7:10])
        square_e = 6.69437999014e-3
        radius_m = 6_378_137 / math.sqrt(1 - square_e * math.sin(math.radians(lat_deg)) ** 2)
        outward_m, z_m = rotated(radius_m + height_m, 0, lat_deg)
        fix_m = (*rotated(outward_m, 0, lon_deg), z_m - square_e * radius_m * math.sin(math.radians(lat_deg)))
        errors_m.append(math.dist(fix_m, run.antenna_ecef_m(float(line[0]))))
    if not errors_m:
        return ["no fix"]
    print(f"{len(errors_m)} fixes: mean {statistics.fmean(errors_m):.2f} m")
    return [] if statistics.fmean(errors_m) < bound_m else [f"the mean error is not under {bound_m} m"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("navforge", type=Path)
    parser.add_argument("scenario", type=Path)
    parser.add_argument("--mean-under-m", type=float, help="bound on the fixes")
    parser.add_argument("--speed", type=float, default=0.5, help="of the replay, as a multiple of real time")
    args = parser.parse_args()
    if not (program := os.environ.get("NAVFORGE_POCKET_TRK")):
        return skip("set NAVFORGE_POCKET_TRK to Pocket SDR's pocket_trk")
    with tempfile.TemporaryDirectory(prefix="run-", dir=".") as name:
        folder = Path(name).resolve()
        command = [args.navforge, "run", args.scenario, "--set", '/observables={"nav_version":3}']
        subprocess.run([*command, "-o", folder, "--quiet"], check=True)
        run = RunFolder(folder)
        rows = read_rows(folder / "satellites.csv")
        records = read_ephemerides(folder / "sky.nav")
        # The first channel of a satellite is the one whose range goes into a fix.
        heard = sorted({(row["signal"] != run.signal, row["signal"], row["satellite"]) for row in rows})
        log = track(
            program, run, [(COMPONENTS[signal][0], satellite) for _, signal, satellite in heard], args.speed
        )
    satellites = sorted({row["satellite"] for row in rows if row["signal"] == run.signal})
    found = judge_code_phases(log, rows, satellites, run)
    if run.signal in ("beidou_b1i", "beidou_b2i", "glonass_g1", "glonass_g2"):
        found += judge_ephemerides(log, records, satellites) + judge_almanacs(log, records)
    if args.mean_under_m:
        found += judge_fixes(log, run, args.mean_under_m)
    print(*(f"FAILED: {complaint}" for complaint in found), sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
