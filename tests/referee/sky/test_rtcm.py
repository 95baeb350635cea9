"""The base's RTCM 3, judged by pyrtcm and RTKLIB."""

import io
import math
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from pyrtcm import ERR_RAISE, RTCMReader
from sky_runs import LIGHT_MPS, ecef_m, navforge, outside_program, read_rinex, refusal, rtklib, run

SIGNALS = (
    "gps_l1ca gps_l1c gps_l2c gps_l5 galileo_e1 galileo_e5a galileo_e5b galileo_e5 galileo_e6 "
    "beidou_b1i beidou_b2i beidou_b3i beidou_b1c beidou_b2a beidou_b2b glonass_g1 glonass_g2 "
    "qzss_l1ca qzss_l1c qzss_l2c qzss_l5 sbas_l1 navic_l5"
)
START = datetime(2024, 3, 2, 23, 59, 40)  # 20 s before a week ends


def survey(rtcm, signals, **keys):
    return {
        "start_gps_time": START.isoformat(),
        "origin": {"lat_deg": 22.3, "lon_deg": 114.2, "height_m": 20},
        "trajectory": {"speed_mps": 12, "segments": [{"duration_s": 60, "turn_deg": 400}]},
        "sky": {"errors": "typical"},
        "observables": {"signals": signals, "base": {"offset_enu_m": [2000, -1500, 5], "rtcm": rtcm}},
    } | keys


def messages_of(data):
    parsed = list(RTCMReader(io.BytesIO(data), quitonerror=ERR_RAISE))
    assert b"".join(raw for raw, _ in parsed) == data
    return [message for _, message in parsed]


def header_position_m(path):
    line = next(line for line in path.read_text().splitlines() if "APPROX POSITION" in line)
    return [float(field) for field in line[:42].split()]


def convert(folder):
    time = START.strftime("%Y/%m/%d %H:%M:%S").split()
    flags = ["-r", "rtcm3", "-tr", *time, "-v", "3.04", "-f", "7", "-od", "-os"]
    outside_program("convbin", *flags, "-o", "base.obs", "-n", "base.nav", folder / "base.rtcm3")


@pytest.mark.parametrize(("rtcm", "step_m"), [("msm4", 0.018), ("msm7", 0.0006)])
def test_pyrtcm_reads_every_message_and_finds_the_rinex_files_ranges(rtcm, step_m):
    folder = run(survey(rtcm, SIGNALS.split()))
    messages = messages_of((folder / "base.rtcm3").read_bytes())
    counts = Counter(int(message.identity) for message in messages)
    msms = {1070 + 10 * i + int(rtcm[3]) for i in range(7)}
    assert set(counts) == msms | {1005, 1033, 1230, 1019, 1020, 1041, 1042, 1044, 1046}
    station = messages[0]
    assert np.allclose(
        [station.DF025, station.DF026, station.DF027],
        header_position_m(folder / "base.obs"),
        atol=2e-4,
        rtol=0,
    )

    rinex = read_rinex((folder / "base.obs").read_text())
    time, cells = START, 0
    for message in (message for message in messages if int(message.identity) in msms):
        letter = "GRESJCI"[int(message.identity) // 10 - 107]
        fields = vars(message)
        rough_ms = {
            fields[f"PRN_{i:02}"]: fields[f"DF397_{i:02}"] + fields[f"DF398_{i:02}"]
            for i in range(1, message.NSat + 1)
        }
        for i in range(1, message.NCell + 1):
            prn, code = fields[f"CELLPRN_{i:02}"], fields[f"CELLSIG_{i:02}"]
            fine_ms = fields[f"{'DF400' if rtcm == 'msm4' else 'DF405'}_{i:02}"]
            satellite = f"{letter}{int(prn) - {'S': 100, 'J': 192}.get(letter, 0):02}"
            range_m = (rough_ms[prn] + fine_ms) * LIGHT_MPS / 1000
            assert abs(range_m - rinex[satellite, f"C{code}"][time]) < step_m / 2 + 0.0006
            cells += 1
        time += timedelta(seconds=1 - message.DF393)
    assert cells == sum(len(series) for (_, name), series in rinex.items() if name[0] == "C")


@pytest.mark.parametrize("rtcm", ["msm4", "msm7"])
def test_rtklib_fixes_with_nothing_of_the_base_but_its_stream(rtcm):
    folder = run(survey(rtcm, ["gps_l1ca", "gps_l2c", "galileo_e1", "galileo_e5b"]))
    convert(folder)
    settings = "pos1-posmode=kinematic pos1-frequency=2 pos1-navsys=9 ant2-postype=rinexhead"
    fixes = rtklib(settings, folder / "antenna.obs", "base.obs", "base.nav")
    errors_m = np.linalg.norm(fixes[:, 2:5] - ecef_m(folder / "truth.csv"), axis=1)
    print(f"{np.sum(fixes[:, 5] == 1)} of {len(fixes)} fixed, at worst {errors_m.max():.3f} m")
    assert np.all(fixes[:, 5] == 1) and errors_m.max() < 0.05


def records_of(path):
    """{first 23 columns: numbers} of a RINEX 3 navigation file."""
    records = {}
    for line in Path(path).read_text().split("END OF HEADER")[1].splitlines()[1:]:
        if line[0] != " ":
            numbers = records[line[:23]] = []
        fields = (line[at : at + 19].replace("D", "E") for at in range(4 if line[0] == " " else 23, 80, 19))
        numbers.extend(float(field.strip() or 0) for field in fields)
    return records


def test_rtklib_decodes_the_ephemerides_and_the_observations():
    keys = survey("msm7", ["gps_l1ca", "galileo_e1", "beidou_b1i", "glonass_g1", "qzss_l1ca", "navic_l5"])
    keys["observables"]["cycle_slips"] = {
        "events": [{"t_s": 7, "satellite": "J07", "cycles": 9, "antennas": ["base"]}]
    }
    folder = run(keys)
    convert(folder)
    decoded, written = records_of("base.nav"), records_of(folder / "sky.nav")
    assert {name[0] for name in decoded} == set("GECRJI")
    for name, numbers in decoded.items():
        # The clock and the orbit, and then the health and the group delay.
        terms = [0, 1, *range(3, 15)] if name[0] == "R" else [*range(20), 24, 25]
        assert np.allclose(np.take(numbers, terms), np.take(written[name], terms), rtol=1e-9, atol=1e-20), (
            name
        )

    ours, theirs = read_rinex((folder / "base.obs").read_text()), read_rinex(Path("base.obs").read_text())
    for key, series in ours.items():
        assert max(abs(value - theirs[key][time]) for time, value in series.items()) < (
            0.04 if key[1][0] == "S" else 0.002
        ), key
    flags = [line[33] for line in Path("base.obs").read_text().splitlines() if line.startswith("J07")]
    assert [i for i, flag in enumerate(flags) if flag == "1" and i > 1] == [7]


def test_a_pipe_and_a_slice_give_the_files_bytes():
    whole = (run(survey("msm7", ["gps_l1ca", "glonass_g1"])) / "base.rtcm3").read_bytes()
    assert navforge("run", "scenario.json", "--stdout", "base.rtcm3").stdout == whole
    late = navforge("run", "scenario.json", "--stdout", "base.rtcm3", "--from", "41").stdout
    assert len(late) > 5000 and whole.endswith(late)
    assert "whole millisecond" in refusal({"observables": {"rate_hz": 3, "base": {"rtcm": "msm4"}}})


def test_a_far_base_keeps_its_height():
    folder = run(
        {
            "duration_s": 1,
            "origin": {"lat_deg": 0, "lon_deg": 0, "height_m": 100},
            "observables": {"base": {"offset_enu_m": [80_000, 0, 3]}},
        }
    )
    x, y, z = header_position_m(folder / "base.obs")
    assert (
        math.isclose(math.hypot(x, y), 6_378_137 + 103, abs_tol=1e-3)
        and math.isclose(y, 80_000, abs_tol=10)
        and z == 0
    )
