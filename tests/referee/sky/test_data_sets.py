"""Data sets for estimators, as GTSAM and evo take them."""

import json
from pathlib import Path

import gtsam
import numpy as np
import pytest
from evo.core import metrics, sync
from evo.tools import file_interface
from gtsam.symbol_shorthand import B, L, V, X
from scipy.spatial.transform import Rotation
from sky_runs import navforge, recorded, refusal, run

TURNS = {"speed_mps": 10, "segments": [{"duration_s": 20, "turn_deg": turn} for turn in (150, -100)]}
# The figures that come with EuRoC, for its ADIS16448.
IMU_YAML = """accelerometer_noise_density: 2.0e-3\naccelerometer_random_walk: 3.0e-3
gyroscope_noise_density: 1.6968e-4\ngyroscope_random_walk: 1.9393e-5\nupdate_rate: 200
"""
EUROC = "euroc/V1_01_easy.csv"


def rows(path):
    return np.loadtxt(path, delimiter=",", skiprows=1)


def pose_of(row):
    return gtsam.Pose3(gtsam.Rot3.Quaternion(*row[4:8]), row[1:4])


def add_imu_factors(graph, imu, count):
    """A state for each 0.2 s, and so each 40 samples."""
    params = gtsam.PreintegrationParams.MakeSharedU(9.81)
    params.setAccelerometerCovariance(2.0e-3**2 * np.eye(3))
    params.setGyroscopeCovariance(1.6968e-4**2 * np.eye(3))
    params.setIntegrationCovariance(1e-12 * np.eye(3))
    walk = gtsam.noiseModel.Diagonal.Sigmas(np.repeat([3.0e-3, 1.9393e-5], 3) * np.sqrt(0.2))
    for k in range(count - 1):
        summed = gtsam.PreintegratedImuMeasurements(params)
        for i, sample in enumerate(imu[40 * k : 40 * k + 41]):  # the trapezoid rule
            summed.integrateMeasurement(sample[1:4], sample[4:7], 0.0025 if i in (0, 40) else 0.005)
        graph.add(gtsam.ImuFactor(X(k), V(k), X(k + 1), V(k + 1), B(k), summed))
        graph.add(gtsam.BetweenFactorConstantBias(B(k), B(k + 1), gtsam.imuBias.ConstantBias(), walk))


@pytest.mark.parametrize("name", ["kitti", "euroc"])
def test_a_visual_inertial_solution_fits_the_stated_noise(name):
    trajectory = {"file": recorded(EUROC), "axes": "urf", "from_s": 20, "to_s": 50}
    if name == "kitti":
        kitti = "kitti_odometry/KITTI_00_gt"
        trajectory = {"file": recorded(f"{kitti}.txt"), "times": recorded(f"{kitti}_times.txt"), "to_s": 30}
    Path("imu.yaml").write_text(IMU_YAML)
    lens = {"rate_hz": 5, "noise_px": 0.7, "k1": -0.2, "max_range_m": 30 if name == "kitti" else 6}
    sides = {"left": 0.25, "right": -0.25}
    folder = run(
        {
            "trajectory": trajectory,
            "flat_earth": {},
            "imus": [{"kalibr": "imu.yaml", "position_m": [0.2, 0.1, 0.3], "rpy_deg": [10, 20, 30]}],
            "cameras": [lens | {"name": side, "position_m": [0.5, y, 0.4]} for side, y in sides.items()],
            "world": {"landmarks": {"in_view": 30}},
            "truth": {
                "poses": [{"frame": frame, "format": "euroc", "rate_hz": 5} for frame in ("imu", *sides)]
            },
        }
    )
    truth, landmarks = rows(folder / "truth_imu.csv"), rows(folder / "landmarks.csv")
    graph, start, chance = gtsam.NonlinearFactorGraph(), gtsam.Values(), np.random.default_rng(1)
    add_imu_factors(graph, rows(folder / "imu.csv"), len(truth))
    graph.add(gtsam.PriorFactorPose3(X(0), pose_of(truth[0]), gtsam.noiseModel.Isotropic.Sigma(6, 1e-5)))
    for k, row in enumerate(truth):
        start.insert(X(k), pose_of(row).retract(chance.normal(0, 0.01, 6)))
        start.insert(V(k), row[8:11] + chance.normal(0, 0.1, 3))
        start.insert(B(k), gtsam.imuBias.ConstantBias())
    features = {side: rows(folder / f"{side}.csv") for side in sides}
    ids, counts = np.unique(np.vstack(list(features.values()))[:, 1], return_counts=True)
    kept = set(ids[counts >= 4])
    calibration = gtsam.Cal3DS2(400, 400, 0, 319.5, 239.5, -0.2, 0, 0, 0)
    noise = gtsam.noiseModel.Isotropic.Sigma(2, 0.7)
    for side, seen in features.items():
        mount = pose_of(truth[0]).between(pose_of(rows(folder / f"truth_{side}.csv")[0]))
        for t_s, mark, *pixel in seen[np.isin(seen[:, 1], list(kept))]:
            keys = X(round(5 * t_s)), L(int(mark))
            graph.add(gtsam.GenericProjectionFactorCal3DS2(np.array(pixel), noise, *keys, calibration, mount))
    for mark, *place_m in landmarks[np.isin(landmarks[:, 0], list(kept))]:
        start.insert(L(int(mark)), np.array(place_m))
    solved = gtsam.LevenbergMarquardtOptimizer(graph, start).optimize()

    freedom = sum(graph.at(i).dim() for i in range(graph.size())) - solved.dim()
    chi2 = 2 * graph.error(solved) / freedom
    marginals, last = gtsam.Marginals(graph, solved), len(truth) - 1
    bias = solved.atConstantBias(B(last)).vector() - np.r_[truth[last, 14:17], truth[last, 11:14]]
    errors = {X(last): solved.atPose3(X(last)).localCoordinates(pose_of(truth[last])), B(last): bias}
    nees = [error @ marginals.marginalInformation(key) @ error for key, error in errors.items()]
    print(f"{name}: chi-square {chi2:.3f} for each of {freedom} degrees; NEES of pose and bias {nees}")
    assert chi2 == pytest.approx(1, abs=4 * np.sqrt(2 / freedom))
    assert max(nees) < 22.5  # 99.9%, for six degrees


def test_an_imu_on_a_flat_earth_senses_only_gravity():
    imu = {"rpy_deg": [0, 0, 30], "attitude": {"tilt_sigma_deg": 0, "heading_sigma_deg": 0}}
    keys = {
        "duration_s": 1,
        "origin": {"heading_deg": 90},
        "imus": [imu],
        "flat_earth": {"gravity_mps2": 9.8},
    }
    turned = [0, 0, np.sin(np.radians(15)), np.cos(np.radians(15))]
    assert rows(run(keys) / "imu.csv")[-1, 1:] == pytest.approx([0, 0, 9.8, 0, 0, 0, *turned], abs=1e-8)
    run(keys | {"gps": {}})
    assert b"flat_earth" in navforge("fuse", "run", status=2).stderr


def test_an_imus_attitude_has_the_stated_errors():
    attitude = {"tilt_sigma_deg": 0.5, "heading_sigma_deg": 2, "correlation_s": 0.02}
    imu = {"rpy_deg": [180, 10, 30], "attitude": attitude}
    folder = run({"trajectory": TURNS, "imus": [imu], "truth": {"poses": [{"frame": "imu"}]}})
    said, true = rows(folder / "imu.csv")[:, 7:], np.loadtxt(folder / "truth_imu.tum")[:, 4:]
    errors_deg = (Rotation.from_quat(said) * Rotation.from_quat(true).inv()).as_rotvec(degrees=True)
    assert errors_deg.std(0) == pytest.approx([0.5, 0.5, 2], rel=0.1)


def test_the_message_gives_eurocs_axes():
    Path("euroc.json").write_text(json.dumps({"version": 1, "trajectory": {"file": recorded(EUROC)}}))
    assert b'look like "urf"' in navforge("check", "euroc.json").stderr
    assert b"warning" not in navforge("check", "euroc.json", "--set", "/trajectory/axes=urf").stderr


def test_truth_in_an_unknown_frame_is_refused():
    assert "body" in refusal({"truth": {"poses": [{"frame": "cam0"}]}})


@pytest.mark.parametrize("flag", ["--fit", "--fit-scale", "--align"])
def test_evo_agrees_with_the_report(flag):
    poses = [{"frame": "eye", "format": "euroc"}, {"frame": "eye"}]
    cameras = [{"name": "eye", "position_m": [1, 0.5, 1], "rpy_deg": [0, 10, 20]}]
    folder = run({"trajectory": TURNS, "cameras": cameras, "truth": {"poses": poses}})
    reference = file_interface.read_euroc_csv_trajectory(folder / "truth_eye.csv")

    # Odometry that drifts, has the wrong scale, and starts in a frame of its own.
    true = np.loadtxt(folder / "truth_eye.tum")
    chance = np.random.default_rng(2)
    turns = Rotation.from_rotvec(np.cumsum(chance.normal(0, 2e-3, (len(true), 3)), 0) + np.array([0.3, 0, 2]))
    places_m = np.cumsum(1.03 * turns.apply(np.diff(true[:, 1:4], axis=0, prepend=0)), 0)
    attitudes = (turns * Rotation.from_quat(true[:, 4:])).as_quat()
    np.savetxt("mine.tum", np.c_[true[:, 0], places_m, attitudes], fmt="%.6f")
    navforge("report", folder, "--result", "mine.tum", "--frame", "eye", flag)
    ours = json.loads((folder / "report.json").read_text())["estimates"]["mine.tum"]

    pair = sync.associate_trajectories(reference, file_interface.read_tum_trajectory_file("mine.tum"))
    if flag == "--align":
        pair[1].align_origin(pair[0])
    else:
        scale = pair[1].align(pair[0], correct_scale=flag == "--fit-scale")[2]
        assert ours.get("fitted_scale", 1) == pytest.approx(scale, rel=1e-5)
    moved, turned = metrics.PoseRelation.translation_part, metrics.PoseRelation.rotation_angle_deg
    checks = [(ours["position_m"], metrics.APE(moved))]
    for length_m in 10, 100:
        for key, relation in ("translation_m", moved), ("rotation_deg", turned):
            metric = metrics.RPE(
                relation, length_m, metrics.Unit.meters, all_pairs=True, pairs_from_reference=True
            )
            checks.append((ours["relative"][f"{length_m}_m"][key], metric))
    for figures, metric in checks:
        metric.process_data(pair)
        theirs = metric.get_all_statistics()
        assert [figures["rms"], figures["max"]] == pytest.approx([theirs["rmse"], theirs["max"]], rel=1e-3)
