"""What the nodes, topics, frames and types are called on the wire."""

import re

import pytest
from fast_dds import STORE, Peer, header, is_near, pose
from hosts import OFFICE, wait_for
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore
from services import Client

SCENARIO = OFFICE / "console.json"
GRAPH = "rmw_dds_common/msg/ParticipantEntitiesInfo"
JAZZY = get_typestore(Stores.ROS2_JAZZY)
MODULES = {"odometry", "mapping", "localization", "planning", "manual", "mission", "console"}


def read_graph(peer: Peer, store: Typestore, count: int) -> list:
    """Each program's last word, once they have that many nodes with writers."""
    peer.tell("read", "ros_discovery_info", GRAPH.replace("/msg/", "::msg::dds_::") + "_", "latched")

    def nodes():
        heard = [
            store.deserialize_cdr(bytes.fromhex(text), GRAPH) for text in peer.heard["ros_discovery_info"][:]
        ]
        latest = {bytes(each.gid.data): each.node_entities_info_seq for each in heard}
        found = [
            node for own in latest.values() for node in own if node.writer_gid_seq and node.reader_gid_seq
        ]
        return len(found) == count and found

    return wait_for(nodes, "the nodes")


def test_the_nodes_are_named_and_each_type_has_its_hash(car):
    car.navforge("vehicle", SCENARIO, "--set", "/gps={}", "--ros-distro", "jazzy")
    car.navforge("server", SCENARIO, "--port", 0, "--namespace", "car1", "--ros-distro", "jazzy").says(
        "Console"
    )
    peer = Peer(car)
    Client(peer)
    names = {(node.node_namespace, node.node_name) for node in read_graph(peer, JAZZY, 8)}
    assert names == {("/", "vehicle"), *(("/car1", module) for module in MODULES)}

    def hashes():
        found = dict(re.findall(r"(\w+::msg::dds_::\w+)_ typehash=(\w+);", str(peer.heard["writer"])))
        return len(found) >= 19 and found

    for wire, announced in wait_for(hashes, "the types").items():
        kind = wire.replace("::dds_", "").replace("::", "/")
        assert announced == (JAZZY if kind in JAZZY.types else STORE).hash_rihs01(kind), kind

    # Humble reads a Gid of 24 bytes, and then the number of nodes.
    assert {bytes.fromhex(text)[28:32] for text in peer.heard["ros_discovery_info"]} == {bytes(4)}


def test_humble_gets_the_graph_in_its_own_layout(car):
    car.navforge("vehicle", SCENARIO, "--ros-distro", "humble")
    assert [node.node_name for node in read_graph(Peer(car), STORE, 1)] == ["vehicle"]


def test_the_server_drives_a_car_that_has_its_own_names_and_odometry(car):
    """The car has only what a real one would: Odometry, a LaserScan, and Ackermann commands."""
    names = ["--remap", "odom:=/vesc/odom", "--remap", "scan:=front/scan", "--frame", "odom:=wheels"]
    names += ["--frame", "base_link:=base_footprint"]
    hidden = [
        word
        for topic in ("joint_states", "imu", "diagnostics", "camera/features")
        for word in ("--remap", f"{topic}:=hidden/{topic}")
    ]
    car.navforge("vehicle", SCENARIO, "--alone", *names, *hidden, "--remap", "ackermann_cmd:=vesc/command")
    flags = ["--remap", "drive:=vesc/command", "--frame", "map:=world", "--remap", "scna:=x"]
    server = car.navforge(
        "server", SCENARIO, "--modules", "mapping,localization,planning,manual", *names, *flags
    )
    server.says("no topic scna")
    peer = Peer(car, types={"vesc/odom": "nav_msgs/Odometry"})
    peer.read("vesc/odom", "tf", "plan", "goal_result")
    peer.offer("goal_pose")
    peer.send("goal_pose", header(0, "map"), pose(5, 2.5, 0))
    assert peer.last("goal_result").data.startswith("refused")
    peer.send("goal_pose", header(0, "world"), pose(5, 2.5, 0))
    assert peer.last("goal_result", 2).data == "reached"
    assert is_near(peer.place(), (5, 2.5, 0))
    edges = {(each.header.frame_id, each.child_frame_id) for tf in peer.all("tf") for each in tf.transforms}
    assert edges == {("world", "wheels"), ("wheels", "base_footprint")}
    assert peer.last("vesc/odom").child_frame_id == "base_footprint"
    assert {point.header.frame_id for plan in peer.all("plan") for point in plan.poses} == {"world"}


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--remap scan", "must be FROM:=TO"),
        ("--remap scan:=1st", "must be FROM:=TO"),
        ("--remap scan:=a --remap /scan:=b", "names /scan twice"),
        ("--frame odom:=map", "both map and odom"),
        ("--speed nan", "from 0.1 to 1000"),
    ],
)
def test_bad_flags_are_refused(car, flags, complaint):
    vehicle = car.navforge("vehicle", SCENARIO, *flags.split())
    assert vehicle.wait() == 2 and complaint in vehicle.log
