"""gpu_frameworks.py torch|cupy: checks that the framework takes navforge's arrays on a GPU, and the reverse.

Exits with 77 if something that it needs is not there. gpu-check.sh runs it.
"""

import importlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

NOT_RUN = 77
KEYS = {
    "version": 1,
    "duration_s": 15,
    "antennas": [{"name": "a"}, {"name": "b", "position_m": [0, 0.1, 0]}],
    "channels": [{"name": name, "antenna": name, "sample_rate_hz": 16e6} for name in "ab"],
    "imus": [{}],
    "gps": {},
}


@dataclass(frozen=True)
class Framework:
    from_dlpack: Callable[[Any], Any]
    from_interface: Callable[[Any], Any]
    to_host: Callable[[Any], Any]
    empty_int8: Callable[[tuple[int, ...]], Any]
    side_stream: Callable[[], Any]
    keep_busy: Callable[[], Any]


def torch_framework(torch: Any) -> Framework:
    return Framework(
        torch.from_dlpack,
        lambda array: torch.as_tensor(array, device="cuda"),
        lambda tensor: tensor.cpu().numpy(),
        lambda shape: torch.empty(shape, dtype=torch.int8, device="cuda"),
        lambda: torch.cuda.stream(torch.cuda.Stream()),
        lambda: torch.ones(1 << 26, device="cuda").cumsum(0).sort(),
    )


def cupy_framework(cupy: Any) -> Framework:
    return Framework(
        cupy.from_dlpack,
        cupy.asarray,
        cupy.asnumpy,
        lambda shape: cupy.empty(shape, cupy.int8),
        lambda: cupy.cuda.Stream(non_blocking=True),
        lambda: cupy.sort(cupy.ones(1 << 26, cupy.float32).cumsum()),
    )


def check(framework: Framework, navforge: Any, numpy: Any) -> None:
    same = numpy.testing.assert_array_equal
    scenario = navforge.Scenario(KEYS)
    both = ["a", "b"]
    expected = scenario.samples(both, backend="cpu")
    whole = scenario.samples(both, device="cuda")
    same(framework.to_host(framework.from_dlpack(whole)), expected, "DLPack")
    same(framework.to_host(framework.from_interface(whole)), expected, "__cuda_array_interface__")

    with framework.side_stream():
        out = framework.empty_int8(scenario.sample_shape(both))
        framework.keep_busy()
        out[...] = 1  # still pending when navforge is called
        same(framework.to_host(scenario.samples(both, out=out)), expected, "out=")

        # Each block is let go while its copy still waits behind other work.
        copies = []
        for block in scenario.sample_blocks(both, device="cuda"):
            framework.keep_busy()
            copies.append(framework.from_dlpack(block) + 0)
        same(numpy.concatenate([framework.to_host(copy) for copy in copies], axis=1), expected, "blocks")

    on_gpu = scenario.monte_carlo(100, device="cuda")
    for sensor, (_, errors) in scenario.monte_carlo(100, backend="cpu").items():
        same(framework.to_host(framework.from_dlpack(on_gpu[sensor].errors)), errors, sensor)


def main(name: str) -> int:
    try:
        library, numpy = importlib.import_module(name), importlib.import_module("numpy")
        navforge = importlib.import_module("navforge._public")
    except ImportError as error:
        print(f"Python {sys.version.split()[0]} cannot import it: {error}")
        return NOT_RUN
    if not library.cuda.is_available():
        print(f"{name} {library.__version__} finds no GPU")
        return NOT_RUN
    check(torch_framework(library) if name == "torch" else cupy_framework(library), navforge, numpy)
    print(f"{name} {library.__version__} gets the CPU's values by DLPack, the array interface and out=")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
