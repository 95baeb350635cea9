"""tools/scripts/gpu-check.sh, with no GPU, with a sound one and with a broken one."""

import json
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "tools/scripts/gpu-check.sh"


def gpu_check(double, fault="", visible="0"):
    variables = {"NAVFORGE_PROGRAM": double.program, "NAVFORGE_CHECK_SCALE": "0.001"}
    ended = double.call([SCRIPT, "a folder"], fault, CUDA_VISIBLE_DEVICES=visible, **variables)
    report = json.loads((double.folder / "a folder/gpu-check.json").read_text())
    table = (double.folder / "a folder/gpu-check.md").read_text()
    return ended.returncode, {check["name"]: check for check in report["checks"]}, report["bench"], table


def test_with_no_gpu_it_says_what_was_not_run(double):
    status, checks, bench, table = gpu_check(double, "old_driver")
    assert (status, bench, checks.pop("selftest")["result"]) == (0, None, "passed")
    assert {check["result"] for check in checks.values()} == {"not run"}
    assert "| bench | not run | there is no GPU, as the NVIDIA driver supports CUDA 12.4" in table


def test_a_sound_gpu_passes_and_gives_figures(double):
    _, checks, bench, table = gpu_check(double)
    outside = ("PyTorch", "CuPy", "compute-sanitizer")
    own = {name: check["result"] for name, check in checks.items() if not name.startswith(outside)}
    assert set(own.values()) == {"passed"}, checks
    assert {"selftest", "bytes of four_bands.json", "receiver's search", "bench"} <= set(own)
    assert bench["cases"]["cuda/into-device/16MiB"]["figures"]["satellite_samples_per_s"] > 0
    assert "| `cuda/to-host` | share_of_plain_copy | " in table


def test_it_goes_on_past_failures(double):
    status, checks, bench, _ = gpu_check(double, "no_image")
    assert (status, bench) == (1, None)
    for name in ("selftest", "bytes of drive.json", "receiver's search", "bench"):
        assert (checks[name]["result"], "no kernel image" in checks[name]["detail"]) == ("failed", True), name
    assert "compute-sanitizer synccheck" in checks
