"""The server and the vehicle on two hosts."""

import json
import sys
import time

from fast_dds import Peer, is_near
from hosts import OFFICE, wait_for

SCENARIO = OFFICE / "goals.json"
GOALS = [[21, 5, 90], [20, 11, 180]]
MISSION = ["--set", f"/mission/goals={json.dumps(GOALS)}", "--until-done", "--port", 0]


def final_place(vehicle):
    assert vehicle.stop() == 0
    return tuple(json.loads(vehicle.says(r"The car is at (\[.*\])")))


def make_keys(host, folder):
    assert host.navforge("keys", folder).wait() == 0
    return folder


def test_a_mission_with_keys_survives_loss_and_delay(car, cloud, link, tmp_path):
    link.loss, link.delay_s = 0.1, 0.1
    finals_s = []

    def is_first_final_message(packet):
        """The handshake's last message, which DDS does not repeat for long."""
        if b"PKI-DH:1.0+Final" not in packet:
            return False
        finals_s.append(time.monotonic())
        return finals_s[-1] < finals_s[0] + 2

    link.drops = is_first_final_message
    keys = make_keys(cloud, tmp_path / "keys")
    server = cloud.navforge(
        "server", SCENARIO, *MISSION, "--address", cloud.address, "--keys", keys / "server"
    )
    vehicle = car.navforge("vehicle", SCENARIO, "--peer", cloud.address, "--keys", keys / "vehicle")
    assert server.wait() == 0
    assert is_near(final_place(vehicle), GOALS[-1])
    assert link.multicasts == 0
    assert finals_s[-1] > finals_s[0] + 2
    assert "do not allow" not in vehicle.log


def test_the_car_stops_in_a_partition_and_resumes(car, cloud, link):
    vehicle = car.navforge("vehicle", SCENARIO, "--peer", cloud.address, "--open-network")
    passenger = Peer(car, car.address)
    server = cloud.navforge("server", SCENARIO, *MISSION, "--peer", car.address, "--open-network")
    wait_for(lambda: passenger.speed_mps() > 1.5, "speed")
    link.loss = 1
    passenger.pause(1.5)
    stopped_at = passenger.place()
    passenger.pause(3.5)
    assert abs(passenger.speed_mps()) < 1e-6
    assert is_near(passenger.place(), stopped_at)
    link.loss = 0
    assert server.wait() == 0
    assert is_near(final_place(vehicle), GOALS[-1])


def try_to_drive(cloud, car):
    """A stranger's participant that writes `drive`. Returns it after three rounds of discovery."""
    stranger = Peer(cloud, car.address)
    stranger.order("offer", "drive")
    deadline_s = time.monotonic() + 7
    while time.monotonic() < deadline_s and not stranger.heard["ground_truth"]:
        time.sleep(0.1)
    for _ in range(50 if stranger.heard["ground_truth"] else 0):
        stranger.drive("drive", 1)
    return stranger


def test_a_stranger_moves_the_car_on_an_open_network(car, cloud, link):
    vehicle = car.navforge("vehicle", SCENARIO, "--peer", cloud.address, "--open-network")
    vehicle.says("braked")
    try_to_drive(cloud, car)
    assert final_place(vehicle)[0] > 3.2


def test_without_the_keys_nobody_moves_it(car, cloud, link, tmp_path):
    keys, others = make_keys(cloud, tmp_path / "keys"), make_keys(cloud, tmp_path / "others")
    vehicle = car.navforge("vehicle", SCENARIO, "--peer", cloud.address, "--keys", keys / "vehicle")
    vehicle.says("braked")
    servers = [
        cloud.navforge("server", SCENARIO, *MISSION, "--peer", car.address, *flags)
        for flags in (["--open-network"], ["--keys", others / "server"])
    ]
    stranger = try_to_drive(cloud, car)
    assert not stranger.heard["ground_truth"]
    assert all(server.process.poll() is None and "Localisation" not in server.log for server in servers)
    assert link.sent[cloud.address] > 10
    assert final_place(vehicle) == (3, 2.5, 0)
    assert ": 0 accepted" in vehicle.log

    thief = cloud.navforge("server", SCENARIO, *MISSION, "--peer", car.address, "--keys", keys / "vehicle")
    assert thief.wait() == 2
    assert "may not publish" in thief.log


# Prints the ports at which the other host's kernel has nobody to give a packet to.
KNOCK = """
import socket, sys
for kind, port in zip(sys.argv[2::2], sys.argv[3::2]):
    door = socket.socket(type=socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM)
    door.settimeout(5)
    try:
        door.connect((sys.argv[1], int(port)))
        door.send(b"hello")
        door.recv(1)
    except ConnectionRefusedError:
        print(kind, port, file=sys.stderr)
"""


def test_by_default_another_host_gets_nothing_in(car, cloud, link):
    vehicle = car.navforge("vehicle", OFFICE / "console.json")
    server = car.navforge("server", OFFICE / "console.json", "--port", 0)
    server.says("tracking")
    assert link.sent[car.address] == 0

    listing = car.start("sh", "-c", "ss -Hlntu >&2 && echo 0 > /proc/sys/net/ipv4/icmp_ratelimit")
    assert listing.wait() == 0
    doors = [
        word
        for line in listing.log.splitlines()
        for word in (line.split()[0], line.split()[4].split(":")[-1])
    ]
    assert len(doors) >= 2 * 5
    knock = cloud.start(sys.executable, "-c", KNOCK, car.address, *doors)
    assert knock.wait() == 0
    assert knock.log.split() == doors

    assert not try_to_drive(cloud, car).heard["ground_truth"]
    assert final_place(vehicle) == (3, 2.5, 0)


def test_unsafe_or_wrong_options_are_refused(car, cloud, link, tmp_path):
    keys = make_keys(car, tmp_path / "keys")
    (keys / "user" / "cert.pem").write_text("not a certificate")
    for arguments, cause in [
        (["vehicle", SCENARIO, "--peer", cloud.address], "needs --keys"),
        (["vehicle", SCENARIO, "--keys", keys], "vehicle's folder"),
        (["vehicle", SCENARIO, "--keys", keys / "user"], "refuses the keys"),
        (["vehicle", SCENARIO, "--namespace", "car 1"], "letters, digits"),
        (["vehicle", SCENARIO, "--set", "/odometer/rate_hz=5"], "/odometer/rate_hz"),
        (["server", SCENARIO, "--modules", "plan"], "planning"),
        (["keys", keys], "never replaced"),
    ]:
        program = car.navforge(*arguments)
        assert program.wait() == 2
        assert cause in program.log
    assert link.sent[car.address] == 0


def test_keys_that_forbid_the_services_still_run_the_vehicle(car, tmp_path):
    """As those of earlier versions do."""
    keys = make_keys(car, tmp_path / "keys")
    forbidden = ("--remap", "vehicle/reset:=reset")
    vehicle = car.navforge(
        "vehicle", SCENARIO, "--keys", keys / "vehicle", *forbidden, "--set", "/duration_s=0.2"
    )
    assert vehicle.wait() == 0 and "do not allow the vehicle's services" in vehicle.log
