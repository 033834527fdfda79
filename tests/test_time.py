"""-time: a stretch of a recording."""

import json
import random
import unittest
from collections import Counter
from pathlib import Path

from support import TESTDATA, Case


def recording(path, samples, start=10.0):
    """Saves perf's text for (seconds, function, nanoseconds) triples."""
    Path(path).write_text("".join(
        f"shop 310 {start + at:.6f}: {period} cpu-clock: \n\t4{ord(name[0]):x}0 {name} (/srv/shop)\n\n"
        for at, name, period in samples))
    return path


class Time(Case):
    def costs(self, *args, **how):
        rows = json.loads(self.text("-top", "-format=json", "-trim=false", *args, **how))["rows"]
        return {row["name"]: row["flat"] for row in rows if row["flat"]}

    def test_bounds(self):
        path = recording("p", [(0, "a", 1), (1, "b", 2), (2, "c", 4), (90, "d", 8)])
        for stretch, names in {"1s:2s": "b", ":1s": "a", "1000ms:": "bcd", "0:1.5m": "abc",
                               "1m30s:": "d", ":": "abcd", "0.5s:2000001us": "bc"}.items():
            self.assertEqual("".join(sorted(self.costs(f"-time={stretch}", path))), names, stretch)

    def test_the_stretch_is_the_whole(self):
        path = recording("p", [(0, "a", 10**9), (1, "b", 10**9), (4, "c", 10**9)])
        text = self.text("-top", "-time=1s:3s", path)
        self.assertIn("Duration: 2s, Total samples = 1s (50.00%)", text)
        self.assertIn("time=1s:3s", text)

    def test_refusals(self):
        path = recording("p", [(0, "a", 1), (1, "b", 1)])
        for stretch, cause in {"5s": "FROM:TO", "1:2": "length of time", "2s:1s": "must end",
                               "1kb:": "length of time", "-1s:": "length of time",
                               "1.2.3s:": "length of time", "9999999999h:": "too long"}.items():
            self.refused("-top", f"-time={stretch}", path, saying=["time", cause])
        plain = "q"
        Path(plain).write_bytes(self.data("-proto", path))
        for sources in [plain], [path, plain], [plain, path]:
            self.refused("-top", "-time=:1s", *sources, saying="when each sample was taken")
        self.assertIn(b"time matched no samples", self.cprof("-top", "-time=9s:", path).stderr)

    def test_each_recording_counts_from_its_own_start(self):
        rng = random.Random(3)
        runs = [[(at / 8, rng.choice("abc"), rng.randint(1, 3)) for at in range(40)] for _ in "xy"]
        first, second = recording("x", runs[0]), recording("y", runs[1], start=500)
        for _ in range(5):
            low = rng.randrange(30)
            high = rng.randrange(low + 1, 45)
            sums = [Counter(), Counter()]
            for total, run in zip(sums, runs):
                for _, name, period in run[low:high]:
                    total[name] += period
            flag = f"-time={low / 8}s:{high / 8}s"
            self.assertEqual(self.costs(flag, first, second), sums[0] + sums[1])
            difference = {name: sums[0][name] - sums[1][name] for name in "abc"}
            self.assertEqual(self.flat(flag, "-unit=ns", first, "-base", second),
                             {name: f"{value}ns" for name, value in difference.items() if value})

    def test_what_cancels_in_the_whole_need_not_in_a_stretch(self):
        early = recording("x", [(0, "a", 5), (2, "b", 3)])
        late = recording("y", [(0, "b", 3), (2, "a", 5)])
        self.assertEqual(self.flat("-time=:1s", early, "-base", late), {"a": "5ns", "b": "-3ns"})
        self.assertEqual(self.text(early, "-base", late, stdin=b"raw\n"),
                         self.text("-raw", early, "-base", late))

    def test_normalize_scales_whole_recordings(self):
        new = recording("x", [(0, "a", 2), (2, "b", 6)])
        old = recording("y", [(0, "c", 1), (2, "c", 3)])
        self.assertEqual(self.flat("-time=1s:", "-normalize", new, "-base", old),
                         {"b": "3ns", "c": "-3ns"})

    def test_rates_are_those_of_the_stretch(self):
        old = recording("x", [(at, "a", 10**9) for at in range(5)])
        new = recording("y", [(at, "a", 10**9) for at in range(41)])
        report = json.loads(self.text("-compare", "-per_second", "-format=json", "-time=1s:3s", old, new))
        self.assertEqual((report["total"]["old"], report["total"]["new"]), (10**9, 10**9))

    def test_shell(self):
        path = recording("p", [(0, "a", 1), (1, "b", 2)])
        self.assertEqual(self.text(path, stdin=b"folded -time=1s:\ntime=:1s\nfolded\n"),
                         self.text("-folded", "-time=1s:", path)
                         + self.text("-folded", "-time=:1s", path))

    def test_waits_count_in_proportion(self):
        """One goroutine lives through a stretch once, however its waits straddle the bounds."""
        trace = TESTDATA / "trace" / "go1.26.trace.gz"
        parts = [Counter(self.costs(f"-time={stretch}", trace))
                 for stretch in (":1ms", "1ms:3333us", "3333us:")]
        self.assertEqual(sum(parts, Counter()), Counter(self.costs(trace)))
        trend = json.loads(self.text("-trend", "-slices=7", "-format=json", trace))
        self.assertEqual(sum(trend["total"]["values"]), sum(self.costs(trace).values()))
        main = self.costs("-time=1ms:3333us", "-tagfocus=goroutine=main$", trace)
        self.assertEqual(sum(main.values()), 2_333_000)


if __name__ == "__main__":
    unittest.main()
