"""The vehicle's own safety, with an outside node in the server's place."""

import math

from fast_dds import Peer, stamp_ns
from hosts import LOW_BOX, OFFICE, wait_for


def reach_speed(peer):
    def push():
        peer.drive("drive", 1)
        return peer.speed_mps() > 0.99

    wait_for(push, "speed")


def test_it_brakes_within_250_ms_and_bad_commands_do_not_delay_that(car):
    car.navforge("vehicle", OFFICE / "console.json")
    peer = Peer(car)
    peer.offer("drive")
    reach_speed(peer)
    for _ in range(6):
        peer.drive("drive", math.nan)
        peer.drive("drive", 1, 0.5)
        peer.drive("drive", 10.5)
        peer.drive("drive", 1, late_ns=2 * 10**9)
        peer.drive("drive", 1, late_ns=-3600 * 10**9)
    peer.pause(1)
    status = peer.status("vehicle")
    assert [int(status[key]) for key in ("not_finite", "beyond_limits", "stale")] == [6, 12, 12]
    assert abs(peer.speed_mps()) < 0.01

    # A command acts at the first tick after it comes, which is up to 20 ms later.
    came_ns = int(status["last_command_ns"]) - 20_000_000
    speeds_mps = {stamp_ns(truth) - came_ns: truth.twist.twist.linear.x for truth in peer.all("ground_truth")}
    assert speeds_mps[200_000_000] > 0.98
    assert speeds_mps[240_000_000] < 0.9

    peer.drive("drive", 0)
    peer.drive("drive", 1, late_ns=200_000_000)
    wait_for(lambda: peer.status("vehicle")["out_of_order"] != status["out_of_order"], "the count")
    assert abs(peer.speed_mps()) < 0.01


def test_the_emergency_stop_latches(car):
    car.navforge("vehicle", OFFICE / "console.json")
    peer = Peer(car)
    peer.offer("drive", "emergency_stop")
    reach_speed(peer)
    peer.send("emergency_stop", True)
    for _ in range(50):
        peer.drive("drive", 1)
    assert abs(peer.speed_mps()) < 0.01
    assert peer.status("vehicle")["message"] == "emergency stop"
    peer.send("emergency_stop", False)
    reach_speed(peer)


def test_a_one_shot_stop_is_not_lost_in_discovery(car):
    """Each new program sends the moment that it has a reader, which may not yet know of it."""
    vehicle = car.navforge("vehicle", OFFICE / "console.json")
    vehicle.says("braked")
    for press in range(1, 11):
        for pressed, state, times in ((True, "emergency stop", press), (False, "braked", press + 1)):
            peer = Peer(car)
            peer.send_once("emergency_stop", "volatile" if press % 2 else "latched", pressed)
            vehicle.says(state, times)
            peer.program.process.stdin.close()
            peer.program.wait()


def test_a_collision_is_said_and_sets_the_exit_status(car):
    vehicle = car.navforge("vehicle", OFFICE / "console.json", "--set", LOW_BOX)
    script = '/mission/manual=[{"duration_s": 20, "speed_mps": 1}]'
    car.navforge("server", OFFICE / "console.json", "--port", 0, "--set", script)
    vehicle.says("collision with an obstacle")
    assert Peer(car).status("vehicle")["collisions"] == "1"
    assert vehicle.stop() == 1
