"""Availability, outages, events and requirements, on fixes whose gaps and errors are made here."""

import json
import random
from pathlib import Path

from made_run import TRUTH, RunCase, truth_row

JAMMER = {"interference": [{"kind": "tone", "js_db": 60, "from_s": 8, "to_s": 12}]}
SUITE = Path(__file__).parents[3] / "examples/suite"


class Judged(RunCase):
    def fixes(self, times_s, east_m=lambda _: 0, sigma_m=None):
        sigmas = [] if sigma_m is None else [sigma_m] * 3
        header = TRUTH + (",sigma_east_m,sigma_north_m,sigma_up_m" if sigmas else "")
        self.write("mine.csv", header, (truth_row(t_s, (east_m(t_s), 0, 0)) + sigmas for t_s in times_s))

    def mine(self, *flags):
        return self.report("--result", "mine.csv", *flags)["estimates"]["mine.csv"]

    def checks(self, status, *flags):
        self.navforge("report", "run", "--force", *flags, status=status)
        verdict = json.loads((self.folder / "run/report.json").read_text())["requirements"]
        self.assertEqual(verdict["passed"], status == 0)
        return {check["requirement"]: (check["value"], check["passed"]) for check in verdict["checks"]}


class Outages(Judged):
    def test_a_late_start_and_a_jammer(self):
        self.make_run(surroundings=JAMMER)
        self.fixes(i / 10 for i in range(200) if 30 <= i < 85 or i >= 135)
        figures = self.mine()
        self.assert_near(figures, 1e-6, first_fix_s=3, availability_percent=60, interval_s=0.1)
        self.assert_near(figures, 1e-6, availability_after_first_fix_percent=100 * 12 / 17, outage_count=1)
        (outage,) = figures["outages"]
        self.assert_near(outage, 1e-6, from_s=8.5, to_s=13.5, recovery_s=1.5)
        self.assertEqual(outage["event"], "jammer, J/S 60 dB")
        self.assertIn("available 60.0% of the time", self.messages)
        self.assert_near(
            self.mine("--from", "10", "--to", "15"), 1e-6, first_fix_s=3.5, availability_percent=30
        )

    def test_availability_is_the_share_of_epochs_that_are_there(self):
        self.make_run()
        for seed in range(5):
            draw = random.Random(seed)
            kept = [i for i in range(200) if draw.random() < 0.8]
            self.fixes(i / 10 for i in kept)
            self.assert_near(self.mine(), 1e-6, availability_percent=len(kept) / 2)

    def test_jitter_and_a_slow_rate_are_no_outage(self):
        self.make_run()
        draw = random.Random(1)
        for times_s in (
            [i / 10 + draw.uniform(0, 0.02) for i in range(200)],
            [0.3 + 2 * i for i in range(10)],
        ):
            self.fixes(times_s)
            self.assert_near(self.mine(), 0, availability_percent=100, outage_count=0)

    def test_two_stray_fixes_are_not_a_slow_receiver(self):
        self.make_run()
        self.fixes([0, 15])
        self.assert_near(self.mine(), 1e-6, availability_percent=10, outage_count=2)

    def test_a_stated_rate_is_held_to(self):
        self.make_run(requirements={"rate_hz": 10})
        self.fixes(range(20))
        self.assert_near(self.mine(), 1e-6, availability_percent=10)

    def test_a_receiver_that_never_recovers_has_no_recovery_time(self):
        self.make_run(surroundings=JAMMER, requirements={"recovery_s": 100})
        self.fixes(range(9))
        self.assertEqual(self.checks(3, "--result", "mine.csv"), {"recovery_s": (None, False)})

    def test_a_tunnel_lasts_while_the_track_is_in_it(self):
        # The circle is at north = 50 (1 - cos(t / 5)), which is 40 at 6.85 s and 60 at 8.86 s.
        self.make_run(surroundings={"tunnels": [{"path_m": [[50, 40], [50, 60]]}]})
        (event,) = self.report()["events"]
        self.assert_near(event, 0.1, from_s=6.85, to_s=8.86)

    def test_time_to_alert_ends_with_a_warning_or_a_good_fix(self):
        self.make_run(requirements={"alert_limit_m": 5})
        times_s = [i / 10 for i in range(200)]
        for sigma_m, expected_s in ((None, 3), (1, 3), (2, 0)):
            self.fixes(times_s, lambda t_s: 6 if 2 <= t_s < 3 or 10 <= t_s < 13 else 4, sigma_m)
            self.assert_near(self.mine(), 1e-6, time_to_alert_s=expected_s)


class Requirements(Judged):
    def test_each_limit_passes_or_fails_by_itself(self):
        limits = {
            "first_fix_s": 5,
            "availability_percent": 99,
            "horizontal_p95_m": 1.9,
            "vertical_p95_m": 0.1,
        }
        self.make_run(requirements=limits | {"within_3_sigma_percent": 50})
        self.fixes(range(4, 20), lambda _: 2, 0.5)
        checks = self.checks(3, "--result", "mine.csv", "--quiet")
        failed = [name for name, (_, passed) in checks.items() if not passed]
        self.assertEqual(failed, ["horizontal_p95_m", "within_3_sigma_percent"])
        self.assertIn("Failed: mine.csv: horizontal_p95_m is 2.00, and must be at most 1.9\n", self.messages)
        self.fixes(range(4, 20), lambda _: 1, 0.5)
        self.assertEqual(len(self.checks(0, "--result", "mine.csv")), 5)

    def test_the_start_counts_against_availability_unless_it_has_its_own_limit(self):
        self.make_run(requirements={"availability_percent": 99})
        self.fixes(range(4, 20))
        self.assertEqual(self.checks(3, "--result", "mine.csv"), {"availability_percent": (80, False)})

    def test_nothing_to_judge_is_a_failure(self):
        self.make_run(requirements={"horizontal_max_m": 100})
        self.assertEqual(self.checks(3), {"horizontal_max_m": (None, False)})
        self.make_run(requirements={"horizontal_max_m": 100, "estimates": "fused.csv"})
        self.fixes(range(20))
        self.assertEqual(self.checks(3, "--result", "mine.csv"), {"horizontal_max_m": (None, False)})

    def test_they_do_not_make_another_run(self):
        self.simulate(duration_s=1, gps={})
        plain = self.report()["run_id"]
        self.navforge(
            "run", "scenario.json", "-o", "run", "--force", '--set=/requirements={"first_fix_s": 1}'
        )
        self.assertEqual(self.report()["run_id"], plain)


class Suite(Judged):
    def test_every_scenario_is_judged(self):
        for scenario in sorted(SUITE.glob("*.json")):
            with self.subTest(scenario.stem):
                self.navforge("run", str(scenario), "-o", "run", "--force")
                self.navforge("receive", "run", "-o", "run", "--force")
                self.assertTrue(self.checks(0)["first_fix_s"][1])
