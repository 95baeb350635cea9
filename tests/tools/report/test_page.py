"""The page as Chromium lays it out."""

import json
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any, ClassVar

from browser import ISOLATED, Browser
from made_drive import DRIVE, GOALS, PLANS, make_drive
from made_run import TRUTH, RunCase, cannot_run, need_program, truth_row

HELPERS = (Path(__file__).parent / "read_canvas.js").read_text()


class Page(RunCase):
    started: ClassVar[list[Browser]] = []

    def show(self, width_px: int = 1280) -> Browser:
        if not self.started:
            need_program(self, "chromium")
            if subprocess.run([*ISOLATED, "true"], capture_output=True, check=False).returncode:
                cannot_run(self, "private namespaces are unavailable")
            profile = self.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            self.started.append(Browser(Path(profile)))
            self.started[0].call("Runtime.enable")
            self.addClassCleanup(self.started[0].close)
        browser, page = self.started[0], self.folder / "run/report.html"
        browser.open(page, width_px)
        self.assertEqual(browser.seen("Log.entryAdded") + browser.seen("Runtime.exceptionThrown"), [])
        requests = {sent["request"]["url"] for sent in browser.seen("Network.requestWillBeSent")}
        self.assertEqual(requests - {"data:,"}, {page.as_uri()})
        self.assertLessEqual(browser.evaluate("document.documentElement.scrollWidth"), width_px)
        self.assertNotRegex(browser.evaluate("document.body.innerText"), r"\b(NaN|undefined|null|Infinity)\b")
        browser.evaluate(HELPERS)
        return browser

    def texts(self, selector: str) -> Any:
        return self.started[0].evaluate(
            f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)"
        )

    def assert_extent(self, script: str, expected: list[float], delta: float) -> None:
        drawn = self.started[0].evaluate(script)
        for value, wanted in zip(drawn, expected, strict=True):
            self.assertAlmostEqual(value, wanted, delta=delta, msg=f"{script} is {drawn}")

    def assert_drawn(self, title: str, series: str, expected: list[float], delta: float) -> None:
        self.assert_extent(f"seriesExtent('{title}', '{series}')", expected, delta)

    def test_a_simulated_run_has_every_section_at_any_width(self) -> None:
        trajectory = {"speed_mps": 10, "segments": [{"duration_s": 2, "turn_deg": 10}]}
        channels = [{"name": "ch0", "sample_rate_hz": 2600000}]
        self.simulate(
            trajectory=trajectory, channels=channels, imus=[{"model": "consumer"}], gps={}, odometer={}
        )
        self.report()
        for width_px in (380, 800, 1280):
            browser = self.show(width_px)
            x_px, y_px = browser.evaluate(
                "[chartOf('Track').scales.x, chartOf('Track').scales.y]"
                ".map(scale => scale.getPixelForValue(1) - scale.getPixelForValue(0))"
            )
            self.assertAlmostEqual(x_px / y_px, -1, delta=1e-3, msg="the track's axes differ in scale")
        self.assertEqual(
            self.texts("nav a"), ["Summary", "Track", "Errors", "Sky", "Channels", "IMU", "Odometer", "GPS"]
        )
        self.assertEqual(browser.evaluate("labelsOf('Allan deviation', 'x')"), ["0.001", "0.01", "0.1", "1"])
        # Of the charts in which some series leaves a mark.
        titles = browser.evaluate(
            "Object.values(Chart.instances).filter(chart => {"
            "  const drawn = pixelsOf(chart);"
            "  chart.data.datasets = [];"
            "  chart.update();"
            "  return pixelsOf(chart).some((pixel, i) => pixel !== drawn[i]);"
            "}).map(chart => chart.canvas.ariaLabel).join()"
        )
        for title in (
            "Track",
            "East error",
            "Sky plot",
            "C/N0",
            "Spectrum",
            "Histogram",
            "Gyro",
            "Allan",
            "Wheel",
        ):
            self.assertIn(title, titles)

    def test_errors_and_bounds_are_drawn_to_scale(self) -> None:
        self.make_run()
        # One spike among far more rows than there are pixels.
        rows = ([*truth_row(i / 500, (4 if i == 4321 else -1, 0, 0)), 1] for i in range(10001))
        self.write("run/fused.csv", TRUTH + ",sigma_east_m", rows)
        self.report()
        self.show()
        self.assert_drawn("East error", "", [0, 20, -1, 4], 0.15)
        self.assert_drawn("East error", "±3\N{GREEK SMALL LETTER SIGMA}", [0, 20, -3, 3], 0.15)
        self.assert_drawn("Track", "truth", [-37.8, 50, 0, 100], 0.5)

    def test_a_failure_comes_first_and_events_and_buildings_are_drawn_where_they_are(self) -> None:
        around = {
            "interference": [{"kind": "tone", "js_db": 60, "from_s": 8, "to_s": 12}],
            "buildings": [{"position_m": [10, 50], "size_m": [20, 30, 10]}],
        }
        self.make_run(surroundings=around, requirements={"first_fix_s": 1, "recovery_s": 1})
        self.write("run/fused.csv", TRUTH, (truth_row(i / 10) for i in range(200) if not 80 <= i < 140))
        self.navforge("report", "run", status=3)
        self.show()
        self.assertEqual(self.texts("main > p")[0], "Failed: 1 of 2 checks.")
        self.assertEqual(self.texts("td")[:5], ["FAIL", "fused.csv", "recovery_s", "≤ 1", "2.00"])
        for title in ("Horizontal error", "East error", "Speed"):
            self.assert_extent(f"layerExtent('{title}', 'events').slice(0, 2)", [8, 12], 0.15)
        self.assert_extent("layerExtent('Track', 'buildings')", [0, 20, 35, 65], 0.5)

    def test_the_spectrogram_shows_a_tone_when_and_where_it_is(self) -> None:
        tone = {"kind": "tone", "js_db": 50, "frequency_hz": 1575.92e6, "from_s": 0.2, "to_s": 0.6}
        self.simulate(duration_s=1, channels=[{"sample_rate_hz": 2e6}], surroundings={"interference": [tone]})
        self.report()
        self.show()
        strong = "i => pixels[i] >>> 24 > 200 && (pixels[i] & 255) < 60"
        script = f"(chart => (pixels => extentOf(chart, {strong}, 0))(pixelsOf(chart)))"
        self.assert_extent(f"{script}(chartOf('Spectrogram of ch0'))", [0.2, 0.6, 0.5, 0.5], 0.04)

    def test_pointing_at_a_chart_names_the_nearest_value(self) -> None:
        make_drive(self)
        self.report()
        browser = self.show()
        x_px, y_px = browser.evaluate(
            "const {canvas, scales, tooltip} = chartOf('Map and paths');"
            "const corner = canvas.getBoundingClientRect();"
            "[corner.x + scales.x.getPixelForValue(10), corner.y + scales.y.getPixelForValue(1)]"
        )
        browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=x_px, y=y_px)
        # Chart.js takes the event at the next frame.
        browser.call("Runtime.evaluate", expression="new Promise(requestAnimationFrame)", awaitPromise=True)
        lines = browser.evaluate("tooltip.body.flatMap(part => part.lines)")
        self.assertEqual(lines, ["goal 2 10, 1"])

    def test_a_filters_start_does_not_flatten_the_chart(self) -> None:
        self.make_run()
        rows = ([*truth_row(i / 10, (90 if i < 10 else 1, 0, 0)), 100 if i < 10 else 1] for i in range(200))
        self.write("run/fused.csv", TRUTH + ",sigma_east_m", rows)
        self.assert_near(self.report()["estimates"]["fused.csv"]["east_m"], 1e-3, max=90)
        labels = self.show().evaluate("labelsOf('East error', 'y')")
        self.assertEqual([labels[0], labels[-1]], ["-5", "5"])

    def test_gaps_and_lone_epochs_show(self) -> None:
        self.make_run()
        rows = [truth_row(i / 10, (1, 0, 0)) for i in [*range(50), *range(150, 200)]]
        self.write("run/fused.csv", TRUTH, [*rows[:50], truth_row(10, (3, 0, 0)), *rows[50:]])
        self.report()
        inked = self.show().evaluate(
            "[[2.5, 1], [7.5, 1], [7.5, 2], [10, 3], [12.5, 1], [17.5, 1]].map(([t_s, error_m]) => {"
            "  const {ctx, scales} = chartOf('East error');"
            "  const [x, y] = [scales.x.getPixelForValue(t_s), scales.y.getPixelForValue(error_m)];"
            "  const [red, , blue] = ctx.getImageData(x, y, 1, 1).data;"
            "  return blue > red + 50;"
            "})"
        )
        self.assertEqual(inked, [True, False, False, True, False, True])

    def test_a_dark_screen_has_its_colours_and_paper_has_the_light_ones(self) -> None:
        make_drive(self)
        self.report()
        browser = self.show()
        browser.call(
            "Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark"}]
        )
        self.addCleanup(browser.call, "Emulation.setEmulatedMedia", features=[])
        self.show()
        floors = (
            "[0x181e27, 0xffffff].map(c => pixelsOf(chartOf('Map and paths')).some(p => hasColour(p, c)))"
        )
        browser.evaluate(f"addEventListener('beforeprint', () => window.printed = {floors})")
        self.assertEqual(browser.evaluate(floors), [True, False])
        browser.call("Page.printToPDF")
        self.assertEqual(browser.evaluate("printed"), [False, True])
        self.assertEqual(browser.evaluate(floors), [True, False])

    def test_the_page_does_not_grow_with_the_rows_and_credits_its_library(self) -> None:
        self.make_run()
        draw = random.Random(1)
        sizes = []
        for rate_hz in (500, 2000):
            rows = (truth_row(i / rate_hz, (draw.gauss(0, 1), 0, 0)) for i in range(20 * rate_hz))
            self.write("run/fused.csv", TRUTH, rows)
            self.report()
            sizes.append((self.folder / "run/report.html").stat().st_size)
        self.assertLess(sizes[1], 1.1 * sizes[0])
        self.assertRegex(
            (self.folder / "run/report.html").read_text(), r"Chart.js Contributors\s+.*MIT License"
        )

    def test_a_drive_that_never_started_is_shown(self) -> None:
        make_drive(self)
        manifest = json.loads((self.folder / "run/manifest.json").read_text())
        self.write("run/manifest.json", json.dumps({**manifest, "to_s": 0}))
        for name, header in {"truth": TRUTH, "drive": DRIVE, "plans": PLANS, "goals": GOALS}.items():
            self.write(f"run/{name}.csv", header)
        self.report()
        self.show()
        self.assertIn("no pose", self.texts("dd"))

    def test_a_drive_is_drawn_on_its_map(self) -> None:
        make_drive(self)
        self.report()
        self.show()
        self.assert_extent("wallExtent('Map and paths')", [4.5, 5, -1.5, -1], 0.03)
        for series, extent in {
            "driven": [0, 9.98, 0, 0],
            "planned": [0, 10, -0.3, 0.1],
            "obstacle": [2.8, 8.2, 0.8, 3],
            "its trail": [8, 8, 1, 1.9],
        }.items():
            self.assert_drawn("Map and paths", series, extent, 0.03)

    def test_a_users_text_stays_text(self) -> None:
        name = "<img src=x onerror='document.title=1'>&amp;.csv"
        closing = "</script><!--<script>{data}"
        make_drive(self)
        self.write("run/goals.csv", GOALS, [[1, 6, 6, 0, 0, name, "", ""], [2, 7, 7, 0, 0, closing, "", ""]])
        self.write(name, TRUTH, [truth_row(1), truth_row(2)])
        self.assertIn(name, self.report("--result", name)["estimates"])
        self.show()
        self.assertEqual(self.texts("img"), [])
        self.assertEqual(self.texts("td").count(name), 3)
        self.assertIn(closing, self.texts("td"))
