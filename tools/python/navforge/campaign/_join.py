"""Joins the folders of consecutive slices into the folder of the whole run."""

import json
import re
import shutil
import zlib
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from navforge.campaign._errors import JobError

SCANS = "lidar/"
END_OF_HEADER = b"END OF HEADER"
SAMPLE_COUNT = re.compile(rb'("navforge:sample_count": |>Holds )(\d+)')
BEHIND_GPS_S = {ord("C"): 14, ord("R"): 18}


def _append(parts: Sequence[Path], whole: Path, header_end: bytes | None = None) -> None:
    """Of the headers, which end with the first line that holds `header_end`, only the first is kept."""
    with whole.open("wb") as joined:
        for index, part in enumerate(parts):
            with part.open("rb") as file:
                if index > 0 and header_end is not None:
                    next((line for line in file if header_end in line), None)
                shutil.copyfileobj(file, joined, 1 << 20)


def _add_sample_counts(parts: Sequence[Path], whole: Path) -> None:
    count = sum(int(SAMPLE_COUNT.findall(part.read_bytes())[0][1]) for part in parts)
    whole.write_bytes(SAMPLE_COUNT.sub(rb"\g<1>%d" % count, parts[0].read_bytes()))


def _record_order(record: bytes) -> tuple[datetime, bytes]:
    toc = datetime.strptime(record[4:23].decode(), "%Y %m %d %H %M %S")
    return toc + timedelta(seconds=BEHIND_GPS_S.get(record[0], 0)), record[:3]


def _header_and_body(rinex: Path) -> tuple[bytes, bytes]:
    text = rinex.read_bytes()
    start = text.index(b"\n", text.index(END_OF_HEADER)) + 1
    return text[:start], text[start:]


def _merge_ephemerides(parts: Sequence[Path], whole: Path) -> None:
    header = b""
    records: dict[bytes, None] = {}
    for part in parts:
        own_header, body = _header_and_body(part)
        header = header or own_header
        records |= dict.fromkeys(re.findall(rb"\S.*\n(?: .*\n)*", body))
    whole.write_bytes(header + b"".join(sorted(records, key=_record_order)))


def _merge_orbits(parts: Sequence[Path], whole: Path) -> None:
    """Slices overlap, as each has epochs beyond its ends. SP3-d counts the epochs in columns 33 to 39."""
    header = b""
    epochs: dict[bytes, None] = {}
    for part in parts:
        own_header, *own = part.read_bytes().removesuffix(b"EOF\n").split(b"*  ")
        header = header or own_header
        epochs |= dict.fromkeys(own)
    whole.write_bytes(b"*  ".join([header[:32] + b"%7d" % len(epochs) + header[39:], *epochs]) + b"EOF\n")


def _merge_clocks(parts: Sequence[Path], whole: Path) -> None:
    header = b""
    records: dict[bytes, None] = {}
    for part in parts:
        own_header, body = _header_and_body(part)
        header = header or own_header
        records |= dict.fromkeys(body.splitlines(keepends=True))
    whole.write_bytes(header + b"".join(records))


JOINERS: dict[str, Callable[[Sequence[Path], Path], None]] = {
    ".sigmf-data": _append,
    ".bin": _append,
    ".nmea": _append,
    ".ems": _append,
    ".rtcm3": _append,
    ".tum": _append,
    ".csv": partial(_append, header_end=b""),
    ".obs": partial(_append, header_end=END_OF_HEADER),
    ".sigmf-meta": _add_sample_counts,
    ".sdrx": _add_sample_counts,
    ".nav": _merge_ephemerides,
    ".sp3": _merge_orbits,
    ".clk": _merge_clocks,
}


def is_whole(folder: Path) -> bool:
    try:
        files = json.loads((folder / "manifest.json").read_bytes())["files"]
        return all((folder / file["name"]).stat().st_size == file["bytes"] for file in files)
    except (FileNotFoundError, ValueError):
        return False


def _crc32(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            crc = zlib.crc32(piece, crc)
    return crc


def _one_folder_up(value: Any) -> Any:
    """A scenario's paths are relative to the run's folder, and no other text of it starts with two dots."""
    if isinstance(value, dict):
        return {key: _one_folder_up(member) for key, member in value.items()}
    if isinstance(value, list):
        return [_one_folder_up(item) for item in value]
    return value.removeprefix("../") if isinstance(value, str) else value


def _gather_scans(slices: Sequence[Path], folder: Path) -> list[dict[str, Any]]:
    """Each of a lidar's files is whole in one slice."""
    scans = []
    for part in slices:
        for file in json.loads((part / "manifest.json").read_bytes())["files"]:
            if file["name"].startswith(SCANS):
                (folder / SCANS).mkdir(exist_ok=True)
                shutil.copyfile(part / file["name"], folder / file["name"])
                scans.append(file)
    return scans


def join_slices(slices: Sequence[Path], folder: Path) -> None:
    """The joined folder is for a place one level above the slices."""
    manifest = json.loads((slices[0] / "manifest.json").read_bytes())
    manifest["to_s"] = json.loads((slices[-1] / "manifest.json").read_bytes())["to_s"]
    manifest["scenario"] = _one_folder_up(manifest["scenario"])
    folder.mkdir()
    manifest["files"] = [file for file in manifest["files"] if not file["name"].startswith(SCANS)]
    for file in manifest["files"]:
        whole = folder / file["name"]
        if whole.suffix not in JOINERS:
            raise JobError(f"the slices of {file['name']} cannot be joined; they stay in {slices[0].parent}")
        JOINERS[whole.suffix]([part / file["name"] for part in slices], whole)
        file["bytes"] = whole.stat().st_size
        if "crc32" in file:
            file["crc32"] = _crc32(whole)
    manifest["files"] += _gather_scans(slices, folder)
    (folder / "manifest.json").write_bytes(
        json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n"
    )
