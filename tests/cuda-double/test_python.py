"""The Python module on the test double. A small consumer stands in for PyTorch and CuPy."""

import ctypes
import gc
import sys

import numpy as np
import pytest

import navforge
from navforge import _core

KEYS = {
    "version": 1,
    "duration_s": 0.1,
    "sky": {"satellites": ["G04", "G18"]},
    "antennas": [{"name": "a"}, {"name": "b", "position_m": [0, 0.1, 0]}],
    "channels": [{"name": name, "antenna": name, "sample_rate_hz": 2.6e6} for name in "ab"],
}
consumer = ctypes.CDLL(_core.__file__)
consumer.consumer_allocate.restype = ctypes.c_void_p


class DLTensor(ctypes.Structure):
    """As dlpack.h lays it out."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


def read(gpu, address, shape, dtype):
    host = np.empty(shape, dtype)
    pointers = ctypes.c_void_p(host.ctypes.data), ctypes.c_void_p(address)
    consumer.consumer_read(gpu, *pointers, ctypes.c_size_t(host.nbytes))
    consumer.consumer_wait(gpu)
    return host


def by_interface(array, gpu):
    described = array.__cuda_array_interface__
    return read(gpu, described["data"][0], described["shape"], described["typestr"])


def by_capsule(capsule):
    pointer_of = ctypes.pythonapi.PyCapsule_GetPointer
    pointer_of.restype, pointer_of.argtypes = ctypes.c_void_p, (ctypes.py_object, ctypes.c_char_p)
    tensor = DLTensor.from_address(pointer_of(capsule, b"dltensor"))
    assert (tensor.device[0], tensor.lanes) == (2, 1)  # kDLCUDA
    dtype = {0: "i", 1: "u", 2: "f", 5: "c"}[tensor.code] + str(tensor.bits // 8)
    return read(tensor.device[1], tensor.data + tensor.byte_offset, tensor.shape[: tensor.ndim], dtype)


class UsersTensor:
    def __init__(self, gpu, shape, dtype, offset=0):
        size = ctypes.c_size_t(int(np.prod(shape)) * np.dtype(dtype).itemsize + offset)
        address = consumer.consumer_allocate(gpu, size)
        consumer.consumer_fill(gpu, ctypes.c_void_p(address), 7, size)  # stays pending
        self.__cuda_array_interface__ = {
            "version": 3,
            "shape": shape,
            "typestr": np.dtype(dtype).str,
            "data": (address + offset, False),
        }


@pytest.mark.parametrize("form", ["ci8", "ci16", "cf32", "ri2"])
def test_an_arrays_antennas_come_as_one_tensor_by_both_protocols(form):
    settings = {
        f"/channels/{i}/{key}": value
        for i in (0, 1)
        for key, value in (("format", form), ("sample_rate_hz", 5e6))
    }
    scenario = navforge.Scenario(KEYS, settings)
    expected = np.stack([scenario.samples(name, to_s=0.03, backend="reference") for name in "ab"])
    array = scenario.samples(["a", "b"], to_s=0.03, device="cuda:1", backend="cuda")
    assert (array.shape, array.dtype, array.device) == (expected.shape, expected.dtype, "cuda:1")
    assert array.__dlpack_device__() == (2, 1)
    np.testing.assert_array_equal(by_interface(array, 1), expected, strict=True)
    capsule = array.__dlpack__(stream=1)
    del array
    gc.collect()
    np.testing.assert_array_equal(by_capsule(capsule), expected, strict=True)


def test_blocks_take_the_gpus_in_turn():
    scenario = navforge.Scenario(KEYS)
    blocks = list(scenario.sample_blocks("a", device="cuda:all", backend="cuda", realtime=True))
    assert [block.device for block in blocks] == ["cuda:0", "cuda:1"] * 2
    found = np.concatenate([by_capsule(block.__dlpack__()) for block in blocks])
    np.testing.assert_array_equal(found, scenario.samples("a", backend="cpu"))
    with pytest.raises(TypeError, match="NumPy cannot read"):
        np.asarray(blocks[0])


@pytest.mark.parametrize("offset", [0, 2])
def test_out_is_filled_after_the_users_pending_work(offset):
    scenario = navforge.Scenario(KEYS)
    slice_ = {"to_s": 2 * 65536 / 2.6e6 - 1e-9}
    out = UsersTensor(1, scenario.sample_shape(["a", "b"], **slice_), "i1", offset)
    assert scenario.samples(["a", "b"], out=out, backend="cuda", **slice_) is out
    np.testing.assert_array_equal(by_interface(out, 1), scenario.samples(["a", "b"], backend="cpu", **slice_))


def test_out_may_be_a_dlpack_tensor():
    scenario = navforge.Scenario(KEYS)
    out = scenario.samples("a", device="cuda", backend="cuda")
    scenario.samples("b", out=out, backend="cuda")
    np.testing.assert_array_equal(by_interface(out, 0), scenario.samples("b", backend="cpu"))


def test_a_wrong_out_is_refused():
    scenario = navforge.Scenario(KEYS)
    shape = scenario.sample_shape("a")
    host = np.zeros(shape, "i1")
    posing = UsersTensor(0, shape, "i1")
    posing.__cuda_array_interface__["data"] = (host.ctypes.data, False)
    for out, options, message in (
        (UsersTensor(0, shape, "i2"), {}, "must have the shape"),
        (UsersTensor(0, shape, "i1"), {"device": "cuda:1"}, "not on device cuda:1"),
        (UsersTensor(0, shape, "i1"), {"device": "cpu"}, "not on device cpu"),
        (UsersTensor(0, shape, "i1"), {"backend": "cpu"}, "cannot put its results on device"),
        (posing, {}, "not on device cuda"),
    ):
        with pytest.raises(navforge.InputError, match=message):
            scenario.samples("a", out=out, **options)


def test_monte_carlo_has_the_cpus_values_on_one_gpu_on_two_and_in_device_memory():
    imus = [
        {"model": "tactical", "output": "increments", "rate_hz": 1000, "gyro": {"resolution_dps": 0.01}},
        {"name": "cheap", "model": "consumer", "rate_hz": 50},
    ]
    gps = {"outages": [{"from_s": 4.2, "to_s": 4.4}]}
    scenario = navforge.Scenario({"version": 1, "seed": 9, "duration_s": 5, "imus": imus, "gps": gps})
    expected = scenario.monte_carlo(5, from_s=3.9, backend="cpu")
    assert list(expected) == ["imu", "cheap", "gps"]
    for options in ({"backend": "cuda"}, {"backend": "cuda:all"}, {"device": "cuda:1"}):
        for sensor, (_, errors) in scenario.monte_carlo(5, from_s=3.9, **options).items():
            found = by_capsule(errors.__dlpack__()) if "device" in options else errors
            np.testing.assert_array_equal(found, expected[sensor].errors, strict=True)


def script(double, code, fault=""):
    prelude = f"import navforge, os, numpy\nscenario = navforge.Scenario({KEYS | {'imus': [{}]}})\n"
    ended = double.call([sys.executable, "-c", prelude + code], fault, NAVFORGE_GPU_THRESHOLD_S="0")
    assert ended.returncode == 0, ended.stderr
    return ended


def test_only_a_processs_first_call_has_a_trial(double):
    script(double, "for _ in range(4): scenario.samples('a')")
    assert double.count("kernels") == 12 + 4


def test_out_opens_a_context_only_on_its_own_gpu(double):
    script(double, "scenario.samples('b', out=scenario.samples('a', device='cuda:1'))")
    assert (double.count("contexts_on_0"), double.count("contexts_on_1")) == (0, 1)


def test_records_do_not_start_cuda(double):
    script(double, "scenario.records('imu'); list(scenario.record_blocks('imu'))")
    assert double.counts == []


def test_a_child_that_is_forked_after_cuda_started_uses_the_cpu(double):
    code = """
first = scenario.samples('a')
if os.fork() == 0:
    os._exit(int(not numpy.array_equal(first, scenario.samples('a'))))
assert os.wait()[1] == 0
"""
    assert "using the CPU, as this process was forked" in script(double, code).stderr


def test_monte_carlo_falls_back_but_device_memory_cannot(double):
    code = """
found = scenario.monte_carlo(3)['imu'].errors
assert numpy.array_equal(found, scenario.monte_carlo(3, backend='cpu')['imu'].errors)
try:
    scenario.samples('a', device='cuda')
except navforge.JobError as error:
    print(error)
"""
    ended = script(double, code, "sticky=13")  # after the trial's twelve kernels
    assert "using the CPU, as the GPU failed" in ended.stderr
    assert b"illegal memory access" in ended.stdout
