"""A sky that differs from its broadcast, judged by RTKLIB and by a real station."""

import gzip
import json
import math
from pathlib import Path

import numpy as np
import pytest
from sky_runs import (
    DAY_2016,
    DAY_2020,
    LIGHT_MPS,
    WETTZELL,
    ecef_m,
    nav_data,
    navforge,
    products,
    read_rinex,
    rms,
    rtklib,
    run,
    table,
    unpacked,
)

PPP = "pos1-frequency=2 pos1-ionoopt=dual-freq pos1-tropopt=est-ztd pos1-sateph=precise pos2-armode=off"
SMALL_TERMS = "pos1-tidecorr=on pos1-posopt3=on"
SINGLE = "pos1-posmode=single pos1-frequency=1 pos1-ionoopt=brdc"
TWO_BANDS = {"rate_hz": 1 / 30, "signals": ["gps_l1ca", "gps_l2c"]}
ALL_SEND_L2 = [{"signal": "gps_l2c", "satellites": [f"G{prn:02}" for prn in range(1, 32) if prn != 23]}]
WETTZELL_ANTENNA = "LEIAR25.R3 LEIT"


def parked(hours, **keys):
    return {"duration_s": 3600 * hours, "truth": {"rate_hz": 1 / 30}, "origin": WETTZELL} | keys


def last_error_m(fixes, folder):
    assert fixes[-1, 5] == 6, "the solution is not PPP's"
    return math.dist(fixes[-1, 2:5], ecef_m(folder / "truth.csv")[0])


def test_ppp_with_the_real_orbits_clocks_and_antennas():
    sky = products(DAY_2020)
    folder = run(
        parked(
            4,
            start_gps_time="2020-06-25T02:00:00",
            origin={"lat_deg": 55.49, "lon_deg": 8.46, "height_m": 60},
            sky=sky,
            antennas=[{"antex_type": WETTZELL_ANTENNA}],
            observables=TWO_BANDS,
        )
    )
    files = [folder / "antenna.obs", folder / "sky.nav", unpacked(sky["orbits"][1], "day.sp3")]
    files.append(unpacked(sky["clocks"][0], "day.clk"))
    atx = unpacked(sky["antex"][0], "igs.atx")
    antennas = f"file-satantfile={atx} file-rcvantfile={atx} ant1-anttype=* pos1-posopt1=on pos1-posopt2=on"
    error_m = last_error_m(rtklib(f"pos1-posmode=ppp-static {PPP} {SMALL_TERMS} {antennas}", *files), folder)
    no_tide_m = last_error_m(
        rtklib(f"pos1-posmode=ppp-static {PPP} pos1-posopt3=on {antennas}", *files), folder
    )
    no_antennas_m = last_error_m(rtklib(f"pos1-posmode=ppp-static {PPP} {SMALL_TERMS}", *files), folder)
    print(f"{error_m:.4f} m; ignoring tides {no_tide_m:.4f} m, or antennas {no_antennas_m:.4f} m")
    assert error_m < 0.03 < min(no_tide_m, no_antennas_m)


@pytest.mark.parametrize(("seed", "day"), [(1, None), (2, DAY_2016), (3, DAY_2020)])
def test_ppp_with_the_runs_own_products(seed, day):
    sky = {"errors": "typical"} | (products(day, "ephemeris") if day else {})
    start = {1: "2031-09-14T21:00:00", 2: "2016-06-06T09:00:00", 3: "2020-06-25T12:00:00"}[seed]
    folder = run(parked(4, seed=seed, start_gps_time=start, sky=sky, observables=TWO_BANDS))
    files = [folder / name for name in ("antenna.obs", "sky.nav", "sky.sp3", "sky.clk")]
    error_m = last_error_m(rtklib(f"pos1-posmode=ppp-static {PPP} {SMALL_TERMS}", *files), folder)
    print(f"{error_m:.4f} m")
    assert error_m < 0.03


def carrier_residuals_m(sky):
    """The station's ionosphere-free carrier less ours, with no clock for an epoch nor constant for a pass."""
    station = nav_data("sky_2020-177_ESBC/WTZR00DEU_R_20201770000_01D_30S_MO_120epoch.rnx.gz")
    x, y, z = 4075580.2884, 931854.0685, 4801568.2852  # the IGS's, of a marker 71 mm below the antenna
    Path("marker.csv").write_text(
        f"t_s,x_ecef_m,y_ecef_m,z_ecef_m\n0,{x},{y},{z}\n1800,{x},{y},{z}\n3600,{x},{y},{z}\n"
    )
    antenna = {"position_m": [0, 0, 0.071]} | ({"antex_type": WETTZELL_ANTENNA} if "antex" in sky else {})
    signals = ["gps_l1ca", "gps_l2c", "galileo_e1", "galileo_e5a"]
    folder = run(
        {
            "start_gps_time": "2020-06-25T00:00:00",
            "trajectory": {"file": "marker.csv"},
            "sky": sky | {"elevation_mask_deg": 15, "signals": ALL_SEND_L2},
            "antennas": [antenna],
            "observables": {"rate_hz": 1 / 30, "signals": signals, "noise": False},
        }
    )
    real = read_rinex(gzip.decompress(station.read_bytes()).decode())
    ours = read_rinex((folder / "antenna.obs").read_text())
    second_bands = {"G": ("L2W", "L2L", 1227.6e6), "E": ("L5Q", "L5Q", 1176.45e6)}
    rows = []
    for satellite in sorted({satellite for satellite, _ in ours}):
        real_type, our_type, f2 = second_bands[satellite[0]]
        keys = [(real, "L1C"), (ours, "L1C"), (real, real_type), (ours, our_type)]
        cycles = [source.get((satellite, name), {}) for source, name in keys]
        for time in sorted(set.intersection(*map(set, cycles))):
            a, b, c, d = (series[time] for series in cycles)
            rows.append(
                (satellite, time, LIGHT_MPS * (1575.42e6 * (a - b) - f2 * (c - d)) / (1575.42e6**2 - f2**2))
            )
    satellites, times, differences_m = (np.array(column) for column in zip(*rows, strict=True))
    design = np.hstack([labels[:, None] == np.unique(labels) for labels in (satellites, times)]).astype(float)
    assert len(np.unique(satellites)) >= 12 and len(np.unique(times)) == 120
    return differences_m - design @ np.linalg.lstsq(design, differences_m, rcond=None)[0]


def test_the_carrier_agrees_with_a_real_station():
    precise_m = rms(carrier_residuals_m(products(DAY_2020)))
    broadcast_m = rms(carrier_residuals_m(products(DAY_2020, "ephemeris")))
    print(f"{precise_m:.4f} m RMS with precise products, {broadcast_m:.4f} m with the broadcast sky")
    assert precise_m < 0.1 and 2 * precise_m < broadcast_m


def test_slant_delays_are_those_that_rtklib_takes_from_the_same_maps():
    sky = products(DAY_2016, "ephemeris", "ionex") | {"troposphere": False}
    folder = run(
        parked(
            22,
            start_gps_time="2016-06-06T00:33:00",
            origin={"lat_deg": 52.51, "lon_deg": 13.37, "height_m": 75},
            sky=sky,
            observables={"rate_hz": 1 / 600, "noise": False},
        )
    )
    settings = f"pos1-ionoopt=ionex-tec file-ionofile={unpacked(sky['ionex'][0], 'day.16i')} pos1-tropopt=off"
    fixes = rtklib(f"{SINGLE} {settings} pos1-elmask=5", folder / "antenna.obs", folder / "sky.nav")
    lat, lon = np.radians([52.51, 13.37])
    east, up = (
        [-np.sin(lon), np.cos(lon), 0],
        [np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)],
    )
    truth_m = ecef_m(folder / "truth.csv")[0]
    error_enu_m = {
        round(fix[1]): np.array([east, np.cross(up, east), up]) @ (fix[2:5] - truth_m) for fix in fixes
    }
    # All else is exact, so a delay's difference is its residual, plus what the fix and its clock took up.
    differences_m = []
    for line in Path("rtklib.pos.stat").read_text().splitlines():
        fields = line.split(",")
        if fields[0] == "$CLK":
            clock_m = float(fields[5]) * 1e-9 * LIGHT_MPS
        elif fields[0] == "$SAT" and float(fields[6]) > 5:
            azimuth, elevation = np.radians([float(fields[5]), float(fields[6])])
            sight = [
                np.sin(azimuth) * np.cos(elevation),
                np.cos(azimuth) * np.cos(elevation),
                np.sin(elevation),
            ]
            differences_m.append(float(fields[7]) + clock_m - sight @ error_enu_m[round(float(fields[2]))])
    print(f"{len(differences_m)} delays, at worst {np.max(np.abs(differences_m)):.4f} m")
    assert len(differences_m) > 1000 and np.max(np.abs(differences_m)) < 0.02


def single_point_m(folder, settings=SINGLE, *more_files, skipped=0):
    fixes = rtklib(settings, folder / "antenna.obs", folder / "sky.nav", *more_files)
    assert len(fixes) > 0.8 * len(ecef_m(folder / "truth.csv"))
    return rms(fixes[skipped:, 2:5] - ecef_m(folder / "truth.csv")[0])


@pytest.mark.parametrize(
    ("seed", "lat_deg", "lon_deg"), [(1, 49, 13), (2, 35, 139), (3, -34, 18), (4, 61, -150), (5, 19, -99)]
)
def test_single_point_under_typical_errors_is_like_a_real_stations(seed, lat_deg, lon_deg):
    rates = {"rate_hz": 1 / 300}
    origin = {"lat_deg": lat_deg, "lon_deg": lon_deg}
    folder = run(
        parked(
            24, seed=seed, origin=origin, truth=rates, sky={"errors": "typical"}, observables=rates, gps=rates
        )
    )
    error_m = single_point_m(folder)
    own_error_m = ecef_m(folder / "gps.csv") - ecef_m(folder / "truth.csv")
    sigma_m = rms(np.sqrt(table(folder / "gps.csv", "cov_ee_m2", "cov_nn_m2", "cov_uu_m2")))
    print(f"RTKLIB {error_m:.2f} m RMS; gps.csv {rms(own_error_m):.2f} m, which states {sigma_m:.2f} m")
    assert 1.5 < error_m < 4 and 1.5 < rms(own_error_m) < 4
    assert 0.5 < rms(own_error_m) / sigma_m < 1.6


def test_typical_errors_have_the_size_of_a_real_days():
    def range_errors_m(truth):
        ranges = []
        for sky in (truth, {}):
            keys = {
                "sky": products(DAY_2020, "ephemeris") | sky | {"troposphere": False, "ionosphere": False}
            }
            signals = ["gps_l1ca", "galileo_e1", "glonass_g1"]
            keys["observables"] = {"rate_hz": 1 / 900, "signals": signals, "noise": False}
            folder = run(parked(22, start_gps_time="2020-06-25T01:05:00", **keys))
            ranges.append(read_rinex((folder / "antenna.obs").read_text()))
        errors_m = {}
        for key in (key for key in ranges[0] if key[1] == "C1C"):
            errors_m.setdefault(key[0][0], []).extend(
                value - ranges[1][key][time] for time, value in ranges[0][key].items()
            )
        return {system: float(np.std(values)) for system, values in errors_m.items()}

    real_m, typical_m = (
        range_errors_m(products(DAY_2020, "orbits", "clocks")),
        range_errors_m({"errors": "typical"}),
    )
    print(f"real {real_m}, typical {typical_m}")
    assert all(0.6 < typical_m[system] / real_m[system] < 1.6 for system in "GER")


def test_in_a_storm_a_second_frequency_helps_and_so_does_sbas():
    signals = ["gps_l1ca", "gps_l2c", "sbas_l1"]
    sky = {"errors": "typical", "storm": {}, "signals": ALL_SEND_L2}
    rates = {"rate_hz": 0.2}
    folder = run(parked(0.5, truth=rates, sky=sky, observables=rates | {"signals": signals}))
    one_m = single_point_m(folder)
    two_m = single_point_m(folder, "pos1-posmode=single pos1-frequency=2 pos1-ionoopt=dual-freq")
    sbas_m = single_point_m(
        folder, f"{SINGLE} pos1-ionoopt=sbas pos1-sateph=brdc+sbas misc-sbasatsel=123", folder / "sky.ems"
    )
    print(f"one frequency {one_m:.2f} m RMS, two {two_m:.2f} m, SBAS {sbas_m:.2f} m")
    assert max(two_m, sbas_m) < one_m / 2


def test_rtklib_removes_our_wind_up():
    def track_m(simulated, corrected):
        folder = run(
            parked(
                3, sky={"errors": "typical", "wind_up": simulated}, observables=TWO_BANDS | {"noise": False}
            )
        )
        files = [folder / name for name in ("antenna.obs", "sky.nav", "sky.sp3", "sky.clk")]
        return rtklib(f"pos1-posmode=ppp-kine {PPP} pos1-tidecorr=on pos1-posopt3={corrected}", *files)[
            :, 2:5
        ]

    without = track_m(False, "off")
    removed_m, ignored_m = rms(track_m(True, "on") - without), rms(track_m(True, "off") - without)
    print(f"it moves kinematic PPP by {removed_m:.4f} m RMS, and by {ignored_m:.4f} m if RTKLIB ignores it")
    assert removed_m < 0.002 and ignored_m > 0.01


@pytest.mark.parametrize("key", ["orbits", "clocks"])
def test_the_default_start_is_one_that_the_products_cover(key):
    sky = products(DAY_2020, "ephemeris", key)
    folder = run({"duration_s": 10, "sky": sky | {key: sky[key][-1:]}, "gps": {}})
    assert json.loads((folder / "manifest.json").read_text())["start_gps_time"].startswith("2020-06-25T00:00")


@pytest.mark.parametrize("flags", [[], ["--tight"]])
def test_fusion_allows_for_the_skys_errors(flags):
    drive = {"speed_mps": 10, "segments": [{"duration_s": 60, "turn_deg": 200}]}
    sensors = {"imus": [{}], "gps": {}, "observables": {}, "truth": {"rate_hz": 20}}
    run({"trajectory": drive, "sky": {"errors": "typical"}} | sensors)
    navforge("fuse", "run", *flags)
    navforge("report", "run")
    fused = json.loads(Path("run/report.json").read_text())["estimates"]["fused.csv"]
    assert min(fused[axis]["within_3_sigma"] for axis in ("east_m", "north_m", "up_m")) > 0.95
