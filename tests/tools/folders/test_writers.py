"""What every command does to the folder that it writes."""

import os
import shutil
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from folder_commands import (
    ONE_SATELLITE,
    PROGRAM,
    SAMPLES,
    contents,
    navforge,
    read_json,
    rows,
    running,
    wait_until,
    write_json,
)

ROOM = {
    "version": 1,
    "duration_s": 1,
    "vehicle": {"preset": "tenth_scale"},
    "lidar": {},
    "world": {"obstacles": [{"position_m": [5, 0]}, {"position_m": [2, 3]}]},
    "mission": {"manual": [{"duration_s": 0.5, "speed_mps": 0.5}]},
}
# Each command, and a change that gives other bytes.
COMMANDS = {
    "run": ("run drive.json", "--set /seed=2"),
    "drive": ("drive room.json", "--set /seed=2"),
    "receive": (f"receive samples.json {ONE_SATELLITE}", "--set /seed=2"),
    "fuse": ("fuse drive.json", "--rate 5"),
    "report": ("report source", "--from 0.5"),
    "map": ("map source", "--resolution 0.1"),
}
SLOW_RUN = "run drive.json -o out --force --realtime --set /duration_s=600"
PIPE = "receive - -o out --format cf32 --sample-rate 2.6e6"


@pytest.fixture(params=COMMANDS)
def command(request: pytest.FixtureRequest) -> str:
    """It has written `out` once, and comes with --force and its change."""
    write_json("room.json", ROOM)
    first, change = COMMANDS[request.param]
    if "source" in first:
        navforge("drive room.json -o source")
    navforge(f"{first} -o out")
    assert "--force" in navforge(f"{first} -o out", status=2)
    return f"{first} -o out --force {change}"


def test_a_hard_linked_copy_stays_as_it_was(command: str) -> None:
    before = contents("out")
    shutil.copytree("out", "copy", copy_function=os.link)
    navforge(command)
    assert contents("copy") == before
    assert contents("out") != before and contents("out").keys() == before.keys()


def test_a_failed_write_leaves_the_earlier_result_or_nothing(command: str) -> None:
    before = contents("out")
    assert "File too large" in navforge(command, status=1, most_file_bytes=100)
    assert contents("out") == before
    navforge(command.replace("-o out", "-o new/out"), status=1, most_file_bytes=100)
    assert not Path("new").exists()


def test_a_second_writer_is_refused(command: str) -> None:
    with running(f"{PIPE} --force") as first:
        assert first.stdin is not None
        first.stdin.write(bytes(1 << 16))
        first.stdin.flush()
        wait_until(Path("out/.navforge-draft").exists, first)
        assert "another command is writing to out" in navforge(command, status=2)
    navforge(command)
    assert not Path("out/.navforge-draft").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_earlier_one(number: signal.Signals) -> None:
    navforge("run drive.json -o out")
    before = contents("out")
    with running(SLOW_RUN) as run:
        wait_until(Path("out/.navforge-draft/truth.csv").exists, run)
        run.send_signal(number)
        assert run.wait() == -number
    if number == signal.SIGKILL:
        shutil.rmtree("out/.navforge-draft")
    assert contents("out") == before


def test_gps_sdr_sim_replaces_its_file_whole() -> None:
    navforge("run samples.json -o run --set /observables={}")
    arguments = "gps-sdr-sim -e run/sky.nav -l 40,116,50 -t 2022/01/01,02:00:24 -o out/a.bin -d"
    Path("out").mkdir()
    navforge(f"{arguments} 0.2")
    before = contents("out")
    os.link("out/a.bin", "copy.bin")
    navforge(f"{arguments} 0.3", status=1, most_file_bytes=100)
    assert contents("out") == before
    navforge(f"{arguments} 0.3")
    assert Path("copy.bin").read_bytes() == before["a.bin"] != Path("out/a.bin").read_bytes()


def test_keys_appear_whole_or_not_at_all() -> None:
    navforge("keys keys", status=1, most_file_bytes=1500)
    assert not Path("keys").exists()
    navforge("keys keys")
    assert sorted(path.name for path in Path("keys").iterdir()) == ["server", "user", "vehicle"]
    assert Path("keys/server").stat().st_mode & 0o777 == 0o700


def test_nothing_of_a_run_is_overwritten_or_mistaken() -> None:
    imus = [{"name": name} for name in ("drive", "fixes", "fused")]
    write_json("s.json", SAMPLES | {"observables": {}, "antennas": [{"name": "received"}], "imus": imus})
    navforge("run s.json -o out")
    before = contents("out")
    for arguments in ("receive out -o out --force", "fuse out --force"):
        assert "is one of the run's own files" in navforge(arguments, status=2)
    assert contents("out") == before
    assert "skipped" not in navforge("report out")
    assert not read_json("out/report.json").get("estimates")
    assert "drive" not in read_json("out/report.json")


def test_an_input_or_a_folder_is_never_replaced() -> None:
    Path("out").mkdir()
    Path("out/map.pgm").write_text("a log")
    assert "is an input" in navforge("map out/map.pgm -o out --force", status=2)
    assert "is a file, not a folder" in navforge("map drive.json -o out/map.pgm --force", status=2)
    Path("out/fused.csv").mkdir()
    assert "is a folder" in navforge("fuse drive.json -o out --force", status=2)
    assert contents("out") == {"map.pgm": b"a log", "fused.csv": None}


@pytest.fixture(scope="module")
def recording(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """With its ephemerides given, the receiver has a fix within 13 s."""
    folder = tmp_path_factory.mktemp("recording")
    channel = {"sample_rate_hz": 2.6e6, "format": "cf32"}
    write_json(f"{folder}/s.json", {"version": 1, "duration_s": 14, "channels": [channel], "observables": {}})
    subprocess.run([PROGRAM, "run", "s.json", "-qo", "."], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(("cause", "kept"), [("SIGINT", "out"), ("SIGTERM", "out/partial"), ("nan", "out")])
def test_an_interrupted_receiver_keeps_its_fixes(recording: Path, cause: str, kept: str) -> None:
    if kept != "out":
        Path("out").mkdir()
        Path("out/fixes.csv").write_text("earlier")
    known = f"--ephemeris {recording}/sky.nav --start 2022-01-01T02:00:24 --satellites G04,G13,G18,G24,G30"
    with (
        running(f"{PIPE} --force {known}") as receiver,
        (recording / "ch0.sigmf-data").open("rb") as samples,
    ):
        assert receiver.stdin is not None
        shutil.copyfileobj(samples, receiver.stdin)
        receiver.stdin.flush()
        if cause == "nan":
            receiver.communicate(struct.pack("<2f", float("nan"), 0))
            assert receiver.returncode == 2
        else:
            receiver.send_signal(signal.Signals[cause])
            assert receiver.wait() == -signal.Signals[cause]

    truth, last = rows(f"{recording}/truth.csv")[0], rows(f"{kept}/fixes.csv")[-1]
    assert float(last["t_s"]) >= 13
    for axis in ("x_ecef_m", "y_ecef_m", "z_ecef_m"):
        assert float(last[axis]) == pytest.approx(float(truth[axis]), abs=40)
    assert len(rows(f"{kept}/acquisition.csv")) == 5
    assert len(read_json(f"{kept}/fixes.source.json")["files"]) == 6
    assert kept == "out" or Path("out/fixes.csv").read_text() == "earlier"
