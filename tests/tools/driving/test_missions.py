"""What a mission can ask for, tried with cars that are no preset."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from seeded_drives import MAPS, Floor, drive

OFFICE = Path(__file__).parents[3] / "examples/office/office.yaml"
CART = {
    "vehicle": {"wheelbase_m": 0.8, "width_m": 0.75, "max_acceleration_mps2": 1, "max_braking_mps2": 2},
    "imus": [{"rate_hz": 100, "model": "consumer"}],
    "odometer": {"radius_error_percent": 2, "speed_noise_mps": 0.02, "steering_noise_deg": 0.5},
    "lidar": {"position_m": [0.9, 0, 0.3], "rate_hz": 10, "beams": 360, "max_range_m": 12, "noise_m": 0.03},
}
MODEL = CART | {"vehicle": {"wheelbase_m": 0.3}, "lidar": CART["lidar"] | {"position_m": [0.25, 0, 0.15]}}
ROAD_CAR = {
    "imus": [{"model": "automotive"}],
    "gps": {"rate_hz": 10, "noise": False},
    "lidar": {"position_m": [3.6, 0, 0.5], "max_range_m": 100, "beams": 1081},
}
needs_depot = pytest.mark.skipif(not MAPS["depot"].exists(), reason="no test data")


def navforge(*arguments):
    return subprocess.run(
        [os.environ["NAVFORGE_PROGRAM"], *map(str, arguments)], capture_output=True, text=True, check=False
    )


def in_office(car, **mission):
    return car | {
        "world": {"map": str(OFFICE)},
        "mission": {"start": [3, 2.5, 0], "max_speed_mps": 1.5} | mission,
    }


@pytest.mark.parametrize("goal", [[21, 11, 180], [12.2, 7.5, -90], [2.5, 12, 90], [17, 8.7, 180]])
def test_it_crosses_an_office_that_it_has_never_seen(goal):
    done = drive(in_office(MODEL, knows="nothing", goals=[goal]))
    assert done.reached, done.message


def test_it_starts_where_its_own_map_began_and_drives_beyond_that_map(tmp_path):
    survey, back = tmp_path / "survey", tmp_path / "back"
    survey.mkdir(), back.mkdir()
    drive(in_office(MODEL, manual=[{"duration_s": 3, "speed_mps": 1}]), survey)
    assert navforge("map", survey / "run", "-o", tmp_path / "map").returncode == 0
    done = drive(
        in_office(MODEL, map=str(tmp_path / "map/map.yaml"), goals=[[5, 2.5, 0], [2.5, 12, 90]]), back
    )
    assert done.reached, done.message


def test_it_follows_a_steady_car_in_line():
    lead = {"path_m": [[60, 0], [3000, 0]], "speed_mps": 15, "size_m": [4.5, 1.8]}
    done = drive(
        ROAD_CAR
        | {"world": {"obstacles": [lead]}, "mission": {"route": [[0, 0], [800, 0]], "max_speed_mps": 20}}
    )
    assert done.reached and abs(done.steps["y_m"]).max() < 0.1
    following = done.steps[(done.steps["t_s"] > 35) & (done.steps["t_s"] < 45)]
    assert following["speed_mps"] == pytest.approx(15, abs=0.3)
    assert (60 + 15 * following["t_s"] - following["x_m"]).min() > 20


def test_it_passes_a_walker_once():
    walker = {"path_m": [[40, 0], [3000, 0]], "speed_mps": 1}
    done = drive(
        ROAD_CAR
        | {"world": {"obstacles": [walker]}, "mission": {"route": [[0, 0], [200, 0]], "max_speed_mps": 8}}
    )
    assert done.reached
    assert np.count_nonzero(np.diff(abs(done.steps["y_m"]) > 1)) == 2


@pytest.mark.parametrize(("corridor_m", "passes"), [(1, False), (4, True)])
def test_it_keeps_to_the_corridor(corridor_m, passes):
    mission = {"route": [[0, 0], [90, 0]], "max_speed_mps": 6, "corridor_m": corridor_m}
    done = drive(
        ROAD_CAR | {"world": {"obstacles": [{"position_m": [45, 0], "size_m": [3, 3]}]}, "mission": mission}
    )
    assert done.reached == passes and not done.collided
    assert abs(done.steps["y_m"]).max() < corridor_m + 0.5


@needs_depot
def test_it_goes_round_a_walker_who_paces():
    world = {"map": str(MAPS["depot"]), "obstacles": [{"path_m": [[7, 0.8], [7, 3.3]], "speed_mps": 1}]}
    done = drive(
        CART | {"world": world, "mission": {"start": [2, 2, 0], "goals": [[12, 2, 0]], "max_speed_mps": 1.5}}
    )
    assert done.reached and seconds_of(done) < 30


def seconds_of(done):
    return done.steps["t_s"][-1]


@needs_depot
@pytest.mark.parametrize(
    ("start", "goal"), [([25.1, 5, -90], [28, 9, 90]), ([26.6, 11.7, -115], [12.1, 3.6, 157])]
)
def test_it_manoeuvres_among_posts(start, goal):
    done = drive(
        CART
        | {
            "world": {"map": str(MAPS["depot"])},
            "mission": {"start": start, "goals": [goal], "max_speed_mps": 1.5},
        }
    )
    assert done.reached, done.message


def test_with_only_gnss_it_drives_off_to_find_its_heading():
    mission = {"start": [0, 0, 120], "initial_pose": "unknown", "goals": [[100, 0, 0]]}
    done = drive({"imus": [{"model": "automotive"}], "gps": {}, "mission": mission})
    assert done.goals["outcome"][0] == "reached" and done.goals["error_m"][0] < 3


@pytest.mark.parametrize("speed_mps", [2, 15])
def test_the_guard_stops_short_of_a_wall_unless_it_is_overridden(speed_mps):
    world = {"obstacles": [{"position_m": [12 * speed_mps, 0], "size_m": [1, 8]}]}
    for guard in (True, False):
        step = {"duration_s": 25, "speed_mps": speed_mps, "guard": guard}
        done = drive(ROAD_CAR | {"world": world, "mission": {"manual": [step], "max_speed_mps": 20}})
        assert done.collided != guard
        assert (0.1 < done.steps["clearance_m"][-1] < 1) == guard


def test_goals_and_routes_may_be_latitude_and_longitude():
    # At 48 degrees, WGS 84 gives 111,190 m to a degree of latitude and 74,625 m to one of longitude.
    mission = {"route_deg": [[48, 11], [48, 11.001]], "goals_deg": [[48.0005, 11.002, 0]]}
    done = drive(
        ROAD_CAR | {"origin": {"lat_deg": 48, "lon_deg": 11, "height_m": 0}, "world": {}, "mission": mission}
    )
    assert done.reached
    end = done.steps[-1]
    assert (end["x_m"], end["y_m"]) == pytest.approx((149.25, 55.6), abs=0.2)
    assert end["yaw_deg"] == pytest.approx(90, abs=3)


def test_plan_takes_a_scenarios_vehicle(tmp_path):
    def plan(width_m):
        keys = {"vehicle": {"wheelbase_m": 0.5, "width_m": width_m}}
        (tmp_path / "car.json").write_text(json.dumps({"version": 1} | keys))
        return navforge(
            "plan", OFFICE, "--from", "3,2.5,0", "--to", "12.2,7.5,-90", "--vehicle", tmp_path / "car.json"
        )

    assert (plan(0.35).returncode, plan(2.2).returncode) == (0, 1)


@pytest.mark.parametrize(
    ("wheelbase_m", "width_m"),
    [(0.33, 0.31), (2.7, 1.85), (3.665, 2.02), (5.9, 2.55)],  # F1TENTH, a car, a Sprinter and a Citaro
)
def test_an_unstated_width_is_that_of_real_vehicles(tmp_path, wheelbase_m, width_m):
    scenario = tmp_path / "scenario.json"
    scenario.write_text(json.dumps({"version": 1, "vehicle": {"wheelbase_m": wheelbase_m}, "mission": {}}))
    assert navforge("drive", scenario, "-o", tmp_path / "drive").returncode == 0
    stored = json.loads((tmp_path / "drive/manifest.json").read_text())["scenario"]
    assert stored["vehicle"]["width_m"] == pytest.approx(width_m, rel=0.05)


def test_the_report_counts_goals_that_a_collision_cut_off(tmp_path):
    keys = in_office(MODEL, goals=[[4, 2.5, 0], [9, 2.5, 0], [3, 2.5, 0]])
    keys["world"]["obstacles"] = [{"position_m": [7, 2.5], "size_m": [0.3, 3], "height_m": 0.05}]
    assert drive(keys | {"truth": {}}, tmp_path).collided
    assert navforge("report", tmp_path / "run").returncode == 0
    figures = json.loads((tmp_path / "run/report.json").read_text())["drive"]
    assert [figures[key] for key in ("goals_reached", "goal_count", "collisions", "least_clearance_m")] == [
        1,
        3,
        1,
        0,
    ]


def hall(folder, name, length_m, known_m=None, door_at_m=None):
    """A map, 6 m wide, with a pillar every 5 m. It is unknown beyond `known_m`."""
    grey = np.zeros((124, 20 * length_m + 4), np.uint8)
    grey[2:-2, 2:-2] = 254
    for column in range(100, grey.shape[1], 100):
        grey[:12, column : column + 10] = 0
    if door_at_m:
        grey[:52, 20 * door_at_m : 20 * door_at_m + 4] = grey[72:, 20 * door_at_m : 20 * door_at_m + 4] = 0
    if known_m:
        grey = grey[:, : 20 * known_m + 40]
        grey[:, 20 * known_m :] = 205
    Image.fromarray(grey).save(folder / f"{name}.pgm")
    keys = "resolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
    (folder / f"{name}.yaml").write_text(f"image: {name}.pgm\n{keys}")
    return str(folder / f"{name}.yaml")


def test_it_keeps_its_place_beyond_its_map_in_a_hall_that_repeats(tmp_path):
    mission = {"map": hall(tmp_path, "part", 50, 14), "start": [3, 3, 0], "goals": [[44, 3, 0], [5, 3, 180]]}
    done = drive(MODEL | {"world": {"map": hall(tmp_path, "whole", 50)}, "mission": mission})
    assert list(done.goals["outcome"]) == ["reached", "reached"]
    # The wheels alone would be 0.8 m off at the far goal, and the pillars are 5 m apart.
    assert (done.goals["error_m"] < [0.6, 0.1]).all()


@pytest.mark.parametrize("goals", [[[26, 3, 0]], [[26, 3, 0], [5, 3, 180]]], ids=["stays", "returns"])
def test_its_map_gains_what_it_saw_beyond(tmp_path, goals):
    world = {"map": hall(tmp_path, "whole", 30)}
    mission = {"map": hall(tmp_path, "part", 30, 14), "start": [3, 3, 0], "goals": goals}
    assert drive(MODEL | {"world": world, "mission": mission}, tmp_path).reached
    made, whole = Floor(tmp_path / "run/map.yaml"), Floor(Path(world["map"]))
    for place_m in np.mgrid[1:29.5:0.5, 1:5.5:0.5].reshape(2, -1).T:
        assert made.clearance_m(place_m) == pytest.approx(whole.clearance_m(place_m), abs=0.3), place_m
    mission = {"map": str(tmp_path / "run/map.yaml"), "start": [27, 4, 180], "goals": [[3, 3, 180]]}
    assert drive(MODEL | {"world": world, "mission": mission}).reached


def test_it_looks_again_at_a_door_that_was_blocked(tmp_path):
    world = {
        "map": hall(tmp_path, "hall", 16, door_at_m=8),
        "obstacles": [{"position_m": [8.1, 3.1], "radius_m": 0.5, "to_s": 6}],
    }
    done = drive(
        MODEL | {"world": world, "mission": {"knows": "nothing", "start": [2, 3, 0], "goals": [[13, 3, 0]]}}
    )
    assert done.reached, done.message


def test_it_does_not_back_into_what_it_has_not_seen():
    done = drive(in_office(MODEL, knows="nothing", start=[8, 10.1, 90], goals=[[8, 3, 90]]))
    assert done.reached, done.message


def test_a_lidar_on_the_roof_sees_a_lower_car_with_its_rings():
    parked = {"position_m": [30, 0], "size_m": [4.5, 1.8], "height_m": 1.4}
    lidar = {"rings": 16, "beams": 360, "files": "none"}
    assert drive(
        ROAD_CAR | {"lidar": lidar, "world": {"obstacles": [parked]}, "mission": {"goals": [[60, 0, 0]]}}
    ).reached


@pytest.mark.parametrize(("aside_m", "most_m"), [(2.5, 5.2), (3, 1)])
def test_a_walker_on_the_pavement_gets_no_more_room_than_a_lane(aside_m, most_m):
    walker = {"path_m": [[40, aside_m], [900, aside_m]], "speed_mps": 1.4}
    done = drive(
        ROAD_CAR
        | {"world": {"obstacles": [walker]}, "mission": {"route": [[0, 0], [200, 0]], "max_speed_mps": 12}}
    )
    assert done.reached
    assert abs(done.steps["y_m"]).max() < most_m


@pytest.mark.parametrize("speed_mps", [3, 5])
def test_the_guard_allows_for_tyres_that_slip(tmp_path, speed_mps):
    steps = [
        {"duration_s": 1, "speed_mps": speed_mps},
        {"duration_s": 3, "speed_mps": speed_mps, "steering_deg": -20},
    ]
    keys = {"vehicle": {"preset": "tenth_scale"}, "lidar": {}, "world": {"map": hall(tmp_path, "hall", 16)}}
    assert not drive(keys | {"mission": {"start": [3, 2.3, 0], "manual": steps, "max_speed_mps": 5}}).collided


@pytest.mark.parametrize(("grip", "lidar"), [(1, {}), (0.15, {}), (1, {"dropout_percent": 100})])
def test_the_guard_keeps_within_what_the_lidar_sees(grip, lidar):
    keys = {
        "vehicle": {"grip": grip},
        "lidar": lidar,
        "world": {"obstacles": [{"position_m": [200, 0], "size_m": [1, 20]}]},
    }
    assert not drive(
        keys | {"mission": {"manual": [{"duration_s": 60, "speed_mps": 22}], "max_speed_mps": 25}}
    ).collided
