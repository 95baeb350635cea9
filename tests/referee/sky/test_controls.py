"""Scintillation, power, spoofers and front ends, measured from the samples with NumPy alone."""

import json
import math
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from sky_runs import (
    DAY_2020,
    L1_HZ,
    L1_M,
    LIGHT_MPS,
    ecef_m,
    navforge,
    products,
    read_rinex,
    refusal,
    rms,
    rtklib,
    run,
    samples,
    table,
)

RATE_HZ = 1e6
CLEAN = {"sample_rate_hz": RATE_HZ, "format": "cf32", "noise": False}
ONE = {"satellites": ["G18"], "cn0_dbhz": 45}
TURNING = {"speed_mps": 5, "segments": [{"duration_s": 12, "turn_deg": 500}]}


def factor(changed, plain, step_s):
    """The complex number by which each stretch of one run's samples differs from another's."""
    a, b = (values.reshape(-1, round(step_s * RATE_HZ)) for values in (changed, plain))
    return np.sum(a * b.conj(), axis=1) / np.sum(np.abs(b) ** 2, axis=1)


def lone(duration_s, sky=None, folder="run", **keys):
    return run({"duration_s": duration_s, "sky": ONE | (sky or {}), "channels": [CLEAN]} | keys, folder)


def s4_of(power):
    return float(np.std(power) / np.mean(power))


@pytest.mark.parametrize(("s4", "sample_format"), [(0.3, "ci16"), (0.7, "ci8"), (1, "ci16")])
def test_s4_of_the_samples(s4, sample_format):
    sky = {"scintillation": [{"s4": s4, "tau0_s": 0.1}]}
    folder = lone(100, sky, channels=[CLEAN | {"format": sample_format}])
    values = samples(folder, dtype={"ci8": np.int8, "ci16": np.int16}[sample_format]).reshape(-1, 20_000)
    measured = s4_of(np.array([np.mean(row.astype(np.float32) ** 2) for row in values]))
    (folder / "ch0.sigmf-data").unlink()
    print(f"S4 {measured:.3f} for {s4}")
    assert abs(measured - s4) < 0.05


def test_fading_has_the_cornell_spectrum_and_is_stronger_on_l5():
    sky = {
        "scintillation": [{"s4": 0.4, "tau0_s": 0.5}],
        "signals": [{"signal": "gps_l5", "satellites": ["G18"]}],
    }
    observables = {
        "rate_hz": 20,
        "noise": False,
        "signals": ["gps_l1ca", "gps_l5"],
        "tracking": {"lock_cn0_dbhz": 0},
    }
    series = []
    for changes in (sky, {"signals": sky["signals"]}):
        lines = (
            (lone(1500, changes, channels=[], observables=observables) / "antenna.obs")
            .read_text()
            .splitlines()
        )
        series.append(
            np.array(
                [
                    [float(line[at : at + 14]) for at in (19, 51, 115)]
                    for line in lines
                    if line.startswith("G18")
                ]
            )
        )
    lag_cycles, l1_db, l5_db = (series[0] - series[1]).T
    assert abs(s4_of(10 ** (l1_db / 10)) - 0.4) < 0.02
    assert abs(s4_of(10 ** (l5_db / 10)) - 0.4 * (1575.42 / 1176.45) ** 1.5) < 0.03
    scatter = 10 ** (l1_db / 20) * np.exp(-2j * np.pi * lag_cycles)
    scatter -= scatter.mean()
    for lag in (5, 10, 20):
        x = 1.2396464 * lag / 10
        correlation = np.mean(scatter[lag:] * scatter[:-lag].conj()).real / np.var(scatter)
        assert abs(correlation - math.exp(-x) * (math.cos(x) + math.sin(x))) < 0.05


def test_the_samples_follow_the_truth_through_fading_wind_up_and_an_antennas_phase():
    pattern = {
        "azimuth_deg": [0, 180],
        "elevation_deg": [0, 90],
        "gain_db": [[0, 0], [0, 0]],
        "phase_deg": [[170, 0], [-170, 0]],
    }
    sky = {"errors": "typical", "scintillation": [{"s4": 0.5, "tau0_s": 1, "from_s": 3}]}
    keys = {"trajectory": TURNING, "truth": {"rate_hz": 50}}
    plain = lone(12, folder="plain", **keys)
    changed = lone(12, sky, antennas=[{"pattern": pattern}], **keys)
    cycles, fade_cycles, doppler_hz = table(
        changed / "satellites.csv", "carrier_cycles", "scintillation_cycles", "doppler_hz"
    ).T
    added_cycles = cycles - table(plain / "satellites.csv", "carrier_cycles")
    measured = factor(samples(changed), samples(plain), 0.001)[::20]
    assert np.max(np.abs(np.angle(measured * np.exp(2j * np.pi * (added_cycles + fade_cycles))))) < 0.03
    assert np.max(np.abs(np.diff(added_cycles))) < 0.02
    added_hz = doppler_hz - table(plain / "satellites.csv", "doppler_hz")
    assert rms(np.gradient(added_cycles, 0.02) + added_hz) < 0.01


def test_a_turn_to_the_right_lengthens_the_carrier_by_a_cycle():
    """A wave of right-hand polarisation that comes down turns clockwise, seen from above."""
    keys = {"trajectory": TURNING, "channels": [], "observables": {"noise": False, "rate_hz": 1}}
    cycles = [
        list(
            read_rinex((lone(12, {"wind_up": on}, **keys) / "antenna.obs").read_text())["G18", "L1C"].values()
        )
        for on in (True, False)
    ]
    turns = np.unwrap(table(lone(12, **keys) / "truth.csv", "heading_deg"), period=360) / 360
    assert abs(turns[-1] - turns[0]) > 1 and np.ptp(np.subtract(*cycles) - turns) < 0.01


def test_power_in_dbm_ramps_and_the_scope_of_events():
    events = [
        {"from_s": 1, "to_s": 3, "power_db": 0, "to_power_db": -16},
        {"system": "galileo", "power_db": -3},
        {"signal": "gps_l5", "from_s": 3, "outage": True},
    ]
    signals = ["gps_l1ca", "gps_l5", "galileo_e1"]
    sky = {"power_dbm": -125, "noise_figure_db": 4, "events": events}
    folder = run({"duration_s": 4, "sky": sky, "observables": {"signals": signals, "noise": False}})
    seen = {
        (satellite[0], name, *series.values())
        for (satellite, name), series in read_rinex((folder / "antenna.obs").read_text()).items()
        if name[0] == "S"
    }
    full = 44.975  # -125 + 173.975 - 4
    assert seen == {
        ("G", "S1C", full, full, full - 8, full),
        ("G", "S5Q", full, full, full - 8),
        ("E", "S1C", full - 3, full - 3, full - 11, full - 3),
    }
    ramp = factor(samples(lone(4, {"events": events[:1]})), samples(lone(4, folder="plain")), 0.05)
    assert np.allclose(20 * np.log10(np.abs(ramp[[2, 22, 42, 57, 62]])), [0, 0, -8, -14, 0], atol=0.05)


def test_a_gradient_and_an_orbit_fault_have_their_stated_size():
    def added_m(sky, **keys):
        keys |= {
            "duration_s": 1200,
            "truth": {"rate_hz": 0.1},
            "observables": {"rate_hz": 0.1, "noise": False},
        }
        ranges = [
            read_rinex((run(keys | {"sky": ONE | changes}) / "antenna.obs").read_text())["G18", "C1C"]
            for changes in (sky, {})
        ]
        return np.subtract(*(list(series.values()) for series in ranges))

    front = added_m(
        {
            "gradient": {
                "slope_mm_per_km": 300,
                "width_m": 50e3,
                "speed_mps": 500,
                "at_s": 600,
                "azimuth_deg": 90,
            }
        }
    )
    assert front[0] == 0 and 15 < front[-1] < 15 * 1.08  # G18 is 70 degrees up
    assert 0.85 < np.max(np.diff(front)) / (10 * 500 * 300e-6) < 1.2
    fault = added_m(
        {
            "orbit_faults": [
                {"satellite": "G18", "from_s": 100, "offset_m": [40, 0, 0], "drift_mps": [0.1, 0, 0]}
            ]
        }
    )
    assert np.max(np.abs(fault[:11])) < 0.002 and math.isclose(
        fault[-1], 40 + 0.1 * (1190 - 100 - 30), rel_tol=0.005
    )


def test_the_start_is_drawn_from_the_seed_and_a_manifest_repeats_it():
    def start_of(folder):
        return datetime.fromisoformat(json.loads((folder / "manifest.json").read_text())["start_gps_time"])

    starts = [start_of(run({"duration_s": 1, "seed": seed, "random_start_s": 750})) for seed in range(30)]
    delays_s = [(start - datetime(2022, 1, 1, 2, 0, 24)).total_seconds() for start in starts]
    assert len(set(delays_s)) == 30 and 0 <= min(delays_s) < 150 and 600 < max(delays_s) < 750
    navforge("run", "run/manifest.json", "-o", "again")
    assert start_of(Path("again")) == starts[-1]


SPOOFERS = {
    "position": {
        "from_s": 2,
        "advantage_db": 10,
        "offset_enu_m": [40e3, -9e3, 100],
        "drag_enu_mps": [3, 1, 0],
        "delay_m": 2e5,
    },
    "repeater": {
        "kind": "repeater",
        "from_s": 2,
        "advantage_db": 30,
        "position_m": [300, 400, 10],
        "receives_at_m": [900, 0, 30],
        "delay_m": 500,
    },
}


@pytest.mark.parametrize("kind", SPOOFERS)
def test_rtklib_follows_a_spoofer_to_the_place_and_time_that_it_claims(kind):
    folder = run(
        {
            "trajectory": TURNING,
            "antennas": [{"position_m": [1, 0.5, 1.5]}],
            "sky": {"troposphere": False, "ionosphere": False},
            "surroundings": {"spoofers": [SPOOFERS[kind] | {"blocks_direct": True}]},
            "observables": {"noise": False},
        }
    )
    fixes = rtklib(
        "pos1-posmode=single pos1-ionoopt=off pos1-tropopt=off", folder / "antenna.obs", folder / "sky.nav"
    )
    assert np.max(np.linalg.norm(fixes[2:, 2:5] - ecef_m(folder / "spoofers.csv"), axis=1)) < 0.01
    clocks_ns = [
        float(line.split(",")[5])
        for line in Path("rtklib.pos.stat").read_text().splitlines()
        if line.startswith("$CLK")
    ]
    assert np.allclose(
        np.array(clocks_ns[2:]) * 1e-9 * LIGHT_MPS,
        table(folder / "spoofers.csv", "delay_m"),
        atol=0.01,
        rtol=0,
    )


def test_a_spoofer_has_its_advantage_and_one_direction_for_every_satellite():
    antennas = [{"name": "a"}, {"name": "b", "position_m": [0, -0.05, 0]}]  # b is 5 cm to the east
    channels = [CLEAN | {"antenna": name, "full_scale_dbhz": 90} for name in "ab"]
    keys = {
        "duration_s": 0.2,
        "sky": {"cn0_dbhz": 45},
        "origin": {"heading_deg": 0},
        "antennas": antennas,
        "channels": channels,
    }
    spoofer = {"advantage_db": 6, "azimuth_deg": 120, "elevation_deg": 10, "blocks_direct": True}
    plain, spoofed = run(keys, "plain"), run(keys | {"surroundings": {"spoofers": [spoofer]}})
    assert np.allclose(factor(samples(spoofed), samples(plain), 0.1), 10 ** (6 / 20), atol=0.01)
    nearer_m = 0.05 * math.sin(math.radians(120)) * math.cos(math.radians(10))
    assert np.allclose(
        factor(samples(spoofed, "ch1"), samples(spoofed), 0.1),
        np.exp(2j * np.pi * nearer_m / L1_M),
        atol=0.01,
    )


def test_a_dragged_copy_beats_with_the_true_one_unless_its_frequency_is_locked():
    def amplitudes(lock):
        spoofer = {"advantage_db": 0, "drag_delay_mps": 2 * L1_M, "frequency_lock": lock}
        return np.abs(samples(lone(1, surroundings={"spoofers": [spoofer]})).reshape(100, -1)).mean(axis=1)

    assert np.ptp(amplitudes(True)) < 0.01 * amplitudes(True).mean()
    beating = amplitudes(False)
    assert np.allclose(
        beating / beating.max(), np.abs(np.cos(2 * np.pi * (np.arange(100) + 0.5) / 100)), atol=0.02
    )


def spectrum(values, other=None, length=500):
    a, b = (
        np.fft.fftshift(np.fft.fft(x.reshape(-1, length) * np.hanning(length)), axes=1)
        for x in (values, values if other is None else other)
    )
    return np.mean(a * b.conj(), axis=0)


@pytest.mark.parametrize("signals", [["gps_l1ca"], ["gps_l1ca", "beidou_b1i"]])
def test_filtered_noise_keeps_its_density_in_the_band_and_has_none_outside(signals):
    channel = {
        "signals": signals,
        "sample_rate_hz": 25e6,
        "lo_hz": L1_HZ - 7e6,
        "bandwidth_hz": 4e6,
        "format": "cf32",
        "full_scale_dbhz": 95,
    }
    folder = run(
        {
            "duration_s": 0.08,
            "sky": {"satellites": []},
            "channels": [channel, channel | {"filter_noise": True}],
        }
    )
    ratio_db = 10 * np.log10(spectrum(samples(folder, "ch1")).real / spectrum(samples(folder)).real.mean())
    from_l1_hz = (np.arange(500) - 250) * 50e3 - 7e6
    assert abs(ratio_db[np.abs(from_l1_hz) < 1.2e6].mean()) < 0.1
    assert abs(ratio_db[np.argmin(np.abs(from_l1_hz - 2e6))] + 6) < 0.5
    assert ratio_db[from_l1_hz > 2.7e6].max() < -30
    filtered = samples(folder, "ch1").real
    stated = json.loads((folder / "ch1.sigmf-meta").read_text())["global"]["navforge:noise_sigma"]
    assert (
        math.isclose(filtered.std(), stated, rel_tol=0.01)
        and abs(np.mean(filtered**4) / filtered.var() ** 2 - 3) < 0.05
    )


def test_delay_and_ripple_have_their_response_and_limit_a_null():
    plain = {"sample_rate_hz": 5e6, "format": "cf32", "noise": False, "full_scale_dbhz": 105}
    ripple = {"ripple_db": 1, "ripple_period_hz": 1e6, "ripple_phase_deg": 0}
    jammer = {"kind": "noise", "js_db": 40, "bandwidth_hz": 4e6}
    channels = [plain, plain | {"delay_ns": 20}, plain | ripple]
    folder = run(
        {
            "duration_s": 0.05,
            "sky": {"satellites": []},
            "channels": channels,
            "surroundings": {"interference": [jammer]},
        }
    )
    first, delayed, rippled = (samples(folder, f"ch{i}") for i in range(3))
    band, hz = slice(120, 380), (np.arange(120, 380) - 250) * 10e3
    assert np.allclose(
        (spectrum(delayed, first) / spectrum(first))[band],
        np.exp(-2j * np.pi * (L1_HZ + hz) * 20e-9),
        atol=0.005,
    )
    gain_db = 20 * np.log10(np.abs(spectrum(rippled, first) / spectrum(first)))[band]
    assert abs(np.ptp(gain_db) - 1) < 0.03 and np.corrcoef(gain_db, np.cos(2 * np.pi * hz / 1e6))[0, 1] > 0.99
    left = rippled - first * np.vdot(first, rippled) / np.vdot(first, first)
    assert (
        abs(10 * np.log10(np.var(left) / np.var(first)) - 20 * math.log10(math.tanh(math.log(10) / 40))) < 1
    )


@pytest.mark.parametrize(
    ("player", "dtype", "most"),
    [
        ("hackrf", np.int8, 127),
        ("bladerf", np.int16, 2047),
        ("pluto", np.int16, 32767),
        ("usrp", np.int16, 32767),
    ],
)
@pytest.mark.parametrize("noise", [True, False])
def test_a_players_file_uses_its_converter_and_stays_within_it(player, dtype, most, noise):
    values = samples(
        run({"duration_s": 0.5, "channels": [{"player": player, "noise": noise}]}), dtype=dtype
    ).astype(int)
    assert (
        len(values) == 2 * 2_000_000 and np.abs(values).max() < most and most / 20 < values.std() < most / 5.9
    )


def test_a_players_default_rate_is_one_that_it_takes():
    folder = run({"duration_s": 0.01, "channels": [{"player": "hackrf", "signals": ["gps_l5"]}]})
    assert len(samples(folder, dtype=np.int8)) == 2 * 200_000


def test_the_repeater_of_the_example_misleads_the_fixes():
    example = Path(__file__).parents[3] / "examples/spoofing/repeater.json"
    navforge("run", example, "-o", "run", "--set=/channels=null", "--set=/gps={}")
    navforge("report", "run")
    assert json.loads(Path("run/report.json").read_text())["estimates"]["gps.csv"]["horizontal_m"]["max"] > 20


def test_fixes_are_scored_at_the_antenna_that_was_received():
    antennas = [{"name": "front", "position_m": [9, 0, 1]}, {"name": "rear", "position_m": [-9, 0, 1]}]
    channels = [{"antenna": antenna["name"], "sample_rate_hz": 2e6} for antenna in antennas]
    run({"duration_s": 15, "antennas": antennas, "channels": channels, "observables": {}})
    navforge("receive", "run", "--channels", "ch1", "--ephemeris", "run/sky.nav", "-o", "run")
    navforge("report", "run")
    fixes = json.loads(Path("run/report.json").read_text())["estimates"]["fixes.csv"]
    assert fixes["frame"] == "rear" and fixes["horizontal_m"]["rms"] < 3


def test_a_base_has_its_own_samples_clock_and_sky():
    base = {"offset_enu_m": [3000, 4000, 0]}
    keys = {
        "duration_s": 15,
        "clock": {"offset_s": 1e-4},
        "surroundings": {"tunnels": [{"to_s": 15}]},
        "observables": {"base": base},
    }
    folder = run(
        keys
        | {"channels": [{"sample_rate_hz": 2e6}, {"name": "fixed", "antenna": "base", "sample_rate_hz": 2e6}]}
    )
    navforge("receive", "run", "--channels", "fixed", "--ephemeris", "run/sky.nav", "-o", "received")
    east_m, north_m = table(folder.parent / "received/fixes.csv", "east_m", "north_m").mean(axis=0)
    assert math.dist((east_m, north_m), (3000, 4000)) < 2
    navforge("receive", "run", "--channels", "fixed", "--ephemeris", "run/sky.nav", "-o", "run")
    assert "fixes.csv is skipped, as it is of the base" in navforge("report", "run").stderr.decode()
    assert (
        "two receivers"
        in navforge("receive", "run", "--channels", "ch0,fixed", "-o", "both", status=2).stderr.decode()
    )


def test_slices_threads_and_backends_give_the_same_bytes():
    sky = products(DAY_2020) | {
        "errors": "typical",
        "storm": {},
        "scintillation": [{"s4": 0.9, "tau0_s": 0.1}],
    }
    sky["events"] = [{"to_s": 12, "to_power_db": -9}]
    channel = {"sample_rate_hz": 1e6, "format": "ci16", "filter_noise": True, "ripple_db": 1, "delay_ns": 3}
    keys = {
        "trajectory": TURNING,
        "duration_s": 3,
        "start_gps_time": "2020-06-25T05:00:00",
        "sky": sky,
        "channels": [channel],
    }
    keys |= {
        "surroundings": {"spoofers": [{"drag_enu_mps": [1, 0, 0]}]},
        "observables": {"rate_hz": 10},
        "gps": {},
        "truth": {},
    }
    whole = run(keys, "whole", "--threads", "2")
    part = run(keys, "part", "--from", "2.9", "--threads", "1", "--backend", "reference")
    assert (whole / "ch0.sigmf-data").read_bytes()[4 * 2_900_000 :] == (part / "ch0.sigmf-data").read_bytes()
    for name in ("satellites.csv", "spoofers.csv", "gps.csv", "antenna.obs"):
        assert (whole / name).read_text().splitlines()[-1] == (part / name).read_text().splitlines()[-1]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"sky": {"power_dbm": -130, "cn0_dbhz": 40}}, "where power_dbm is given"),
        ({"sky": {"events": [{"to_power_db": -5}]}}, "needs to_s"),
        ({"sky": {"events": [{"health": 1}]}}, "needs a satellite or a system"),
        (
            {"sky": {"events": [{"signal": "gps_l1ca", "clock_step_m": 5}]}},
            "all of a satellite's signals share",
        ),
        ({"sky": {"events": [{"system": "beidou", "outage": True}]}}, "a system that the sky has"),
        ({"sky": {"events": [{"power_db": 20}, {"to_s": 5, "to_power_db": 20}]}}, "at most 30 dB"),
        ({"sky": {"ionosphere": False, "storm": {}}}, "must be left out"),
        ({"sky": {"scintillation": [{"s4": 0.2}, {"s4": 0.4, "satellites": ["G05"]}]}}, "0 and 1 overlap"),
        ({"antennas": [{"antex_type": "TRM59800.00"}]}, "needs an ANTEX file"),
        ({"surroundings": {"spoofers": [{"kind": "repeater"}]}}, "where the repeater sends from"),
        ({"duration_s": 5000, "surroundings": {"spoofers": [{"drag_delay_mps": 900}]}}, "within 1000 km"),
        ({"channels": [{"player": "hackrf", "format": "ci16"}]}, "must be ci8 for a hackrf"),
        ({"channels": [{"player": "hackrf", "sample_rate_hz": 25e6}]}, "for a hackrf"),
    ],
)
def test_refusals(keys, words):
    assert words in refusal(keys)
