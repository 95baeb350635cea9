"""What a build in the checkout offers besides simulating."""

import os
import shutil
import subprocess
from pathlib import Path

from installed import call

PROGRAM = os.environ["NAVFORGE_PROGRAM"]
EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


def files_in(folder: Path) -> dict[Path, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in paths}


def test_every_example_is_copied_and_a_second_copy_changes_nothing(tmp_path: Path) -> None:
    for _ in range(2):
        call(PROGRAM, "examples", cwd=tmp_path)
        assert files_in(tmp_path / "examples") == files_in(EXAMPLES)


def test_an_edited_example_is_kept_and_nothing_is_written(tmp_path: Path) -> None:
    (tmp_path / "street.json").write_text("mine")
    refused = subprocess.run([PROGRAM, "examples", tmp_path], capture_output=True, text=True, check=False)
    assert refused.returncode == 2
    assert "street.json exists and differs" in refused.stderr
    assert files_in(tmp_path) == {Path("street.json"): b"mine"}


def test_the_program_itself_starts_a_campaign() -> None:
    assert "usage: navforge campaign" in call(PROGRAM, "campaign", "--help")


def test_a_program_with_no_launcher_says_where_campaigns_are(tmp_path: Path) -> None:
    alone = shutil.copy(PROGRAM, tmp_path)
    refused = subprocess.run([alone, "campaign", "grid.json"], capture_output=True, text=True, check=False)
    assert refused.returncode == 2
    assert "Python package" in refused.stderr
