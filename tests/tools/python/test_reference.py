"""The generated files of docs/ are current, and columns.md has every column that is written."""

import json
import re
import runpy
from pathlib import Path

import pytest
from python_fixtures import ROOT, program

SCRIPT = runpy.run_path(str(ROOT / "tools/scripts/reference.py"))


@pytest.mark.parametrize("name", SCRIPT["FILES"])
def test_a_generated_file_is_current(name: str) -> None:
    if name.endswith("flags.md") and not SCRIPT["has_every_flag"]():
        pytest.skip("this build has no ROS 2")
    assert (ROOT / "docs" / name).read_text() == SCRIPT["FILES"][name](), "run tools/scripts/reference.sh"


def listed_columns() -> dict[str, list[str]]:
    sections = (ROOT / "docs/reference/columns.md").read_text().split("\n## ")[1:]
    return {
        text.partition("\n")[0]: re.findall(r"\w+", " ".join(re.findall(r"^\| (`.*?`) \|", text, re.M)))
        for text in sections
    }


def test_every_written_column_is_listed(tmp_path: Path) -> None:
    scenario = {
        "version": 1,
        "duration_s": 4,
        "antennas": [{"name": "a"}, {"name": "b", "position_m": [1, 0, 0]}],
        "channels": [{"antenna": "a"}, {"antenna": "b"}],
        "surroundings": {"ground": {}, "spoofers": [{"from_s": 3}]},
        "imus": [{"output": "increments"}],
        **{key: {} for key in ("clock", "gps", "odometer")},
    }
    (tmp_path / "scenario.json").write_text(json.dumps(scenario))
    run, drive, office = tmp_path / "run", tmp_path / "drive", ROOT / "examples/office"
    program("run", tmp_path / "scenario.json", "-o", run)
    program("receive", run, "-o", run, "--satellites", "G01")
    program("fuse", run)
    manual = '/mission/manual=[{"duration_s": 3, "speed_mps": 1}]'
    program("drive", office / "survey.json", "-o", drive, "--set", manual, "--set", "/lidar/beams=180")
    program("map", drive, "-o", tmp_path / "map")
    ends = ["--from", "3,2.5,0", "--to", "6,2.5,0"]
    path = program("plan", office / "office.yaml", *ends, "--vehicle", "tenth_scale").stdout

    written = [(file.name, file.read_text()) for file in tmp_path.glob("*/*.csv")] + [("navforge plan", path)]
    listed = listed_columns()
    assert {name for name, _ in written} == set(listed) - {"table.csv"}
    for name, text in written:
        header = text.partition("\n")[0].split(",")
        if name == "lidar.csv":
            header = header[:4]  # the page shows three beams
        assert header == [column for column in listed[name] if column in header], name
