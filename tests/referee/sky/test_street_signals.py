"""What edges and walls do to a satellite's signal, against the ITU's formulas."""

import numpy as np
import pytest
from scipy.special import fresnel
from sky_runs import L1_M, run, samples, table

QUIET = {"noise": False, "sample_rate_hz": 2_600_000, "format": "cf32", "agc": False}


@pytest.fixture
def satellite():
    """The name, azimuth and elevation of one at a middling height."""
    rows = np.genfromtxt(
        run({"duration_s": 0.01, "channels": [{}]}) / "satellites.csv", delimiter=",", names=True, dtype=None
    )
    row = rows[np.argmin(abs(rows["elevation_deg"] - 35))]
    return str(row["satellite"]), float(row["azimuth_deg"]), float(row["elevation_deg"])


def screen(azimuth_deg, ahead_m, height_m, **more):
    """A thin wall across that direction, whose face is so far from the origin."""
    middle_m = ahead_m + np.copysign(0.005, ahead_m)
    place_m = [middle_m * np.sin(np.radians(azimuth_deg)), middle_m * np.cos(np.radians(azimuth_deg))]
    size_m = [2000, 0.01, height_m]
    return {"position_m": place_m, "size_m": size_m, "heading_deg": azimuth_deg, "base_m": 0} | more


def drive(name, heading_deg, speed_mps, duration_s, surroundings, folder="run", **keys):
    return run(
        {
            "origin": {"heading_deg": heading_deg},
            "trajectory": {"speed_mps": speed_mps, "segments": [{"duration_s": duration_s}]},
            "sky": {"satellites": [name], "cn0_dbhz": 45},
            "channels": [QUIET],
            "truth": {"rate_hz": 100},
            "surroundings": surroundings,
        }
        | keys,
        folder,
    )


def test_a_roofs_edge_fades_the_signal_as_p526_says(satellite):
    name, azimuth_deg, elevation_deg = satellite
    top_m = 40 * np.tan(np.radians(elevation_deg))
    folder = drive(name, azimuth_deg, 10, 2.4, {"buildings": [screen(azimuth_deg, 45, top_m)]})
    t_s, up_deg, direct, bent = table(
        folder / "satellites.csv", "t_s", "elevation_deg", "direct_cn0_dbhz", "diffracted_cn0_dbhz"
    ).T
    ahead_m, up = 45 - 10 * t_s, np.radians(up_deg)
    v = 2 * np.sqrt((np.hypot(ahead_m, top_m) - ahead_m * np.cos(up) - top_m * np.sin(up)) / L1_M)
    v *= np.sign(top_m - ahead_m * np.tan(up))
    sine, cosine = fresnel(v)
    exact_db = -20 * np.log10(np.hypot(1 - cosine - sine, cosine - sine) / 2)  # equation 30
    loss_db = 45 - np.fmin(direct, bent)
    assert v.min() < -1 and v.max() > 5
    print(f"knife edge: {abs(loss_db - exact_db)[v > -0.78].max():.2f} dB at worst")
    assert abs(loss_db - exact_db)[v > -0.78].max() < 0.5
    assert (loss_db[v < -0.8] == 0).all()
    assert (np.isnan(direct) == (v > 0))[abs(v) > 0.01].all()

    # The samples follow, segment by segment.
    signal = samples(folder)
    power_db = 10 * np.log10((abs(signal[: len(signal) // 65536 * 65536]) ** 2).reshape(-1, 65536).mean(1))
    middles_s = (np.arange(len(power_db)) + 0.5) * 65536 / 2.6e6
    assert power_db[0] - power_db == pytest.approx(np.interp(middles_s, t_s, loss_db), abs=0.2)


# At 1.575 GHz, table 3 of ITU-R P.2040 gives these relative permittivities.
@pytest.mark.parametrize(("material", "permittivity"), [("glass", 6.31 - 0.0755j), ("metal", 1 - 1.14e8j)])
@pytest.mark.parametrize("rejection_db", [0, 20])
def test_a_smooth_wall_reflects_as_fresnel_says(satellite, material, permittivity, rejection_db):
    name, azimuth_deg, elevation_deg = satellite
    wall = screen(azimuth_deg + 50, -10, 200, material=material)
    folder = drive(name, 0, 0, 0.05, {"buildings": [wall]}, antennas=[{"lhcp_rejection_db": rejection_db}])
    incidence = np.arccos(np.cos(np.radians(elevation_deg)) * np.cos(np.radians(50)))
    refracted = np.arcsin(np.sin(incidence) / np.sqrt(permittivity))
    across = -np.sin(incidence - refracted) / np.sin(incidence + refracted)
    along = np.tan(incidence - refracted) / np.tan(incidence + refracted)
    left_gain = 10 ** (-rejection_db * np.sin(np.radians(elevation_deg)) / 10)
    power = (abs(across + along) ** 2 + left_gain * abs(across - along) ** 2) / 4
    echo_dbhz = table(folder / "satellites.csv", "echo_cn0_dbhz")[0]
    assert echo_dbhz == pytest.approx(45 + 10 * np.log10(power), abs=0.02)


def test_a_rough_wall_fades_and_a_plain_mirror_does_not(satellite):
    name, azimuth_deg, _ = satellite
    spreads_db = []
    for wall in {}, {"reflection_loss_db": 7}:
        around = {"buildings": [screen(azimuth_deg, -10, 200, **wall)]}
        folder = drive(name, azimuth_deg + 90, 20, 30, around, channels=[{"format": "ci2"}])
        echo_dbhz = table(folder / "satellites.csv", "echo_cn0_dbhz")
        spreads_db.append(echo_dbhz.std())
        assert np.percentile(abs(np.diff(echo_dbhz)), 99) < 1.5
    assert 2 < spreads_db[0] < 6  # Rayleigh's is 5.6
    assert (echo_dbhz == 38).all()


def test_a_building_shades_a_jammer(satellite):
    name, azimuth_deg, _ = satellite
    jammer = {"kind": "tone", "js_db": 70, "azimuth_deg": azimuth_deg - 180, "elevation_deg": 45}
    powers = []
    for shaded in False, True:
        wall = screen(azimuth_deg, -20, 20, reflects=False)  # the jammer just grazes its top
        around = {"buildings": [wall], "interference": [jammer | {"shaded": shaded}]}
        powers.append(np.mean(abs(samples(drive(name, 0, 0, 0.05, around))) ** 2))
    assert 10 * np.log10(powers[0] / powers[1]) == pytest.approx(6.02, abs=0.1)


def test_a_passing_lorry_shades_a_satellite_only_if_it_has_a_height(satellite):
    name, azimuth_deg, _ = satellite
    ahead = np.array([np.sin(np.radians(azimuth_deg)), np.cos(np.radians(azimuth_deg))])
    beside = np.array([ahead[1], -ahead[0]])
    path_m = [list(3 * ahead + side * beside) for side in (-10, 10)]
    lorry = {"path_m": path_m, "speed_mps": 10, "radius_m": 1.5}
    for height, hidden_s in ({}, 0), ({"height_m": 4}, 0.3):
        folder = drive(name, 0, 0, 2, {}, world={"obstacles": [lorry | height]})
        assert np.isnan(table(folder / "satellites.csv", "direct_cn0_dbhz")).sum() / 100 == pytest.approx(
            hidden_s, abs=0.1
        )
