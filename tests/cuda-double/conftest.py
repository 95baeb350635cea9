import json
import os
import subprocess

import pytest

SKY = {"satellites": ["G04", "G18", "G19"]}
KEYS = {"version": 1, "duration_s": 0.6, "sky": SKY, "channels": [{"sample_rate_hz": 2.6e6}], "imus": [{}]}


class Double:
    """Runs programs on the test double, in a folder that holds the scenario s.json."""

    def __init__(self, folder):
        self.folder = folder
        self.program = os.environ["NAVFORGE_ON_DOUBLE"]
        self.counts = []  # of each process of the last command that touched CUDA
        (folder / "s.json").write_text(json.dumps(KEYS))

    def call(self, command, fault="", **variables):
        log = self.folder / "counts"
        log.write_text("")
        variables |= {"CUDA_DOUBLE_FAULT": fault, "CUDA_DOUBLE_COUNTS": str(log)}
        environment = {k: v for k, v in os.environ.items() if k != "CUDA_VISIBLE_DEVICES"} | variables
        ended = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, check=False)
        ended.stderr = ended.stderr.decode()
        self.counts = [json.loads(line) for line in log.read_text().splitlines()]
        return ended

    def __call__(self, arguments, fault="", **variables):
        return self.call([self.program, *arguments.split()], fault, **variables)

    def count(self, name):
        return sum(counts.get(name, 0) for counts in self.counts)


@pytest.fixture
def double(tmp_path):
    return Double(tmp_path)
