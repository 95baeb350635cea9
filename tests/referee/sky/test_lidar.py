"""The lidar's 3D points, against geometry."""

import json
from pathlib import Path

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation
from sky_runs import refusal, run

EXACT = {"rings": 16, "beams": 360, "noise_m": 0, "dropout_percent": 0, "files": "ply"}
POINT = np.dtype([("xyz", "3<f4"), ("intensity", "<f4"), ("time", "<f4"), ("ring", "<u2")])
ROAD_M = -0.32  # a sedan's wheel, below the origin
# A gabled shed, 4 m square, with its ridge along y. One face has four corners, and one counts from the end.
SHED = """# made by hand
mtllib shed.mtl
v -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nv 0 -2 3\nv 0 2 3
f 1/1/1 4/1/1 6/1/1 5/1/1\nf 2 3 6 5\nf 1 2 5\nf -4 -3 -1
"""


def read_ply(path):
    return np.frombuffer(path.read_bytes().split(b"end_header\n", 1)[1], POINT)


def on_the_map(keys, scan=1, **lidar):
    """A scan's points, each placed by the truth at its own time."""
    poses = [{"frame": "lidar", "rate_hz": 3600}]
    folder = run({"duration_s": 0.11, "lidar": EXACT | lidar, "truth": {"poses": poses}} | keys)
    points, truth = read_ply(folder / f"lidar/{scan:06}.ply"), np.loadtxt(folder / "truth_lidar.tum")
    rows = truth[np.rint(3600 * points["time"]).astype(int) + 360 * scan - 359]
    return Rotation.from_quat(rows[:, 4:]).apply(points["xyz"]) + rows[:, 1:4]


def test_points_of_a_turning_car_lie_on_the_wall_and_the_ground():
    keys = {
        "origin": {"heading_deg": 60},
        "trajectory": {"speed_mps": 15, "segments": [{"duration_s": 2, "turn_deg": 40}]},
        "surroundings": {"buildings": [{"position_m": [30, 0], "size_m": [20, 500, 6]}]},
    }
    east, _, up = on_the_map(keys, pitch_deg=10, roll_deg=5, yaw_deg=30, position_m=[1, 0.3, 1.6]).T
    on_wall, on_ground = abs(east - 20) < 1e-3, abs(up - ROAD_M) < 1e-3
    assert (on_wall | on_ground).all()
    assert min(on_wall.sum(), on_ground.sum()) > 500
    assert 5.5 < up.max() - ROAD_M < 6


@pytest.mark.parametrize(("terrain", "slope"), [("trajectory", 0.1), ("level", 0)])
def test_the_ground_follows_a_climb_unless_it_is_level(terrain, slope):
    climb = {"speed_mps": 10, "waypoints_m": [[0, 0, 0], [300, 0, 30]]}
    east, _, up = on_the_map({"trajectory": climb, "world": {"terrain": terrain}, "duration_s": 1.1}, 10).T
    ahead = east > 2
    assert ahead.sum() > 500
    assert up[ahead] == pytest.approx(slope * east[ahead] + ROAD_M, abs=0.01)


@pytest.mark.parametrize("y_up", [False, True])
def test_a_mesh_is_placed_turned_and_scaled(y_up):
    lines = [line.split() for line in SHED.splitlines()]
    lines = [["v", w[1], w[3], str(-int(w[2]))] if y_up and w[0] == "v" else w for w in lines]
    Path("shed.obj").write_text("\r\n".join(map(" ".join, lines)))
    shed = {"file": "shed.obj", "position_m": [0, 10], "heading_deg": 90, "scale": 2}
    if y_up:
        assert "/up" in refusal({"surroundings": {"buildings": [shed]}})
        shed["up"] = "y"
    east, north, up = on_the_map({"surroundings": {"buildings": [shed]}, "world": {"terrain": "none"}}).T
    assert len(east) > 200
    assert abs(east).max() <= 4
    assert up - ROAD_M == pytest.approx(1.5 * (north - 6), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SHED.replace("v 0 2 3", "v 0 2,5 3"), "line 8"),
        (SHED.replace("f 1 2 5", "f 1 2 7"), "not among its vertices"),
        (SHED.replace("f 2 3 6 5", "f 2 3 6 -9"), "not among its vertices"),
        (SHED.split("f ")[0], "has no faces"),
        (SHED.replace("v -2", "v 435000"), "pivot"),
    ],
)
def test_a_bad_mesh_is_refused(text, message):
    Path("shed.obj").write_text(text)
    assert message in refusal({"surroundings": {"buildings": [{"file": "shed.obj"}]}})


def test_a_maps_walls_and_obstacles_end_at_their_heights():
    cells = np.full((40, 40), 254, np.uint8)
    cells[:, 38:] = 0  # a wall from 9 to 10 m east
    Path("room.pgm").write_bytes(b"P5 40 40 255\n" + cells.tobytes())
    keys = {"image": "room.pgm", "resolution": 0.5, "origin": [-10, -10, 0]}
    Path("room.yaml").write_text(json.dumps(keys | {"occupied_thresh": 0.65, "free_thresh": 0.2}))
    post = {"position_m": [-4, 0], "radius_m": 1, "height_m": 1}
    world = {"map": "room.yaml", "wall_height_m": 2.5, "obstacles": [post], "terrain": "none"}
    east, north, up = on_the_map({"world": world}).T
    wall = east > 0
    assert east[wall] == pytest.approx(9, abs=1e-3)
    assert 2.1 < up[wall].max() - ROAD_M <= 2.5
    on_top = abs(up[~wall] - ROAD_M - 1) < 1e-3
    assert on_top.any()
    assert np.hypot(east[~wall] + 4, north[~wall])[~on_top] == pytest.approx(1, abs=1e-3)


def test_a_shorter_run_replaces_the_scans_and_leaves_other_files():
    keys = {"lidar": {"rings": 2, "beams": 10}}
    whole = (run(keys | {"duration_s": 0.5}) / "lidar/000003.bin").read_bytes()
    Path("run/lidar/notes.txt").write_text("mine")
    folder = run(keys | {"duration_s": 0.5}, "run", "--from", "0.25", "--to", "0.35")
    assert sorted(file.name for file in (folder / "lidar").iterdir()) == ["000003.bin", "notes.txt"]
    assert (folder / "lidar/000003.bin").read_bytes() == whole
    assert "lidar/000003.bin" in (folder / "manifest.json").read_text()


def test_the_truth_of_a_lidar_has_the_stamps_of_its_scans():
    keys = {"duration_s": 0.5, "lidar": EXACT, "truth": {"poses": [{"frame": "lidar"}]}, "rosbag": True}
    folder = run(keys)
    with AnyReader(
        [next(folder.glob("*/metadata.yaml")).parent], default_typestore=get_typestore(Stores.ROS2_JAZZY)
    ) as bag:
        clouds = bag.messages([each for each in bag.connections if each.topic.endswith("points")])
        stamps = [bag.deserialize(data, each.msgtype).header.stamp for each, _, data in clouds]
    truth_s = np.loadtxt(folder / "truth_lidar.tum")[:, 0]
    assert len(stamps) >= 4
    assert max(abs(truth_s - stamp.sec - 1e-9 * stamp.nanosec).min() for stamp in stamps) < 1e-6
