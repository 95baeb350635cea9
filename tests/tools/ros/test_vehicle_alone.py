"""The vehicle under a user's own stack."""

import csv
import json
import math
import os
import struct
import time
from xml.etree import ElementTree

import pytest
from fast_dds import Peer, header, make, planar, stamp_ns
from hosts import OFFICE, wait_for
from services import Client

SCENARIO = OFFICE / "console.json"
STEP_NS = 20_000_000
WHEELBASE_M = 0.33


def twist(speed_mps, yaw_rate_radps=0):
    return make("geometry_msgs/Vector3", speed_mps, 0, 0), make("geometry_msgs/Vector3", 0, 0, yaw_rate_radps)


class Driver:
    """Drives a vehicle that is in lockstep, from a reset."""

    def __init__(self, host, topic="cmd_vel", types=None):
        self.peer, self.topic = Peer(host, types=types), topic
        self.peer.read("odom", "scan")
        self.peer.offer(topic, settle_s=0)
        self.client = Client(self.peer)
        heard = self.peer.heard
        wait_for(
            lambda: self.client.call("step") and heard["scan"] and heard["odom"] and heard["ground_truth"],
            "data",
        )
        self.reset()

    def reach(self, now_ns):
        self.now_ns = now_ns
        wait_for(lambda: stamp_ns(self.peer.last("ground_truth")) == now_ns, "the step")

    def reset(self):
        self.reach(int(self.client.call("reset").message))

    def drive(self, steps, fields):
        """`fields` gives a command for the time. A few go at once, which is quicker."""
        for _ in range(steps // 5):
            for ahead in range(5):
                self.peer.send(self.topic, *fields(self.now_ns + ahead * STEP_NS))
            self.reach(self.now_ns + 5 * STEP_NS)


ARC = (math.atan(WHEELBASE_M * 0.3 / 0.5), 0, 0.5, 0, 0)
COMMANDS = {
    "Twist": ("cmd_vel", "geometry_msgs", lambda _: twist(0.5, 0.3)),
    "TwistStamped": (
        "cmd_vel",
        "geometry_msgs",
        lambda now_ns: (header(now_ns, ""), make("geometry_msgs/Twist", *twist(0.5, 0.3))),
    ),
    "AckermannDrive": ("ackermann_cmd", "ackermann_msgs", lambda _: ARC),
    "AckermannDriveStamped": (
        "ackermann_cmd",
        "ackermann_msgs",
        lambda _: (header(0, ""), make("ackermann_msgs/AckermannDrive", *ARC)),
    ),
}


@pytest.mark.parametrize("kind", COMMANDS)
def test_each_kind_of_command_drives_the_arc_that_it_asks_for(car, kind):
    topic, package, fields = COMMANDS[kind]
    car.navforge("vehicle", SCENARIO, "--alone", "--lockstep")
    driver = Driver(car, topic, {topic: f"{package}/{kind}"})
    driver.drive(50, fields)
    for source in ("ground_truth", "odom"):
        motion = driver.peer.last(source).twist.twist
        assert (motion.linear.x, motion.angular.z) == pytest.approx((0.5, 0.3), abs=0.03)


def test_lockstep_repeats_itself_and_still_brakes_within_250_ms(car):
    car.navforge("vehicle", SCENARIO, "--alone", "--lockstep")
    driver = Driver(car)
    peer, runs = driver.peer, []
    for _ in range(2):
        driver.reset()
        driver.drive(50, lambda _: twist(1, 0.2))
        sent_ns = driver.now_ns - STEP_NS
        for _ in range(15):
            driver.reach(int(driver.client.call("step").message))
        wait_for(lambda: stamp_ns(peer.last("odom")) == driver.now_ns, "the odometry")
        runs.append((peer.all("ground_truth")[-65:], peer.heard["odom"][-60:], peer.heard["scan"][-5:]))
    assert str(runs[0]) == str(runs[1])
    speeds_mps = {stamp_ns(truth) - sent_ns: truth.twist.twist.linear.x for truth in runs[0][0]}
    assert len(speeds_mps) == 65
    assert speeds_mps[200_000_000] > 0.98
    assert speeds_mps[240_000_000] < 0.9


def test_it_is_placed_collides_goes_on_and_records(car, tmp_path):
    vehicle = car.navforge("vehicle", SCENARIO, "--alone", "--lockstep", "-o", tmp_path / "drive")
    driver = Driver(car)
    peer = driver.peer
    assert not driver.client.place(3, 2.5, 0, frame="odom")
    assert not driver.client.place(math.nan, 2.5, 0)
    assert driver.client.place(1.5, 2.5, 180)
    driver.reach(driver.now_ns + STEP_NS)
    assert peer.place()[:2] == pytest.approx((1.5, 2.5), abs=1e-6)

    driver.drive(100, lambda _: twist(1))
    vehicle.says("collision with a wall")
    at_wall = peer.place()
    assert 0.455 < at_wall[0] < 1  # the bumper is that far ahead, and the office starts at 0
    assert peer.status("vehicle")["collisions"] == "1"
    assert not driver.client.place(at_wall[0] - 0.05, 2.5, 180)
    driver.drive(5, lambda _: twist(math.nan))
    vehicle.says("refused a command on cmd_vel as not_finite")
    driver.drive(50, lambda _: twist(-1))
    assert peer.place()[0] > at_wall[0] + 0.8
    assert peer.status("vehicle")["not_finite"] == "5"

    assert vehicle.stop() == 1
    with (tmp_path / "drive/drive.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), float(rows[0]["x_m"])) == (156, 1.5)
    assert float(rows[-1]["x_m"]) == pytest.approx(peer.place()[0], abs=1e-3)
    touching = [row for row in rows if float(row["clearance_m"]) == 0]
    assert touching and all(float(row["x_m"]) == pytest.approx(at_wall[0], abs=0.03) for row in touching)
    report = car.navforge("report", tmp_path / "drive", "-o", tmp_path / "report")
    assert report.wait() == 0 and "driving 3.1 s" in report.log
    assert json.loads((tmp_path / "report/report.json").read_text())["drive"]["collisions"] == 1


def test_it_pauses_and_outruns_the_clock(car):
    vehicle = car.navforge(
        "vehicle", SCENARIO, "--alone", "--paused", "--speed", 1000, "--set", "/duration_s=60"
    )
    peer = Peer(car, types={"robot_description": "std_msgs/String"})
    peer.read("clock", "robot_description", "joint_states", "tf")
    client = Client(peer)
    assert peer.last("clock", 3) == peer.all("clock")[0]
    wait_for(lambda: client.call("step").success and peer.heard["joint_states"] and peer.heard["tf"], "data")
    edge = peer.last("tf").transforms[0]
    assert (edge.header.frame_id, edge.child_frame_id) == ("odom", "base_link")
    robot = ElementTree.fromstring(peer.last("robot_description").data)
    assert {joint.get("name") for joint in robot.iter("joint")} == set(peer.last("joint_states").name)
    children = {child.get("link") for child in robot.iter("child")}
    assert {link.get("name") for link in robot.iter("link")} - children == {"base_link"}
    assert robot.find("link/visual/geometry/box").get("size").split()[:2] == ["0.58", "0.31"]

    started_s = time.monotonic()
    assert client.call("pause", False).success
    assert vehicle.wait() == 0 and "Commands in 60 s" in vehicle.log
    assert time.monotonic() - started_s < 50


def test_a_client_that_numbers_its_calls_as_rmw_cyclonedds_does_gets_its_number_back(car):
    car.navforge("vehicle", SCENARIO)
    peer = Peer(car)
    Client(peer)
    start = struct.pack("<4sQq", b"\0\1\0\0", 0x1122334455667788, 7)
    peer.tell("send", "rq/vehicle/stepRequest", (start + b"\0").hex())
    reply = bytes.fromhex(wait_for(lambda: peer.heard["rr/vehicle/stepReply"], "the reply")[0])
    assert reply[4:21] == start[4:] + b"\0"
    assert b"must be paused" in reply


def test_beside_a_server_there_is_one_odometry_and_the_server_limits_a_twist(car):
    car.navforge("vehicle", SCENARIO, "--alone")
    server = car.navforge("server", SCENARIO, "--port", 0, "--set", "/mission/max_speed_mps=0.3")
    server.says("the vehicle publishes its own")
    peer = Peer(car)
    peer.read("odom")
    peer.offer("cmd_vel")

    def push():
        peer.send("cmd_vel", *twist(2))
        return peer.next("ground_truth") and peer.place()[0] > 3.3

    wait_for(push, "some way")
    assert int(peer.status("vehicle")["overridden"]) > 0
    assert sorted(truth.twist.twist.linear.x for truth in peer.all("ground_truth"))[-15] < 0.35
    stamps_ns = [stamp_ns(odometry) for odometry in peer.all("odom")]
    assert len(set(stamps_ns)) == len(stamps_ns) > 50
    assert planar(peer.last("odom").pose.pose)[0] == pytest.approx(peer.place()[0] - 3, abs=0.1)


@pytest.mark.skipif("NAVFORGE_RCLPY" not in os.environ, reason="set NAVFORGE_RCLPY to a Python with rclpy")
def test_rclpy_lists_the_nodes_calls_the_services_and_drives_the_same_way_twice(car):
    car.navforge("vehicle", SCENARIO, "--alone", "--lockstep")
    car.navforge("server", SCENARIO, "--port", 0, "--namespace", "other")
    peer = car.rclpy("rclpy_lockstep.py")
    assert peer.wait() == 0
    seen = json.loads(peer.process.stdout.readlines()[-1])
    modules = ("odometry", "mapping", "localization", "planning", "manual", "mission", "console")
    assert set(seen["nodes"]) == {"/driver", "/vehicle", *(f"/other/{name}" for name in modules)}
    assert seen["services"] == [f"/vehicle/{name}" for name in ("pause", "place", "reset", "step")]
    assert seen["hashes"] and all(ours == theirs for ours, theirs in seen["hashes"])
    assert seen["placed_m"] == pytest.approx([5, 2.2], abs=1e-6)
    first, second = seen["runs"]
    assert first == second
    assert first["x_m"] > 5
    assert first["speeds_mps"]["200"] > 0.98 and first["speeds_mps"]["240"] < 0.9
