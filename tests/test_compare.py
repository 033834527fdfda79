"""-compare and -fail_if. Expected values are arithmetic on the profiles written here."""

import csv
import io
import json
import math
import random
import unittest
from pathlib import Path

from support import Case, Profile, encode, simple

TICK = 10_000_000
HEAP_PERIOD = 512 * 1024


def cpu(path, samples, **header):
    """A profile like Go's, from {stack: number of samples}."""
    stacks = {stack: (count, count * TICK) for stack, count in samples.items()}
    return simple(path, stacks, "samples/count", "cpu/nanoseconds", period=TICK, **header)


def exact(path, counts, **header):
    return simple(path, counts, "goroutine/count", **header)


def heap(path, objects, period=HEAP_PERIOD):
    """From {stack: (size, objects that were picked)}, scaled up as Go's runtime does."""
    stacks = {}
    for stack, (size, picked) in objects.items():
        count = picked / (-math.expm1(-size / period) if period > 1 else 1)
        stacks[stack] = int(count), int(count * size)
    return simple(path, stacks, "alloc_objects/count", "alloc_space/bytes", period=period)


def runs(folder, write, *tables):
    for number, table in enumerate(tables):
        write(f"{folder}/{number}", table)
    return folder


class CompareCase(Case):
    def report(self, *args, status=0, **how):
        done = self.cprof("-compare", "-format=json", *args, **how)
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return json.loads(done.stdout)

    def values(self, *args):
        """{name: (old, new)} of every row."""
        rows = self.report("-show_noise", "-nodefraction=0", *args)["rows"]
        self.assertEqual(len(rows), len({row["name"] for row in rows}))
        return {row["name"]: (row["old"], row["new"]) for row in rows}

    def real(self, *args):
        """The names of the rows that are beyond noise."""
        return [row["name"] for row in self.report("-nodefraction=0", *args)["rows"]]

    def status(self, *args):
        return self.cprof("-compare", *args).returncode


class Report(CompareCase):
    def test_text(self):
        cpu("old", {"main a hot": 100, "main b hot": 100, "main fast": 600, "main calm": 1000,
                    "main gone": 200}, seconds=20)
        cpu("new", {"main a hot": 150, "main b hot": 450, "main fast": 300, "main calm": 1010,
                    "main fresh": 100}, seconds=21)
        done = self.cprof("-compare", "old", "new", "-fail_if=flat>10%", "-fail_if=cum:^main$>50%")
        self.assertEqual((done.returncode, done.stderr), (1, b""))
        self.assertEqual(done.stdout.decode(), """\
Type: cpu
Old: 20s over 20s, from old
New: 20.10s over 21s, from new
Noise: sampling error only; several runs would show the machine's too
  old flat   new flat       diff   change  verdict
       20s     20.10s     +100ms    +0.5%  noise    (total)
        2s         6s        +4s  +200.0%  grew     hot
                                                      +3.50s via b
        6s         3s        -3s   -50.0%  shrank   fast
        2s          0        -2s     gone  shrank   gone
         0         1s        +1s      new  moved    fresh
                                                      1s moved from gone
Not shown: 1 row unchanged or within noise (-show_noise)

FAIL flat>10%
     hot: +4s (+200.0%), from 2s to 6s
pass cum:^main$>50%
""")

    def test_json_csv_and_markdown_agree(self):
        exact("old", {"main a": 100, "main b": 50}, seconds=2)
        exact("new", {"main a": 125, "main c": 10}, seconds=2)
        report = self.report("old", "new", "-fail_if=total>0")
        self.assertEqual(report["old"], {"runs": 1, "total": 150, "duration_nanos": 2 * 10**9})
        self.assertEqual((report["unit"], report["noise"], report["total"]["percent"]),
                         ("count", "exact", -10))
        self.assertEqual(report["rows"][1], {
            "name": "a", "status": "both", "old": 100, "new": 125, "difference": 25, "percent": 25,
            "beyond_noise": True, "verdict": "grew", "caller": {"name": "main", "difference": 25},
            "own": {"function": "a", "difference": 25}})
        self.assertEqual([(row["status"], row["percent"]) for row in report["rows"]],
                         [("gone", -100), ("both", 25), ("new", None)])
        done = self.cprof("-compare", "-format=csv", "-fail_if=flat:a>20", "old", "new")
        self.assertEqual(list(csv.reader(io.StringIO(done.stdout.decode())))[1:], [
            ["", "total", "150", "135", "-15", "count", "-10", "shrank", "both", "", "", "", ""],
            ["b", "flat", "50", "0", "-50", "count", "-100", "shrank", "gone", "", "", "", ""],
            ["a", "flat", "100", "125", "25", "count", "25", "grew", "both", "main", "", "a", ""],
            ["c", "flat", "0", "10", "10", "count", "", "moved", "new", "main", "b", "c", ""]])
        self.assertIn(b"FAIL flat:a>20", done.stderr)
        page = self.cprof("-compare", "-format=markdown", "-fail_if=flat:a>20", "old", "new").stdout
        self.assertIn(b"- **FAIL** `flat:a>20`\n  - `a`: +25 (+25.0%), from 100 to 125\n", page)
        self.assertIn(b"| 100 | 125 | +25 | +25.0% | **grew** | `a` | +25 via `main` |  |\n", page)

    def test_runs_are_averaged_however_they_are_named(self):
        runs("old", exact, {"a": 10, "b": 3}, {"a": 20}, {"a": 60})
        runs("new", exact, {"a": 1}, {"a": 2})
        Path("list").write_text("old/0\nold/1\nold/2\n")
        repeated = ["-base=old/0", "-base=old/1", "-base=old/2", "new/0", "new/1"]
        for sides in ["old", "new"], ["@list", "new"], repeated, ["-diff_base=old", "new"]:
            self.assertEqual(self.values(*sides), {"a": (30, 1.5), "b": (1, 0)})

    def test_values_above_two_to_the_53_are_exact(self):
        row = self.report(exact("old", {"a": 2**62}), exact("new", {"a": 2**62 + 1}))["rows"][0]
        self.assertEqual((row["new"], row["difference"]), (2**62 + 1, 1))

    def test_units_and_column_order_may_differ(self):
        simple("old", {"a": (7, 2)}, "calls/count", "wall/seconds")
        simple("new", {"a": (2500, 9)}, "wall/milliseconds", "calls/count")
        self.assertEqual(self.values("old", "new"), {"a": (7, 9)})
        self.assertEqual(self.values("-sample_index=wall", "old", "new"), {"a": (2000, 2500)})
        self.refused("-compare", "old", exact("other", {"a": 1}), saying=["old", "goroutine"])
        self.refused("-compare", "old", simple("odd", {"a": 1}, "wall/bytes"), saying="unit")

    def test_filters_and_cum(self):
        exact("old", {"main a x": 10, "main b x": 20, "main a a": 1})
        exact("new", {"main a x": 15, "main b x": 40, "main a a": 2, "main c": 1})
        self.assertEqual(self.values("-cum", "-focus=^a$", "old", "new"),
                         {"main": (11, 17), "a": (11, 17), "x": (10, 15)})
        self.assertEqual(self.report("-ignore=^b$", "old", "new")["total"]["difference"], 7)
        self.assertEqual(self.cprof("-compare", "-focus=c", "old", "new").stderr, b"")
        self.assertIn(b"focus matched no", self.cprof("-compare", "-focus=z", "old", "new").stderr)

    def test_the_caller_follows_the_measure(self):
        exact("old", {"a f f": 10, "b f g": 10})
        exact("new", {"a f f": 15, "b f g": 30})
        for flags, caller in ([], ("a", 5)), (["-cum"], ("b", 20)):
            rows = {row["name"]: row for row in self.report(*flags, "old", "new")["rows"]}
            self.assertEqual(tuple(rows["f"]["caller"].values()), caller)

    def test_trimming(self):
        exact("old", {"big": 1000, "down": 500, "tiny": 1, "still": 100})
        exact("new", {"big": 1100, "down": 300, "tiny": 2, "still": 100})
        for flags, names in {(): ["down", "big"], ("-nodecount=1",): ["down"],
                             ("-drop_negative",): ["big"],
                             ("-trim=false",): ["down", "big", "tiny"],
                             ("-show_noise",): ["down", "big", "still"]}.items():
            report = self.report(*flags, "old", "new")
            self.assertEqual([row["name"] for row in report["rows"]], names)
            self.assertEqual(sum(report["omitted"].values()), 4 - len(names))

    def test_normalize(self):
        exact("old", {"a": 10, "b": 30})
        runs("new", exact, {"a": 7, "b": 7}, {"a": 300, "b": 300})
        self.assertEqual(self.values("-normalize", "old", "new"), {"a": (10, 20), "b": (30, 20)})
        self.assertEqual(self.real("-normalize", "old", exact("same", {"a": 49, "b": 147})), [])

    def test_per_second(self):
        cpu("old", {"a": 1000}, seconds=10)
        cpu("new", {"a": 3000}, seconds=30)
        self.assertIn("-per_second", self.text("-compare", "old", "new"))
        self.assertNotIn("-per_second", self.text("-compare", "-per_second", "old", "new"))
        self.assertEqual(self.values("-per_second", "old", "new"), {"a": (10**9, 10**9)})
        self.assertEqual(self.status("-per_second", "-fail_if=total>1ms/s", "old", "new"), 0)
        self.refused("-compare", "-per_second", "old", cpu("bare", {"a": 1}), saying="duration")

    def test_mean_skips_the_runs_without_the_row(self):
        def locks(path, table):
            return simple(path, table, "contentions/count", "delay/nanoseconds")
        runs("old", locks, {"a": (2, 100), "b": (1, 7)}, {"a": (10, 700)})
        locks("new", {"a": (4, 400), "b": (2, 14)})
        self.assertEqual(self.values("-mean", "old", "new"), {"a": (60, 100), "b": (7, 7)})

    def test_the_shell_compares_a_saved_diff_and_needs_a_base(self):
        exact("old", {"a": 10, "b": 5})
        exact("new", {"a": 30})
        self.data("-proto", "-output=diff", "-diff_base=old", "new")
        rows = json.loads(self.data("-format=json", "diff", stdin=b"compare\n"))["rows"]
        self.assertEqual([(row["old"], row["new"]) for row in rows], [(10, 30), (5, 0)])
        self.assertIn(b"needs an old side", self.cprof("new", stdin=b"compare\n").stderr)

    def test_one_file_may_hold_both_sides(self):
        Path("old").write_text("m;a 1000\nm;b 50\nm;d 900\n")
        Path("new").write_text("m;a 3000\nm;c 7\nm;d 900\n")
        Path("both").write_text("m;a 1000 3000\nm;b 50 0\nm;c 0 7\nm;d 900 900\n")
        self.data("-proto", "-output=saved", "-diff_base=old", "new")
        for file in "both", "saved":
            self.assertEqual(self.values(file),
                             {"a": (1000, 3000), "b": (50, 0), "c": (0, 7), "d": (900, 900)})
            self.assertEqual(self.real(file), self.real("old", "new"))
            self.assertEqual([self.status(f"-fail_if={rule}", file)
                              for rule in ("flat>10%", "flat:b>10%")], [1, 0])
        self.refused("-compare", "new", saying="needs an old side")

    def test_the_shell_and_the_flags_see_the_same_runs(self):
        runs("old", exact, *[{"a": 10 + n % 7} for n in range(40)])
        runs("new", exact, *[{"a": 11 + n % 5} for n in range(40)])
        Path("new/bad").write_text("\0")
        flags = json.loads(self.data("-compare", "-format=json", "-skip_bad", "old", "new"))
        self.assertEqual((flags["noise"], flags["new"]["runs"], flags["new"]["total"]), ("runs", 40, 13))
        for start, script in (["-base=old"], b"compare\n"), ([], b"base=old\ncompare\n"):
            self.assertEqual(json.loads(self.data("-format=json", "-skip_bad", *start, "new", stdin=script)), flags)

    def test_runs_too_large_to_hold_are_read_again_and_must_not_have_changed(self):
        Path("new").mkdir()
        for number in range(5):  # 4 bytes a frame makes 16 MB each, and 64 MB are held
            Path(f"new/{number}").write_text("a;b;" * 2_050_000 + f"c {number + 1}\n")
        Path("old").write_text("a;c 1\n")
        done = self.cprof("-format=json", "-base=old", "new", stdin=b"compare | cat; touch -t 200001010000 new/4\ncompare\n")
        self.assertEqual(json.loads(done.stdout)["new"], {"runs": 5, "total": 3, "duration_nanos": 0})
        self.assertIn(b"new/4: the file has changed since it was loaded", done.stderr)

    def test_a_side_of_many_runs_is_their_mean(self):
        runs("old", exact, *[{"a": 10}] * 40)
        script = self.data("-format=json", "-base=old", exact("new", {"a": 12}), stdin=b"compare\n")
        self.assertEqual(json.loads(script)["old"], {"runs": 40, "total": 10, "duration_nanos": 0})

    def test_random_profiles_match_top_for_any_threads(self):
        rng = random.Random(5)
        for side in "old", "new":
            for number in range(2):
                cpu(f"{side}/{number}", {" ".join(f"f{rng.randrange(40)}" for _ in range(100)):
                                         rng.randrange(1, 50) for _ in range(300)})
        tops = [json.loads(self.data("-top", "-format=json", "-nodefraction=0", side))["rows"]
                for side in ("old", "new")]
        old, new = ({row["name"]: row["cum"] / 2 for row in rows} for rows in tops)
        self.assertEqual(self.values("-cum", "old", "new"), {f: (old[f], new[f]) for f in old})
        outputs = {self.data("-compare", "-show_noise", "old", "new", env={"CPROF_THREADS": n})
                   for n in "137"}
        self.assertEqual(len(outputs), 1)


class Matching(CompareCase):
    @staticmethod
    def build(path, root, library, count):
        return exact(path, {
            f"main({root}/main.c:3) parse({root}/a/util.c:10)": count,
            f"main({root}/main.c:4) emit({root}/b/util.c:10)": 2 * count,
            f"main({root}/main.c:4) only_{path}({root}/c/rare.c:1)": 3 * count,
            f"main({root}/main.c:5) qsort({library}/sort.c:7)": 4 * count})

    def test_checkouts_may_move(self):
        self.build("old", "/home/ci/job-1/src", "/opt/lib-1.0", 1)
        self.build("new", "/w", "lib", 10)
        self.assertEqual(self.values("-files", "old", "new"), {
            "/w/a/util.c": (1, 10), "/w/b/util.c": (2, 20), "/w/c/rare.c": (3, 30),
            "lib/sort.c": (4, 40)})
        self.assertEqual(self.values("-packages", "old", "new"),
                         {"/w/a": (1, 10), "/w/b": (2, 20), "/w/c": (3, 30), "lib": (4, 40)})
        for granularity in "-functions", "-filefunctions", "-lines", "-addresses":
            self.assertEqual(sorted(self.values(granularity, "old", "new").values()),
                             [(0, 30), (1, 10), (2, 20), (3, 0), (4, 40)], granularity)

    def test_files_of_one_name_stay_apart(self):
        exact("old", {"main(/s/main.c:1) f(/s/a/util.c:1)": 1})
        exact("new", {"main(/s/main.c:1) g(/s/b/util.c:1)": 2})
        self.assertEqual(self.values("-files", "old", "new"),
                         {"/s/a/util.c": (1, 0), "/s/b/util.c": (0, 2)})

    @staticmethod
    def placed(path, start_line, addresses, **header):
        """One sample that passes through each address, all on the function's third line."""
        profile = Profile("goroutine/count", **header)
        names = (2, profile.string("f")), (4, profile.string("f.go"))
        profile.set(5, encode((1, 1), *names, (5, start_line)))
        for number, address in enumerate(addresses, 1):
            line = encode((1, 1), (2, start_line + 2))
            profile.set(4, encode((1, number), (2, 1), (3, address), (4, line)))
        return profile.set(2, encode((1, range(1, len(addresses) + 1)), (2, [5]))).save(path)

    def test_lines_follow_their_function(self):
        self.placed("old", 10, [0x2000, 0x2004], build_id="aa")
        self.placed("new", 50, [0x3000, 0x3008], build_id="bb")
        for granularity in "-lines", "-addresses":
            self.assertEqual(self.values(granularity, "-cum", "old", "new"), {"f f.go:52": (5, 5)})

    def test_one_build_keeps_its_addresses(self):
        self.placed("old", 10, [0x2000, 0x2004], build_id="aa")
        self.assertEqual(self.values("-addresses", "-cum", "old", "old"), {
            "0000000000002000 f f.go:12": (5, 5), "0000000000002004 f f.go:12": (5, 5)})

    def test_the_main_program_may_be_renamed(self):
        for name, count in ("old", 1), ("new", 2):
            Profile("goroutine/count", binary=f"/bin/{name}").add([0x2000], count).save(name)
        self.assertEqual(self.values("-symbolize=none", "old", "new"), {"[new]": (1, 2)})


class Noise(CompareCase):
    def test_few_samples_get_the_exact_test(self):
        # The total's risk is 2%. At least 9 of 10 tosses has 11/1024, and 8 of 9 has 10/512;
        # 7 of 8 has 9/256.
        for count, real in (9, True), (8, True), (7, False):
            total = self.report(cpu("old", {"a": 1}), cpu("new", {"a": count}))["total"]
            self.assertEqual(total["beyond_noise"], real, count)

    def test_each_kind_of_profile_has_its_error(self):
        def timed(path, table):
            return simple(path, {f: n * 10 for f, n in table.items()}, "cpu/ms", period=10)

        def counted(path, table):
            return simple(path, table, "samples/count", period=0)

        def cycles(path, table):
            return simple(path, {f: (n, n * 977) for f, n in table.items()}, "samples/count",
                          "cycles/count")

        def thinned(path, table):
            return simple(path, {f: n * 100 for f, n in table.items()}, "contentions/count",
                          period=100)

        for write in cpu, timed, counted, cycles, thinned, exact:
            write("old", {"a": 100, "b": 100})
            found = self.real("old", write("new", {"a": 200, "b": 120}))
            self.assertEqual(found, ["a", "b"] if write is exact else ["a"], write.__name__)

    def test_events_that_share_a_count_each_have_a_part_of_it(self):
        # 100 and 125 samples of each event are within noise; 200 and 250 would not be.
        for name, n in ("old", 100), ("new", 125):
            simple(name, {"a": (2 * n, 900 * n, 700 * n)}, "samples/count", "cycles/count",
                   "instructions/count")
        self.assertEqual(self.real("old", "new"), [])
        self.assertEqual(self.real("-sample_index=samples", "old", "new"), ["a"])

    def test_heap_error_follows_the_size_of_objects(self):
        old = {"small": (16, 100), "doubled": (4096, 100), "huge": (64 << 20, 10)}
        new = {"small": (16, 120), "doubled": (4096, 200), "huge": (64 << 20, 11)}
        for column in "-alloc_space", "-alloc_objects":
            self.assertCountEqual(self.real(column, heap("old", old), heap("new", new)),
                                  ["doubled", "huge"])
            self.assertCountEqual(self.real(column, heap("old", old, 1), heap("new", new, 1)), old)

    def test_the_spread_between_runs_counts(self):
        runs("old", exact, *({"steady": 100 + i, "wild": n} for i, n in enumerate([50, 150, 100])))
        runs("new", exact, *({"steady": 120 + i, "wild": n} for i, n in enumerate([90, 200, 160])))
        self.assertEqual(self.real("old", "new"), ["steady"])
        self.assertEqual(self.real("old", "new/1"), ["steady"])

    def test_runs_that_agree_by_luck_still_have_sampling_error(self):
        self.assertEqual(self.real(runs("old", cpu, *[{"a": 10}] * 3),
                                   runs("new", cpu, *[{"a": 12}] * 3)), [])


class Gate(CompareCase):
    def test_scopes_and_limits(self):
        simple("old", {"main a": 1000 << 20, "main v": 100 << 20, "main tiny": 1}, "space/bytes")
        simple("new", {"main a": 1100 << 20, "main v": 50 << 20, "main tiny": 9}, "space/bytes")
        for rule, status in {
                "flat>10%": 0, "flat>9.99%": 1, " flat > +9 % ": 1, "flat>100MB": 0, "flat>99mb": 1,
                "flat>0.1GB": 0, "total>5%": 0, "total>4%": 1, "total>0": 1, "cum:^main$>4%": 1,
                "flat:^main$>0": 0, "flat:tiny>700%": 1, "flat:tiny>800%": 0, "cum:<T>|v>0%": 0,
                "cum>60MB": 1}.items():
            self.assertEqual(self.status(f"-fail_if={rule}", "old", "new"), status, rule)
        self.assertEqual(self.status("-fail_if=flat>10%", "-nodefraction=0", "old", "new"), 1)
        self.assertEqual(self.status("-fail_if=total>0", "-fail_if=cum:main>0", "new", "old"), 0)
        self.assertEqual(self.status("-fail_if=total>4%", "-fail_if=flat>50%", "old", "new"), 1)

    def test_a_pattern_may_be_a_function_under_lines_or_a_pasted_name(self):
        exact("old", {"p.(*T).f(a.go:1)": 1})
        exact("new", {"p.(*T).f(a.go:1)": 2})
        for pattern in r"\.f$", "p.(*T).f", "a.go:1":
            self.assertEqual(self.status("-lines", f"-fail_if=flat:{pattern}>5%", "old", "new"), 1)

    def test_a_gate_that_cannot_fail_is_an_error(self):
        cpu("old", {"a": 100, "b": 100})
        for flags, saying in {
                "-fail_if=flat": "SCOPE>LIMIT", "-fail_if=self>1%": "scope",
                "-fail_if=flat>": "limit", "-fail_if=flat>nan": "limit",
                "-fail_if=total:a>1%": "scope", "-fail_if=flat:>1%": "empty",
                "-fail_if=flat>-5%": "limit", "-fail_if=flat>=5%": "limit",
                "-fail_if=flat>10MB": "nanoseconds", "-fail_if=flat>10": "unit",
                "-fail_if=flat>1e3ms": "e3ms", "-fail_if=flat:(>1%": "(",
                "-fail_if=cum:typo>1%": "matches nothing",
                "-fail_if=flat>1% -focus=typo": "filters",
                "-fail_if=flat>1% -nodefraction=0.9": "nodefraction",
                "-fail_if=total>1% -normalize": "never trip"}.items():
            self.refused("-compare", *flags.split(), "old", "old", saying=saying)
        cpu("empty", {})
        for sides in ["old", "empty"], ["empty", "old"], ["-base=old", "old", "empty"]:
            self.refused("-compare", "-fail_if=total>1%", *sides, saying="empty is empty")

    def test_what_it_could_detect_is_where_it_starts_to_trip(self):
        cpu("old", {"a": 100})
        rule = self.report("-fail_if=total>5%", "old", cpu("new", {"a": 110}))["rules"][0]
        self.assertEqual((rule["past_limit_within_noise"], rule["undetectable"]), (1, 1))
        least = math.ceil(100 + rule["could_detect"]["percent"])
        for count, status in (least - 1, 0), (least, 1):
            cpu("new", {"a": count})
            self.assertEqual(self.status("-fail_if=total>5%", "old", "new"), status)
        self.assertRegex(self.text("-compare", "-fail_if=total>5%", "old", "old"),
                         r"too few samples .* could detect \+3\d\d\.\d+ms \(\+3\d\.\d%\)")
        self.assertNotIn("too few", self.text("-compare", "-fail_if=total>50%", "old", "old"))

    def test_what_surely_shrank_hides_no_growth(self):
        report = self.text("-compare", "-fail_if=total>5%", "-fail_if=flat>5%", cpu("old", {"a": 100}), cpu("new", {"a": 20}))
        self.assertTrue(report.endswith("pass total>5%\npass flat>5%\n"), report)

    def test_a_tripped_gate_still_writes_its_file(self):
        done = self.cprof("-compare", "-fail_if=flat>1", "-output=report", exact("old", {"a": 1}),
                          exact("new", {"a": 3}))
        self.assertEqual(done.returncode, 1)
        self.assertIn("FAIL flat>1", Path("report").read_text())
        self.assertIn(b"FAIL flat>1", done.stderr)


if __name__ == "__main__":
    unittest.main()
