"""The vehicle's services, called through Fast DDS as rmw_fastrtps calls them."""

from collections import Counter
from typing import Any

import numpy as np
from fast_dds import STORE, Peer, header, make, pose
from hosts import wait_for
from rosbags.typesys import get_types_from_msg

# From the .srv files of common_interfaces. rosbags knows only messages, so they are registered as such.
DEFINITIONS = {
    "std_srvs/Trigger": ("", "bool success\nstring message"),
    "std_srvs/SetBool": ("bool data", "bool success\nstring message"),
    "nav_msgs/SetMap": (
        "nav_msgs/OccupancyGrid map\ngeometry_msgs/PoseWithCovarianceStamped initial_pose",
        "bool success",
    ),
}
for service, texts in DEFINITIONS.items():
    for part, text in zip(("Request", "Response"), texts, strict=True):
        STORE.register(get_types_from_msg(text, f"{service.replace('/', '/msg/')}_{part}"))
SERVICES = {
    "reset": "std_srvs/Trigger",
    "step": "std_srvs/Trigger",
    "pause": "std_srvs/SetBool",
    "place": "nav_msgs/SetMap",
}


class Client:
    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.counts: Counter[str] = Counter()
        for name, kind in SERVICES.items():
            wire = kind.replace("/", "::srv::dds_::")
            peer.tell("read", f"rr/vehicle/{name}Reply", f"{wire}_Response_", "volatile")
            peer.tell("offer", f"rq/vehicle/{name}Request", f"{wire}_Request_", "volatile")
        for name in SERVICES:
            wait_for(lambda: f"rq/vehicle/{name}Request" in peer.heard["matched"], name)  # noqa: B023
            wait_for(lambda: f"rr/vehicle/{name}Reply" in str(peer.heard["writer"]), name)  # noqa: B023

    def call(self, name: str, *fields: object) -> Any:
        kind, replies = SERVICES[name].replace("/", "/msg/"), f"rr/vehicle/{name}Reply"
        request = STORE.serialize_cdr(STORE.types[f"{kind}_Request"](*fields), f"{kind}_Request")
        self.counts[name] += 1
        self.peer.tell("call", f"rq/vehicle/{name}Request", replies, request.hex())
        wait_for(lambda: len(self.peer.heard[replies]) == self.counts[name], f"an answer to {name}")
        assert len(self.peer.heard["answered"]) == self.counts.total()
        assert int(self.peer.heard["answered"][-1]) == self.counts[name]
        return STORE.deserialize_cdr(bytes.fromhex(self.peer.heard[replies][-1]), f"{kind}_Response")

    def place(self, x_m: float, y_m: float, yaw_deg: float, frame: str = "map") -> bool:
        info = make("nav_msgs/MapMetaData", header(0, "").stamp, 0, 0, 0, pose(0, 0, 0))
        no_map = make("nav_msgs/OccupancyGrid", header(0, ""), info, np.zeros(0, np.int8))
        where = make("geometry_msgs/PoseWithCovariance", pose(x_m, y_m, yaw_deg), np.zeros(36))
        stamped = make("geometry_msgs/PoseWithCovarianceStamped", header(0, frame), where)
        return bool(self.call("place", no_map, stamped).success)
