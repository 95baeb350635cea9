"""An ordinary ROS 2 node: it looks at the graph, and drives a vehicle in lockstep by its lidar, twice."""

import hashlib
import json
import time

import rclpy
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from nav_msgs.srv import SetMap
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, LaserScan
from std_srvs.srv import SetBool, Trigger

STEP_NS = 20_000_000
TURN_NS = 50_000_000  # of the lidar
TOPICS = {"clock": Clock, "odom": Odometry, "ground_truth": Odometry, "scan": LaserScan, "imu": Imu}
SERVICES = {"reset": Trigger, "step": Trigger, "pause": SetBool, "place": SetMap}

rclpy.init()
node = rclpy.create_node("driver")
heard = {topic: [] for topic in TOPICS}
for topic, kind in TOPICS.items():
    node.create_subscription(kind, topic, heard[topic].append, 100)
commands = node.create_publisher(TwistStamped, "cmd_vel", 10)
clients = {name: node.create_client(kind, f"vehicle/{name}") for name, kind in SERVICES.items()}


def spin_until(condition):
    deadline_s = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline_s
        rclpy.spin_once(node, timeout_sec=0.05)


def call(name, request=None):
    assert clients[name].wait_for_service(60)
    answer = clients[name].call_async(request or Trigger.Request())
    spin_until(answer.done)
    assert answer.result().success
    return answer.result()


def stamp_ns(message):
    return Time.from_msg(message.header.stamp).nanoseconds


def reach(now_ns):
    for topic in ("odom", "ground_truth"):
        spin_until(lambda: heard[topic] and stamp_ns(heard[topic][-1]) == now_ns)  # noqa: B023
    return now_ns


def scan_after(from_ns):
    def found():
        return [scan for scan in heard["scan"] if 0 <= stamp_ns(scan) - from_ns < TURN_NS]

    spin_until(found)
    return found()[0]


def drive():
    heard["scan"].clear()
    start_ns = now_ns = reach(int(call("reset").message))
    yaw_rate_radps = 0.0
    for step in range(150):
        if step >= 10 and step % 5 == 0:
            scan = scan_after(now_ns - 2 * TURN_NS)
            middle = len(scan.ranges) // 2
            yaw_rate_radps = 0.2 * (min(*scan.ranges[middle:], 2) - min(*scan.ranges[:middle], 2))
        command = TwistStamped()
        command.header.stamp = Time(nanoseconds=now_ns).to_msg()
        command.twist.linear.x, command.twist.angular.z = 1.0, yaw_rate_radps
        commands.publish(command)
        now_ns = reach(now_ns + STEP_NS)
    sent_ns = now_ns - STEP_NS
    for _ in range(15):
        now_ns = reach(int(call("step").message))
    steps = (now_ns - start_ns) // STEP_NS
    truths = heard["ground_truth"][-steps:]
    return {
        "digest": hashlib.sha256(str((truths, heard["odom"][-steps:])).encode()).hexdigest(),
        "x_m": truths[-1].pose.pose.position.x,
        "speeds_mps": {
            (stamp_ns(each) - sent_ns) // 10**6: each.twist.twist.linear.x for each in truths[-15:]
        },
    }


def nodes():
    names = node.get_node_names_and_namespaces()
    return [f"{space.rstrip('/')}/{name}" for name, space in names if not name.startswith("_")]


spin_until(lambda: len(nodes()) == 9 and commands.get_subscription_count() > 0)
while not all(heard.values()):
    call("step")
runs = [drive(), drive()]

call("pause", SetBool.Request(data=True))
place = SetMap.Request()
place.initial_pose.pose.pose.position.x, place.initial_pose.pose.pose.position.y = 5.0, 2.2
call("place", place)
reach(int(call("step").message))
placed = heard["ground_truth"][-1].pose.pose.position


def hash_of(endpoints):
    return next(str(each.topic_type_hash) for each in endpoints)


hashes = [
    (hash_of(node.get_publishers_info_by_topic(topic)), hash_of(node.get_subscriptions_info_by_topic(topic)))
    for topic in TOPICS
]
services = sorted(name for name, _ in node.get_service_names_and_types_by_node("vehicle", "/"))
print(
    json.dumps(
        {
            "nodes": nodes(),
            "services": services,
            "hashes": hashes,
            "runs": runs,
            "placed_m": [placed.x, placed.y],
        }
    )
)
