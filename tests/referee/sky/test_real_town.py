"""Hong Kong PolyU's drive through Tsim Sha Tsui, against the same drive simulated.

Which satellites are blocked is decided here, from the KML file and RTKLIB's directions.
`pytest -s` prints the figures of both halves. Only the first was used to choose any setting.
"""

import re
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from sky_runs import DATA, ecef_m, read_rinex, rms, rtklib, run, unpacked

TOWN = DATA / "town/tsim_sha_tsui"
WEEK_START = datetime(2019, 4, 28)
SEA_M = -2.1  # EGM96 above the ellipsoid there
SIGNALS = ["gps_l1ca", "beidou_b1i"]
# The day's file has no current orbit for C28.
# A wide sigma keeps RTKLIB from refusing the epochs that have large residuals, which are most.
SPP = "pos1-posmode=single pos1-navsys=33 pos1-ionoopt=brdc pos1-exclsats=C28 stats-errphase=0.3"

# The u-blox receiver and its antenna, from the first half.
RECEIVER = {"power_db": -14, "tracking": {"lock_cn0_dbhz": 15, "reacquisition_s": 0}}


def east_north_m(lat_deg, lon_deg):
    return np.stack([(lon_deg - 114.179) * 103_040, (lat_deg - 22.3) * 110_735], -1)


def read_walls():
    """Both ends of each wall, and its top above the ellipsoid."""
    starts, ends, tops = [], [], []
    for text in re.findall(r"<coordinates>(.*?)</coordinates>", (TOWN / "buildings.kml").read_text(), re.S):
        lon, lat, top = np.array([corner.split(",") for corner in text.split()], float).T
        starts.extend(east_north_m(lat, lon))
        ends.extend(np.roll(east_north_m(lat, lon), 1, 0))
        tops.extend([top.max() + SEA_M] * len(top))
    return np.array(starts), np.array(ends), np.array(tops)


def is_blocked(walls, place, azimuth_deg, elevation_deg):
    starts, ends, tops_m = walls
    east, north = np.sin(np.radians(azimuth_deg)), np.cos(np.radians(azimuth_deg))
    a, b = starts - east_north_m(*place[:2]), ends - east_north_m(*place[:2])
    side_a, side_b = east * a[:, 1] - north * a[:, 0], east * b[:, 1] - north * b[:, 0]
    crosses = side_a * side_b < 0
    along_m = (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0])[crosses] / (side_b - side_a)[crosses]
    return ((along_m > 0) & (place[2] + along_m * np.tan(np.radians(elevation_deg)) < tops_m[crosses])).any()


def cn0_dbhz(path):
    """By satellite and second of the week."""
    text = re.sub(r"(?m)^([A-Z]) (\d) ", r"\g<1>0\2 ", Path(path).read_text())
    return {
        (satellite, round((time - WEEK_START).total_seconds())): value
        for (satellite, kind), values in read_rinex(text).items()
        if kind[0] == "S" and satellite[0] in "GC"
        for time, value in values.items()
    }


def solve(observations):
    """RTKLIB's positions by second of the week."""
    return {round(row[1]): row[2:5] for row in rtklib(SPP, observations, "day.19n", "day.19b")}


def directions():
    """Satellite, second, azimuth and elevation, for each range of the last solution."""
    rows = [line.split(",") for line in Path("rtklib.pos.stat").read_text().splitlines()]
    return [(row[3], round(float(row[2])), float(row[5]), float(row[6])) for row in rows if row[0] == "$SAT"]


def simulate(places, satellites, **keys):
    rows = [f"2051,{second},{lat},{lon},{height}\n" for second, (lat, lon, height) in places.items()]
    Path("drive.csv").write_text("gps_week,tow,lat_deg,lon_deg,height_m\n" + "".join(rows))
    sky = {"ephemeris": ["day.19n", "day.19b"], "satellites": satellites, "errors": "typical"}
    sky["signals"] = [{"signal": name, "power_db": RECEIVER["power_db"]} for name in SIGNALS]
    observables = {"signals": SIGNALS, "tracking": RECEIVER["tracking"]}
    return run({"trajectory": {"file": "drive.csv"}, "sky": sky, "observables": observables} | keys)


def figures(strengths, positions, blocked, truth_m, seconds):
    hidden, clear = (
        [value for key, value in strengths.items() if key[1] in seconds and blocked.get(key) == wanted]
        for wanted in (True, False)
    )
    errors_m = {t: np.linalg.norm(positions[t] - truth_m[t]) for t in seconds & set(positions) & set(truth_m)}
    # The file's buildings stand round the middle of the drive only.
    among_buildings = {t for (_, t), is_hidden in blocked.items() if is_hidden} & set(errors_m)
    return {
        "drop_db": np.median(clear) - np.median(hidden),
        "spread_db": np.std(hidden),
        "rms_error_m": rms(list(errors_m.values())),
        "median_error_m": np.median(list(errors_m.values())),
        "median_error_among_buildings_m": np.median([errors_m[t] for t in among_buildings]),
        "fixes": len(errors_m),
        "clear_dbhz": np.median(clear),
        "clear_spread_db": np.std(clear),
        "blocked": len(hidden),
        "clear": len(clear),
    }


def compare(**keys):
    """For each half of the drive, the real figures and the simulated ones."""
    truth = np.loadtxt(TOWN / "groundTruth_TST.csv.gz", delimiter=",")
    places = {round(row[1]): row[2:] for row in truth}
    unpacked(TOWN / "hksc1180.19n.gz", "day.19n")
    unpacked(TOWN / "hksc1180.19b.gz", "day.19b")
    real = unpacked(TOWN / "COM3_190428_124409.obs.gz", "real.obs")
    solve(real)
    satellites = sorted({satellite for satellite, *_ in directions()} - {"C28"})

    folder = simulate(places, satellites)
    truth_m = dict(zip(places, ecef_m(folder / "truth.csv"), strict=False))
    solve(folder / "antenna.obs")
    walls = read_walls()
    blocked = {(name, t): is_blocked(walls, places[t], *bearing) for name, t, *bearing in directions()}

    town = {"buildings": [{"file": str(TOWN / "buildings.kml")}]}
    simulated = simulate(places, satellites, **{"surroundings": town} | keys) / "antenna.obs"
    both = [(cn0_dbhz(path), solve(path)) for path in (real, simulated)]
    halves = np.array_split(list(places), 2)
    return [[figures(*one, blocked, truth_m, set(half)) for one in both] for half in halves]


@pytest.mark.skipif(not TOWN.exists(), reason="the drive is absent; set NAVFORGE_TEST_DATA")
def test_the_second_half_of_the_drive_is_like_the_real_one():
    halves = compare()
    for half in halves:
        for name in half[0]:
            print(f"{name}: real {half[0][name]:.1f}, simulated {half[1][name]:.1f}")
    real, simulated = halves[1]
    assert simulated["drop_db"] == pytest.approx(8, abs=3)
    assert simulated["drop_db"] == pytest.approx(real["drop_db"], abs=3)
    assert 1 / 1.5 < simulated["spread_db"] / real["spread_db"] < 1.5
    for name in "rms_error_m", "median_error_among_buildings_m":
        assert 1 / 2 < simulated[name] / real[name] < 2
