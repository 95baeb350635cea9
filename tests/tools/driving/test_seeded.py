"""Random cars with noisy sensors, sent to random goals and into traffic."""

import pytest
from seeded_drives import (
    DATA,
    MEETINGS,
    drive,
    goal_scenario,
    meeting_scenario,
    seconds_stopped_in_lane,
    unmapped_scenario,
)

needs_maps = pytest.mark.skipif(not DATA.exists(), reason="no test data")


def missed_goals(seeds, scenario=goal_scenario):
    drives = {seed: drive(scenario(seed)) for seed in seeds}
    assert [seed for seed, done in drives.items() if done.collided] == []
    missed = {seed: done.goals["error_m"][0] for seed, done in drives.items() if not done.reached}
    print(f"{len(drives) - len(missed)} of {len(drives)} reached; missed: {missed}")
    return missed


@needs_maps
def test_a_tenth_of_the_goals():
    assert missed_goals(range(0, 500, 10)) == {}


@needs_maps
def test_all_goals():
    assert len(missed_goals(range(500))) <= 5


@needs_maps
@pytest.mark.parametrize("seed", [25, 379, 262], ids=["round a corner", "behind its start", "past a post"])
def test_with_no_map_it_keeps_clear_of_what_its_lidar_does_not_face(seed):
    assert drive(unmapped_scenario(seed, 270)).steps["clearance_m"].min() > 0.05


@needs_maps
def test_twenty_goals_with_no_map():
    assert missed_goals(range(0, 500, 25), lambda seed: unmapped_scenario(seed, 360)) == {}


# Nearly a fifth of the cars must first reverse onto ground that a lidar of 270 degrees cannot see.
@needs_maps
@pytest.mark.parametrize(("field_deg", "most_missed"), [(360, 10), (270, 110)])
def test_all_goals_with_no_map(field_deg, most_missed):
    assert len(missed_goals(range(500), lambda seed: unmapped_scenario(seed, field_deg))) <= most_missed


@pytest.mark.parametrize("kind", MEETINGS)
def test_fifty_meetings(kind):
    drives = {seed: drive(meeting_scenario(seed)) for seed in range(MEETINGS.index(kind), 200, len(MEETINGS))}
    assert [seed for seed, done in drives.items() if done.collided] == []
    assert [seed for seed, done in drives.items() if seconds_stopped_in_lane(done) > 0] == []
    # A walker may pace across the whole corridor of a route.
    for seed, done in drives.items():
        assert done.reached or (kind == "pacing" and "the route: the road is blocked" in done.message), seed
    print(f"{kind}: {sum(done.reached for done in drives.values())} reached")


@pytest.mark.parametrize("seed", [1022, 1142, 2814], ids=["goal taken", "route's end taken", "wide lane"])
def test_a_small_car_steps_aside_for_a_walker(seed):
    done = drive(meeting_scenario(seed))
    assert done.reached and seconds_stopped_in_lane(done) == 0, done.message


def test_a_hundred_meetings_with_what_creeps():
    assert [seed for seed in range(100) if not drive(meeting_scenario(seed, creeps=True)).reached] == []
