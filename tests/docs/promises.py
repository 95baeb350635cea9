"""What each page promises beyond the words that it shows. A check takes the page's folder and its output."""

import ast
import csv
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any


def report(run: Path) -> Any:
    return json.loads((run / "report.json").read_text())


def error_3d(run: Path, estimate: str) -> Any:
    return report(run)["estimates"][estimate]["position_m"]


def rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines()))


def tutorial(folder: Path, _: str) -> None:
    assert math.isclose(float(rows(folder / "demo/fixes.csv")[0]["t_s"]), 24, abs_tol=0.5)
    assert error_3d(folder / "demo", "fused.csv")["rms"] < error_3d(folder / "demo", "fixes.csv")["rms"] < 1
    outside = error_3d(folder / "my", "mine.nmea")
    assert outside["count"] > 40 and outside["rms"] < 8, outside


def replace_gps_sdr_sim(folder: Path, _: str) -> None:
    fix = rows(folder / "received/fixes.csv")[-1]
    assert math.dist((float(fix["lat_deg"]), float(fix["lon_deg"])), (35.68, 139.77)) < 2e-5, fix
    assert math.isclose(float(fix["height_m"]), 10, abs_tol=2), fix


def data_set(folder: Path, _: str) -> None:
    assert error_3d(folder / "data", "fused.csv")["max"] < 3
    assert error_3d(folder / "data", "mine.csv")["max"] > 100


def rtk(folder: Path, printed: str) -> None:
    assert "60 of 60 epochs are fixed" in printed
    assert error_3d(folder / "rtk", "rover.pos")["rms"] < 0.01


def ppp(folder: Path, _: str) -> None:
    assert error_3d(folder / "station", "ppp.pos")["rms"] < 0.03
    assert 1 < error_3d(folder / "station", "single.pos")["rms"] < 5


def sensitivity(folder: Path, _: str) -> None:
    assert 26 < float(rows(folder / "ramp/fixes.csv")[-1]["t_s"]) < 41


def first_fix(folder: Path, _: str) -> None:
    first_s = {float(rows(folder / f"cold{seed}/fixes.csv")[0]["t_s"]) for seed in range(1, 6)}
    assert len(first_s) > 3 and min(first_s) >= 18 and max(first_s) < 38, first_s


def spoofing(folder: Path, _: str) -> None:
    claim, fix = (rows(folder / f"spoof/{name}.csv")[-1] for name in ("spoofers", "fixes"))
    assert math.isclose(float(claim["east_m"]), 2 * 13.9) and float(fix["east_m"]) > 20


def jammer_and_array(folder: Path, _: str) -> None:
    estimates = report(folder / "jammed")["estimates"]
    one, both = estimates["fixes.csv"], estimates["fixes.csv (2)"]
    assert one["last_s"] < 14.5 and both["last_s"] > 17.5, (one, both)
    assert both["epochs"] > 55 and both["position_m"]["rms"] < 2, both


def integrity_fault(folder: Path, _: str) -> None:
    fixes = rows(folder / "fault/fixes.csv")
    assert {fix["excluded"] for fix in fixes if float(fix["t_s"]) < 14} == {""}
    assert {fix["excluded"] for fix in fixes if float(fix["t_s"]) > 18} == {"G19"}
    assert 2 * error_3d(folder / "fault", "fixes.csv")["rms"] < error_3d(folder / "fault", "gps.csv")["rms"]


def requirements(folder: Path, _: str) -> None:
    (outage,) = report(folder / "tunnel")["estimates"]["fixes.csv"]["outages"]
    assert outage["event"] == "tunnel" and math.isclose(outage["from_s"], 35, abs_tol=0.5)


def sweep(folder: Path, _: str) -> None:
    table = rows(folder / "grades/table.csv")
    assert [run["status"] for run in table] == ["ok"] * 6
    worst_m = [float(run["worst_m"]) for run in table]
    assert min(worst_m[:2]) > max(worst_m[-2:]), "the best IMU should drift less than the cheapest"
    assert (folder / "grades/plot.png").exists()


def map_and_drive(folder: Path, _: str) -> None:
    goals = rows(folder / "goals/goals.csv") + rows(folder / "mine/goals.csv")
    assert [goal["outcome"] for goal in goals] == ["reached"] * 4
    assert max(float(goal["error_m"]) for goal in goals) < 0.05


def ros_nodes(folder: Path, _: str) -> None:
    assert "Goal: reached" in (folder / "planner.log").read_text()
    ast.parse((folder / "send_goal.py").read_text())  # all that can be checked of it without rclpy


def town(folder: Path, _: str) -> None:
    assert error_3d(folder / "town", "gps.csv")["rms"] > 3 * error_3d(folder / "open", "gps.csv")["rms"]
    assert report(folder / "town")["estimates"]["mine.tum"]["relative"]["100_m"]["drift_percent"] < 1e-3
    assert len(list((folder / "town/lidar").iterdir())) == len((folder / "mine.tum").read_text().splitlines())


def visual_inertial(folder: Path, _: str) -> None:
    assert math.isclose(report(folder / "rig")["estimates"]["mine.tum"]["fitted_scale"], 2, rel_tol=1e-4)
    assert error_3d(folder / "rig", "mine.tum")["max"] < 1e-3


PROMISES: dict[str, Callable[[Path, str], None]] = {
    "tutorial": tutorial,
    "replace-gps-sdr-sim": replace_gps_sdr_sim,
    "data-set": data_set,
    "visual-inertial": visual_inertial,
    "town": town,
    "rtk": rtk,
    "ppp": ppp,
    "sensitivity": sensitivity,
    "first-fix": first_fix,
    "spoofing": spoofing,
    "jammer-and-array": jammer_and_array,
    "integrity-fault": integrity_fault,
    "requirements": requirements,
    "sweep": sweep,
    "map-and-drive": map_and_drive,
    "ros-nodes": ros_nodes,
}
