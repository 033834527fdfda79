"""Times that a clock measured vary between runs, so a few recordings cannot fail a gate."""

import json
import unittest
from pathlib import Path

from support import TESTDATA, simple, needs
from test_compare import TICK, CompareCase, runs

RULE = "-fail_if=flat>10%"
# Enough different multiples of the least one that they could pass for a sampler's ticks.
TIMES = {f"f{n}": n for n in range(1, 20)} | {"slow": 100_000}
SLOWER = TIMES | {"slow": 200_000}


def save(path, document):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps(document))
    return path


def trace_events(path, millis):
    return save(path, [{"ph": "X", "name": name, "tid": name, "ts": 0, "dur": length * 1000}
                       for name, length in millis.items()])


def evented(path, millis):
    profiles = [{"type": "evented", "unit": "milliseconds",
                 "events": [{"type": "O", "frame": i, "at": 0}, {"type": "C", "frame": i, "at": length}]}
                for i, length in enumerate(millis.values())]
    return save(path, {"shared": {"frames": [{"name": name} for name in millis]}, "profiles": profiles})


def waits(path, ticks):
    return simple(path, {name: 64 * count for name, count in ticks.items()}, "sync/nanoseconds", period=0)


def locks(path, nanos):
    return simple(path, {name: (1, delay) for name, delay in nanos.items()}, "contentions/count",
                  "delay/nanoseconds")


class MeasuredTimes(CompareCase):
    @needs("yajl")
    def test_a_gate_is_unsure_until_it_has_six_runs(self):
        for write in trace_events, evented, waits, locks:
            for count, status, noise, doubt in (1, 3, "unknown", "spread"), (2, 3, "unknown", "spread"), \
                                               (3, 1, "runs", None):
                with self.subTest(write.__name__, runs=count):
                    name = f"{write.__name__}{count}"
                    report = self.report(RULE, runs(f"old-{name}", write, *[TIMES] * count),
                                         runs(f"new-{name}", write, *[SLOWER] * count), status=status)
                    self.assertEqual((report["noise"], report["rules"][0]["doubt"]), (noise, doubt))

    @needs("yajl")
    def test_what_did_not_grow_passes(self):
        self.assertEqual(self.status(RULE, trace_events("old", SLOWER), trace_events("new", TIMES)), 0)

    def test_a_row_that_tripled_against_the_rest_fails_in_one_run(self):
        old = {"a": 1001, "b": 2003, "c": 3005}
        for new, status in ((old | {"a": 3100}, 1), (old | {"a": 2900}, 3), ({name: 4 * n for name, n in old.items()}, 3)):
            for rule in RULE, "-fail_if=total>10%":
                self.assertEqual(self.status(rule, locks("old", old), locks("new", new)), status, (new, rule))

    def test_the_text_says_what_to_do(self):
        text = self.cprof("-compare", RULE, waits("old", TIMES), waits("new", SLOWER)).stdout.decode()
        self.assertIn("Noise: unknown", text)
        self.assertIn("record at least three runs a side", text)

    def test_a_summary_claims_nothing_beyond_noise(self):
        text = self.cprof("-summary", "-base", waits("old", TIMES), waits("new", SLOWER)).stdout.decode()
        self.assertIn("it takes three runs a side", text)
        self.assertIn("What changed, perhaps by chance", text)
        self.assertNotIn("beyond noise", text)

    def test_ticks_without_a_period_are_still_samples(self):
        def ticks(path, counts):
            return simple(path, {name: count * TICK for name, count in counts.items()}, "wall/nanoseconds",
                          period=0)
        self.assertEqual(self.report(ticks("old", TIMES), ticks("new", SLOWER))["noise"], "sampling")

    def test_each_type_of_a_recording_has_its_own_noise(self):
        for path, noises in ((TESTDATA / "trace/go1.26.trace.gz", {"wall": "unknown", "sync": "unknown", "cpu": "sampling"}),
                             (TESTDATA / "formats/jdk25.jfr.gz", {"delay": "unknown", "contentions": "unknown", "cpu": "sampling",
                                             "alloc_space": "sampling"})):
            found = {kind: self.report(f"-sample_index={kind}", path, path)["noise"] for kind in noises}
            self.assertEqual(found, noises)


if __name__ == "__main__":
    unittest.main()
