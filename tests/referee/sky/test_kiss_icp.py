"""KISS-ICP, with its own settings and reader, on the lidar's files."""

import json
from pathlib import Path

import pytest
from kiss_icp.config import KISSConfig
from kiss_icp.datasets.generic import GenericDataset
from kiss_icp.kiss_icp import KissICP
from scipy.spatial.transform import Rotation
from sky_runs import DATA, navforge, run


@pytest.mark.skipif(not (DATA / "town").exists(), reason="Helsinki is absent; set NAVFORGE_TEST_DATA")
@pytest.mark.parametrize("top_deg", [2, 15], ids=["low_rings", "high_rings"])
def test_kiss_icp_follows_a_kilometre_through_helsinki(top_deg):
    streets_m = [[0, 0], [20, -370], [-84, -376], [-94, -200], [-197, -206], [-203, -138], [0, -128]]
    keys = {
        "origin": {"lat_deg": 60.168973, "lon_deg": 24.949328, "height_m": 25},
        "trajectory": {"waypoints_m": streets_m, "speed_mps": 12, "start_speed_mps": 0},
        "surroundings": {"buildings": [{"file": str(DATA / "town/Helsinki.osm.pbf")}]},
        "lidar": {"rings": 32, "elevation_deg": [-25, top_deg]},
        "truth": {"rate_hz": 20},
    }
    folder = run(keys)
    config = KISSConfig()
    config.mapping.voxel_size = config.data.max_range / 100  # as its command sets it
    config.registration.max_num_threads = 1  # so that its sums are the same each time
    odometry = KissICP(config)
    scans = GenericDataset(folder / "lidar")
    with Path("kiss.tum").open("w") as out:
        for number in range(len(scans)):
            odometry.register_frame(*scans[number])
            pose = odometry.last_pose
            print(number / 10, *pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat(), file=out)
    navforge("report", folder, "--result", "kiss.tum", "--frame", "lidar", "--align")
    figures = json.loads((folder / "report.json").read_text())["estimates"]["kiss.tum"]
    drifts = {length: errors["drift_percent"] for length, errors in figures["relative"].items()}
    print(drifts, figures["position_m"])
    assert drifts["1000_m"] < 1
    # Rings that sweep tall walls make KISS-ICP pitch upwards, which is over 1% along one street.
    if top_deg == 2:
        assert figures["position_m"]["max"] < 10
