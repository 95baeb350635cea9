"""MCAP bags, against the mcap and rosbags packages."""

import os
import random
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from bag_runs import HUMBLE, INDOORS, START_NS, START_UTC, messages, navforge, raw_messages, simulate, table
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from mcap_ros2.decoder import DecoderFactory
from rosbags.typesys import get_types_from_msg

RIG = {
    "version": 1,
    "start_utc": START_UTC,
    "rosbag": "mcap",
    "origin": {"heading_deg": 90},
    "trajectory": {"speed_mps": 5, "segments": [{"duration_s": 2, "turn_deg": 20}]},
    "imus": [{"attitude": {}}],
    "gps": {},
    "odometer": {"speed_noise_mps": 0.05},
    "lidar": {"rings": 8, "beams": 900, "files": "ply"},
    "cameras": [{"name": "left-eye"}, {"name": "wide", "model": "fisheye", "k4": 0.01}],
    "truth": {"poses": [{"frame": "imu"}, {"frame": "lidar"}, {"frame": "wide", "format": "euroc"}]},
}


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    return simulate("run", RIG, tmp_path_factory.mktemp("rig"))


def stamps_ns(stamped):
    return [one.header.stamp.sec * 10**9 + one.header.stamp.nanosec for one in stamped]


def test_the_mcap_package_decodes_all_by_the_bags_own_definitions(rig):
    with (rig / "bag/bag_0.mcap").open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        counts = Counter(channel.topic for _, channel, _, _ in reader.iter_decoded_messages())
        summary = reader.get_summary()
        later = list(reader.iter_messages(topics=["/points"], start_time=START_NS + 10**9))
    assert counts == Counter(topic for topic, *_ in raw_messages(rig / "bag"))
    assert summary.statistics.message_count == counts.total()
    assert summary.statistics.chunk_count > 1
    assert len(later) == 10
    for schema in summary.schemas.values():
        for name, (_, fields) in get_types_from_msg(schema.data.decode(), schema.name).items():
            assert fields == HUMBLE.fielddefs[name][1]


def test_points_are_those_of_the_files(rig):
    cloud = messages(rig / "bag")["/points"][5]
    layout = {
        field.name: (np.uint16 if field.datatype == 4 else np.float32, field.offset) for field in cloud.fields
    }
    points = cloud.data.reshape(-1, cloud.point_step)
    assert list(layout) == ["x", "y", "z", "intensity", "time", "ring"]
    assert points[:, :22].tobytes() == (rig / "lidar/000005.ply").read_bytes().split(b"end_header\n")[1]
    times_s = points[:, layout["time"][1] :][:, :4].copy().view(np.float32)
    assert (stamps_ns([cloud])[0] - START_NS) / 1e9 + times_s.max() == pytest.approx(0.5, abs=3e-4)


def test_the_truth_has_the_bags_stamps(rig):
    bag = messages(rig / "bag")
    for frame, topic in ("imu", "/imu"), ("lidar", "/points"), ("lidar", "/scan"):
        lines = (rig / f"truth_{frame}.tum").read_text().splitlines()
        assert [int(line.split()[0].replace(".", "")) for line in lines] == stamps_ns(bag[topic])
    euroc_ns = np.loadtxt(rig / "truth_wide.csv", np.int64, delimiter=",", usecols=0)
    assert list(euroc_ns) == stamps_ns(bag["/wide/features"]) == stamps_ns(bag["/wide/camera_info"])
    assert (bag["/wide/camera_info"][0].distortion_model, bag["/wide/camera_info"][0].d[3]) == (
        "equidistant",
        0.01,
    )
    frames = {one.child_frame_id for one in bag["/tf_static"][0].transforms}
    assert {"lidar", "left_eye_optical_frame", bag["/left_eye/features"][0].header.frame_id} <= frames
    assert bag["/imu"][-1].orientation.z == pytest.approx(table(rig / "imu.csv")["qz"][-1], abs=1e-8)


def test_odometry_follows_the_truth_within_its_covariance(rig):
    bag = messages(rig / "bag")
    last, true = bag["/odom"][-1].pose.pose.position, bag["/ground_truth"][-1].pose.pose.position
    assert (last.x, last.y) == pytest.approx((true.x, true.y), abs=0.2)
    assert bag["/tf"][-1].transforms[0].transform.translation.x == last.x
    twists = [one.twist for one in bag["/odom"]]
    assert 0.5 < np.std([one.twist.linear.x for one in twists]) / np.sqrt(twists[0].covariance[0]) < 1.3
    true_radps = {
        one.header.stamp.nanosec + 10**9 * one.header.stamp.sec: one.twist.twist.angular.z
        for one in bag["/ground_truth"]
    }
    errors_radps = [
        one.twist.twist.angular.z - true_radps[stamp]
        for one in bag["/odom"]
        if (stamp := one.header.stamp.nanosec + 10**9 * one.header.stamp.sec) in true_radps
    ]
    assert len(errors_radps) > 50
    assert 0.3 < np.std(errors_radps) / np.sqrt(twists[0].covariance[35]) < 1.3


def rewritten(run, file, count=None, **options):
    """By the mcap package, with each pair of messages swapped."""
    entries = raw_messages(run / "bag")[:count]
    with file.open("wb") as out:
        writer = Writer(out, chunk_size=20_000, **options)
        writer.start("ros2")
        channels = {
            topic: writer.register_channel(topic, "cdr", writer.register_schema(kind, "ros2msg", b""))
            for topic, kind in {entry[0]: entry[1] for entry in entries}.items()
        }
        for i in range(len(entries) // 2 * 2):
            topic, _, t_ns, data = entries[i ^ 1]
            writer.add_message(channels[topic], t_ns, data, t_ns)
        writer.finish()
    return file


def mapped(log, folder):
    said = navforge("map", log, "-o", folder, "--force")
    return said, (folder / "trajectory.tum").read_text().splitlines()


def test_every_kind_of_mcap_maps_as_sqlite_does(indoors, tmp_path):
    expected = mapped(indoors / "bag", tmp_path / "map")[1]
    bags = [simulate("drive", INDOORS | {"rosbag": "mcap"}, tmp_path) / "bag"]
    bags += [rewritten(indoors, tmp_path / f"{kind.name}.mcap", compression=kind) for kind in CompressionType]
    bags += [rewritten(indoors, tmp_path / "flat.mcap", use_chunking=False)]
    for bag in bags:
        assert mapped(bag, tmp_path / "map")[1] == expected, bag


def test_a_killed_recorders_file_is_read_as_far_as_it_goes(indoors, tmp_path):
    file = rewritten(indoors, tmp_path / "cut.mcap")
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    said, poses = mapped(file, tmp_path / "map")
    assert "cut short" in said
    assert 30 < len(poses) < 70


@pytest.mark.parametrize("compression", CompressionType)
def test_damage_is_refused_or_harmless(indoors: Path, tmp_path: Path, compression):
    whole = rewritten(
        indoors, tmp_path / "a.mcap", 300, compression=compression, enable_crcs=False
    ).read_bytes()
    draw, statuses = random.Random(1), set()
    for _ in range(25):
        at = draw.randrange(draw.choice([100, 2000, len(whole)]))
        (tmp_path / "a.mcap").write_bytes(whole[:at] + draw.randbytes(3) + whole[at + 3 :])
        command = [
            os.environ["NAVFORGE_PROGRAM"],
            "map",
            tmp_path / "a.mcap",
            "-o",
            tmp_path / "map",
            "--force",
        ]
        statuses.add(subprocess.run(command, capture_output=True, check=False).returncode)
    assert {2} <= statuses <= {0, 2}
