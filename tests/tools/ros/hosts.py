"""Hosts that are network namespaces, programs on them, and a link that can be made bad."""

import contextlib
import fcntl
import os
import queue
import random
import re
import socket
import struct
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

OFFICE = Path(__file__).resolve().parents[3] / "examples" / "office"
# Ahead of the office's car, and too low for its lidar to see.
LOW_BOX = '/world/obstacles=[{"position_m": [4.5, 2.5], "size_m": [0.3, 2], "height_m": 0.05}]'
T = TypeVar("T")


def wait_for(condition: Callable[[], T | None], what: str, patience_s: float = 60) -> T:
    deadline_s = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


class Program:
    """A process whose messages are kept."""

    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.log = ""
        self.listener = threading.Thread(target=self.listen, daemon=True)
        self.listener.start()

    def listen(self) -> None:
        for line in self.process.stderr or []:
            self.log += line

    def says(self, pattern: str, times: int = 1) -> str:
        def said() -> list[str]:
            ended = not self.listener.is_alive()
            found = re.findall(pattern, self.log)[times - 1 :]
            assert found or not ended, f"it ended without saying {pattern}"
            return found

        return wait_for(said, pattern)[0]

    def wait(self) -> int:
        status = self.process.wait(120)
        self.listener.join()
        return status

    def stop(self) -> int:
        self.process.terminate()
        return self.wait()

    def kill(self) -> None:
        self.process.kill()
        self.wait()


class Host:
    """It has only its loopback, until a Link joins it to another."""

    def __init__(self, address: str) -> None:
        assert os.getuid() == 0, "run this through isolated.sh"
        self.address = address
        self.programs = [
            Program(["unshare", "--net", "sh", "-c", "ip link set lo up && echo up >&2 && exec cat"])
        ]
        self.programs[0].says("up")
        self.pid = self.programs[0].process.pid

    def start(self, *command: object) -> Program:
        self.programs.append(Program(["nsenter", "--net", f"--target={self.pid}", *map(str, command)]))
        return self.programs[-1]

    def navforge(self, *arguments: object) -> Program:
        return self.start(os.environ["NAVFORGE"], *arguments)

    def rclpy(self, script: str, *arguments: object) -> Program:
        return self.start(
            "env",
            "ROS_AUTOMATIC_DISCOVERY_RANGE=SYSTEM_DEFAULT",
            f"FASTRTPS_DEFAULT_PROFILES_FILE={OFFICE / 'fast_dds_unicast.xml'}",
            os.environ["NAVFORGE_RCLPY"],
            Path(__file__).parent / "peer" / script,
            *arguments,
        )

    def close(self) -> None:
        for program in reversed(self.programs):
            program.kill()
            print(program.process.args, program.log, sep="\n")


class Link:
    """Carries IP packets between two hosts' TUN devices. Loss and delay hold in each direction."""

    def __init__(self, first: Host, second: Host) -> None:
        self.loss = 0.0
        self.delay_s = 0.0
        self.drops: Callable[[bytes], bool] = lambda _: False
        self.sent = {first.address: 0, second.address: 0}  # packets, by the host that they came from
        self.multicasts = 0
        ends = [self.plug(first), self.plug(second)]
        for seed, host in enumerate((first, second)):
            in_flight: queue.Queue[tuple[float, bytes]] = queue.Queue()
            threading.Thread(target=self.take, args=(ends[seed], host, in_flight, seed), daemon=True).start()
            threading.Thread(target=self.deliver, args=(ends[1 - seed], in_flight), daemon=True).start()

    @staticmethod
    def plug(host: Host) -> int:
        assert all(re.fullmatch(r"lo|wire\d+", name) for _, name in socket.if_nameindex()), (
            "run this through isolated.sh"
        )
        set_interface, tun_without_header = 0x400454CA, 0x1001
        name = f"wire{host.pid}"
        end = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(end, set_interface, struct.pack("16sH", name.encode(), tun_without_header))
        subprocess.run(["ip", "link", "set", name, "netns", str(host.pid)], check=True)
        assert (
            host.start(
                "sh", "-c", f"ip address add {host.address}/24 dev {name} && ip link set {name} up"
            ).wait()
            == 0
        )
        return end

    def take(self, end: int, host: Host, in_flight: queue.Queue[tuple[float, bytes]], seed: int) -> None:
        chance = random.Random(seed)
        with contextlib.suppress(OSError):  # the host is gone
            while packet := os.read(end, 65536):
                if packet[0] >> 4 != 4:
                    continue
                self.sent[host.address] += 1
                self.multicasts += packet[16] >= 224
                if chance.random() >= self.loss and not self.drops(packet):
                    in_flight.put((time.monotonic() + self.delay_s, packet))

    @staticmethod
    def deliver(end: int, in_flight: queue.Queue[tuple[float, bytes]]) -> None:
        with contextlib.suppress(OSError):
            while True:
                due_s, packet = in_flight.get()
                time.sleep(max(0, due_s - time.monotonic()))
                os.write(end, packet)
