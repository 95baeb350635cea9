"""The receiver, the GNSS/INS filter, and scoring."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any, NamedTuple

import numpy as np

from navforge import _core
from navforge._arrays import Channel, Records, Samples, records_of
from navforge._scenario import Scenario, flags_of

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


class Reception(NamedTuple):
    acquisitions: Records
    fixes: Records


def names_of(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def receive(
    source: Scenario | Samples | Paths,
    channel: Channel | None = None,
    *,
    satellites: Sequence[str] = (),
    rate_hz: float = 10,
    max_doppler_hz: float = 6000,
    channels: Sequence[str] = (),
    signals: Sequence[str] = (),
    ephemeris: Paths = (),
    pll_bandwidth_hz: float = 15,
    dll_bandwidth_hz: float = 0.25,
    elevation_mask_deg: float = 5,
    troposphere: str = "auto",
    ionosphere: bool = True,
    nulling: bool = True,
    invert_spectrum: bool = False,
    start: str = "",
    antennas_m: Sequence[Sequence[float]] = (),
    backend: str = "cpu",
    output: str | os.PathLike[str] = "",
    force: bool = False,
    vector: bool = False,
    with_imu: bool = True,
    imu: str = "",
    filter: str | os.PathLike[str] = "",
) -> Reception:
    """Runs the receiver on a scenario, a run's folder, files of samples, or an array.

    `channel` describes an array or raw files. The options are `navforge receive`'s.
    """
    options = _core.ReceiveOptions(
        satellites,
        rate_hz,
        max_doppler_hz,
        channels,
        signals,
        names_of(ephemeris),
        pll_bandwidth_hz,
        dll_bandwidth_hz,
        elevation_mask_deg,
        troposphere,
        ionosphere,
        nulling,
        invert_spectrum,
        start,
        antennas_m,
        backend,
        output,
        force,
        vector,
        with_imu,
        imu,
        filter,
    )
    described = None if channel is None else _core.Channel(*astuple(channel))
    if not isinstance(source, Scenario | np.ndarray):
        found = _core.receive_files(names_of(source), described, options)
    elif isinstance(source, Scenario) and channel is None:
        found = _core.receive(source._core, options)
    elif isinstance(source, np.ndarray) and channel is not None and described is not None:
        if source.dtype not in (channel.dtype, np.uint8):
            raise _core.InputError(f"{channel.format} samples must be {channel.dtype}, not {source.dtype}")
        if source.shape[1:] not in ((), (2,) if channel.format in ("ci8", "ci16") else ()):
            raise _core.InputError(f"an array of shape {source.shape} is not one stream of {channel.format}")
        data = np.ascontiguousarray(source).reshape(-1).view(np.uint8)
        found = _core.receive_samples(data, described, options)
    else:
        raise TypeError("receive takes a Scenario alone, and an array only with its Channel")
    return Reception(records_of(found.acquisitions), records_of(found.fixes))


def fuse(
    source: Scenario | str | os.PathLike[str],
    *,
    imu: str = "",
    tight: bool = False,
    odometer: bool = True,
    withhold_s: Sequence[tuple[float, float]] = (),
    tune: Mapping[str, object] | None = None,
    rate_hz: float = 10,
) -> Records:
    """Runs the filter on a scenario's sensors or on a run's folder. The options are `navforge fuse`'s."""
    options = _core.FuseOptions(imu, tight, odometer, withhold_s, flags_of(tune), rate_hz)
    if isinstance(source, Scenario):
        return records_of(_core.fuse(source._core, options))
    return records_of(_core.fuse_run(os.fspath(source), options))


def score(
    run_folder: str | os.PathLike[str],
    results: Paths = (),
    *,
    frame: str = "",
    format: str = "",
    time_offset_s: float = 0,
    geoid_separation_m: float | None = None,
    align: bool = False,
    fit: bool = False,
    fit_scale: bool = False,
    receiver_antenna: str = "",
    from_s: float | None = None,
    to_s: float | None = None,
    observations: Paths = (),
) -> dict[str, Any]:
    """What `navforge report` writes to report.json, for the run's own estimates and for `results`."""
    files = [
        _core.ResultFile(path, frame, format, time_offset_s, geoid_separation_m, align, fit, fit_scale)
        for path in names_of(results)
    ]
    options = _core.ScoreOptions(files, receiver_antenna, from_s, to_s, names_of(observations))
    return dict(json.loads(_core.score(os.fspath(run_folder), options)))
