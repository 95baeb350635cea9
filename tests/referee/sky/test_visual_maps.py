"""`map` with a camera's landmarks, against the run's truth."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sky_runs import navforge, recorded, rms, run

OFFICE = Path(__file__).parents[3] / "examples/office"
# One rear wheel is 0.4% larger than the other, so the odometry curls.
WHEELS = {"radius_error_percent": [0, 0, 0.2, -0.2], "speed_noise_mps": 0.01}


def errors_m(folder):
    truth = np.loadtxt(folder / "truth_body.tum")
    start = f"0,0,{np.degrees(2 * np.arctan2(*truth[0, 6:]))}"
    navforge("map", folder, "-o", "map", "--force", "--start", start, "--resolution", "0.2")
    found = np.loadtxt("map/trajectory.tum")
    true_m = [np.interp(found[:, 0], truth[:, 0] - truth[0, 0], truth[:, axis]) for axis in (1, 2)]
    return found[:, 1:3] - np.transpose(true_m)


@pytest.mark.parametrize(
    "camera", [{}, {"model": "fisheye", "wrong_match_percent": 10, "time_offset_s": 0.03}]
)
def test_a_camera_closes_a_loop_with_no_lidar(camera):
    laps = {"speed_mps": 5, "segments": [{"duration_s": 50, "turn_deg": 450}]}
    keys = {"origin": {"heading_deg": 90}, "trajectory": laps, "odometer": WHEELS, "truth": {"poses": [{}]}}
    folder = run(
        keys | {"cameras": [{"position_m": [1.5, 0, 1]} | camera], "world": {"landmarks": {"in_view": 40}}}
    )
    error_m = rms(errors_m(folder))
    found, true = (np.loadtxt(f"{name}/landmarks.csv", delimiter=",", skiprows=1) for name in ("map", folder))
    landmark_m = rms(found[:, 1:] - true[found[:, 0].astype(int), 1:])
    print(
        f"250 m with no lidar: {error_m:.3f} m RMS, and {len(found)} landmarks within {landmark_m:.3f} m RMS"
    )
    assert len(found) > 300
    assert max(error_m, landmark_m) < 0.15


def test_landmarks_hold_the_map_where_the_lidar_sees_nothing():
    laps = {"speed_mps": 5, "segments": [{"duration_s": 30, "turn_deg": 400}]}
    post = {"position_m": [3, 3], "radius_m": 0.5}
    keys = {"origin": {"heading_deg": 90}, "trajectory": laps, "odometer": WHEELS, "truth": {"poses": [{}]}}
    keys |= {"lidar": {"max_range_m": 5}, "world": {"obstacles": [post]}}
    blind_m, sighted_m = (rms(errors_m(run(keys | more))) for more in ({}, {"camera": {}}))
    print(f"{blind_m:.2f} m RMS without the camera, and {sighted_m:.2f} m with it")
    assert sighted_m < min(0.15, blind_m / 5)


def test_a_camera_alone_draws_an_office():
    landmarks, aids = '/world/landmarks={"per_m": 8}', '/mission/localize_with=["camera"]'
    settings = [word for setting in (landmarks, aids, "/lidar=null") for word in ("--set", setting)]
    navforge("drive", OFFICE / "survey.json", "-o", "run", *settings)
    navforge("map", "run", "-o", "map")
    true, drawn = (
        np.flipud(Image.open(path).convert("L")) for path in (OFFICE / "office.png", "map/map.pgm")
    )
    corner = Path("map/map.yaml").read_text().split("origin: [")[1].split(",")[:2]
    walls = np.argwhere(true < 50)
    found = np.argwhere(drawn < 50) + (np.array(corner[::-1], float) + 0.5) / 0.05
    nearest = np.array([np.hypot(*(walls - cell).T).min() for cell in found])
    assert len(found) > 200
    print(f"the office: 95% of the walls' cells within {0.05 * np.percentile(nearest, 95):.2f} m")
    assert 0.05 * np.percentile(nearest, 95) < 0.3  # the odometer's scale is 1% off, over 22 m
    assert (drawn > 250).sum() * 0.05**2 > 50


def test_a_camera_helps_on_a_real_road_that_rises_and_leans():
    trajectory = {"file": recorded("kitti_odometry/KITTI_00_gt.txt"), "to_s": 60, "attitude": "velocity"}
    keys = {
        "origin": {"heading_deg": 90},
        "trajectory": trajectory,
        "odometer": WHEELS,
        "truth": {"poses": [{}]},
    }
    error_m = rms(errors_m(run(keys | {"cameras": [{"max_range_m": 40}]})))
    print(f"a minute of KITTI 00: {error_m:.2f} m RMS")
    assert error_m < 1
