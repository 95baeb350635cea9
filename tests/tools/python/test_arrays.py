"""Several channels in one array, the user's own memory, and the errors of many seeds."""

import numpy as np
import pytest

import navforge

PAIR = {
    "version": 1,
    "duration_s": 0.5,
    "antennas": [{"name": "a"}, {"name": "b", "position_m": [0, 0.1, 0]}],
    "channels": [{"name": name, "antenna": name, "sample_rate_hz": 2.6e6} for name in "ab"]
    + [{"name": "fast", "sample_rate_hz": 4e6}],
}
SLICE = {"from_s": 0.0123, "to_s": 0.4}
BOTH_TRIADS = {
    "turn_on_scale_ppm": 3000,
    "scale_drift_ppm": 500,
    "scale_drift_correlation_s": 1,
    "scale_temperature_ppm_c": 20,
    "misalignment_deg": 0.3,
}
EVERY_TERM = {
    "model": "consumer",
    "rate_hz": 1000,
    "temperature": {"start_c": 5, "end_c": 40, "time_constant_s": 3},
    "vibration": {"tone_hz": 37, "reference_speed_mps": 10},
    "gyro": BOTH_TRIADS
    | {"bias_walk_deg_h_sqrth": 300, "bias_temperature_deg_h_c": 9, "g_sensitivity_deg_h_g": 200}
    | {"vibration_tone_dps": 2, "vibration_random_dps": 1, "resolution_dps": 0.06, "range_dps": 11},
    "accelerometer": BOTH_TRIADS
    | {"vibration_tone_mg": 50, "vibration_random_mg": [0, 20, 40], "resolution_mg": 1},
}
DRIVE = {
    "version": 1,
    "seed": 40,
    "duration_s": 10,
    "start_gps_time": "2025-03-04T05:06:00",
    "trajectory": {"speed_mps": 12, "segments": [{"duration_s": 10, "turn_deg": 100}]},
}


def test_a_list_of_channels_gives_one_more_axis():
    scenario = navforge.Scenario(PAIR)
    expected = np.stack([scenario.samples(name, **SLICE) for name in "ba"])
    assert scenario.sample_shape(["b", "a"], **SLICE) == expected.shape == (2, 1_008_020, 2)
    np.testing.assert_array_equal(scenario.samples(["b", "a"], **SLICE), expected)
    np.testing.assert_array_equal(
        np.concatenate(list(scenario.sample_blocks(["b", "a"], **SLICE)), 1), expected
    )
    for channels, message in (
        (["a", "fast"], "differ in sample rate"),
        ([], "is empty"),
        (["c"], "not one of"),
    ):
        with pytest.raises(navforge.InputError, match=message):
            scenario.samples(channels)


def test_out_is_filled_and_nothing_beside_it():
    scenario = navforge.Scenario(PAIR)
    memory = np.full((3, *scenario.sample_shape("a", **SLICE)), 99, np.int8)
    scenario.samples("a", out=memory[1], **SLICE)
    np.testing.assert_array_equal(memory[1], scenario.samples("a", **SLICE))
    assert (memory[::2] == 99).all()


def test_a_wrong_out_is_refused_and_left_as_it_was():
    scenario = navforge.Scenario(PAIR)
    count, _ = scenario.sample_shape("a")
    fixed = np.zeros((count, 2), np.int8)
    fixed.flags.writeable = False
    wrong = [
        np.zeros((count - 1, 2), np.int8),
        np.zeros((count, 2), np.uint8),
        np.zeros((2, count), np.int8).T,
    ]
    for out in (*wrong, fixed, [0]):
        with pytest.raises(navforge.InputError, match="out must"):
            scenario.samples("a", out=out)
        assert not np.any(out)


@pytest.mark.parametrize("output", ["rates", "increments"])
@pytest.mark.parametrize("imu", [EVERY_TERM, {"model": "tactical", "rate_hz": 1000}, {"rate_hz": 1000}])
def test_monte_carlo_gives_each_seeds_own_imu_errors(imu, output):
    def readings(keys, seed):
        scenario = navforge.Scenario(DRIVE | {"seed": seed, "imus": [keys | {"output": output}]})
        records = scenario.records("imu", from_s=4.2)
        return records["t_ns"], np.hstack([records["accelerometer"], records["gyro"]])

    t_ns, truth = readings({"rate_hz": 1000}, 0)
    scenario = navforge.Scenario(DRIVE | {"imus": [imu | {"output": output}]})
    found = scenario.monte_carlo(7, from_s=4.2, threads=3)["imu"]
    np.testing.assert_array_equal(found.t_ns, t_ns)
    for row in (0, 3, 6):
        np.testing.assert_array_equal(found.errors[row], readings(imu, 40 + row)[1] - truth)


def test_monte_carlo_gives_each_seeds_own_fix_errors():
    town = {"buildings": [{"position_m": [30, 25], "size_m": [60, 10, 30]}]}
    keys = DRIVE | {"surroundings": town, "gps": {"rate_hz": 5, "outages": [{"from_s": 3, "to_s": 4}]}}
    truth = navforge.Scenario(DRIVE | {"truth": {"rate_hz": 5}}).records("truth")
    lat, lon = np.radians(truth["lat_deg"]), np.radians(truth["lon_deg"])
    east = np.stack([-np.sin(lon), np.cos(lon), 0 * lon], 1)
    up = np.stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)], 1)
    enu_r_ecef = np.stack([east, np.cross(up, east), up], 1)
    errors = navforge.Scenario(keys).monte_carlo(2000)["gps"].errors
    for row in (0, 1999):
        fixes = navforge.Scenario(keys | {"seed": 40 + row}).records("gps")
        position = np.einsum("nij,nj->ni", enu_r_ecef, fixes["position_ecef_m"] - truth["position_ecef_m"])
        expected = np.hstack([position, fixes["velocity_enu_mps"] - truth["velocity_enu_mps"]])
        expected[fixes["satellites"] == 0] = np.nan
        assert np.isnan(expected[:, 0]).sum() == 5
        np.testing.assert_allclose(errors[row], expected, rtol=0, atol=1e-8)


def test_monte_carlo_refuses_what_it_cannot_make():
    scenario = navforge.Scenario({"version": 1, "duration_s": 86400, "imus": [{}]})
    for seeds, options, message in (
        (0, {}, "seeds"),
        (10**6, {}, "fewer seeds"),
        (1, {"to_s": 9e4}, "slice"),
    ):
        with pytest.raises(navforge.InputError, match=message):
            scenario.monte_carlo(seeds, **options)
    with pytest.raises(navforge.InputError, match="neither an IMU nor gps"):
        navforge.Scenario(PAIR).monte_carlo(1)
