"""An outside ROS 2 participant: Fast DDS carries the messages, and the rosbags package codes them."""

import math
import os
import threading
from collections import defaultdict
from typing import Any

from hosts import Host, wait_for
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

STORE = get_typestore(Stores.ROS2_HUMBLE)
# ackermann_msgs is not in ROS 2's core, so rosbags lacks it.
DRIVE_FIELDS = ("steering_angle", "steering_angle_velocity", "speed", "acceleration", "jerk")
STORE.register(
    get_types_from_msg(
        "\n".join(f"float32 {name}" for name in DRIVE_FIELDS), "ackermann_msgs/msg/AckermannDrive"
    )
)
STORE.register(
    get_types_from_msg(
        "std_msgs/Header header\nAckermannDrive drive", "ackermann_msgs/msg/AckermannDriveStamped"
    )
)

TOPICS = {
    "ackermann_msgs/AckermannDriveStamped": "drive drive_auto drive_manual",
    "diagnostic_msgs/DiagnosticArray": "diagnostics",
    "geometry_msgs/PoseStamped": "goal_pose",
    "geometry_msgs/PoseWithCovarianceStamped": "pose initialpose",
    "geometry_msgs/Twist": "cmd_vel",
    "geometry_msgs/TwistWithCovarianceStamped": "fix_velocity",
    "nav_msgs/OccupancyGrid": "map",
    "nav_msgs/Odometry": "odom ground_truth",
    "nav_msgs/Path": "plan follow_path",
    "rosgraph_msgs/Clock": "clock",
    "sensor_msgs/CameraInfo": "camera/camera_info",
    "sensor_msgs/Imu": "imu",
    "sensor_msgs/JointState": "joint_states",
    "sensor_msgs/LaserScan": "scan",
    "sensor_msgs/NavSatFix": "fix",
    "sensor_msgs/PointCloud2": "camera/features landmarks",
    "std_msgs/Bool": "emergency_stop guard_override mapping/active",
    "std_msgs/Empty": "goal_cancel mapping/start",
    "std_msgs/String": "goal_result mapping/save mapping/result",
    "tf2_msgs/TFMessage": "tf tf_static",
}
TYPES = {topic: kind.replace("/", "/msg/") for kind, topics in TOPICS.items() for topic in topics.split()}
LATCHED = {
    "map",
    "landmarks",
    "plan",
    "tf_static",
    "camera/camera_info",
    "mapping/active",
    "robot_description",
}


def make(kind: str, *fields: object) -> Any:
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def header(stamp_ns: int, frame: str) -> Any:
    return make("std_msgs/Header", make("builtin_interfaces/Time", *divmod(stamp_ns, 10**9)), frame)


def stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec * 10**9 + message.header.stamp.nanosec)


def pose(x_m: float, y_m: float, yaw_deg: float) -> Any:
    half_rad = math.radians(yaw_deg) / 2
    rotation = make("geometry_msgs/Quaternion", 0, 0, math.sin(half_rad), math.cos(half_rad))
    return make("geometry_msgs/Pose", make("geometry_msgs/Point", x_m, y_m, 0), rotation)


def planar(message: Any) -> tuple[float, float, float]:
    turn = message.orientation
    return message.position.x, message.position.y, math.degrees(2 * math.atan2(turn.z, turn.w))


def is_near(found: tuple[float, ...], wanted: tuple[float, ...]) -> bool:
    return math.dist(found[:2], wanted[:2]) < 0.15 and abs(math.remainder(found[2] - wanted[2], 360)) < 5


class Peer:
    def __init__(
        self,
        host: Host,
        looks_at: str = "127.0.0.1",
        namespace: str = "",
        types: dict[str, str] | None = None,
    ) -> None:
        """`types` are of topics besides the usual ones, or in their place."""
        self.program = host.start(os.environ["FAST_DDS_PEER"], looks_at)
        self.types = TYPES | {topic: kind.replace("/", "/msg/") for topic, kind in (types or {}).items()}
        self.prefix = f"rt{namespace}/"
        self.heard: dict[str, list[str]] = defaultdict(list)
        threading.Thread(target=self.listen, daemon=True).start()
        self.read("ground_truth", "diagnostics")

    def listen(self) -> None:
        for line in self.program.process.stdout or []:
            name, _, text = line.strip().partition(" ")
            self.heard[name.removeprefix(self.prefix)].append(text.removeprefix(self.prefix))

    def order(self, verb: str, topic: str, text: str = "") -> None:
        kind = self.types[topic].replace("/msg/", "::msg::dds_::") + "_"
        text = text or f"{kind} {'latched' if topic in LATCHED else 'volatile'}"
        self.tell(verb, self.prefix + topic, text)

    def tell(self, *words: str) -> None:
        print(*words, file=self.program.process.stdin, flush=True)

    def encode(self, topic: str, *fields: object) -> str:
        return str(STORE.serialize_cdr(STORE.types[self.types[topic]](*fields), self.types[topic]).hex())

    def read(self, *topics: str) -> None:
        for topic in topics:
            self.order("read", topic)

    def offer(self, *topics: str, settle_s: float = 2.5) -> None:
        """Returns once the other side has had time to learn of the writers too."""
        for topic in topics:
            self.order("offer", topic)
        wait_for(lambda: set(topics) <= set(self.heard["matched"]), f"readers of {topics}")
        if settle_s > 0:
            self.pause(settle_s)  # Fast DDS repeats its announcements once a second

    def send_once(self, topic: str, durability: str, *fields: object) -> None:
        kind = self.types[topic].replace("/msg/", "::msg::dds_::") + "_"
        self.order("once", topic, f"{kind} {durability} {self.encode(topic, *fields)}")

    def send(self, topic: str, *fields: object) -> None:
        self.order("send", topic, self.encode(topic, *fields))

    def drive(self, topic: str, speed_mps: float, steering_rad: float = 0, late_ns: int = 0) -> None:
        """Answers the next measurement."""
        drive = make("ackermann_msgs/AckermannDrive", steering_rad, 0, speed_mps, 0, 0)
        self.send(topic, header(stamp_ns(self.next("ground_truth")) - late_ns, ""), drive)

    def decode(self, topic: str, text: str) -> Any:
        return STORE.deserialize_cdr(bytes.fromhex(text), self.types[topic])

    def all(self, topic: str) -> list[Any]:
        return [self.decode(topic, text) for text in self.heard[topic][:]]

    def last(self, topic: str, count: int = 1) -> Any:
        """Once at least `count` have come."""
        wait_for(lambda: len(self.heard[topic]) >= count, topic)
        return self.decode(topic, self.heard[topic][-1])

    def next(self, topic: str) -> Any:
        return self.last(topic, len(self.heard[topic]) + 1)

    def pause(self, vehicle_s: float) -> None:
        self.last("ground_truth", len(self.heard["ground_truth"]) + round(50 * vehicle_s))

    def speed_mps(self) -> float:
        return float(self.last("ground_truth").twist.twist.linear.x)

    def place(self) -> tuple[float, float, float]:
        return planar(self.last("ground_truth").pose.pose)

    def status(self, name: str) -> dict[str, str]:
        """The next entry of that name on diagnostics."""
        seen = len(self.heard["diagnostics"])
        while True:
            wait_for(lambda: len(self.heard["diagnostics"]) > seen, "diagnostics")  # noqa: B023
            entry = self.decode("diagnostics", self.heard["diagnostics"][seen]).status[0]
            seen += 1
            if entry.name == name:
                return {"message": entry.message} | {pair.key: pair.value for pair in entry.values}
