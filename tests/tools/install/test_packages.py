"""Each package completes the tutorial outside the checkout, once the tree that built it is gone.

It builds the last commit three times, and pip fetches the wheel's requirements.
"""

import re
import shutil
import sys
from pathlib import Path

import pytest
from installed import ENVIRONMENT, call, check_a_project_links_the_library

ROOT = Path(__file__).resolve().parents[3]


def cache_variables(folder: Path) -> dict[str, str]:
    """A build one level below its sources, with paths made relative, shares the cache of build/."""
    return {"CCACHE_BASEDIR": str(folder), "SKBUILD_BUILD_DIR": "build", "TMPDIR": str(folder)}


@pytest.fixture(scope="module")
def packages(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("packages")
    source, cache = folder / "source", cache_variables(folder)
    call("git", "clone", ROOT, source)
    call("cmake", "-B", "build", "-GNinja", *ENVIRONMENT["CMAKE_ARGS"].split(), cwd=source, variables=cache)
    call("cmake", "--build", "build", "--target", "navforge", "navforge_library", cwd=source, variables=cache)
    call("cpack", "-B", folder, cwd=source / "build")
    shutil.rmtree(source / "build")
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, source, variables=cache)
    shutil.rmtree(source)
    return folder


def check_the_tutorial(program: Path, folder: Path) -> None:
    runner = [sys.executable, ROOT / "tests/docs/run_page.py", ROOT / "docs/tutorial.md"]
    printed = call(*runner, cwd=folder, variables={"NAVFORGE_PROGRAM": str(program)})
    assert "works as written" in printed


def check_pip_installs(requirement: str, folder: Path) -> None:
    call(sys.executable, "-m", "venv", folder / "venv")
    scripts = folder / "venv/bin"
    call(scripts / "pip", "install", "--no-compile", requirement, variables=cache_variables(folder))
    check_the_tutorial(scripts / "navforge", folder)
    shutil.copy(ROOT / "examples/acquire.py", folder)
    assert "found" in call(scripts / "python", "acquire.py", "plot.png", cwd=folder)
    package = next(folder.glob("venv/lib/*/site-packages/navforge"))
    assert (package / "py.typed").is_file()
    assert (package / "licences.md").is_file()
    assert (package / "_core.pyi").is_file()
    assert not re.search("ddsc|ssl|sqlite", call("ldd", package / "bin/navforge"))
    assert "campaign" in call(scripts / "navforge", "campaign", "--help")


def files_of_dependencies(deb: Path) -> set[str]:
    """A dependency may be a name that an installed package provides."""
    depends = set(re.findall(r"(?:^|, )([^ ,\n]+)", call("dpkg-deb", "--field", deb, "Depends")))
    installed = call("dpkg-query", "--show", "--showformat=${binary:Package} ${Package} ${Provides}\n")
    rows = (line.replace(",", " ").split() for line in installed.splitlines())
    owners = [names[0] for names in rows if depends.intersection(names)]
    return {Path(line).name for line in call("dpkg", "--listfiles", *owners).splitlines()}


def test_the_deb(packages: Path, tmp_path: Path) -> None:
    deb = next(packages.glob("*.deb"))
    call("dpkg-deb", "--extract", deb, tmp_path)
    call("apt-get", "install", "--simulate", deb)
    provided = files_of_dependencies(deb)
    for binary in (tmp_path / "usr/bin/navforge", next(tmp_path.glob("usr/lib/**/libnavforge.so"))):
        assert set(re.findall(r"NEEDED +(\S+)", call("objdump", "-p", binary))) <= provided
    assert (tmp_path / "usr/share/doc/navforge/docs/licences.md").is_file()
    check_the_tutorial(tmp_path / "usr/bin/navforge", tmp_path)
    check_a_project_links_the_library(tmp_path / "usr", tmp_path / "project")


def test_the_tarball(packages: Path, tmp_path: Path) -> None:
    call("tar", "xf", next(packages.glob("*.tar.gz")), "--strip-components=1", cwd=tmp_path)
    call(tmp_path / "bin/navforge", "selftest")
    check_a_project_links_the_library(tmp_path, tmp_path / "project")


def test_the_wheel(packages: Path, tmp_path: Path) -> None:
    check_pip_installs(str(next(packages.glob("*.whl"))), tmp_path)


def test_the_git_url(tmp_path: Path) -> None:
    check_pip_installs(f"git+{ROOT.as_uri()}", tmp_path)
