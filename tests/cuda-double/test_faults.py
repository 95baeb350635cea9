"""Each fault of a GPU gives the right bytes from the CPU with a warning, or an error that names it."""

import pytest

SAMPLES = "run s.json --stdout ch0 --block-segments 1 --threads 2 --quiet"
ALWAYS = {"NAVFORGE_GPU_THRESHOLD_S": "0"}
OLD_DRIVER = "the NVIDIA driver supports CUDA 12.4, and this build needs 13.0"
ILLEGAL = "failed: an illegal memory access"


@pytest.mark.parametrize(
    ("fault", "warning"),
    [
        ("old_driver", OLD_DRIVER),
        ("no_image", "failed its trial: CUDA: mix_kernel failed: no kernel image"),
        ("no_memory", "failed its trial: CUDA: cudaMalloc of"),
        ("no_pinned", "failed its trial: CUDA: cudaHostAlloc of"),
        ("wrong_bit", "failed its trial: its results differ from the CPU's"),
        ("sticky=1", f"failed its trial: CUDA: cudaEventSynchronize {ILLEGAL}"),
        ("sticky=20", "the GPU failed: CUDA: cuda"),  # after the trial's twelve kernels
    ],
)
def test_auto_falls_back_to_the_cpu(double, fault, warning):
    expected = double(f"{SAMPLES} --backend cpu").stdout
    ended = double(SAMPLES, fault, **ALWAYS)
    assert (ended.returncode, ended.stdout == expected) == (0, True)
    [line] = ended.stderr.splitlines()
    assert line.startswith("navforge: warning: using the CPU, as ")
    assert warning in line


def test_auto_says_nothing_on_a_machine_with_no_gpu(double):
    for ended in (double(SAMPLES, "no_driver", **ALWAYS), double(SAMPLES, CUDA_VISIBLE_DEVICES="", **ALWAYS)):
        assert (ended.returncode, ended.stderr, len(ended.stdout)) == (0, "", 3_120_000)


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        ("no_driver", 2, "no NVIDIA driver is installed"),
        ("old_driver", 2, OLD_DRIVER),
        ("no_image", 1, "mix_kernel failed: no kernel image"),
        ("sticky=5", 1, ILLEGAL),
    ],
)
def test_a_named_gpu_that_fails_gives_an_error_and_no_run(double, fault, status, message):
    ended = double("run s.json -o out --block-segments 1 --backend cuda:all", fault)
    assert (ended.returncode, message in ended.stderr) == (status, True), ended.stderr
    assert not (double.folder / "out/manifest.json").exists()


@pytest.mark.parametrize("fault", ["no_memory", "no_pinned"])
def test_memory_may_run_out_at_any_allocation(double, fault):
    command = f"{SAMPLES} --to 0.1 --backend cuda"
    expected = double(command).stdout
    for allocation in range(
        1, double.count("device_allocations" if fault == "no_memory" else "pinned_allocations")
    ):
        ended = double(command, f"{fault}={allocation}")
        if ended.returncode == 0:
            assert ended.stdout == expected
        else:
            assert (ended.returncode, "bytes failed: out of memory" in ended.stderr) == (1, True)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("no_cufft", "cuFFT cannot be opened"),
        ("no_symbol", "libcufft.so.12 has no cufftExecC2C"),
        ("sticky=15", ILLEGAL),  # after the trial's eight kernels
    ],
)
def test_the_search_falls_back_or_says_why_it_cannot_run(double, fault, cause):
    double("run s.json -o run")
    receive = "receive run --satellites G04 --max-doppler 4000 --quiet -o"
    double(f"{receive} cpu --backend cpu")
    ended = double(f"{receive} auto", fault, **ALWAYS)
    assert (ended.returncode, "searching on the CPU" in ended.stderr, cause in ended.stderr) == (
        0,
        True,
        True,
    )
    found = (double.folder / "auto/acquisition.csv").read_text()
    assert found == (double.folder / "cpu/acquisition.csv").read_text()
    ended = double(f"{receive} named --backend cuda", fault)
    assert (ended.returncode, cause in ended.stderr) == (1, True)


def test_selftest_goes_on_past_a_failure_and_names_the_call(double):
    ended = double("selftest", "sticky=1")
    report = ended.stdout.decode()
    assert ended.returncode == 1
    assert f"cuda:0           FAILED\n  ci8 with noise: CUDA: cudaEventSynchronize {ILLEGAL}" in report
    assert "cuda:1           ok" in report


def test_selftest_gives_the_index_of_a_wrong_byte(double):
    report = double("selftest", "wrong_bit", CUDA_VISIBLE_DEVICES="0").stdout.decode()
    assert "  ri1 with noise: byte 1003 differs\n" in report
    assert "  bulk noise: value 125 differs\n" in report


def test_selftest_does_not_pass_a_search_that_it_could_not_run(double):
    report = double("selftest", "no_cufft", CUDA_VISIBLE_DEVICES="0").stdout.decode()
    assert "cuda:0           incomplete\n  not run: search: cuFFT cannot be opened" in report
