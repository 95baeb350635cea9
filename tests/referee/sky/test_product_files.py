"""SP3, clock, IONEX and ANTEX files as people have them."""

import gzip
import json
import re
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from sky_runs import DAY_2016, DAY_2020, navforge, products, read_rinex, refusal, run

START_2020 = "2020-06-25T06:00:00"


def ranges_m(sky, start=START_2020, signals=("gps_l1ca",), **keys):
    observables = {"rate_hz": 0.1, "noise": False, "signals": list(signals)}
    folder = run({"duration_s": 600, "start_gps_time": start, "sky": sky, "observables": observables} | keys)
    rinex = read_rinex((folder / "antenna.obs").read_text())
    return {key: np.array(list(series.values())) for key, series in rinex.items() if key[1][0] == "C"}


def text_of(day, key):
    return gzip.decompress(Path(products(day, key)[key][-1]).read_bytes()).decode("latin-1")


def saved(text):
    Path("edited").write_text(text, encoding="latin-1", newline="")
    return ["edited"]


def most_apart_m(a, b):
    assert a.keys() == b.keys()
    return max(np.max(np.abs(a[key] - b[key])) for key in a)


def test_other_versions_and_time_scales_give_the_same_ranges():
    sky = products(DAY_2020, "ephemeris", "orbits", "clocks")
    usual = ranges_m(sky)

    def in_utc(match):
        time = datetime(*map(int, match[1].split())) - timedelta(seconds=18)
        return (
            f"*  {time.year:4} {time.month:2} {time.day:2} {time.hour:2} {time.minute:2} {time.second:11.8f}"
        )

    sp3 = text_of(DAY_2020, "orbits")
    utc = re.sub(r"(?m)^\*(.{18}).*$", in_utc, sp3).replace("cc GPS", "cc UTC")
    version_a = (
        re.sub(r"(?m)^PG(\d\d)", lambda match: f"P {int(match[1]):2}", sp3)
        .replace("#c", "#a")
        .replace("cc GPS", "cc ccc")
    )
    for text in (utc, version_a, sp3.replace("\n", "\r\n")):
        assert most_apart_m(usual, ranges_m(sky | {"orbits": saved(text)})) < 0.002

    header, body = text_of(DAY_2020, "clocks").split("END OF HEADER")
    header = re.sub(
        r"(?m)^(.{60})",
        r"\1     ",
        header.replace("     3.00           CLOCK DATA ", "3.04                 C         "),
    )
    assert (
        most_apart_m(
            usual,
            ranges_m(
                sky | {"clocks": saved(header + "END OF HEADER" + re.sub(r"(?m)^(AS ...)", r"\1     ", body))}
            ),
        )
        == 0
    )


def test_a_runs_own_files_give_its_ranges_again_for_every_system():
    signals = ("gps_l1ca", "galileo_e1", "galileo_e5a", "beidou_b1i", "beidou_b3i", "glonass_g2")
    air = {"ionosphere": False, "troposphere": False}
    first = ranges_m(products(DAY_2020, "ephemeris") | air | {"errors": "typical"}, signals=signals)
    Path("run").rename("first")
    again = ranges_m(
        air | {"ephemeris": "first/sky.nav", "orbits": "first/sky.sp3", "clocks": "first/sky.clk"},
        signals=signals,
    )
    for system in "GECR":  # each has a time of its own
        assert (
            np.ptp(np.concatenate([first[key] - again[key] for key in first if key[0][0] == system])) < 0.02
        ), system


def test_a_precise_clock_means_the_same_as_the_broadcast_one_on_every_band():
    """Galileo's precise clocks are those of E1 and E5a, and its broadcast ones those of E1 and E5b."""
    keys = {"signals": ("galileo_e1",), "duration_s": 7200}
    precise, broadcast = (
        ranges_m(products(DAY_2020, "ephemeris", *more), **keys) for more in (("orbits", "clocks"), ())
    )
    assert np.std([np.mean(precise[key] - broadcast[key]) for key in precise]) < 0.25


def test_what_the_files_lack_is_named():
    keys = {"version": 1, "duration_s": 60, "start_gps_time": START_2020, "sky": products(DAY_2020)}
    Path("scenario.json").write_text(json.dumps(keys | {"gps": {"signals": ["gps_l1ca", "beidou_b1i"]}}))
    warnings = navforge("check", "scenario.json").stderr.decode()
    assert (
        re.search("follow their broadcast orbits: .*G04.*C05", warnings)
        and "centres of mass: G01 to G03" in warnings
    )

    late = {"start_gps_time": "2020-06-25T23:50:00", "sky": products(DAY_2020)}
    assert "run from 2020-06-24T00:00:00 to 2020-06-25T23:45:00" in refusal(late)
    assert "The maps run from 2016-06-06" in refusal({"sky": products(DAY_2016, "ionex")})
    assert "navigation files of the same day" in refusal({"sky": products(DAY_2016, "orbits")})
    assert "leiar25.r3      leit" in refusal(
        {"sky": products(DAY_2020, "antex"), "antennas": [{"antex_type": "LEIAR25.R4 LEIT"}]}
    )


@pytest.mark.parametrize(
    ("day", "key"), [(DAY_2016, "orbits"), (DAY_2016, "ionex"), (DAY_2020, "clocks"), (DAY_2020, "antex")]
)
def test_a_wrong_or_broken_file_is_refused_with_its_line(day, key):
    sky = products(day)
    keys = {"start_gps_time": START_2020 if day is DAY_2020 else "2016-06-06T06:00:00"}
    assert "line 1: this is no" in refusal(keys | {"sky": sky | {key: sky["ephemeris"]}})
    text = text_of(day, key)
    cut = (
        text.index({"orbits": "\nPG05", "ionex": "\n   97", "clocks": "\nAS G05", "antex": "\n   NOAZI"}[key])
        + 1
    )
    assert re.search(
        r"edited, line \d+",
        refusal(keys | {"sky": sky | {key: saved(text[: cut + (50 if key == "clocks" else 27)])}}),
    )
