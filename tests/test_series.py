"""-trend and -breakdown."""

import csv
import io
import json
import math
import random
import unittest
from pathlib import Path

from support import Case, Profile, needs, simple
from test_time import recording
from test_watch import Watching, heap

MB, TICK = 1 << 20, 10**7


def snapshot(path, sizes, kind="inuse_space/bytes", second=None, seconds=0):
    profile = Profile(kind, seconds=seconds)
    for name, size in sizes.items():
        profile.add(f"main {name}", size)
    return (profile if second is None else profile.set(9, (1_700_000_000 + second) * 10**9)).save(path)


def drawn(path, rng, samples, factors=None, spread=0.0):
    """A CPU profile of 30 functions. `spread` is how much each differs between equal runs."""
    profile = Profile("samples/count", "cpu/nanoseconds", seconds=30, period=TICK)
    for n in range(30):
        mean = samples / 4 / (n + 1) * (factors or {}).get(f"f{n}", 1) * rng.lognormvariate(0, spread)
        count = max(round(rng.gauss(mean, math.sqrt(mean))), 0)
        profile.add(f"main f{n}", count, count * TICK)
    return profile.save(path)


class Series(Case):
    def report(self, *args):
        return json.loads(self.text("-format=json", *args))

    def verdicts(self, *args):
        return {row["name"]: row["verdict"] for row in self.report("-trend", *args)["rows"]}

    def outliers(self, *args):
        groups = self.report("-breakdown=source", *args)["groups"]
        return {group["name"]: group["outlier"]["name"] for group in groups if group["outlier"]}


class Trend(Series):
    def test_shapes(self):
        shapes = {"grows": lambda n: 2 + 3 * n, "grows_late": lambda n: 5 + 4 * max(n - 5, 0),
                  "grows_faster": lambda n: 1.7**n, "shrinks": lambda n: 50 - 4 * n,
                  "rose": lambda n: 10 if n < 6 else 60, "rose_early": lambda n: min(10 * n, 50),
                  "fell": lambda n: 70 if n < 6 else 10, "steady": lambda n: 400,
                  "varies": lambda n: 100 + 90 * (n % 4)}
        for n in range(12):
            snapshot(f"d/{n}", {name: int(size(n) * MB) for name, size in shapes.items()})
        verdicts = self.verdicts("d")
        self.assertEqual(verdicts, {name: name.split("_")[0] for name in shapes})
        self.assertEqual(list(verdicts)[:3], ["grows_faster", "grows", "grows_late"])

    def sampled_leak(self, count):
        for n, cache in enumerate([40, 80, 35, 85, 45][:count]):
            profile = Profile("inuse_objects/count", "inuse_space/bytes", period=MB // 2)
            for name, size in ("leak", 2 + 3 * n), ("cache", cache), ("table", 20):
                profile.add(f"main {name}", size * 1024, size * MB)
            profile.save(f"{count}/{n}")
        return str(count)

    def test_a_sampled_leak_in_few_profiles(self):
        for count, verdict in (3, "unsure"), (4, "grows"), (5, "grows"):
            self.assertEqual(list(self.verdicts(self.sampled_leak(count)).items()),
                             [("leak", verdict), ("cache", "varies"), ("table", "steady")])
        self.assertIn("1 row may grow; more points would tell.", self.text("-trend", "3"))

    def test_a_burst_at_the_end_is_no_suspect(self):
        for n, size in enumerate([1, 1, 1, 1, 1, 1, 1, 90]):
            snapshot(f"d/{n}", {"f": size * MB})
        self.assertEqual(self.report("-trend", "d")["finding"], "No row grows beyond noise.")

    def test_rows_that_grow_are_counted_beyond_those_shown(self):
        for n in range(8):
            snapshot(f"d/{n}", {f"f{row}": (n + row) * MB for row in range(40)})
        self.assertIn(" 40 rows grow.", self.text("-trend", "d"))

    def test_order_and_rate(self):
        for name, second, size in ("a", 600, 41), ("b", 0, 1), ("c", 150, 11):
            snapshot(f"timed/{name}", {"f": size * MB}, second=second)
        [row] = self.report("-trend", "timed")["rows"]
        self.assertEqual((row["values"], row["first"], row["last"]), ([MB, 11 * MB, 41 * MB], MB, 41 * MB))
        self.assertAlmostEqual(row["rate"], MB / 15, 3)
        self.assertRegex(self.text("-trend", "timed"), r"per minute.*\n.*\n +1MB +41MB +\+4MB  ▁▃█ +grows +f\n")
        for n in 10, 9, 100:
            snapshot(f"named/run{n}.pb", {"f": n}, second=n if n < 100 else None)
        self.assertEqual(self.report("-trend", "named")["rows"][0]["values"], [9, 10, 100])

    def test_a_counter_is_judged_by_its_rate_across_a_restart(self):
        for n in range(12):
            age = n if n < 8 else n - 7
            faster = sum(range(n - age + 1, n + 1))
            snapshot(f"d/{n}", {"even": 60 * age * MB, "faster": 10 * faster * MB}, "alloc_space/bytes", 60 * n)
        report = self.report("-trend", "d")
        self.assertEqual([(row["name"], row["verdict"]) for row in report["rows"]],
                         [("faster", "grows"), ("even", "steady")])
        self.assertEqual((report["rows"][1]["rate"], report["rows"][1]["rates"]), (MB, [MB] * 11))

    def test_longer_runs_are_no_growth(self):
        for n in range(1, 9):
            snapshot(f"d/{n}", {"f": 1000 * n}, "cpu/milliseconds", seconds=10 * n)
        self.assertEqual(self.verdicts("d"), {"f": "steady"})

    def test_a_small_leak_is_kept_and_units_may_differ(self):
        for n in range(8):
            unit, size = ("bytes", 1024) if n % 2 else ("kb", 1)
            snapshot(f"d/{n}", {"leak": 50 * n * size, "tiny": size, "big": size << 20}, f"space/{unit}")
        report = self.report("-trend", "d")
        self.assertEqual(([row["name"] for row in report["rows"]], report["omitted"]), (["leak", "big"], 1))
        self.assertEqual(report["rows"][0]["values"], [50 * 1024 * n for n in range(8)])

    def test_slices_equal_stretches(self):
        rng = random.Random(2)
        path = recording("p", [(at / 10, rng.choice("ab"), rng.randint(1, 9)) for at in range(81)])
        for row in self.report("-trend", "-slices=4", "-focus=a$", path)["rows"]:
            stretches = ":2s", "2s:4s", "4s:6s", "6s:"
            self.assertEqual([f"{value}ns" for value in row["values"]],
                             [self.flat(f"-time={each}", path)[row["name"]] for each in stretches])
        points = self.report("-trend", "-slices=2", "-time=2s:6s", path)["points"]
        self.assertEqual([point["time_nanos"] for point in points], [2 * 10**9, 4 * 10**9])

    def test_formats_and_refusals(self):
        paths = [snapshot(name, {"=f|`": size}) for name, size in (("a", 2**60 + 1), ("b", 7))]
        table = list(csv.DictReader(io.StringIO(self.text("-trend", "-format=csv", *paths))))
        self.assertEqual([(row["name"], row["a"], row["b"], row["verdict"]) for row in table],
                         [(name, str(2**60 + 1), "7", "unsure") for name in ("", "'=f|`")])
        self.assertIn("| unsure | `` =f\\|` `` |", self.text("-trend", "-format=markdown", *paths))
        self.assertEqual(self.text(*paths, stdin=b"trend\n"), self.text("-trend", *paths))
        self.refused("-trend", "a", saying="several profiles")
        self.refused("-trend", "-slices=0", recording("p", [(0, "a", 1)]), saying="slices")

    def test_equal_programs_raise_few_alarms(self):
        rng, alarms = random.Random(1), 0
        for trial in range(40):
            count, spread = rng.choice([4, 8, 20]), rng.choice([0, 0.1])
            paths = [drawn(f"{trial}/{n}", rng, 3000, spread=spread) for n in range(count)]
            alarms += bool(set(self.verdicts(*paths).values()) - {"steady", "varies"})
        self.assertLessEqual(alarms, 2)


class Rounds(Watching):
    @needs("curl")
    def test_many_rounds_are_thinned_evenly(self):
        url = self.serve(heap(n) for n in range(1, 301))
        lines = self.text("-trend", "-format=json", "-watch=0", "-rounds=300", url).splitlines()
        first, last = (json.loads(lines[at])["rows"][0] for at in (0, -1))
        self.assertEqual((len(lines), first["values"], last["verdict"]), (300, [1], "grows"))
        values = last["values"]
        self.assertEqual((len(values), values[0], values[-1]), (240, 1, 300))
        self.assertLessEqual(max(b - a for a, b in zip(values, values[1:])), 2)

    def test_a_watched_folder_is_a_series_already(self):
        for n in range(3):
            snapshot(f"d/{n}", {"f": n + 1})
        done = self.cprof("-trend", "-watch=0", "-rounds=2", "d")
        self.assertEqual((done.stdout, done.stderr), (2 * self.data("-trend", "d"), b""))


class Breakdown(Series):
    def routes(self, count):
        profile = Profile("samples/count", "cpu/milliseconds").add("main idle", 1, 7)
        for n in range(count):
            profile.add("main f", 2, 10 * (n + 1), route=f"/r{n}").add("main g", 1, 4, route=f"/r{n}")
        return profile.save("p")

    def test_columns_and_the_rest(self):
        report = self.report("-breakdown=route", "-groups=2", self.routes(5))
        self.assertEqual([(group["name"], group["total"], group["count"]) for group in report["groups"]],
                         [("/r4", 54, 1), ("/r3", 44, 1), ("(4 others)", 79, 4)])
        self.assertEqual({row["name"]: row["values"] for row in report["rows"]},
                         {"f": [50, 40, 60], "g": [4, 4, 12], "idle": [0, 0, 7]})
        rows = self.report("-breakdown=route", "-groups=2", "-mean", "-focus=f", "p")["rows"]
        self.assertEqual((rows[0]["values"], rows[0]["total"]), ([25, 20, 10], 15))
        rows = self.report("-breakdown=route", "-cum", "p")["rows"]
        self.assertEqual((rows[0]["name"], rows[0]["values"]), ("main", [54, 44, 34, 24, 14, 7]))

    def test_it_reads_well_for_3000_groups(self):
        lines = self.text("-breakdown=route", self.routes(3000)).splitlines()
        self.assertLessEqual((len(lines), max(map(len, lines))), (20, 120))
        self.assertRegex("\n".join(lines), r"/r2999 .*\(2997 others\)")

    def test_formats_and_refusals(self):
        path = self.routes(2)
        self.assertEqual(self.text("-breakdown=route", "-format=csv", "-focus=f", path),
                         "name,group,value,group_total,unit,outlier\n"
                         "f,/r1,20,20,milliseconds,false\nf,/r0,10,10,milliseconds,false\n")
        self.assertIn("| all | `/r1` | `/r0` | `(none)` | name |",
                      self.text("-breakdown=route", "-format=markdown", path))
        self.assertEqual(self.text(path, stdin=b"breakdown route\n"), self.text("-breakdown=route", path))
        self.refused("-breakdown=rout", path, saying=["'rout'", "source, route"])

    def test_outliers_do_not_hide_each_other(self):
        rng = random.Random(7)
        odd = {3: {"f5": 4}, 4: {"f5": 4}, 5: {"f5": 5}, 9: {"f1": 0.1}}
        for n in range(16):
            drawn(f"d/{n}", rng, {0: 30, 1: 40000}.get(n, 4000), odd.get(n), spread=0.03)
        self.assertEqual(self.outliers("d"), {"d/3": "f5", "d/4": "f5", "d/5": "f5", "d/9": "f1"})
        self.assertEqual(self.outliers("d/2", "d/3", "d/6"), {"d/3": "f5"})
        self.assertEqual(self.outliers("d/2", "d/3"), {})
        self.assertRegex(self.text("-breakdown=source", "d"), r"\n\* d/9: \d\.\d% is in f1, against 1\d")

    def test_one_more_goroutine_is_no_outlier(self):
        for n in range(8):
            simple(f"d/{n}", {"serve": 20 + (n == 2), "poll": 5, "send": 200 * (n == 6)}, "goroutine/count")
        self.assertEqual(self.outliers("d"), {"d/6": "send"})

    def test_equal_programs_raise_few_alarms(self):
        rng, alarms = random.Random(1), 0
        for trial in range(40):
            count, spread = rng.choice([3, 8, 20]), rng.choice([0, 0.1])
            for n in range(count):
                drawn(Path(str(trial), str(n)), rng, rng.randrange(500, 9000), spread=spread)
            alarms += bool(self.outliers(trial))
        self.assertLessEqual(alarms, 2)


if __name__ == "__main__":
    unittest.main()
