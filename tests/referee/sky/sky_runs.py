"""Runs navforge and RTKLIB in each test's own folder, and reads their files as a user's script would."""

import csv
import gzip
import json
import os
import shutil
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

PROGRAM = os.environ["NAVFORGE_PROGRAM"]
DATA = Path(os.environ.get("NAVFORGE_TEST_DATA", Path(__file__).parents[4] / "shared/data"))
LIGHT_MPS = 299_792_458
L1_HZ = 1575.42e6
L1_M = LIGHT_MPS / L1_HZ

DAY_2020 = {
    "ephemeris": ["sky_2020-177_ESBC/ESBC00DNK_R_20201770000_01D_MN.rnx.gz"],
    "orbits": [f"sky_2020-177_ESBC/GRG0MGXFIN_2020{day}0000_01D_15M_ORB.SP3.gz" for day in (176, 177)],
    "clocks": ["sky_2020-177_ESBC/GRG0MGXFIN_20201770000_01D_30S_CLK.CLK.gz"],
    "antex": ["sky_2020-177_ESBC/igs20_wettzell_trim.atx.gz"],
}
DAY_2016 = {
    "ephemeris": ["sky_2016-158_Berlin/brdc1580.16n.gz"],
    "orbits": ["sky_2016-158_Berlin/gbm19001.sp3.gz"],
    "ionex": ["sky_2016-158_Berlin/casg1580.16i.gz"],
}
WETTZELL = {"lat_deg": 49.1442, "lon_deg": 12.8789, "height_m": 666}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def nav_data(name):
    if not (DATA / "nav" / name).exists():
        pytest.skip(f"{DATA / 'nav' / name} is absent; set NAVFORGE_TEST_DATA")
    return DATA / "nav" / name


def recorded(name):
    if not (DATA / "trajectories" / name).exists():
        pytest.skip(f"{name} is absent; set NAVFORGE_TEST_DATA")
    return str(DATA / "trajectories" / name)


def products(day, *keys):
    """Keys of `sky`, with paths to the public files."""
    return {key: [str(nav_data(name)) for name in day[key]] for key in keys or day}


def unpacked(path, name):
    Path(name).write_bytes(gzip.decompress(Path(path).read_bytes()))
    return name


def navforge(*arguments, status=0):
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, check=False)
    assert done.returncode == status, done.stderr.decode()
    return done


def run(keys, folder="run", *flags):
    Path("scenario.json").write_text(json.dumps({"version": 1, "truth": {"rate_hz": 1}} | keys))
    navforge("run", "scenario.json", "-o", folder, "--force", "--quiet", *flags)
    return Path(folder)


def refusal(keys):
    Path("scenario.json").write_text(json.dumps({"version": 1, "duration_s": 10} | keys))
    return navforge("check", "scenario.json", status=2).stderr.decode()


def table(path, *columns, **where):
    rows = csv.DictReader(path.read_text().splitlines())
    kept = [row for row in rows if all(row[key] == value for key, value in where.items())]
    return np.array([[float(row[name] or "nan") for name in columns] for row in kept]).squeeze()


def ecef_m(path):
    return table(path, "x_ecef_m", "y_ecef_m", "z_ecef_m")


def samples(folder, channel="ch0", dtype=np.complex64):
    return np.fromfile(folder / f"{channel}.sigmf-data", dtype)


def rms(values):
    """Of numbers, or of the lengths of rows."""
    return float(np.sqrt(np.sum(np.square(values)) / len(values)))


def outside_program(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is absent; install Debian's rtklib")
    subprocess.run([str(word) for word in command], capture_output=True, check=True)


def rtklib(settings, *files):
    """Rows of week, time of week, x, y, z and quality. The residuals are left in rtklib.pos.stat."""
    usual = "out-solformat=xyz out-timeform=tow out-outstat=residual pos1-elmask=10 pos1-tropopt=saas"
    Path("rtklib.conf").write_text("\n".join(f"{usual} {settings}".split()))
    outside_program("rnx2rtkp", "-k", "rtklib.conf", "-o", "rtklib.pos", *files)
    return np.loadtxt("rtklib.pos", comments="%", usecols=range(6), ndmin=2)


def read_rinex(text):
    """{(satellite, type): {time: value}} of a RINEX 3 observation file."""
    header, body = text.split("END OF HEADER")
    types, values = {}, {}
    for line in header.splitlines():
        if line[60:].startswith("SYS / # / OBS TYPES"):
            types.setdefault(line[0].strip() or list(types)[-1], []).extend(line[6:60].split())
    for line in body.splitlines()[1:]:
        if line.startswith(">"):
            *minute, second = line[1:].split()[:6]
            time = datetime(*map(int, minute)) + timedelta(seconds=round(float(second)))
            continue
        for i, name in enumerate(types[line[0]]):
            if field := line[3 + 16 * i : 17 + 16 * i].strip():
                values.setdefault((line[:3], name), {})[time] = float(field)
    return values
