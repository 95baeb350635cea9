"""Runs Pocket SDR's pocket_trk on a run's samples, and reads its log."""

import bisect
import math
import statistics
import subprocess
from collections import defaultdict
from pathlib import Path

import gnss_sdr
from run_folder import RunFolder

# Its names for a signal's components. The first carries the message.
COMPONENTS = {
    "gps_l1ca": ["L1CA"],
    "gps_l1c": ["L1CD", "L1CP"],
    "gps_l2c": ["L2CM"],
    "gps_l5": ["L5I", "L5Q"],
    "qzss_l1ca": ["L1CA"],
    "qzss_l1c": ["L1CD", "L1CP"],
    "qzss_l2c": ["L2CM"],
    "qzss_l5": ["L5I", "L5Q"],
    "galileo_e1": ["E1B", "E1C"],
    "galileo_e5a": ["E5AI", "E5AQ"],
    "galileo_e5b": ["E5BI", "E5BQ"],
    "galileo_e5": ["E5BI", "E5AQ"],
    "galileo_e6": ["E6B", "E6C"],
    "beidou_b1i": ["B1I"],
    "beidou_b1c": ["B1CD", "B1CP"],
    "beidou_b2i": ["B2I"],
    "beidou_b2a": ["B2AD", "B2AP"],
    "beidou_b2b": ["B2BI"],
    "beidou_b3i": ["B3I"],
    "glonass_g1": ["G1CA"],
    "glonass_g2": ["G2CA"],
    "sbas_l1": ["L1CA"],
    "navic_l5": ["I5S"],
}
CODE_PERIODS_MS = {"E1B": 4, "E1C": 4, "L1CD": 10, "L1CP": 10, "B1CD": 10, "B1CP": 10, "L2CM": 20}
MILLISECOND_M = 299_792.458
# It rounds its replica's delay down to a tenth of a sample, and its loop makes up for that.
REPLICA_BIAS_SAMPLES = 0.05

Log = dict[str, list[list[str]]]  # by kind of line
Records = dict[str, list[float]]  # by satellite


def read_ephemerides(path: Path) -> Records:
    """Each satellite's last record in RINEX 3, with GLONASS's in Pocket SDR's units."""
    records: Records = {}
    for line in path.read_text().split("END OF HEADER")[1].splitlines()[1:]:
        if line[0] != " ":
            terms = records[line[:3]] = []
        row = line.ljust(80)
        terms += [float(row[at : at + 19].strip() or 0) for at in range(4 if terms else 23, 80, 19)]
    for satellite, terms in records.items():
        if satellite[0] == "R":
            terms[0] *= -1
            for place in (3, 4, 5, 7, 8, 9, 11, 12, 13):
                terms[place] *= 1000
        else:
            terms[10] **= 2
    return records


def track(
    program: str, run: RunFolder, channels: list[tuple[str, str]], speed: float, options: str = ""
) -> Log:
    """Tracks each component of a satellite. It replays at `speed`, and loses what it has no time for."""
    folder = run.samples.parent
    records = read_ephemerides(folder / "sky.nav")
    command = [*gnss_sdr.ISOLATED, program, "-fmt", "CS8", "-ti", "0", "-log", "pocket.log", "-fd", "5000"]
    (folder / "pocket.ini").write_text(options)
    command += ["-opt", "pocket.ini", "-f", str(run.sample_rate_hz / 1e6), "-fo", str(run.lo_hz / 1e6)]
    for component, satellite in channels:
        system = satellite[0]
        prn = (
            records[satellite][10]
            if system == "R"
            else int(satellite[1:]) + {"J": 192, "S": 100}.get(system, 0)
        )
        command += ["-sig", component, "-prn", str(int(prn))]
    subprocess.run([*command, "-tscale", str(speed), run.samples.name], cwd=folder, check=True)
    log: Log = defaultdict(list)
    for line in (folder / "pocket.log").read_text().splitlines():
        kind, *fields = line.split(",")
        log[kind].append(fields)
    return log


def code_error_m(lines: list[list[str]], rows: list[dict[str, str]], run: RunFolder) -> float:
    """The mean error in one channel's $CH lines, with no clock taken out. `rows` are its truth."""
    truth = [(float(row["t_s"]), float(row["pseudorange_m"])) for row in rows]
    misses_m = []
    for line in lines:
        # Its replica has no Doppler, so it finds the delay in the middle of a code period.
        t_s = float(line[0]) + CODE_PERIODS_MS.get(line[4], 1) / 2000
        after = bisect.bisect(truth, (t_s,), 1, len(truth) - 1)
        (t0_s, first_m), (t1_s, second_m) = truth[after - 1 : after + 1]
        range_m = first_m + (second_m - first_m) * (t_s - t0_s) / (t1_s - t0_s)
        misses_m.append(math.remainder(float(line[8]) * MILLISECOND_M - range_m, MILLISECOND_M))
    bias_m = REPLICA_BIAS_SAMPLES * 1000 * MILLISECOND_M / run.sample_rate_hz
    return statistics.fmean(misses_m) - bias_m if misses_m else math.inf
