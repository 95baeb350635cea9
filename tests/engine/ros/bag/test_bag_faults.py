"""What cannot be read gets a message that names the cause."""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import foreign_bags as foreign
import pytest
from bag_runs import navforge
from foreign_bags import write_bag
from rosbags.rosbag2 import CompressionMode, StoragePlugin


def refusal(bag: Path, folder: Path) -> str:
    text = navforge("map", bag, "-o", folder / "map", status=2)
    assert not (folder / "map").exists()
    return text


@pytest.mark.parametrize(
    ("storage", "compression", "cause"),
    [
        (StoragePlugin.MCAP, CompressionMode.FILE, "is compressed"),
        (StoragePlugin.SQLITE3, CompressionMode.FILE, "is compressed"),
        (StoragePlugin.SQLITE3, CompressionMode.MESSAGE, "is compressed"),
    ],
    ids=["zstd mcap file", "zstd file", "zstd messages"],
)
def test_other_storage(
    indoors: Path, tmp_path: Path, storage: StoragePlugin, compression: CompressionMode, cause: str
) -> None:
    bag = write_bag(tmp_path / "recording", foreign.scans(indoors)[:5], storage, compression)
    for path in bag, next(bag.glob("recording.*")):
        assert cause in refusal(path, tmp_path)


@pytest.mark.parametrize("kept", [0, 50, 16384, 1_000_000, -1])
def test_a_cut_file(indoors: Path, tmp_path: Path, kept: int) -> None:
    bag = tmp_path / "cut.db3"
    bag.write_bytes((indoors / "bag/bag_0.db3").read_bytes()[:kept])
    assert "cut short" in refusal(bag, tmp_path)


def test_files_of_other_kinds(tmp_path: Path) -> None:
    assert "is missing" in refusal(tmp_path / "absent.db3", tmp_path)
    (tmp_path / "page.db3").write_text("<html>Sign in to download</html>" * 200)
    assert "not the SQLite file of a rosbag2" in refusal(tmp_path / "page.db3", tmp_path)
    with closing(sqlite3.connect(tmp_path / "other.db3")) as database:
        database.execute("CREATE TABLE recipes(name)")
    assert "no such table" in refusal(tmp_path / "other.db3", tmp_path)
    for text in "", "a: [", "just words":
        (tmp_path / "metadata.yaml").write_text(text)
        assert "not the metadata of a rosbag2" in refusal(tmp_path, tmp_path)


def test_missing_topics(indoors: Path, outdoors: Path, tmp_path: Path) -> None:
    assert "no messages of sensor_msgs/msg/LaserScan; its topics are: /clock, /fix" in refusal(
        outdoors / "bag", tmp_path
    )
    assert "no messages of sensor_msgs/msg/NavSatFix" in navforge(
        "fuse", indoors / "bag", "-o", tmp_path, status=2
    )
    assert "--tight" in navforge("fuse", outdoors / "bag", "--tight", "-o", tmp_path, status=2)
    only_truth = write_bag(
        tmp_path / "a", foreign.scans(indoors) + foreign.odometry(indoors, "/ground_truth")
    )
    assert "no messages of nav_msgs/msg/Odometry" in refusal(only_truth, tmp_path)
    unmounted = write_bag(tmp_path / "b", foreign.scans(indoors)[2:12] + foreign.odometry(indoors))
    assert 'no transform from "chassis" to "hokuyo"' in navforge("map", unmounted, "-o", tmp_path)


def test_faulty_stamps(indoors: Path, tmp_path: Path) -> None:
    motion, scans = foreign.odometry(indoors), foreign.scans(indoors)
    for late_s in -1000, 1000:
        bag = write_bag(tmp_path / f"{late_s}", motion + foreign.scans(indoors, late_s=late_s))
        assert "miss its odometry" in refusal(bag, tmp_path)
    short = write_bag(tmp_path / "short", motion[:100] + scans)
    assert "some scans" in navforge("map", short, "-o", short)
    repeated = write_bag(tmp_path / "repeated", motion + scans[:12] + scans[5:6])
    assert "message 5 on /front/scan" in navforge("map", repeated, "-o", tmp_path)
    scans[20][2].header.stamp.sec += 3600
    said = navforge("map", write_bag(tmp_path / "leap", motion + scans), "-o", tmp_path / "leap")
    assert f"message 19 on /front/scan of {tmp_path / 'leap'} is stamped far ahead" in said
    assert "no later" not in said
    for _, _, scan in scans[2:]:
        scan.header.stamp.sec = scan.header.stamp.nanosec = 0
    assert "stamps that do not rise" in refusal(write_bag(tmp_path / "unstamped", motion + scans), tmp_path)


def test_corrupt_messages_are_refused_or_survived(indoors: Path, tmp_path: Path) -> None:
    draw, statuses = random.Random(1), set()
    for topic in ["/scan", "/joint_states", "/tf_static", "/camera/features", "/navforge/run"] * 4:
        bag = shutil.copy(indoors / "bag/bag_0.db3", tmp_path / "spoilt.db3")
        with closing(sqlite3.connect(bag)) as database, database:
            database.execute("DELETE FROM messages WHERE id > 150")
            find = "SELECT messages.id, data FROM messages JOIN topics ON topic_id = topics.id WHERE name = ?"
            row, data = database.execute(find, [topic]).fetchone()
            at = draw.randrange(80)
            spoilt = data[:at] + (draw.randbytes(8) + data[at + 8 :] if draw.random() < 0.8 else b"")
            database.execute("UPDATE messages SET data = ? WHERE id = ?", [spoilt, row])
        command = [os.environ["NAVFORGE_PROGRAM"], "map", str(bag), "-o", str(tmp_path), "--force"]
        statuses.add(subprocess.run(command, capture_output=True, check=False).returncode)
    assert {2} <= statuses <= {0, 2}
