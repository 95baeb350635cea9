"""One building in each format, as the lidar and the car meet it."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from sky_runs import DATA, navforge, refusal, run

# On the equator a degree is 111,319.49 m of longitude and 110,574.27 m of latitude.
CORNERS = [(east / 111_319.49, north / 110_574.27) for east, north in ((10, -5), (20, -5), (20, 5), (10, 5))]
TAGS = "<tag k='building' v='yes'/><tag k='height' v='4 m'/>"
# As an editor may save it: negative numbers, and the way before its nodes.
OSM = "<osm version='0.6'><way id='-9'>{}</way>{}</osm>".format(
    "".join(f"<nd ref='{-i}'/>" for i in (1, 2, 3, 4, 1)) + TAGS,
    "".join(f"<node id='{-1 - i}' lon='{lon:.7f}' lat='{lat:.7f}'/>" for i, (lon, lat) in enumerate(CORNERS)),
)


def kml(mode, altitude_m):
    positions = " ".join(f"{lon:.9f}, {lat:.9f}, {altitude_m}" for lon, lat in [*CORNERS, CORNERS[0]])
    ring = (
        f"<outerBoundaryIs><LinearRing><coordinates>{positions}</coordinates></LinearRing></outerBoundaryIs>"
    )
    return f"<kml><Placemark><Polygon><altitudeMode>{mode}</altitudeMode>{ring}</Polygon></Placemark></kml>"


def ranges_m(file, origin, **lidar):
    keys = {
        "duration_s": 0.06,
        "origin": origin,
        "world": {},
        "surroundings": {"buildings": [{"file": file}]},
    }
    folder = run(keys | {"lidar": {"noise_m": 0, "dropout_percent": 0} | lidar})
    return np.genfromtxt(folder / "lidar.csv", delimiter=",", skip_header=1, ndmin=2)[0, 1:]


# The sea at 0 N, 0 E is 17.2 m above the ellipsoid, so all three roofs are about 4 m up.
@pytest.mark.parametrize(
    ("name", "text"),
    [("a.osm", OSM), ("a.kml", kml("relativeToGround", 4)), ("b.KML", kml("absolute", 36.8))],
)
def test_the_lidar_sees_the_wall_and_over_the_roof(name, text):
    Path(name).write_text(text)
    origin = {"lat_deg": 0, "lon_deg": 0, "height_m": 50, "heading_deg": 90}
    beams = {"beams": 3, "field_deg": 40}
    slant_m = 10 / math.cos(math.radians(20))
    assert ranges_m(name, origin, position_m=[0, 0, 3.4], **beams) == pytest.approx(
        [slant_m, 10, slant_m], abs=0.02
    )
    assert np.isinf(ranges_m(name, origin, position_m=[0, 0, 4.2], **beams)).all()


@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("Helsinki.osm.pbf", {"lat_deg": 60.16882, "lon_deg": 24.9465, "height_m": 25}),
        ("tsim_sha_tsui/buildings.kml", {"lat_deg": 22.3012, "lon_deg": 114.179, "height_m": 6}),
    ],
)
def test_a_real_town_surrounds_a_street(name, origin):
    if not (DATA / "town" / name).exists():
        pytest.skip(f"{name} is absent; set NAVFORGE_TEST_DATA")
    found_m = ranges_m(str(DATA / "town" / name), origin, field_deg=360, max_range_m=200)
    assert np.isfinite(found_m).mean() > 0.5


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.osm", OSM[:-30], "cannot be read as OpenStreetMap"),
        ("a.osm", OSM.replace("building", "landuse"), "with the tag building"),
        ("a.osm.pbf", OSM, "cannot be read as OpenStreetMap"),
        ("a.kml", kml("absolute", 9)[:-9], "the XML is broken"),
        ("a.kmz", "PK", "unpack it first"),
        ("a.kml", kml("clampToGround", 0), "default_height_m"),
    ],
)
def test_a_bad_file_is_refused(name, text, message):
    Path(name).write_text(text)
    assert message in refusal({"surroundings": {"buildings": [{"file": name}]}})


@pytest.mark.parametrize("lidar", [{}, None])
def test_the_car_goes_round_a_building_that_it_sees_and_hits_one_that_it_does_not(lidar):
    keys = {
        "version": 1,
        "imus": [{"model": "automotive"}],
        "gps": {},
        "world": {},
        "lidar": lidar,
        "surroundings": {"buildings": [{"position_m": [50, 0], "size_m": [20, 20, 30]}]},
        "mission": {"route": [[0, 0], [100, 0]], "max_speed_mps": 8},
    }
    Path("drive.json").write_text(json.dumps(keys))
    said = navforge("drive", "drive.json", "-o", "run", status=1 if lidar is None else 0).stderr.decode()
    truth = np.genfromtxt("run/truth.csv", delimiter=",", names=True)
    if lidar is None:
        assert "collision with a wall" in said
        assert 35 < truth["east_m"].max() < 40
    else:
        assert abs(truth["north_m"][abs(truth["east_m"] - 50) < 10]).min() > 10.5


@pytest.mark.parametrize(("beam_m", "hits"), [(0.8, True), (4, False)])
def test_the_car_hits_a_low_beam_and_passes_under_a_high_one(beam_m, hits):
    corners = [f"v {x} {y} {z}" for z in (beam_m, beam_m + 1) for x, y in ((0, -5), (1, -5), (1, 5), (0, 5))]
    faces = ["f 1 2 3 4", "f 5 6 7 8", "f 1 2 6 5", "f 2 3 7 6", "f 3 4 8 7", "f 4 1 5 8"]
    Path("beam.obj").write_text("\n".join(corners + faces))
    keys = {
        "version": 1,
        "surroundings": {"buildings": [{"file": "beam.obj", "position_m": [20, 0]}]},
        "mission": {"manual": [{"duration_s": 10, "speed_mps": 3}]},
    }
    Path("drive.json").write_text(json.dumps(keys))
    assert (b"collision" in navforge("drive", "drive.json", "-o", "run", status=int(hits)).stderr) == hits
