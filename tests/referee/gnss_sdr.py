"""Runs gnss-sdr on one signal of a recording, in private network and IPC namespaces."""

import json
import math
import shutil
import statistics
import struct
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from gnss_sdr_signals import Signal
from run_folder import WEEK_S

# Instances share one System V queue, on which one that ends would stop the others.
ISOLATED = ["unshare", "--map-root-user", "--net", "--ipc"]
# With longer buffers and batch scheduling, its threads wake each other a tenth as often.
BATCHED = ["env", "GR_CONF_DEFAULT_BUFFER_SIZE=262144", "chrt", "--batch", "0"]
TIME_LIMIT_S = 1500
ATTEMPTS = 3
# It stops when its reader ends, and drops what is still queued. That is usually 0.4 s.
DROPPED_AT_END_S = 2
# The PVT dump: TOW ms, week, time, clock, position, velocity, covariance, llh, satellites, the rest.
PVT_RECORD = struct.Struct("<II2d3d3d6d3dB2B2f4d")
# Our data type: gnss-sdr's item type and the adapter that reads it.
ITEM_TYPES = {
    "ci8": ("ibyte", "Ibyte_To_Complex"),
    "ci16_le": ("ishort", "Ishort_To_Complex"),
    "ri8": ("byte", "Pass_Through"),
    "ri16_le": ("short", "Pass_Through"),
    "ci2": ("gr_complex", "Pass_Through"),
    "ri2": ("float", "Pass_Through"),
}

Blocks = dict[str, dict[str, object]]


@dataclass(frozen=True)
class Fix:
    time_of_week_s: float
    ecef_m: tuple[float, ...]
    satellites: int


@dataclass(frozen=True)
class Reception:
    fixes: list[Fix]
    toe_s: dict[int, int]  # by PRN, of the last ephemeris decoded
    log: str

    def usual_satellites(self) -> int:
        return statistics.median_low(fix.satellites for fix in self.fixes) if self.fixes else 0


def obstacle() -> str | None:
    """Why gnss-sdr cannot run on this machine, if it cannot."""
    for program in ("gnss-sdr", "unshare"):
        if shutil.which(program) is None:
            return f"{program} is not installed"
    probe = subprocess.run([*ISOLATED, "true"], capture_output=True, text=True, check=False)
    return f"private namespaces are unavailable ({probe.stderr.strip()})" if probe.returncode else None


def describe(samples: Path, signal: Signal) -> tuple[str, float, float]:
    """The data type, sample rate and IF, from the recording's SigMF or ION metadata."""
    if samples.suffix == ".bin":
        root = ElementTree.parse(samples.with_suffix(".sdrx"))
        kind, bits, rate_hz, if_hz = (
            root.findtext(f".//{{*}}{tag}", "")
            for tag in ("format", "quantization", "freqbase", "translatedfreq")
        )
        return f"{'r' if kind == 'IF' else 'c'}i{bits}", float(rate_hz), float(if_hz)
    metadata = json.loads(samples.with_suffix(".sigmf-meta").read_text())
    if_hz = signal.centre_hz - metadata["captures"][0]["core:frequency"]
    return metadata["global"]["core:datatype"], metadata["global"]["core:sample_rate"], float(if_hz)


def front_end(samples: Path, signal: Signal) -> Blocks:
    """The blocks that bring the recording to complex baseband."""
    datatype, exact_rate_hz, if_hz = describe(samples, signal)
    rate_hz = round(exact_rate_hz)
    item_type, adapter = ITEM_TYPES[datatype]
    source: dict[str, object] = {"implementation": "File_Signal_Source", "item_type": item_type}
    if datatype.endswith("i2"):
        source = {
            "implementation": "Two_Bit_Packed_File_Signal_Source",
            "item_type": "byte",
            "sample_type": "iq" if datatype == "ci2" else "real",
            "big_endian_bytes": "false",
        }
    input_filter: dict[str, object] = {"implementation": "Pass_Through", "item_type": "gr_complex"}
    decimation = 1
    if datatype.startswith("r"):
        decimation = 2
        input_filter = {
            "implementation": "Freq_Xlating_Fir_Filter",
            "filter_type": "lowpass",
            "input_item_type": item_type,
            "output_item_type": "gr_complex",
            "IF": round(if_hz),
            "sampling_frequency": rate_hz,
            "decimation_factor": decimation,
            "bw": rate_hz // 4,
            "tw": rate_hz // 10,
        }
    return {
        "GNSS-SDR": {"internal_fs_sps": rate_hz // decimation, "telecommand_enabled": "false"},
        "SignalSource": source | {"filename": samples.name, "sampling_frequency": rate_hz},
        "SignalConditioner": {"implementation": "Signal_Conditioner"},
        "DataTypeAdapter": {"implementation": adapter, "item_type": item_type},
        "InputFilter": input_filter,
        "Resampler": {"implementation": "Pass_Through", "item_type": "gr_complex"},
    }


def receiver(signal: Signal, prns: Sequence[int], ionosphere: bool, troposphere: bool = True) -> Blocks:
    """One channel for each satellite, since a search for absent ones would take most of the run."""
    acquisition, tracking, telemetry = signal.blocks
    return {
        "Channels": {"in_acquisition": len(prns)},
        f"Channels_{signal.key}": {"count": len(prns)},
        **{f"Channel{i}": {"satellite": prn, "signal": signal.key} for i, prn in enumerate(prns)},
        f"Acquisition_{signal.key}": {
            "implementation": f"{acquisition}_Acquisition",
            "item_type": "gr_complex",
            "pfa": 0.0001,
            "doppler_max": 5000,
            "blocking": "true",
            **signal.acquisition,
        },
        f"Tracking_{signal.key}": {
            "implementation": f"{tracking}_Tracking",
            "item_type": "gr_complex",
            "dll_bw_hz": 0.5,  # the carrier loop follows the motion, so this one can be narrow
            "pull_in_time_s": 2,
            **signal.tracking,
        },
        f"TelemetryDecoder_{signal.key}": {"implementation": f"{telemetry}_Telemetry_Decoder"},
        "Observables": {"implementation": "Hybrid_Observables"},
        "PVT": {
            "implementation": "RTKLIB_PVT",
            "positioning_mode": "Single",
            "iono_model": "Broadcast" if ionosphere else "OFF",
            "trop_model": "Saastamoinen" if troposphere else "OFF",
            "elevation_mask": 5,
            "output_rate_ms": 100,
            "output_enabled": "false",
            "xml_output_enabled": "true",
            "flag_rtcm_server": "false",
            "enable_monitor": "false",
            "dump": "true",
            "dump_mat": "false",
            "dump_filename": "pvt.dat",
        },
    }


def read_fixes(folder: Path) -> list[Fix]:
    dump = b"".join(path.read_bytes() for path in folder.glob("pvt*.dat"))
    records = PVT_RECORD.iter_unpack(dump[: len(dump) - len(dump) % PVT_RECORD.size])
    # The receiver's clock is off by tens of milliseconds, which is a metre of driving.
    return [Fix(record[2] - record[3], record[4:7], record[19]) for record in records]


def read_toes(folder: Path) -> dict[int, int]:
    """GLONASS has none."""
    return {
        int(entry.findtext("PRN", "")): int(toe)
        for path in folder.glob("*_ephemeris.xml")
        for entry in ElementTree.parse(path).iterfind(".//second")
        if (toe := entry.findtext("toe"))
    }


def receive(
    samples: Path, signal: Signal, prns: Sequence[int], ionosphere: bool, troposphere: bool = True
) -> Reception:
    """Leaves gnss-sdr's files beside the samples."""
    folder = samples.parent
    for earlier in (*folder.glob("pvt*.dat"), *folder.glob("*.xml")):
        earlier.unlink()
    blocks = front_end(samples, signal) | receiver(signal, prns, ionosphere, troposphere)
    lines = [f"{block}.{key}={value}\n" for block, values in blocks.items() for key, value in values.items()]
    (folder / "receiver.conf").write_text("[GNSS-SDR]\n" + "".join(lines))
    run = subprocess.run(
        [*ISOLATED, *BATCHED, "gnss-sdr", "--config_file=receiver.conf", "--log_dir=.", "--keyboard=false"],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        timeout=TIME_LIMIT_S,
        check=False,
    )
    return Reception(read_fixes(folder), read_toes(folder), run.stdout)


def with_retries(attempt: Callable[[], Reception], satellites: int, end_time_of_week_s: float) -> Reception:
    """On a busy machine gnss-sdr now and then misses a satellite, or stops with seconds still queued. Only
    those earn another attempt. A fault in the samples shows in every one."""
    for number in range(1, ATTEMPTS + 1):
        reception = attempt()
        if reception.usual_satellites() < satellites:
            print(f"Attempt {number} used only {reception.usual_satellites()} satellites")
            continue
        early_s = math.remainder(end_time_of_week_s - reception.fixes[-1].time_of_week_s, WEEK_S)
        if early_s < DROPPED_AT_END_S:
            break
        print(f"Attempt {number} ended {early_s:.1f} s early")
    return reception
