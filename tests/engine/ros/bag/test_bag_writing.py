"""A run's bag, as the rosbags package reads it with its own definitions."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from bag_runs import HUMBLE, START_NS, columns, messages, navforge, raw_messages, table
from numpy.testing import assert_allclose
from rosbags.interfaces import ConnectionExtRosbag2, QosDurability, QosReliability
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

from navforge.campaign import main as campaign


def times_s(stamped: list[Any]) -> list[float]:
    return [(one.header.stamp.sec * 10**9 + one.header.stamp.nanosec - START_NS) / 1e9 for one in stamped]


def xyz(vector: Any) -> list[float]:
    return [vector.x, vector.y, vector.z]


def test_every_message_is_what_the_stock_definitions_would_write(indoors: Path, outdoors: Path) -> None:
    everything = raw_messages(indoors / "bag") + raw_messages(outdoors / "bag")
    for store in HUMBLE, get_typestore(Stores.ROS2_JAZZY):
        for _, kind, _, data in everything:
            assert bytes(store.serialize_cdr(store.deserialize_cdr(data, kind), kind)) == data
    assert {topic for topic, *_ in everything} == {
        *("/imu", "/imu1", "/fix", "/fix_velocity", "/joint_states", "/scan", "/camera/features"),
        *("/camera/camera_info", "/tf_static", "/clock", "/ground_truth", "/navforge/run", "/odom", "/tf"),
    }


def test_the_metadata_counts_and_latches(indoors: Path) -> None:
    everything = raw_messages(indoors / "bag")
    with Reader(indoors / "bag") as reader:
        assert reader.message_count == len(everything)
        assert (reader.start_time, reader.end_time - 1) == (START_NS, everything[-1][2])
        latched = set()
        for link in reader.connections:
            assert link.msgcount == sum(topic == link.topic for topic, *_ in everything)
            assert isinstance(link.ext, ConnectionExtRosbag2)
            (qos,) = link.ext.offered_qos_profiles
            assert qos.reliability == QosReliability.RELIABLE
            if qos.durability == QosDurability.TRANSIENT_LOCAL:
                latched.add(link.topic)
    assert latched == {"/tf_static", "/camera/camera_info", "/navforge/run"}


@pytest.mark.parametrize(("topic", "name", "scale"), [("/imu", "main", 1), ("/imu1", "spare", 64)])
def test_imus_agree_with_their_files(outdoors: Path, topic: str, name: str, scale: int) -> None:
    imu, rows = (
        messages(outdoors / "bag")[topic],
        np.loadtxt(outdoors / f"{name}.csv", delimiter=",", skiprows=1),
    )
    assert_allclose(times_s(imu), rows[:, 0], atol=1e-9)
    values = [xyz(one.linear_acceleration) + xyz(one.angular_velocity) for one in imu]
    assert_allclose(values, scale * rows[:, 1:7], atol=1e-6)


def test_fixes_agree_with_their_file_and_arrive_late(outdoors: Path) -> None:
    bag, rows = messages(outdoors / "bag"), table(outdoors / "gps.csv")
    fixes = [one for one in bag["/fix"] if one.status.status >= 0]
    assert len(bag["/fix"]) == 80 > len(fixes)
    assert_allclose(times_s(fixes), rows["t_s"], atol=1e-9)
    assert_allclose(
        [[one.latitude, one.longitude] for one in fixes], columns(rows, "lat_deg lon_deg"), 0, 1e-10
    )
    assert_allclose([one.altitude for one in fixes], rows["height_m"], atol=1e-5)
    terms = columns(rows, "cov_ee_m2 cov_en_m2 cov_eu_m2 cov_nn_m2 cov_nu_m2 cov_uu_m2")
    assert_allclose([one.position_covariance[[0, 1, 2, 4, 5, 8]] for one in fixes], terms, atol=1e-9)
    assert {one.header.frame_id for one in bag["/fix_velocity"]} == {"gps_enu"}
    velocities = [xyz(one.twist.twist.linear) for one in bag["/fix_velocity"]]
    assert_allclose(velocities, columns(rows, "v_east_mps v_north_mps v_up_mps"), atol=1e-5)
    received_ns = [
        t_ns - START_NS for topic, _, t_ns, _ in raw_messages(outdoors / "bag") if topic == "/fix_velocity"
    ]
    assert_allclose(received_ns, rows["arrival_s"] * 1e9, 0, 1)


def test_wheels_truth_and_mounts_agree(outdoors: Path) -> None:
    bag, rows = messages(outdoors / "bag"), table(outdoors / "odometry.csv")
    assert_allclose(times_s(bag["/joint_states"]), rows["t_s"], atol=1e-9)
    for wheel in "front_left", "front_right", "rear_left", "rear_right":
        speeds_mps = [0.32 * one.velocity[one.name.index(f"{wheel}_wheel")] for one in bag["/joint_states"]]
        assert_allclose(speeds_mps, rows[f"{wheel}_mps"], atol=1e-4)
    truth = columns(table(outdoors / "truth.csv"), "east_m north_m up_m")[::2]
    assert_allclose([xyz(one.pose.pose.position) for one in bag["/ground_truth"]], truth, atol=1e-4)
    mounts = {one.child_frame_id: xyz(one.transform.translation) for one in bag["/tf_static"][0].transforms}
    assert mounts == {"imu_link": [1, 0, 0.4], "imu1_link": [0, 0, 0], "gps": [1.2, 0.3, 1.2]}


def test_scans_and_features_agree_with_their_files(indoors: Path) -> None:
    bag, rows = messages(indoors / "bag"), np.genfromtxt(indoors / "lidar.csv", delimiter=",", skip_header=1)
    assert_allclose(times_s(bag["/scan"]), rows[:, 0], atol=1e-9)
    assert_allclose([one.ranges for one in bag["/scan"]], rows[:, 1:], atol=5.1e-4)
    clouds = bag["/camera/features"]
    features = [
        [t_s, *point]
        for t_s, cloud in zip(times_s(clouds), clouds, strict=True)
        for point in np.frombuffer(cloud.data, "<i4,<f4,<f4").tolist()
    ]
    assert len(features) > 100
    assert_allclose(features, columns(table(indoors / "camera.csv"), "t_s id u_px v_px"), atol=6e-4)


def test_slices_add_up_to_the_run(outdoors: Path, tmp_path: Path) -> None:
    parts = []
    # The cut falls between a fix and its arrival.
    for ends in ("--to", 7.013), ("--from", 7.013):
        navforge("run", outdoors.parent / "scenario.json", "-o", tmp_path, "--force", *ends)
        part = raw_messages(tmp_path / "bag")
        assert {"/tf_static", "/navforge/run"} <= {topic for topic, *_ in part}
        parts += part
    whole = raw_messages(outdoors / "bag")
    latched = ("/tf_static", "/navforge/run")
    assert sorted(one for one in parts if one[0] not in latched) == sorted(
        one for one in whole if one[0] not in latched
    )


def test_the_manifest_and_check_give_its_size(outdoors: Path) -> None:
    sizes = {
        file["name"]: file["bytes"] for file in json.loads((outdoors / "manifest.json").read_text())["files"]
    }
    assert {name: size for name, size in sizes.items() if name.startswith("bag/")} == {
        f"bag/{file.name}": file.stat().st_size for file in (outdoors / "bag").iterdir()
    }
    expected = re.search(r"([\d.]+) MB  bag/bag_0.db3", navforge("check", outdoors.parent / "scenario.json"))
    assert expected
    assert float(expected[1]) * 1e6 == pytest.approx(sizes["bag/bag_0.db3"], rel=0.15)


def test_a_bag_is_replaced_only_by_force(outdoors: Path, tmp_path: Path) -> None:
    run = ("run", outdoors.parent / "scenario.json", "-o", tmp_path, "--to", 1)
    shutil.copytree(outdoors / "bag", tmp_path / "bag")
    assert "bag_0.db3 exists" in navforge(*run, status=2)
    assert "2038" in navforge(*run, "--force", "--set", "/start_utc=2039-01-01T00:00:00", status=2)
    assert (tmp_path / "bag/bag_0.db3").read_bytes() == (outdoors / "bag/bag_0.db3").read_bytes()
    navforge(*run, "--force")
    assert len(messages(tmp_path / "bag")["/imu"]) == 100
    navforge(*run, "--force", "--set", "/rosbag=false")
    assert not (tmp_path / "bag").exists()
    (tmp_path / "bag").write_text("groceries")
    assert "where a folder must go" in navforge(*run, "--force", status=2)
    assert (tmp_path / "manifest.json").exists()


def test_a_campaign_refuses_to_slice_it(
    outdoors: Path, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    keys = {"version": 1, "scenario": str(outdoors.parent / "scenario.json"), "slice_s": 5}
    (tmp_path / "campaign.json").write_text(json.dumps(keys))
    assert campaign([str(tmp_path / "campaign.json"), "-o", str(tmp_path / "out"), "--serial"]) == 2
    assert "bags of slices cannot be joined" in capsys.readouterr().err
