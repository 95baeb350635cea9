"""Campaigns with no cluster, held to what the program gives when it is run by hand."""

import csv
import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest

from navforge.campaign import main
from navforge.campaign._job import Outcome

PROGRAM = os.environ["NAVFORGE_PROGRAM"]
SCENARIO = {"version": 1, "duration_s": 2, "gps": {"rate_hz": 5}, "truth": {"rate_hz": 5}}
GRID = {
    "grid": {"/sky/cn0_dbhz": [30, 45]},
    "seeds": 2,
    "scores": {"rms_m": "/estimates/gps.csv/horizontal_m/rms"},
}
Capture = pytest.CaptureFixture[str]


def write_campaign(folder: Path, keys: dict[str, Any], scenario: dict[str, Any] = SCENARIO) -> list[str]:
    (folder / "s.json").write_text("// a comment\n" + json.dumps(scenario))
    (folder / "c.json").write_text(json.dumps({"version": 1, "scenario": "s.json"} | keys))
    return [str(folder / "c.json"), "-o", str(folder / "out")]


def serial(folder: Path, keys: dict[str, Any], *flags: str, scenario: dict[str, Any] = SCENARIO) -> int:
    return main([*write_campaign(folder, keys, scenario), "--serial", *flags])


def table(folder: Path) -> list[dict[str, str]]:
    return list(csv.DictReader((folder / "out/table.csv").read_text().splitlines()))


def contents(folder: Path) -> dict[str, bytes]:
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_requirements_are_summed_up(tmp_path: Path, capsys: Capture) -> None:
    outage = {"/gps/outages": [[], [{"from_s": 1, "to_s": 1.5}]]}
    scenario = SCENARIO | {"requirements": {"first_fix_s": 1, "availability_percent": 99}}
    for _ in ("run", "resumed"):
        assert serial(tmp_path, GRID | {"grid": outage}, scenario=scenario) == 3
        said = capsys.readouterr().err
        assert "2 of 4 runs meet the requirements; availability_percent fails in 2" in said
        assert "warning" not in said
    expected = [("ok", "")] * 2 + [("unmet", "availability_percent")] * 2
    assert [(row["status"], row["error"]) for row in table(tmp_path)] == expected
    assert all(row["rms_m"] for row in table(tmp_path))


def test_each_row_has_the_score_of_that_run_made_by_hand(tmp_path: Path) -> None:
    assert (
        serial(tmp_path, GRID | {"set": {"/duration_s": 3}, "steps": ["run", ["report", "--from", "1"]]}) == 0
    )
    rows = table(tmp_path)
    assert [(row["/sky/cn0_dbhz"], row["seed"]) for row in rows] == [
        (cn0, seed) for cn0 in ("30", "45") for seed in ("1", "2")
    ]
    for row in rows:
        folder = tmp_path / row["run"]
        keys = ["/duration_s=3", f"/seed={row['seed']}", f"/sky/cn0_dbhz={row['/sky/cn0_dbhz']}"]
        flags = [f"--set={key}" for key in keys]
        subprocess.run([PROGRAM, "run", tmp_path / "s.json", "-qo", folder, *flags], check=True)
        subprocess.run([PROGRAM, "report", folder, "-q", "--from", "1"], check=True)
        report = json.loads((folder / "report.json").read_text())
        assert float(row["rms_m"]) == report["estimates"]["gps.csv"]["horizontal_m"]["rms"]
    assert len({row["rms_m"] for row in rows}) == 4
    assert (tmp_path / "out/plot.png").read_bytes().startswith(b"\x89PNG")


def test_failed_runs_are_listed_and_alone_tried_again(tmp_path: Path, capsys: Capture) -> None:
    keys = GRID | {"grid": {"/sky/cn0_dbhz": [40, r"=$\bad$"]}, "keep_files": True}
    keys["scores"] = {"rms_m": "/estimates/gps.csv/horizontal_m/rms", "typo": "/estimate"}
    assert serial(tmp_path, keys) == 1
    rows = table(tmp_path)
    assert [row["status"] for row in rows] == ["ok", "ok", "failed", "failed"]
    assert rows[2]["/sky/cn0_dbhz"] == r"'=$\bad$"
    assert rows[2]["error"].startswith("run: scenario key /sky/cn0_dbhz")
    said = capsys.readouterr().err
    assert "Run 00003" in said and "2 of 4 runs failed" in said and '"typo" is empty' in said

    kept = tmp_path / "out/runs/00000/gps.csv"
    made_ns = kept.stat().st_mtime_ns
    assert serial(tmp_path, keys) == 1
    assert "Resuming: 2 of 4" in capsys.readouterr().err
    assert kept.stat().st_mtime_ns == made_ns and table(tmp_path) == rows


def test_a_changed_campaign_scenario_or_input_is_refused(tmp_path: Path, capsys: Capture) -> None:
    track = tmp_path / "track.csv"
    track.write_text("t_s,east_m,north_m\n0,0,0\n1,5,0\n2,10,0\n")
    scenario = SCENARIO | {"trajectory": {"file": "track.csv"}}
    assert serial(tmp_path, GRID, scenario=scenario) == 0
    before = contents(tmp_path / "out")
    assert serial(tmp_path, GRID | {"seeds": 3}, scenario=scenario) == 2
    assert "the campaign changed" in capsys.readouterr().err
    assert serial(tmp_path, GRID, scenario=scenario | {"duration_s": 1}) == 2
    assert "the scenario changed" in capsys.readouterr().err
    track.write_text("t_s,east_m,north_m\n0,0,0\n1,6,0\n2,12,0\n")
    assert serial(tmp_path, GRID, scenario=scenario) == 2
    assert "the file track.csv changed" in capsys.readouterr().err
    assert contents(tmp_path / "out") == before
    assert serial(tmp_path, GRID | {"seeds": 3}, "--force", scenario=scenario) == 0
    assert len(table(tmp_path)) == 6


@pytest.mark.parametrize("keys", [GRID | {"keep_files": True}, {"slice_s": 1}])
def test_force_keeps_the_results_until_their_replacement_is_whole(
    tmp_path: Path, keys: dict[str, Any]
) -> None:
    def results() -> dict[str, bytes]:
        return {name: data for name, data in contents(tmp_path / "out").items() if name[0] != "."}

    (tmp_path / "track.csv").write_text("t_s,east_m,north_m\n0,0,0\n1,5,0\n2,10,0\n")
    scenario = SCENARIO | {"trajectory": {"file": "track.csv"}}
    assert serial(tmp_path, keys, scenario=scenario) == 0
    before = results()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("navforge.campaign._command.perform", lambda *_: Outcome(error="no room"))
        assert serial(tmp_path, keys, "--force", scenario=scenario | {"gps": {}}) == 1
    assert results() == before
    assert serial(tmp_path, keys, scenario=scenario | {"gps": {}}) == 0
    assert results() != before and results().keys() == before.keys()

    manifest = next((tmp_path / "out").rglob("manifest.json"))
    track = manifest.parent / json.loads(manifest.read_text())["scenario"]["trajectory"]["file"]
    assert track.resolve() == tmp_path / "track.csv"


def test_other_files_are_never_replaced(tmp_path: Path) -> None:
    (tmp_path / "out").mkdir()
    (tmp_path / "out/table.csv").write_text("mine")
    assert serial(tmp_path, GRID, "--force") == 2
    assert contents(tmp_path / "out") == {"table.csv": b"mine"}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"seed": 3}, 'did you mean "seeds"'),
        ({"seeds": [1, 1]}, "/seeds must"),
        ({"seeds": 100_000}, "at most 100000 runs"),
        ({"grid": {"sky/cn0_dbhz": [30]}}, "/grid must"),
        ({"grid": {"/sky/cno_dbhz": [30]}}, "cn0_dbhz"),
        ({"steps": ["receive", "run"]}, "/steps must"),
        ({"steps": [["run", "--stdout=ch0"]]}, "not give --stdout"),
        ({"scores": None}, "/scores must"),
        ({"slice_s": 1}, 'left out where "slice_s"'),
        ({"scenario": "absent.json"}, "absent.json"),
    ],
)
def test_a_wrong_campaign_is_refused(
    tmp_path: Path, capsys: Capture, keys: dict[str, Any], message: str
) -> None:
    assert serial(tmp_path, GRID | keys) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "keys",
    [
        # The cuts fall inside segments, and inside bytes of the packed channel.
        {
            "duration_s": 0.25,
            "channels": [{"sample_rate_hz": 2600001}, {"sample_rate_hz": 4000003, "format": "ri1"}],
            "trajectory": {"speed_mps": 10, "segments": [{"duration_s": 10, "turn_deg": 30}]},
            "imus": [{"model": "consumer"}],
            "odometer": {},
            "clock": {"model": "tcxo"},
        },
        # New ephemerides of every system come in the later slices.
        {
            "duration_s": 7200,
            "truth": {"rate_hz": 0.01},
            "gps": {"rate_hz": 0.01},
            "observables": {
                "rate_hz": 0.01,
                "signals": ["gps_l1ca", "galileo_e1", "beidou_b1i", "glonass_g1", "qzss_l1ca"],
            },
        },
        # The true sky's products, SBAS's messages, a spoofer's truth and the base's stream.
        {
            "duration_s": 700,
            "truth": {"rate_hz": 1},
            "sky": {"errors": "typical"},
            "surroundings": {"spoofers": [{"from_s": 100, "drag_enu_mps": [1, 0, 0]}]},
            "observables": {"signals": ["gps_l1ca", "sbas_l1"], "base": {"rtcm": "msm4"}},
        },
    ],
)
def test_slices_join_to_the_bytes_of_one_run(tmp_path: Path, keys: dict[str, Any]) -> None:
    campaign = {"slice_s": keys["duration_s"] * 0.2843, "set": {"/seed": 5}}
    assert serial(tmp_path, campaign, scenario=SCENARIO | keys) == 0
    assert len(table(tmp_path)) == 4
    subprocess.run(
        [PROGRAM, "run", tmp_path / "s.json", "-qo", tmp_path / "one", "--set=/seed=5"], check=True
    )
    joined, one = contents(tmp_path / "out/recording"), contents(tmp_path / "one")
    assert json.loads(joined.pop("manifest.json")) == json.loads(one.pop("manifest.json"))
    assert [name for name in joined | one if joined.get(name) != one.get(name)] == []

    (tmp_path / "out/recording/truth.csv").write_text("cut")
    for _ in range(2):
        assert serial(tmp_path, campaign, scenario=SCENARIO | keys) == 0
        assert (tmp_path / "out/recording/truth.csv").read_bytes() == one["truth.csv"]
