#!/usr/bin/env python3
"""Run clang-tidy on the units of a configured build that include the given files.

Most of clang-tidy's time goes into the templates of Eigen, JSON and GoogleTest, which every unit instantiates
anew. So the units of each part of the tree are joined into one. That also finds a name that is defined twice.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# A unit belongs to the first of these that holds its sources.
PARTS = (
    *("engine/api", "engine/jobs", "engine/ros", "engine/sim", "engine", "kernels", "nav", "tools"),
    *("tests/cuda-double/runtime", "tests/cuda-double", "tests/engine", "tests/nav", "tests"),
)
# What cannot share a unit: a program's entry, and a file that Highway includes once for each instruction set.
STANDS_ALONE = re.compile(r"^int main\(|^#define HWY_TARGET_INCLUDE", re.MULTILINE)
INCLUDE = re.compile(r'^#include ["<](.*)[">]', re.MULTILINE)
NEEDS_OMPL = re.compile(r"^#include <ompl/", re.MULTILINE)
# The compiler's -H prints a line like this for each file that it opens.
OPENED_FILE = re.compile(r"^\.+ (.*)\n", re.MULTILINE)
# Of the build's options, those that bear on what the code means or on warnings.
OPTION = re.compile(r"-[DIW]|-std=|-isystem")


@dataclass(frozen=True)
class Unit:
    sources: list[Path]
    options: list[str]

    def part(self) -> str:
        name = str(self.sources[0].relative_to(ROOT))
        if any(STANDS_ALONE.search(source.read_text()) for source in self.sources):
            return name
        return next((part for part in PARTS if name.startswith(f"{part}/")), name)

    def files(self) -> set[Path]:
        """The sources, and the project's headers that they include."""
        folders = [Path(option[2:]) for option in self.options if option.startswith("-I")]
        found, unread = set(self.sources), list(self.sources)
        while unread:
            file = unread.pop()
            for name in included_names(file):
                header = next(
                    filter(None, (locate(folder, name) for folder in (file.parent, *folders))), None
                )
                if header and header not in found:
                    found.add(header)
                    unread.append(header)
        return found


@cache
def included_names(file: Path) -> list[str]:
    return INCLUDE.findall(file.read_text())


@cache
def locate(folder: Path, name: str) -> Path | None:
    return (folder / name).resolve() if (folder / name).is_file() else None


def read_units(build: Path) -> list[Unit]:
    units = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        sources = [Path(name).resolve() for name in included_names(file)] if "Unity" in file.parts else [file]
        # clang cannot parse every CUDA release. The .cu files are linted as the test double includes them.
        sources = [
            source for source in sources if source.suffix == ".cpp" and not source.is_relative_to(build)
        ]
        words = shlex.split(entry["command"].replace(" -isystem ", " -isystem"))
        if sources:
            units.append(Unit(sources, [word for word in words if OPTION.match(word)]))
    # A build with CUDA leaves out the files that stand in for it. They take the options of their neighbours.
    for stand_in in ROOT.glob("kernels/*/no_cuda.cpp"):
        units += [
            Unit([stand_in], unit.options) for unit in units if unit.sources[0].parent == stand_in.parent
        ][:1]
    return units


def joined(units: list[Unit]) -> Unit:
    sources = sorted({source for unit in units for source in unit.sources})
    return Unit(sources, list(dict.fromkeys(option for unit in units for option in unit.options)))


def tidy(folder: Path, part: str, unit: Unit) -> tuple[bool, set[Path]]:
    """Whether the unit is clean, and the files that clang-tidy opened."""
    started_s = time.monotonic()
    file = unit.sources[0]
    if len(unit.sources) > 1:
        file = folder / f"{part.replace('/', '_')}.cxx"
        file.write_text("".join(f'#include "{source}"\n' for source in unit.sources))
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", str(file), "--"]
    # libstdc++ 12's own stable_sort calls a deprecated function.
    command += [*unit.options, "-Wno-deprecated-declarations", "-ferror-limit=0", "-H"]
    huge_pages = os.environ | {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
    run = subprocess.run(command, capture_output=True, text=True, env=huge_pages, check=False)
    findings = run.stdout + OPENED_FILE.sub("", run.stderr) if run.returncode else ""
    print(f"clang-tidy {part}: {time.monotonic() - started_s:.0f} s\n{findings}", end="", flush=True)
    return run.returncode == 0, {Path(name).resolve() for name in OPENED_FILE.findall(run.stderr)} | {file}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="it is an error if no unit includes one of them")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    build = args.build.resolve()
    wanted = {file.resolve() for file in args.files}

    parts = defaultdict(list)
    for unit in read_units(build):
        if unit.files() & wanted:
            parts[unit.part()].append(unit)
    # The largest go first, so that no core waits at the end.
    names = sorted(parts, key=lambda name: -len(joined(parts[name]).sources))
    (build / "tidy").mkdir(exist_ok=True)
    with ThreadPoolExecutor(args.jobs) as pool:
        results = list(
            pool.map(partial(tidy, build / "tidy"), names, (joined(parts[name]) for name in names))
        )

    missed = wanted.difference(*(opened for _, opened in results))
    missed = {file for file in missed if not NEEDS_OMPL.search(file.read_text())}
    for file in sorted(missed):
        print(f"{file}: error: no linted unit includes this file")
    return 0 if all(clean for clean, _ in results) and not missed else 1


if __name__ == "__main__":
    sys.exit(main())
