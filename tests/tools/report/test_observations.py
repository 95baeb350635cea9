"""`report --observations`, on RINEX files and a satellites.csv that are both made from one formula."""

import math
import random

from made_run import RunCase

LIGHT_MPS = 299_792_458
HZ = {f"G{prn:02}": 1575.42e6 for prn in range(1, 9)} | {
    f"R{k + 4:02}": 1602e6 + k * 562.5e3 for k in range(-3, 4)
}
SIGNALS = {"G": "gps_l1ca", "R": "glonass_g1"}
COLUMNS = (
    "t_s,channel,satellite,signal,azimuth_deg,elevation_deg,pseudorange_m,carrier_cycles,doppler_hz,cn0_dbhz"
)
HEADER = [
    ("     3.04           OBSERVATION DATA    M", "RINEX VERSION / TYPE"),
    ("G    4 C1C L1C D1C S1C", "SYS / # / OBS TYPES"),
    ("R    4 C1C L1C D1C S1C", "SYS / # / OBS TYPES"),
    ("", "END OF HEADER"),
]


def truth(satellite, t_s, clock_m=0.0, clock_mps=0.0):
    """Code, carrier, Doppler and C/N0."""
    prn, wavelength_m = int(satellite[1:]), LIGHT_MPS / HZ[satellite]
    range_m = 2.2e7 + 200 * (prn - 4) * t_s + 20 * math.sin(t_s / 2 + prn) + clock_m
    rate_mps = 200 * (prn - 4) + 10 * math.cos(t_s / 2 + prn) + clock_mps
    return [range_m, range_m / wavelength_m, -rate_mps / wavelength_m, 38 + prn]


class Observations(RunCase):
    def setUp(self):
        super().setUp()
        self.make_run(channels=[{"signals": list(SIGNALS.values()), "sample_rate_hz": 50e6}])
        rows = (
            [i / 10, "ch0", name, SIGNALS[name[0]], 0, 45, *truth(name, i / 10)]
            for i in range(200)
            for name in HZ
        )
        self.write("run/satellites.csv", COLUMNS, rows)

    def scored(self, errors=lambda *_: (0, 0, 0, 0), flagged=(), day=1):
        """The receiver's clock is 5 ms ahead and drifts, and its epochs fall between the truth's rows."""
        lines = [f"{text:60}{label}" for text, label in HEADER]
        for epoch in range(76):
            stamp_s = 0.53 + epoch / 4
            clock_m = 5e-3 * LIGHT_MPS + 100 * stamp_s
            lines.append(f"> 2022 01 {day:02} 02 00{24 + stamp_s:11.7f}  0{len(HZ):3}")
            for name in HZ:
                values = truth(name, stamp_s - clock_m / LIGHT_MPS, clock_m, 100)
                fields = [f"{a + b:14.3f}" for a, b in zip(values, errors(name, epoch), strict=True)]
                lock = "1" if (name, epoch) in flagged else " "
                lines.append(f"{name}{fields[0]}  {fields[1]}{lock} {fields[2]}  {fields[3]}")
        self.write("mine.obs", "\n".join(lines))
        return self.report("--observations", "mine.obs")["observations"]["mine.obs"] if day == 1 else None

    def test_the_receivers_clock_is_no_error(self):
        figures = self.scored()
        self.assertEqual((figures["epochs"], figures["left_out"]), (76, 0))
        for signal in SIGNALS.values():
            errors = figures["signals"][signal]
            self.assertLess(max(errors[key]["max"] for key in ("code_m", "carrier_step_m")), 0.002)
            self.assertLess(errors["doppler_hz"]["max"], 0.05)
            self.assertEqual(errors["slips"], 0)

    def test_noise_is_measured_at_its_size(self):
        draw = random.Random(3)
        figures = self.scored(
            lambda *_: (draw.gauss(0, 2), 77 + draw.gauss(0, 0.02), draw.gauss(0, 0.5), -1.5)
        )
        errors = figures["signals"]["gps_l1ca"]
        for key, expected in {
            "code_m": 2,
            "carrier_step_m": 0.02 * 0.1903 * 2**0.5,
            "doppler_hz": 0.5,
        }.items():
            self.assertAlmostEqual(errors[key]["rms"] / expected, 1, delta=0.1, msg=key)
        self.assert_near(errors["cn0_db"], 1e-6, mean=-1.5)

    def test_an_outlier_and_slips_stay_with_their_satellites(self):
        def errors(name, epoch):
            cycles = {"G02": 0.5 * (epoch >= 10), "G05": -3 * (epoch >= 40)}.get(name, 0)
            return 150 * (name == "G07" and epoch == 5), cycles, 0, 0

        found = self.scored(errors, flagged=[("G05", 40)])["signals"]["gps_l1ca"]
        self.assert_near(found["code_m"], 0.01, max=150, p99=0)
        self.assert_near(found, 0, slips=2, unflagged_slips=1)
        self.assertLess(found["carrier_step_m"]["max"], 0.002)

    def test_refusals(self):
        self.scored(day=2)
        self.assert_refused("has no observation of a satellite in view", "run", "--observations", "mine.obs")
        self.assert_refused("not a RINEX observation file", "run", "--observations", "run/truth.csv")
        self.make_run()
        self.assert_refused("needs a channel", "run", "--observations", "mine.obs")


class Received(RunCase):
    def test_the_receivers_own_file(self):
        turn = {"speed_mps": 15, "segments": [{"duration_s": 16, "turn_deg": 60}]}
        self.simulate(
            trajectory=turn, clock={"model": "tcxo"}, channels=[{"sample_rate_hz": 2.6e6}], observables={}
        )
        self.navforge("receive", "run", "--ephemeris", "run/sky.nav", "-o", "run")
        errors = self.report("--observations", "run/received.obs")["observations"]["received.obs"]["signals"]
        self.assertLess(errors["gps_l1ca"]["code_m"]["rms"], 2)
        self.assertLess(errors["gps_l1ca"]["carrier_step_m"]["rms"], 0.005)
        self.assertLess(abs(errors["gps_l1ca"]["cn0_db"]["mean"]), 2)
