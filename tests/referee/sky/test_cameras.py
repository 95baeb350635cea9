"""Features against OpenCV's projection of the run's own truth."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from sky_runs import navforge, recorded, refusal, run

# The calibration that comes with the EuRoC MAV data set (Burri and others, 2016), for its left camera.
EUROC_LENS = [458.654, 457.296, 367.215, 248.375], [-0.28340811, 0.07395907, 0.00019359, 1.76187114e-05]
FISHEYE_LENS = [190.0, 191.0, 254.9, 256.9], [0.0035, 0.0007, -0.002, 0.0002]
BODY_R_OPTICAL = np.array([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])
TURNS = {"speed_mps": 8, "segments": [{"duration_s": 6, "turn_deg": 100, "to_slope_deg": 6}]}


def rows(path):
    return np.genfromtxt(path, delimiter=",", names=True)


def turn(axis, angle_deg):
    return cv2.Rodrigues(np.radians(angle_deg) * np.eye(3)[axis])[0]


def ecef_R_enu(row):
    return turn(2, 90 + row["lon_deg"]) @ turn(0, 90 - row["lat_deg"])


def map_T_body(truth, t_s):
    """Between two rows of the truth, whose first is at the map's origin."""

    def pose(row):
        enu_R_body = turn(2, 90 - row["heading_deg"]) @ turn(1, -row["pitch_deg"]) @ turn(0, row["roll_deg"])
        rotation = ecef_R_enu(truth[0]).T @ ecef_R_enu(row) @ enu_R_body
        return np.block(
            [[rotation, np.array([[row["east_m"]], [row["north_m"]], [row["up_m"]]])], [0, 0, 0, 1]]
        )

    after = np.clip(np.searchsorted(truth["t_s"], t_s), 1, len(truth) - 1)
    share = (t_s - truth["t_s"][after - 1]) / (truth["t_s"][after] - truth["t_s"][after - 1])
    return (1 - share) * pose(truth[after - 1]) + share * pose(truth[after])


def errors_px(folder, name, body_T_camera, lens, fisheye=False, late_s=None):
    truth, features, marks = (rows(folder / f"{file}.csv") for file in ("truth", name, "landmarks"))
    points_m = np.column_stack([marks["x_m"], marks["y_m"], marks["z_m"], np.ones(len(marks))])
    (fx, fy, cx, cy), distortion = lens
    found = []
    features = features[features["t_s"] > 0.1][:: max(1, len(features) // 1500)]
    for feature in features:
        t_s = feature["t_s"] + (late_s(feature["v_px"]) if late_s else 0)
        point_m = np.linalg.solve(map_T_body(truth, t_s) @ body_T_camera, points_m[int(feature["id"])])[:3]
        if point_m[2] <= 0:
            continue  # OpenCV's fisheye ends at 90 degrees
        pixel, _ = (cv2.fisheye if fisheye else cv2).projectPoints(
            point_m.reshape(1, 1, 3),
            np.zeros(3),
            np.zeros(3),
            np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]),
            np.array(distortion, float),
        )
        found.append(np.hypot(*(pixel.ravel() - [feature["u_px"], feature["v_px"]])))
    assert len(found) > 1000
    return np.array(found)


def mount(rotation=BODY_R_OPTICAL, position_m=(0, 0, 0)):
    return np.block([[rotation, np.reshape(position_m, (3, 1))], [0, 0, 0, 1]])


def entry(lens, model, size_px, **matrices):
    lines = [f"  {key}: {value.tolist()}" for key, value in matrices.items()]
    lines += ["  camera_model: pinhole", f"  intrinsics: {lens[0]}", f"  resolution: {size_px}"]
    return "\n".join([*lines, f"  distortion_model: {model}", f"  distortion_coeffs: {lens[1]}", ""])


def test_kitti_alone_gives_features_with_no_distortion():
    camera = {"width_px": 1241, "height_px": 376, "fx_px": 718.856, "noise_px": 0, "max_range_m": 50}
    trajectory = {"file": recorded("kitti_odometry/KITTI_00_gt.txt"), "format": "kitti", "frame": "camera"}
    folder = run({"camera": camera, "world": {}, "trajectory": trajectory, "truth": {"rate_hz": 10}})
    worst_px = errors_px(folder, "camera", mount(), ([718.856, 718.856, 620, 187.5], [0] * 4)).max()
    print(f"KITTI 00: {worst_px:.4f} px at worst")
    assert worst_px < 0.01
    _, counts = np.unique(rows(folder / "camera.csv")["t_s"], return_counts=True)
    assert len(counts) > 4500
    assert counts.min() >= 100


def test_euroc_with_a_camchain_gives_a_stereo_pair_on_the_imu():
    imu_T_left = mount(turn(2, 89) @ turn(0, 1), (-0.02, -0.06, 0.01))
    imu_T_right = imu_T_left @ mount(turn(1, 0.5), (0.11, 0, 0))
    left = entry(EUROC_LENS, "radtan", [752, 480], T_cam_imu=np.linalg.inv(imu_T_left))
    right = entry(EUROC_LENS, "radtan", [752, 480], T_imu_cam=imu_T_right)
    Path("camchain.yaml").write_text(f"%YAML:1.0\ncam0:\n{left}cam1:\n{right}")
    folder = run(
        {
            "trajectory": {"file": recorded("euroc/V1_01_easy.csv"), "frame": "imu", "axes": "flu"},
            "imus": [{"rpy_deg": [180, 0, 0], "position_m": [0.1, 0, 0.2]}],
            "cameras": [
                {"name": name, "kalibr": "camchain.yaml", "noise_px": 0, "rate_hz": 20} for name in "ab"
            ],
            "truth": {"rate_hz": 20},
        }
    )
    for name, on_imu in ("a", imu_T_left), ("b", imu_T_right):
        worst_px = errors_px(folder, name, mount(turn(0, 180), (0.1, 0, 0.2)) @ on_imu, EUROC_LENS).max()
        print(f"EuRoC V1_01: {worst_px:.4f} px at worst")
        assert worst_px < 0.01
    first = [set(found["id"][found["t_s"] == 0]) for found in (rows(folder / f"{name}.csv") for name in "ab")]
    assert len(first[0] & first[1]) > 85


def test_a_chained_fisheye_with_a_late_rolling_shutter():
    second_T_first = mount(turn(1, 40), (-0.3, 0, 0))
    second = entry(FISHEYE_LENS, "equidistant", [512, 512], T_cn_cnm1=second_T_first)
    Path("chain.yaml").write_text(
        f"cam0:\n{entry(EUROC_LENS, 'radtan', [752, 480])}cam1:\n{second}  timeshift_cam_imu: -0.02\n"
    )
    camera = {"kalibr": "chain.yaml", "kalibr_entry": "cam1", "position_m": [1, 0, 1], "noise_px": 0}
    keys = {"trajectory": TURNS, "cameras": [camera | {"readout_s": 0.03}], "truth": {"rate_hz": 500}}
    placed = (
        run(keys),
        "cam0",
        mount(position_m=(1, 0, 1)) @ np.linalg.inv(second_T_first),
        FISHEYE_LENS,
        True,
    )
    assert errors_px(*placed, lambda v_px: -0.02 + 0.03 * (v_px / 511 - 0.5)).max() < 0.01
    assert errors_px(*placed, lambda _: -0.02).max() > 1


def test_noise_and_wrong_matches_are_as_set():
    camera = {"noise_px": 1.5, "wrong_match_percent": 10, "fx_px": 400}
    folder = run({"trajectory": TURNS, "cameras": [camera], "truth": {"rate_hz": 10}, "rosbag": True})
    found_px = errors_px(folder, "cam0", mount(), ([400, 400, 319.5, 239.5], [0] * 4))
    assert np.mean(found_px > 8) == pytest.approx(0.1, abs=0.025)
    assert np.sqrt(np.mean(found_px[found_px < 8] ** 2) / 2) == pytest.approx(1.5, rel=0.05)


def test_a_users_landmarks_are_hidden_by_a_building_and_placed_ones_lie_on_it():
    Path("mine.csv").write_text("id,x_m,y_m,z_m\n7,5,1,1\n9,14,0,1\n")
    keys = {
        "duration_s": 0.1,
        "origin": {"heading_deg": 90},
        "surroundings": {"buildings": [{"position_m": [8, 0], "size_m": [2, 100, 50]}]},
        "cameras": [{}],
    }
    assert rows(run(keys | {"world": {"landmarks": {"file": "mine.csv"}}}) / "cam0.csv")["id"] == 7
    placed = rows(run(keys) / "landmarks.csv")
    on_wall, on_ground = placed["x_m"] == 7, placed["z_m"] == -0.32
    assert (on_wall | on_ground).all()
    assert min(on_wall.mean(), on_ground.mean()) > 0.2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cam0: {}", "has no camera"),
        ("cam0:\n" + entry(EUROC_LENS, "fov", [752, 480]), "must be radtan, equidistant or none"),
        ("cam0:\n" + entry(EUROC_LENS, "radtan", [752]), "resolution must be a list of 2"),
        ("cam0:\n" + entry(EUROC_LENS, "radtan", [752, 480], T_cam_imu=2 * np.eye(4)), "must be a rotation"),
    ],
)
def test_a_bad_camchain_is_refused(text, message):
    Path("chain.yaml").write_text(text)
    assert message in refusal({"cameras": [{"kalibr": "chain.yaml"}]})


def test_a_run_keeps_its_calibrations_when_the_camchain_is_gone():
    left = entry(EUROC_LENS, "radtan", [752, 480], T_imu_cam=mount())
    right = entry(FISHEYE_LENS, "equidistant", [512, 512], T_imu_cam=mount(position_m=(0, -0.2, 0)))
    Path("chain.yaml").write_text(f"cam0:\n{left}cam1:\n{right}")
    cameras = [{"kalibr": name, "noise_px": 0} for name in ("chain.yaml", "./chain.yaml")]
    folder = run(
        {"trajectory": TURNS, "cameras": cameras, "imus": [{}], "odometer": {}, "truth": {"rate_hz": 10}}
    )
    assert errors_px(folder, "cam1", mount(position_m=(0, -0.2, 0)), FISHEYE_LENS, True).max() < 0.01
    navforge("map", folder, "-o", "before")
    Path("chain.yaml").unlink()
    navforge("map", folder, "-o", "after")
    assert len(rows(Path("after/landmarks.csv"))) > 100
    assert rows(Path("after/landmarks.csv"))["x_m"] == pytest.approx(
        rows(Path("before/landmarks.csv"))["x_m"]
    )


def test_a_camera_that_faces_no_building_still_has_landmarks():
    behind = {"buildings": [{"position_m": [-50, 0], "size_m": [5, 5, 5]}]}
    keys = {"duration_s": 0.1, "origin": {"heading_deg": 90}, "surroundings": behind}
    assert len(rows(run(keys | {"cameras": [{"rpy_deg": [0, -60, 0]}]}) / "cam0.csv")) >= 100


@pytest.mark.parametrize("name", ["body", "lidar", "imu"])
def test_a_camera_cannot_take_another_frames_name(name):
    assert "/cameras/0/name" in refusal({"imus": [{}], "cameras": [{"name": name}]})
