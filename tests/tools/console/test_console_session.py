"""An operator's whole session: map by keyboard, save the map, send the car to a goal, and stop it."""

import math
from pathlib import Path

import pytest
from console_rig import running, serving
from console_tab import Tab
from hosts import LOW_BOX, OFFICE, wait_for

CAR_RGB = (0x5A, 0xA7, 0xFF)


def test_map_by_keyboard_save_set_a_goal_and_stop(tab: Tab, tmp_path: Path) -> None:
    # Slow enough that a busy machine still presses stop before the last goal.
    with running("vehicle"), serving("--maps", tmp_path, "--set", "/mission/max_speed_mps=1.2") as server:
        tab.open(server.url)
        tab.says("link", "^Linked")
        assert tab.place_m() == pytest.approx([3, 2.5], abs=0.2)  # the scenario's start

        tab.click("mapping")
        tab.says("hint", "^Mapping")
        tab.hold_until("w", lambda: tab.place_m()[0] > 8, "the car to go 5 m")
        tab.key_up("w")
        server.comes_to_rest()
        tab.screenshot("mapping")
        assert tab.requests("/map") > 1

        tab.click("map-name")
        tab.type(*"west-wing", "Enter")
        tab.says("message", "Mapping: saved")
        assert (tmp_path / "west-wing/map.yaml").is_file()
        server.shows(mapping=False)

        def send_to(x_m: float, y_m: float) -> None:
            tab.click("goal")
            tab.drag(tab.pixel_of(x_m, y_m), tab.pixel_of(x_m + 2, y_m))
            goal = wait_for(lambda: server.view()["goal"], "the goal")
            assert goal == pytest.approx({"x_m": x_m, "y_m": y_m, "yaw_rad": 0}, abs=0.1)

        tab.await_views(5)
        near_m = (tab.place_m()[0] + 2.5, 3.0)
        send_to(*near_m)
        tab.says("message", "Goal: reached")
        wait_for(lambda: math.dist(tab.place_m(), near_m) < 0.3, "the car at its goal")

        send_to(19, 2)
        wait_for(lambda: tab.place_m()[0] > near_m[0] + 0.5, "the car to set off")
        tab.screenshot("driving")
        tab.click("stop")
        tab.says("latched", "emergency stop is on")
        server.comes_to_rest()
        tab.key_down("w")
        tab.await_views(5)
        place_m = tab.place_m()
        assert place_m[0] < 18
        x_px, y_px = tab.pixel_of(place_m[0] + 0.1, place_m[1])
        wait_for(
            lambda: tab.screenshot("stopped").getpixel((int(x_px), int(y_px))) == CAR_RGB, "the drawn car"
        )

        # Neither the goal nor the key outlives the stop.
        tab.release_the_stop()
        tab.await_views(10)
        assert tab.place_m() == pytest.approx(place_m, abs=0.1)
        assert not [entry for entry in tab.browser.seen("Log.entryAdded") if "/drive?" not in str(entry)]
        assert not tab.browser.seen("Runtime.exceptionThrown")
        assert all(url.startswith((f"http://127.0.0.1:{server.port}/", "data:")) for url in tab.urls())


def test_load_a_map_abandon_another_see_features_and_a_collision(tab: Tab, tmp_path: Path) -> None:
    (tmp_path / "hall").mkdir()
    (tmp_path / "hall/map.yaml").write_text(
        (OFFICE / "office.yaml").read_text().replace("image: ", f"image: {OFFICE}/")
    )
    with running("vehicle", "--set", LOW_BOX), serving("--maps", tmp_path, "--set", "/world={}") as server:
        tab.open(server.url)
        tab.says("hint", "no map yet")
        tab.says("feature-count", "^[1-9]")
        assert tab.of("features", "getBBox().width") > 0

        def map_and_abandon() -> None:
            version = server.view()["map_version"]
            tab.click("mapping")
            wait_for(lambda: server.view()["map_version"] != version, "the new map")
            tab.says("hint", "^Mapping")
            tab.click("abandon")
            tab.says("message", "Mapping: abandoned")

        map_and_abandon()
        tab.says("hint", "no map yet")
        tab.click("map-name")
        tab.type(*"hal")
        tab.click("load")
        tab.says("message", "not loaded")
        tab.click("map-name")
        tab.type("l")
        tab.click("load")
        tab.says("message", "loaded hall")
        wait_for(lambda: server.view()["map_version"], "the map")
        hall = server.request("GET", "/map")[1]
        map_and_abandon()
        wait_for(lambda: server.request("GET", "/map")[1] == hall, "the loaded map again")

        assert not tab.text("collision")
        tab.click("fit")
        tab.hold_until("w", lambda: "collision with an obstacle" in tab.text("collision"), "the collision")
        tab.key_up("w")
        tab.screenshot("collision")
        assert not tab.browser.seen("Runtime.exceptionThrown")


def test_the_guard_holds_the_car_until_shift_is_down(tab: Tab) -> None:
    box = '/world/obstacles=[{"position_m": [4.5, 2.5], "size_m": [0.2, 2]}]'
    with running("vehicle", "--set", box), serving() as server:
        tab.open(server.url)
        tab.hold_until("w", lambda: "in the way" in tab.text("guard"), "the guard")
        server.comes_to_rest()
        assert not tab.text("collision")
        wait_for(lambda: tab.key_down("w", shift=True) or tab.text("collision"), "the collision")
        tab.key_up("w")
