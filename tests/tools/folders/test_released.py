"""`released/` holds a run with a bag, a run with samples and a map, as release 0.1.0 wrote them."""

import math
import shutil
import subprocess
from pathlib import Path

import pytest
from folder_commands import PROGRAM, contents, navforge, read_json, rows, scored, write_json

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(autouse=True)
def copies(tmp_path: Path) -> None:
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)


def ecef_m(row: dict[str, str]) -> list[float]:
    return [float(row[f"{axis}_ecef_m"]) for axis in "xyz"]


def misses_m(name: str, reference: str) -> list[float]:
    places_m = {row["t_s"]: ecef_m(row) for row in rows(reference)}
    return [math.dist(ecef_m(row), places_m[row["t_s"]]) for row in rows(name)]


def test_its_estimates_are_scored() -> None:
    assert "warning" not in navforge("report drive")
    estimates = read_json("drive/report.json")["estimates"]
    for name, count in (("gps.csv", 40), ("fused.csv", 190)):
        errors_m = misses_m(f"drive/{name}", "drive/truth.csv")
        rms_m = math.sqrt(sum(error**2 for error in errors_m) / count)
        assert estimates[name]["position_m"]["count"] == count
        assert estimates[name]["position_m"]["rms"] == pytest.approx(rms_m, abs=1e-3)


@pytest.mark.parametrize("source", ["drive", "drive/bag"])
def test_it_is_fused_as_the_release_fused_it(source: str) -> None:
    assert "warning" not in navforge(f"fuse {source} -o drive --force")
    errors_m = misses_m("drive/fused.csv", str(RELEASED / "drive/fused.csv"))
    assert len(errors_m) == 190 and max(errors_m) < 0.01
    assert "fused.csv" in scored("drive")


def test_its_observables_are_fused() -> None:
    navforge("fuse drive --tight -o tight")
    assert misses_m("tight/fused.csv", "drive/truth.csv")[-1] < 3


def test_its_estimate_is_not_taken_for_a_new_runs() -> None:
    write_json("s.json", read_json("drive/manifest.json")["scenario"] | {"rosbag": False, "seed": 4})
    navforge("run s.json -o drive --force")
    assert list(scored("drive")) == ["gps.csv"]
    assert not Path("drive/bag").exists()


def test_a_cut_truth_is_refused() -> None:
    Path("drive/truth.csv").write_bytes((RELEASED / "drive/truth.csv").read_bytes()[:18_000])
    assert "cut short" in navforge("report drive", status=2)


@pytest.mark.parametrize("channel", ["wide", "packed"])
def test_its_samples_are_received(channel: str) -> None:
    truths = [row for row in rows("samples/satellites.csv") if row["channel"] == channel]
    dopplers_hz = {row["satellite"]: float(row["doppler_hz"]) for row in truths}
    navforge(f"receive samples -o out --channels {channel} --satellites {','.join(dopplers_hz)}")
    found_hz = {row["satellite"]: float(row["doppler_hz"]) for row in rows("out/acquisition.csv")}
    assert len(found_hz) == 10 and found_hz == pytest.approx(dopplers_hz, abs=10)
    assert "warning" not in navforge("report samples")


@pytest.mark.parametrize("run", ["drive", "samples"])
def test_its_scenarios_give_the_same_truth(run: str) -> None:
    write_json("s.json", read_json(f"{run}/manifest.json")["scenario"] | {"rosbag": False})
    navforge("run s.json -o again")
    assert max(misses_m("again/truth.csv", f"{run}/truth.csv")) < 1e-3
    written = {name for name in contents(run) if not name.startswith(("bag", "fused"))}
    assert contents("again").keys() == written


def test_map_reads_the_run_and_the_bag_and_finds_no_lidar() -> None:
    assert '"lidar" or a camera' in navforge("map drive -o out", status=2)
    assert "/fix, /fix_velocity, /imu, /joint_states" in navforge("map drive/bag -o out", status=2)


def test_its_map_is_planned_on() -> None:
    """The mapping car drove this straight stretch of the corridor."""
    plan = "plan map/map.yaml --vehicle tenth_scale --from 3,2.5,0 --to 11,2.5,0"
    Path("path.csv").write_bytes(subprocess.check_output([PROGRAM, *plan.split()]))
    path = rows("path.csv")
    assert float(path[-1]["x_m"]) == pytest.approx(11, abs=0.05)
    assert all(abs(float(point["y_m"]) - 2.5) < 0.5 for point in path)
    assert "inside a wall" in navforge(plan.replace("11,2.5", "11,0"), status=1)


def test_its_map_and_landmarks_localise_a_drive() -> None:
    office = Path(__file__).parents[3] / "examples/office"
    shutil.copytree(office, "office")
    navforge("drive office/goals.json --map map/map.yaml -o out --set /mission/goals=[[6,2.5,0]]")
    navforge("report out")
    drive = read_json("out/report.json")["drive"]
    assert drive["goals_reached"] == 1 and drive["localization_m"]["rms"] < 0.1
