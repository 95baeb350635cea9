"""Missions that are drawn from a seed, and what became of them."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import yaml
from PIL import Image
from scipy import ndimage

DATA = Path(os.environ.get("NAVFORGE_TEST_DATA", Path(__file__).parents[4] / "shared/data"))
MAPS = {"depot": DATA / "maps/nav2/depot.yaml", "stata": DATA / "maps/mit/stata_basement.yaml"}
HELSINKI = {
    "origin": {"lat_deg": 60.16882, "lon_deg": 24.9465, "height_m": 25},
    "surroundings": {"buildings": [{"file": str(DATA / "town/Helsinki.osm.pbf"), "default_height_m": 15}]},
}


@dataclass
class Drive:
    keys: dict
    message: str
    steps: np.ndarray
    goals: np.ndarray

    @property
    def collided(self):
        return "collision" in self.message

    @property
    def reached(self):
        return bool((self.goals["outcome"] == "reached").all() and (self.goals["error_m"] < 0.3).all())


def drive(keys, folder=None):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(folder or scratch)
        (folder / "drive.json").write_text(json.dumps({"version": 1, "truth": {"rate_hz": 0.01}} | keys))
        command = [
            os.environ["NAVFORGE_PROGRAM"],
            "drive",
            folder / "drive.json",
            "-o",
            folder / "run",
            "--force",
            "-q",
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        tables = [
            np.genfromtxt(
                folder / "run" / name, delimiter=",", names=True, dtype=None, usecols=columns, ndmin=1
            )
            for name, columns in (("drive.csv", (0, 1, 2, 3, 4, 12)), ("goals.csv", None))
        ]
    return Drive(keys, done.stderr.strip(), *tables)


def random_car(chance, longest_m=5.0):
    """Its keys, with noisy sensors and a late link. Its other limits follow its size."""
    length_m = np.exp(chance.uniform(np.log(0.3), np.log(longest_m)))
    width_m = length_m * chance.uniform(0.38, 0.6)
    vehicle = {
        "wheelbase_m": 0.6 * length_m,
        "front_overhang_m": 0.2 * length_m,
        "rear_overhang_m": 0.2 * length_m,
        "width_m": width_m,
        "track_m": 0.85 * width_m,
        "steering_ratio": 1,
        "max_steering_deg": chance.uniform(24, 36),
        "max_acceleration_mps2": chance.uniform(1, 4),
        "max_braking_mps2": chance.uniform(2, 7),
    }
    odometer = {
        "radius_error_percent": chance.uniform(-2, 2),
        "speed_noise_mps": chance.uniform(0.005, 0.02),
        "steering_noise_deg": chance.uniform(0.1, 0.5),
    }
    lidar = {
        "position_m": [0.7 * length_m, 0, 0.2],
        "rate_hz": int(chance.choice([10, 20])),
        "beams": int(chance.choice([360, 541])),
        "noise_m": chance.uniform(0.01, 0.03),
        "max_range_m": 12 + 10 * length_m,
    }
    mission = {
        "max_speed_mps": np.sqrt(length_m) * chance.uniform(1.2, 2.5),
        "command_delay_s": chance.uniform(0.02, 0.1),
    }
    imus = [{"rate_hz": 100, "model": "consumer"}]
    seed = int(chance.integers(1 << 30))
    return {
        "seed": seed,
        "vehicle": vehicle,
        "imus": imus,
        "odometer": odometer,
        "lidar": lidar,
        "mission": mission,
    }


class Floor:
    """A ROS map, as the distance from each cell to the nearest that is not free."""

    def __init__(self, file):
        keys = yaml.safe_load(file.read_text())
        grey = np.flipud(Image.open(file.parent / keys["image"]).convert("L"))
        self.cell_m, self.origin = keys["resolution"], keys["origin"]
        self.clear_m = self.cell_m * (ndimage.distance_transform_edt(np.pad(grey > 230, 1))[1:-1, 1:-1] - 1)
        regions, _ = ndimage.label(self.clear_m > 0.3)
        self.cells = np.argwhere(regions == 1 + np.argmax(np.bincount(regions.ravel())[1:]))

    def clearance_m(self, place_m):
        cell = (complex(*place_m) - complex(*self.origin[:2])) * np.exp(-1j * self.origin[2]) / self.cell_m
        return self.clear_m[int(cell.imag), int(cell.real)]

    def fits(self, pose, vehicle):
        """With room to spare of a quarter of its width and 10 cm."""
        along = np.linspace(
            -vehicle["rear_overhang_m"], vehicle["wheelbase_m"] + vehicle["front_overhang_m"], 25
        )
        across = np.linspace(-0.5, 0.5, 11) * vehicle["width_m"]
        points = complex(*pose[:2]) + np.add.outer(along, 1j * across) * np.exp(1j * pose[2])
        cells = (np.stack([points.real, points.imag], -1) / self.cell_m).astype(int)
        x, y = np.clip(cells, 0, np.array(self.clear_m.shape[::-1]) - 1).T
        return self.clear_m[y, x].min() > 0.1 + vehicle["width_m"] / 4

    def drivable_ends(self, chance, vehicle):
        """Two poses that random arcs join, so that no planner has a say in what is reachable."""
        step_m = vehicle["wheelbase_m"] / 3
        most_per_m = 0.8 * np.tan(np.radians(vehicle["max_steering_deg"])) / vehicle["wheelbase_m"]
        for _ in range(3000):
            start = np.r_[self.cell_m * chance.choice(self.cells)[::-1], chance.uniform(-3.14, 3.14)]
            if not self.fits(start, vehicle):
                continue
            pose, gear = start, 1
            for _ in range(25):
                turn_rad = step_m * most_per_m * chance.choice([-1, -0.3, 0, 0, 0.3, 1])
                for _ in range(chance.integers(3, 25)):
                    heading = pose[2] + gear * turn_rad / 2
                    after = pose + gear * np.array(
                        [step_m * np.cos(heading), step_m * np.sin(heading), turn_rad]
                    )
                    if not self.fits(after, vehicle):
                        gear = -gear
                        break
                    pose = after
                if np.hypot(*(pose - start)[:2]) > 60:
                    break
            if np.hypot(*(pose - start)[:2]) > 3 * vehicle["wheelbase_m"]:
                return self.on_map(start), self.on_map(pose)
        return None

    def on_map(self, pose):
        place = complex(*self.origin[:2]) + complex(*pose[:2]) * np.exp(1j * self.origin[2])
        return [place.real, place.imag, (np.degrees(pose[2] + self.origin[2]) + 180) % 360 - 180]


@cache
def floor_of(place):
    if place in MAPS:
        return Floor(MAPS[place])
    with tempfile.TemporaryDirectory() as folder:
        drive(
            HELSINKI | {"duration_s": 0.1, "mission": {"knows": "buildings", "goals": [[150, -150, 0]]}},
            folder,
        )
        return Floor(Path(folder) / "run/map.yaml")


def goal_scenario(seed):
    chance = np.random.default_rng(seed)
    place = ["depot", "stata", "town"][seed % 3]
    ends = None
    while not ends:  # the widest cars fit nowhere in the basement
        keys = random_car(chance)
        ends = floor_of(place).drivable_ends(chance, keys["vehicle"])
    start, goal = ends
    keys["mission"] |= {"start": start, "goals": [goal]}
    if place in MAPS:
        return keys | {"world": {"map": str(MAPS[place])}}
    keys["mission"]["knows"] = "buildings"
    keys["lidar"]["max_range_m"] = 100
    return keys | HELSINKI | {"world": {}}


def unmapped_scenario(seed, field_deg):
    """A goal in the depot or the basement, for a car that has no map."""
    keys = goal_scenario(3 * seed + seed % 2)
    keys["mission"]["knows"] = "nothing"
    keys["lidar"]["field_deg"] = field_deg
    return keys | {"duration_s": 300}


MEETINGS = ["crossing", "pacing", "oncoming", "leading"]


def meeting_scenario(seed, creeps=False):
    """The car drives along the x axis on open ground. The mover is timed to meet it, and never gives way."""
    chance = np.random.default_rng(seed)
    kind, keys = MEETINGS[seed % 4], random_car(chance)
    length_m, speed_mps = keys["vehicle"]["wheelbase_m"] / 0.6, keys["mission"]["max_speed_mps"]
    is_car = length_m > 2 and kind != "pacing" and chance.random() < 0.6
    pace_mps = chance.uniform(2, 6) if is_car else chance.uniform(0.6, 1.6)
    if creeps:
        pace_mps = chance.uniform(0.03, 0.3)
    meet_m = 5 * speed_mps + 3 * length_m + chance.uniform(0, 3)
    meet_s = (meet_m - length_m / 2) / speed_mps + speed_mps / keys["vehicle"]["max_acceleration_mps2"]
    meet_s += chance.uniform(-1, 1)
    aside_m = chance.uniform(-0.4, 0.4) * keys["vehicle"]["width_m"]
    way = np.exp(1j * np.radians(chance.uniform(60, 120) * chance.choice([-1, 1])))
    if kind == "crossing":
        ends = meet_m - way * pace_mps * meet_s, meet_m + way * 1000
    elif kind == "pacing":
        ends = [meet_m + side * way * (length_m / 2 + chance.uniform(0.7, 3)) for side in (-1, 1)]
    elif kind == "oncoming":
        way, ends = -1, (meet_m + pace_mps * meet_s + 1j * aside_m, -1000 + 1j * aside_m)
    else:
        way, pace_mps = 1, pace_mps if creeps else speed_mps * chance.uniform(0.3, 0.8)
        ends = 2 * length_m + 3 + 2 * speed_mps + 1j * aside_m, 3000 + 1j * aside_m
    mover = {"path_m": [[end.real, end.imag] for end in ends], "speed_mps": pace_mps}
    mover |= {"size_m": [4.5, 1.8], "yaw_deg": np.degrees(np.angle(way))} if is_car else {"radius_m": 0.25}
    end_m = 2 * meet_m + 3 * length_m
    keys["mission"] |= (
        {"route": [[0, 0], [end_m, 0]]} if chance.random() < 0.5 else {"goals": [[end_m, 0, 0]]}
    )
    keys["mission"]["localize_with"] = ["gnss"]
    return keys | {"gps": {"rate_hz": 10, "noise": False}, "world": {"obstacles": [mover]}, "duration_s": 200}


def seconds_stopped_in_lane(done):
    """For how long the car stood, before its end, where the mover's path would have had it touched."""
    vehicle, mover, steps = done.keys["vehicle"], done.keys["world"]["obstacles"][0], done.steps
    start, end = (complex(*point) for point in mover["path_m"])
    moving = np.flatnonzero(abs(steps["speed_mps"]) > 0.02)
    if len(moving) == 0:
        return 0
    stood = steps[moving[0] : moving[-1] if done.reached else None]
    stood = stood[abs(stood["speed_mps"]) < 0.02]
    along = np.linspace(-vehicle["rear_overhang_m"], vehicle["wheelbase_m"] + vehicle["front_overhang_m"], 15)
    outline = np.add.outer(along, 0.5j * vehicle["width_m"] * np.array([-1, 0, 1])).ravel()
    points = (stood["x_m"] + 1j * stood["y_m"])[:, None] + np.outer(
        np.exp(1j * np.radians(stood["yaw_deg"])), outline
    )
    in_lane = (points - start) * abs(end - start) / (end - start)
    # A mover that goes on has left the lane behind it.
    passed_m = 0 if abs(end - start) < 100 else (mover["speed_mps"] * stood["t_s"])[:, None]
    is_ahead = (in_lane.real > passed_m) & (in_lane.real < abs(end - start))
    return 0.02 * (is_ahead & (abs(in_lane.imag) < mover.get("radius_m", 0.9))).any(1).sum()
