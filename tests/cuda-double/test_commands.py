"""The commands on the test double, which has two devices."""

import json
import sys
from contextlib import ExitStack

import pytest

from navforge.campaign._gpus import share_of_gpus

SAMPLES = "run s.json --stdout ch0 --block-segments 2 --threads 2"
ALWAYS = {"NAVFORGE_GPU_THRESHOLD_S": "0"}


@pytest.mark.parametrize(("backend", "used"), [("cuda", [0]), ("cuda:1", [1]), ("cuda:all", [0, 1])])
def test_a_run_opens_contexts_only_on_its_own_gpus(double, backend, used):
    expected = double(f"{SAMPLES} --backend reference").stdout
    assert len(expected) == 3_120_000
    assert double(f"{SAMPLES} --backend {backend}").stdout == expected
    assert [gpu for gpu in (0, 1) if double.count(f"contexts_on_{gpu}")] == used
    assert [double.count(f"kernels_on_{gpu}") for gpu in used] == [12 // len(used)] * len(used)


def test_a_gpu_that_is_not_there_is_refused(double):
    ended = double(f"{SAMPLES} --backend cuda:2")
    assert (ended.returncode, "cuda:all, cuda:0, cuda:1" in ended.stderr) == (2, True)
    assert double("gpus").stdout.decode().splitlines()[1] == "GPU 1: Test double, compute capability 9.0"


def test_auto_leaves_cuda_alone_for_small_work(double):
    for command in ("run s.json -o run", "receive run -o fixes"):
        assert double(command).returncode == 0
        assert double.counts == []


def test_auto_takes_the_gpu_for_large_work_and_sensors_stay_on_the_cpu(double):
    double("run s.json -o cpu --backend cpu")
    ended = double("run s.json -o gpu", **ALWAYS)
    assert "(cuda:0," in ended.stderr
    assert json.loads((double.folder / "gpu/manifest.json").read_text())["backend"] == "cuda:0"
    assert double.count("kernels") == 12 + 1  # the trial of each format, and one batch
    for name in ("ch0.sigmf-data", "imu.csv"):
        assert (double.folder / "gpu" / name).read_bytes() == (double.folder / "cpu" / name).read_bytes()


def test_a_real_time_run_works_on_the_gpu(double):
    expected = double("run s.json --stdout ch0 --to 0.2 --backend cpu").stdout
    assert double("run s.json --stdout ch0 --to 0.2 --backend cuda:all --realtime").stdout == expected


def test_the_receiver_uses_the_gpu_only_to_search(double):
    double("run s.json -o run")
    calls = []
    for output, flags in (("cpu", "--backend cpu"), ("short", "--backend cuda")):
        assert (
            double(f"receive run -o {output} --satellites G04,G18 --max-doppler 4000 {flags}").returncode == 0
        )
        calls.append(double.count("kernels"))
    found = (double.folder / "short/acquisition.csv").read_text()
    assert found == (double.folder / "cpu/acquisition.csv").read_text()
    assert len(found.splitlines()) == 3
    assert calls == [0, 12 * 2]  # twelve periods and two kernels, for both satellites at once


def test_a_campaign_spreads_its_workers_over_the_gpus(double):
    steps = [["run", "--backend", "cuda", "--set", "/gps={}"], "report"]
    scores = {"rms_m": "/estimates/gps.csv/horizontal_m/rms"}
    campaign = {"version": 1, "scenario": "s.json", "seeds": 4, "steps": steps, "scores": scores}
    (double.folder / "c.json").write_text(json.dumps(campaign))
    command = [sys.executable, "-m", "navforge", "campaign", "c.json", "-o", "out", "--workers", "2"]
    ended = double.call(command, NAVFORGE_PROGRAM=double.program)
    assert ended.returncode == 0, ended.stderr
    runs = [[gpu for gpu in (0, 1) if f"contexts_on_{gpu}" in counts] for counts in double.counts]
    runs = [gpus for gpus in runs if gpus]
    assert len(runs) == 4
    assert {tuple(gpus) for gpus in runs} == {(0,), (1,)}


def test_runs_beyond_two_for_each_gpu_use_the_cpu_unless_they_name_it(double, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    with ExitStack() as stack:
        shares = [stack.enter_context(share_of_gpus(double.program, double.folder)) for _ in range(3)]
        assert [share.variables(["run"])["CUDA_VISIBLE_DEVICES"] for share in shares] == ["1", "1", ""]
        assert shares[2].variables(["run", "--backend=cuda"]) == {"CUDA_VISIBLE_DEVICES": "1"}
        assert shares[2].variables(["run", "--backend", "cuda:all"]) == {}
