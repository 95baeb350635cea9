"""The server's topics, as Fast DDS sees and drives them."""

import json
import math
import os

import numpy as np
import pytest
from fast_dds import TYPES, Peer, header, is_near, make, planar, pose, stamp_ns
from hosts import LOW_BOX, OFFICE, wait_for
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_typestore

SCENARIO = OFFICE / "console.json"


def start_pair(host, *flags):
    return host.navforge("vehicle", SCENARIO, *flags), host.navforge("server", SCENARIO, "--port", 0, *flags)


def result_of(peer, topic, *fields, on="goal_result"):
    count = len(peer.heard[on])
    peer.send(topic, *fields)
    return peer.last(on, count + 1).data


def go_to(peer, goal):
    assert result_of(peer, "goal_pose", header(0, "map"), pose(*goal)) == "reached"
    peer.pause(0.1)
    assert is_near(peer.place(), goal)


def test_fast_dds_reads_the_topics_and_sends_a_goal(car):
    start_pair(car, "--namespace", "fleet/car1", "--set", "/gps={}")
    car.navforge("vehicle", SCENARIO, "--namespace", "fleet/car2")
    peer, neighbour = Peer(car, namespace="/fleet/car1"), Peer(car, namespace="/fleet/car2")
    inputs = {"goal_pose", "initialpose", "cmd_vel", "follow_path", "emergency_stop", "goal_cancel"}
    inputs |= {"drive_manual", "guard_override", "mapping/start", "mapping/save"}
    outputs = set(TYPES) - inputs - {"mapping/result", "ground_truth", "diagnostics"}
    peer.read(*outputs)
    peer.offer("goal_pose")

    imu = peer.last("imu")
    assert (imu.header.frame_id, imu.orientation_covariance[0]) == ("imu_link", -1)
    assert imu.linear_acceleration.z == pytest.approx(9.8, abs=2)  # REP 145: up, at rest
    grid = peer.last("map")
    assert set(np.unique(grid.data)) >= {0, 100}
    # Each return lands on a wall of the map.
    scan = peer.last("scan")
    mounts = {each.child_frame_id: each.transform.translation for each in peer.last("tf_static").transforms}
    seen = np.isfinite(scan.ranges)
    angles_rad = (scan.angle_min + scan.angle_increment * np.arange(len(seen)))[seen]
    x_m = (
        3
        + mounts[scan.header.frame_id].x
        + (scan.ranges[seen] + 0.03) * np.cos(angles_rad)
        - grid.info.origin.position.x
    )
    y_m = 2.5 + (scan.ranges[seen] + 0.03) * np.sin(angles_rad) - grid.info.origin.position.y
    cells = grid.data.reshape(grid.info.height, -1)[
        (y_m / grid.info.resolution).astype(int), (x_m / grid.info.resolution).astype(int)
    ]
    assert np.mean(cells == 100) > 0.9

    assert result_of(peer, "goal_pose", header(0, "odom"), pose(5, 2.5, 0)).startswith("refused")
    assert result_of(peer, "goal_pose", header(0, "map"), pose(math.nan, 0, 0)).startswith("refused")
    assert "inside a wall" in result_of(peer, "goal_pose", header(0, "map"), pose(-50, 0, 0))
    goal = (7, 3, 30)
    go_to(peer, goal)
    assert is_near(planar(peer.last("pose").pose.pose), goal)
    assert is_near(planar(max(peer.all("plan"), key=lambda path: len(path.poses)).poses[-1].pose), goal)
    assert all(peer.all(topic) for topic in outputs)
    edges = {(each.header.frame_id, each.child_frame_id) for tf in peer.all("tf") for each in tf.transforms}
    assert edges == {("map", "odom"), ("odom", "base_link")}
    assert neighbour.place() == pytest.approx((3, 2.5, 0), abs=1e-6)


@pytest.mark.skipif("NAVFORGE_RCLPY" not in os.environ, reason="set NAVFORGE_RCLPY to a Python with rclpy")
def test_rclpy_reads_the_topics_and_sends_a_goal(car):
    start_pair(car, "--set", "/gps={}")
    peer = car.rclpy("rclpy_peer.py", 7, 2.5)
    assert peer.wait() == 0
    seen = json.loads(peer.process.stdout.readlines()[-1])
    assert seen == {"result": "reached", "place_m": pytest.approx([7, 2.5], abs=0.1), "unheard": []}


def test_a_late_planner_gets_the_missions_goal(car):
    car.navforge("vehicle", SCENARIO)
    flags = ["--set", "/mission/goals=[[5, 2.5, 0]]", "--port", 0, "--until-done"]
    others = "odometry,mapping,localization,manual,mission,console"
    server = car.navforge("server", SCENARIO, "--modules", others, *flags)
    server.says("tracking")
    car.navforge("server", SCENARIO, "--modules", "planning")
    assert server.wait() == 0


def test_manual_steps_yield_to_an_operator_and_are_not_replayed(car):
    car.navforge("vehicle", SCENARIO)
    script = '/mission/manual=[{"duration_s": 100, "speed_mps": 0.1}]'
    server = car.navforge("server", SCENARIO, "--port", 0, "--set", script, "--until-done")
    peer = Peer(car)
    peer.offer("drive_manual")
    wait_for(lambda: peer.place()[0] > 3.15, "some way")
    peer.drive("drive_manual", 0.05)
    assert server.wait() == 1 and "taken over" in server.log
    server = car.navforge("server", SCENARIO, "--port", 0, "--set", script, "--until-done")
    assert server.wait() == 1 and "has left its start" in server.log


def test_modules_run_apart_and_take_a_path_a_twist_and_a_pose(car):
    car.navforge("vehicle", SCENARIO)
    # The lone localiser believes a wrong pose, with nothing to correct it.
    blind = ["--set", "/mission/localize_with=[]", "--set", "/mission/initial_pose=[12, 2.5, 0]"]
    car.navforge("server", SCENARIO, "--modules", "localization", *blind)
    car.navforge("server", SCENARIO, "--modules", "odometry,mapping,planning,manual")
    peer = Peer(car)
    peer.read("goal_result", "pose", "drive")
    peer.offer("follow_path", "cmd_vel", "initialpose")
    assert is_near(planar(peer.last("pose").pose.pose), (12, 2.5, 0))
    peer.send(
        "initialpose",
        header(0, "map"),
        make("geometry_msgs/PoseWithCovariance", pose(3, 2.5, 0), np.zeros(36)),
    )
    wait_for(lambda: is_near(planar(peer.last("pose").pose.pose), (3, 2.5, 0)), "the new pose")

    points = [make("geometry_msgs/PoseStamped", header(0, "map"), pose(x_m, 2.5, 0)) for x_m in (3, 4, 5, 6)]
    assert result_of(peer, "follow_path", header(0, "map"), points) == "reached"
    assert is_near(peer.place(), (6, 2.5, 0))

    # Backwards, and turning counter-clockwise.
    for _ in range(40):
        peer.send(
            "cmd_vel", make("geometry_msgs/Vector3", -0.5, 0, 0), make("geometry_msgs/Vector3", 0, 0, 0.3)
        )
        twist = peer.next("ground_truth").twist.twist
    assert (twist.linear.x, twist.angular.z) == pytest.approx((-0.5, 0.3), abs=0.05)
    wait_for(lambda: abs(peer.speed_mps()) < 0.01, "a standstill")


def test_either_side_may_be_killed_and_restarted(car):
    vehicle, server = start_pair(car)
    peer = Peer(car)
    peer.read("goal_result")
    peer.offer("goal_pose", "emergency_stop")
    goal = (12, 2.5, 0)
    peer.send("goal_pose", header(0, "map"), pose(*goal))
    wait_for(lambda: peer.place()[0] > 6, "some way")
    # The new car stands at the start again, with its clock at zero. The goal stays.
    vehicle.kill()
    vehicle = car.navforge("vehicle", SCENARIO)
    assert peer.last("goal_result").data == "reached"
    assert is_near(peer.place(), goal)

    peer.send("emergency_stop", True)
    wait_for(lambda: peer.status("vehicle")["message"] == "emergency stop", "the stop")
    vehicle.kill()
    car.navforge("vehicle", SCENARIO).says("emergency stop")
    server.kill()
    server = car.navforge("server", SCENARIO, "--port", 0)
    server.says("tracking")
    peer.pause(3)
    assert "emergency stop" in result_of(peer, "goal_pose", header(0, "map"), pose(14, 2.5, 0))
    peer.send("emergency_stop", False)
    wait_for(lambda: peer.status("manual")["message"] == "standstill", "the release")
    go_to(peer, (5, 2.5, 0))


def test_a_map_is_made_saved_and_driven_on(car, tmp_path):
    (tmp_path / "taken").mkdir()
    car.navforge("vehicle", SCENARIO)
    car.navforge("server", SCENARIO, "--port", 0, "--maps", tmp_path).says("tracking")
    peer = Peer(car)
    peer.read("goal_result", "mapping/result", "map")
    peer.offer("mapping/start", "mapping/save", "drive_manual", "goal_pose")
    assert "start mapping first" in result_of(peer, "mapping/save", "hall", on="mapping/result")
    assert "started" in result_of(peer, "mapping/start", 0, on="mapping/result")
    while peer.place()[0] < 7:
        peer.drive("drive_manual", 1.5)
    for name in ("../hall", "", "taken"):
        assert result_of(peer, "mapping/save", name, on="mapping/result").startswith("not saved")
    assert result_of(peer, "mapping/save", "hall", on="mapping/result").startswith("saved")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["hall", "taken"]
    assert (
        car.navforge(
            "plan",
            tmp_path / "hall/map.yaml",
            "--from",
            "4,2.5,0",
            "--to",
            "6,2.5,0",
            "--vehicle",
            "tenth_scale",
        ).wait()
        == 0
    )
    go_to(peer, (5, 2.5, 0))


def test_a_collision_ends_the_goal(car):
    car.navforge("vehicle", SCENARIO, "--set", LOW_BOX)
    server = car.navforge(
        "server", SCENARIO, "--port", 0, "--until-done", "--set", "/mission/goals=[[7, 2.5, 0]]"
    )
    assert server.wait() == 1
    assert "goal 1: collision" in server.log


def test_the_guard_stops_manual_driving_until_it_is_overridden(car):
    start_pair(car, "--set", '/world/obstacles=[{"position_m": [5.5, 2.5], "size_m": [0.2, 2]}]')
    peer = Peer(car)
    peer.offer("drive_manual", "guard_override")
    for _ in range(200):
        peer.drive("drive_manual", 2)
    assert 4.6 < peer.place()[0] < 4.95 and abs(peer.speed_mps()) < 0.05
    assert peer.status("vehicle")["collisions"] == "0"
    for _ in range(75):
        peer.send("guard_override", True)
        peer.drive("drive_manual", 1)
    peer.pause(0.2)
    assert peer.status("vehicle")["collisions"] == "1"


def test_the_guard_sees_with_a_lidars_rings_and_takes_stamped_twists(car):
    rings = '/lidar={"rings": 16, "beams": 360, "position_m": [0.27, 0, 0.15], "files": "none"}'
    box = '/world/obstacles=[{"position_m": [5.5, 2.5], "size_m": [0.3, 2], "height_m": 0.15}]'
    start_pair(car, "--set", rings, "--set", box)
    peer = Peer(car, types={"cmd_vel": "geometry_msgs/TwistStamped"})
    peer.read("scan")
    peer.offer("cmd_vel")
    scan = peer.last("scan")
    assert np.nanmin(scan.ranges[175:185]) > 3  # the level scan passes over the box
    ahead = make("geometry_msgs/Twist", *(make("geometry_msgs/Vector3", x, 0, 0) for x in (1, 0)))
    for _ in range(200):
        peer.send("cmd_vel", header(0, ""), ahead)
        peer.next("ground_truth")
    assert 4.5 < peer.place()[0] < 4.9 and abs(peer.speed_mps()) < 0.05
    assert peer.status("vehicle")["collisions"] == "0"


def test_with_no_map_it_maps_its_way_to_a_goal(car):
    flags = ("--set", '/mission/knows="nothing"', "--set", "/mission/goals=[[9, 2.5, 0]]")
    car.navforge("vehicle", SCENARIO, *flags)
    peer = Peer(car)
    assert car.navforge("server", SCENARIO, "--port", 0, "--until-done", *flags).wait() == 0
    assert is_near(peer.place(), (9, 2.5, 0))


def test_a_planners_commands_with_no_stamp_are_counted_and_said(car):
    car.navforge("vehicle", SCENARIO)
    server = car.navforge("server", SCENARIO, "--modules", "manual")
    peer = Peer(car)
    peer.offer("drive_auto")
    for _ in range(30):
        peer.send("drive_auto", header(0, ""), make("ackermann_msgs/AckermannDrive", 0, 0, 1, 0, 0))
        peer.next("ground_truth")
    server.says("dropping the commands on drive_auto")
    wait_for(lambda: peer.status("manual")["out_of_order"] == "30", "the count")
    assert peer.place()[0] == pytest.approx(3)


def test_a_failed_mission_says_why(car):
    car.navforge("vehicle", SCENARIO)
    server = car.navforge(
        "server", SCENARIO, "--port", 0, "--until-done", "--set", "/mission/goals=[[-50, 0, 0]]"
    )
    assert server.wait() == 1
    assert "goal 1: the goal is inside a wall" in server.log


def test_run_publishes_what_it_writes(car, tmp_path):
    scenario = {
        "version": 1,
        "start_utc": "2024-03-01T12:00:00",
        "duration_s": 6,
        "imus": [{"rate_hz": 50, "model": "consumer"}],
    }
    (tmp_path / "parked.json").write_text(json.dumps(scenario))
    peer = Peer(car)
    peer.read("imu")
    assert car.navforge("run", tmp_path / "parked.json", "-o", tmp_path / "out", "--publish").wait() == 0
    rows = np.loadtxt(tmp_path / "out/imu.csv", delimiter=",", skiprows=1)
    messages = peer.all("imu")
    assert len(messages) > 100
    for imu in messages:
        row = rows[(stamp_ns(imu) - 1_709_294_400 * 10**9) // 20_000_000]
        assert (imu.linear_acceleration.x, imu.angular_velocity.z) == pytest.approx(
            (row[1], row[6]), abs=1e-6
        )


def test_live_poses_go_to_topics_a_bag_and_files_at_once(car, tmp_path):
    scenario = {
        "version": 1,
        "start_utc": "2024-03-01T12:00:00",
        "rosbag": True,
        "channels": [{"sample_rate_hz": 2600000}],
        "imus": [{"rate_hz": 50, "model": "consumer"}],
    }
    (tmp_path / "live.json").write_text(json.dumps(scenario))
    peer = Peer(car)
    peer.read("imu")
    flags = ["-o", tmp_path / "out", "--realtime", "--poses", "-", "--publish", "--threads", 2]
    run = car.navforge("run", tmp_path / "live.json", *flags)
    run.process.stdin.write("t_s,east_m,north_m\n" + "".join(f"{k / 10},{k},0\n" for k in range(61)))
    run.process.stdin.close()
    assert run.wait() == 0

    rows = np.loadtxt(tmp_path / "out/imu.csv", delimiter=",", skiprows=1)
    with Reader(tmp_path / "out/bag") as bag:
        types = get_typestore(Stores.ROS2_HUMBLE)
        imus = [one for one in bag.connections if one.topic == "/imu"]
        recorded = [types.deserialize_cdr(data, one.msgtype) for one, _, data in bag.messages(imus)]
    published = peer.all("imu")
    assert len(rows) == len(recorded) == 300 and len(published) > 100
    assert (tmp_path / "out/ch0.sigmf-data").stat().st_size == 6 * 2 * 2_600_000
    for imu in [*recorded, *published]:
        row = rows[(stamp_ns(imu) - 1_709_294_400 * 10**9) // 20_000_000]
        assert (imu.linear_acceleration.x, imu.angular_velocity.z) == pytest.approx(
            (row[1], row[6]), abs=1e-6
        )
