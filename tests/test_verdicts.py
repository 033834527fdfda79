"""The gate's verdicts: what only moved, unequal work, unsure, and blame. Expected values are arithmetic."""

import random
import unittest
from pathlib import Path

from support import Profile, encode, simple
from test_compare import TICK, CompareCase, cpu, exact, runs

FLAT = "-fail_if=flat>10%"
MANY = {f"main f{n}": 3000 // (n + 2) for n in range(12)}


def scaled(table, factor):
    return {stack: round(count * factor) for stack, count in table.items()}


class VerdictCase(CompareCase):
    def tripped(self, *args):
        """The rows that tripped the first rule."""
        return [row["name"] for row in self.report(*args, status=1)["rules"][0]["rows"]]


class Moves(VerdictCase):
    def moves(self, old, new, *flags, status=0):
        """{row: (verdict, where from, how much)} of the rows to which something moved."""
        report = self.report(FLAT, "-fail_if=cum>10%", *flags, exact("old", old), exact("new", new),
                             status=status)
        return {row["name"]: (row["verdict"], *row["moved_from"].values())
                for row in report["rows"] if "moved_from" in row}

    def test_renamed_extracted_and_absorbed(self):
        self.assertEqual(self.moves({"m a": 100, "m a x": 50}, {"m b": 100, "m b x": 50}),
                         {"b": ("moved", "a", 100)})
        self.assertEqual(self.moves({"m a": 100, "m a x": 50}, {"m b": 100, "m b x": 50}, "-cum"),
                         {"b": ("moved", "a", 150)})
        self.assertEqual(self.moves({"m a": 100}, {"m a": 10, "m a b": 90}), {"b": ("moved", "a", 90)})
        self.assertEqual(self.moves({"m a": 10, "m a b": 90}, {"m a": 100}), {"a": ("moved", "b", 90)})
        self.assertEqual(self.moves({"a": 100}, {"b": 100}), {"b": ("moved", "a", 100)})

    def test_the_limit_applies_to_what_did_not_move(self):
        self.assertEqual(self.moves({"m a": 100}, {"m b": 110}), {"b": ("grew", "a", 100)})
        self.assertEqual(self.moves({"m a": 100}, {"m b": 111}, status=1), {"b": ("grew", "a", 100)})

    def test_a_new_path_is_free_if_its_caller_did_not_grow(self):
        old = {"m h parse": 500, "m other": 500}
        self.assertEqual(self.moves(old, {"m h parse": 100, "m h cache": 50, "m other": 500}),
                         {"cache": ("moved", "parse", 50)})
        exact("new", {"m h parse": 500, "m h cache": 50, "m other": 100})
        self.assertEqual(self.tripped(FLAT, "old", "new"), ["cache"])

    def test_a_shared_function_may_get_a_new_caller(self):
        old = {"m h concat alloc": 10, "m h concat": 200, "m p alloc": 50}
        self.assertEqual(self.moves(old, {"m h build alloc": 60, "m p alloc": 50}),
                         {"alloc": ("moved", "concat", 50)})

    def test_growth_on_an_old_path_trips_beside_a_gain(self):
        exact("old", {"m a": 100, "m a callee": 300, "m gone": 500})
        self.assertEqual(self.tripped(FLAT, "old", exact("new", {"m a": 200, "m a callee": 100})), ["a"])

    def test_a_renamed_caller_does_not_hide_growth(self):
        exact("old", {"m h big": 2000, "m h small": 100})
        exact("new", {"m g big": 2000, "m g small": 200})
        for rule in FLAT, "-fail_if=cum>10%":
            self.assertEqual(self.tripped(rule, "old", "new"), ["small"])

    def test_closures_take_each_others_numbers(self):
        self.assertEqual(self.moves({"m each m.func1": 100, "m each m.func2": 10},
                                    {"m each m.func2": 100, "m each m.func3": 10}).keys(),
                         {"m.func2", "m.func3"})

    def test_lines_shift_within_their_function(self):
        exact("old", {"f(a.go:1)": 10, "f(a.go:2)": 500, "f(a.go:3)": 40})
        exact("new", {"f(a.go:2)": 10, "f(a.go:3)": 500, "f(a.go:4)": 40})
        self.assertEqual(self.status("-lines", FLAT, "old", "new"), 0)
        exact("new", {"f(a.go:2)": 10, "f(a.go:3)": 1000, "f(a.go:4)": 40})
        self.assertIn("f a.go:3", self.tripped("-lines", FLAT, "old", "new"))

    def test_a_line_number_in_a_name_makes_no_new_row(self):
        for name, line, count in ("old", 5, 100), ("new", 7, 105):
            Profile("goroutine/count").add(["m", f"callback app.js:{line}"],
                                           count).save(name)
        self.assertEqual(list(self.values("old", "new").values()), [(100, 105)])

    def test_any_renaming_of_any_program_passes(self):
        rng = random.Random(14)
        for _ in range(25):
            stacks = {tuple(rng.randrange(12) for _ in range(rng.randint(1, 5))): rng.randint(1, 99)
                      for _ in range(20)}
            renamed = set(rng.sample(range(12), 3))
            exact("old", {" ".join(f"f{f}" for f in stack): n for stack, n in stacks.items()})
            exact("new", {" ".join(f"{'fg'[f in renamed]}{f}" for f in stack): n
                          for stack, n in stacks.items()})
            self.assertEqual(self.status(FLAT, "-fail_if=cum>10%", "old", "new"), 0, (stacks, renamed))

    def test_runs_that_are_read_again_give_the_same_moves(self):
        for side, name in ("old", "a"), ("new", "b"):
            Path(side).mkdir()
            for number in range(2):  # 4 bytes a frame makes 4.4 MB each, and 8 MB are kept
                Path(f"{side}/{number}").write_text("x;y;" * 550_000 + f"z 1\nm;{name} 500\n")
        row = self.report(FLAT, "old", "new")["rules"][0]["moved_rows"][0]
        self.assertEqual((row["name"], row["moved_from"]), ("b", {"name": "a", "difference": 500}))


def benchmark(path, table, launch_line=326, kind="cpu"):
    """Like Go's, whose launch() has its call for a fixed count 16 lines in, and the other 26."""
    types = ("samples/count", "cpu/nanoseconds") if kind == "cpu" else (f"{kind}/bytes",)
    profile = Profile(*types, period=TICK if kind == "cpu" else 1)
    profile.functions["testing.(*B).launch", "b.go"] = 1
    profile.set(5, encode((1, 1), (2, profile.string("testing.(*B).launch")), (5, 300)))
    for stack, count in table.items():
        frames = [f"testing.(*B).launch(b.go:{launch_line})", "testing.(*B).runN", *stack.split()]
        profile.add(frames, *((count, count * TICK) if kind == "cpu" else (count,)))
    return profile.save(path)


class Work(VerdictCase):
    LOOP = {"Bench hot": 4000, "Bench a": 800, "Bench b": 600, "Bench c": 400, "Bench d": 200}

    def test_a_function_that_takes_most_of_the_time_doubles(self):
        benchmark("old", self.LOOP)
        benchmark("new", scaled(self.LOOP | {"Bench hot": 8000}, 0.6))
        for flags in [], ["-focus=hot"], ["-lines"], ["-show=hot"]:
            report = self.report(FLAT, *flags, "old", "new", status=1)
            self.assertAlmostEqual(report["work"], 0.6)
            self.assertEqual([round(row["percent"]) for row in report["rules"][0]["rows"]], [100])
        self.assertIn(b"ran for a fixed time, and the new side did about 0.60 times as much",
                      self.cprof("-compare", "old", "new").stdout)

    def test_each_benchmark_has_its_own_work(self):
        other = {stack.replace("Bench", "Other"): count for stack, count in self.LOOP.items()}
        benchmark("old", self.LOOP | other)
        benchmark("new", scaled(self.LOOP | {"Bench hot": 1000}, 2) | other | {"Added e": 3000})
        report = self.report(FLAT, "old", "new")
        self.assertEqual([(row["name"], row["difference"] / TICK) for row in report["rows"]],
                         [("hot", -3000)])
        self.assertEqual(report["warnings"], ["skipped Added, which ran on one side only"])

    def test_a_benchmark_that_starts_to_allocate_is_not_skipped(self):
        benchmark("old", self.LOOP, kind="alloc_space")
        benchmark("new", self.LOOP | {"Lean e": 900}, kind="alloc_space")
        self.assertEqual(self.tripped(FLAT, "old", "new"), ["e"])

    def test_the_total_cannot_be_judged(self):
        rule = self.report("-fail_if=total>5%", benchmark("old", self.LOOP), "old", status=3)["rules"][0]
        self.assertEqual((rule["verdict"], rule["doubt"]), ("unsure", "work"))

    def test_a_fixed_count_is_taken_as_it_is_unless_work_says_otherwise(self):
        for line, flag, status in (316, "auto", 1), (326, "auto", 0), (326, "same", 1), (316, "varies", 0):
            for side, factor in ("old", 1), ("new", 2):
                runs(side, lambda path, table, line=line: benchmark(path, table, line),
                     *[scaled(self.LOOP, factor)] * 3)
            self.assertEqual(self.status(FLAT, f"-work={flag}", "old", "new"), status, (line, flag))

    def test_any_program_may_say_that_its_work_varies(self):
        cpu("new", scaled(MANY | {"main f1": 2000}, 0.5))
        self.assertEqual(self.tripped(FLAT, "-work=varies", cpu("old", MANY), "new"), ["f1"])
        self.refused("-compare", "-work=varies", "-normalize", "old", "new", saying="conflicts")

    def test_a_lone_function_cannot_vouch_for_itself(self):
        benchmark("old", {"Bench hot": 100000})
        self.assertEqual(self.report(FLAT, "old", "old")["rules"][0]["undetectable"], 1)


class Unsure(VerdictCase):
    def test_one_run_in_which_everything_slowed(self):
        cpu("old", MANY)
        cpu("busy", scaled(MANY, 1.5))
        report = self.report(FLAT, "-fail_if=total>5%", "old", "busy", status=3)
        self.assertEqual((report["verdict"], report["tripped"], report["unsure"]), ("unsure", False, True))
        self.assertEqual([(rule["doubt"], rule["rows"]) for rule in report["rules"]], [("machine", [])] * 2)
        self.assertEqual(self.status(FLAT, "-focus=^f1$", "old", "busy"), 3)
        self.assertIn(b"unsure flat>10%\n     everything slowed alike (+50.0%)",
                      self.cprof("-compare", FLAT, "old", "busy").stdout)
        self.assertTrue(self.cprof("-compare", FLAT, "-format=markdown", "old", "busy").stdout
                        .startswith(b"### Profile comparison: unsure"))

    def test_what_grew_against_the_rest_fails_alone(self):
        cpu("new", scaled(MANY | {"main f0": 3000}, 1.5))
        self.assertEqual(self.tripped(FLAT, cpu("old", MANY), "new"), ["f0"])

    def test_one_large_function_does_not_speak_for_many_small_ones(self):
        small = {f"main f{n}": 2 for n in range(12)}
        cpu("old", small | {"main parse": 47})
        self.assertEqual(self.tripped(FLAT, "old", cpu("new", small | {"main parse": 104})), ["parse"])
        self.assertEqual(self.status(FLAT, "old", cpu("busy", scaled(small | {"main parse": 52}, 2))), 3)

    def test_several_runs_and_exact_counts_are_sure(self):
        runs("old", cpu, *[MANY] * 5)
        self.assertEqual(self.status(FLAT, "old", runs("new", cpu, *[scaled(MANY, 1.5)] * 5)), 1)
        self.assertEqual(self.status(FLAT, exact("few", MANY), exact("more", scaled(MANY, 1.5))), 1)

    def test_a_new_path_under_a_noisy_caller(self):
        runs("old", cpu, *[{"m a": count} for count in (2000, 3000, 4000, 2500, 3500)])
        runs("new", cpu, *[{"m a": count, "m b": 200} for count in (1800, 2800, 3800, 2300, 3300)])
        self.assertEqual(self.report(FLAT, "old", "new", status=3)["rules"][0]["doubt"], "caller")

    def test_the_shell_gives_3_unless_a_rule_tripped(self):
        cpu("old", MANY)
        cpu("busy", scaled(MANY, 1.5))
        cpu("lean", scaled(MANY | {"main f0": 100}, 1.5))
        unsure, fails = f"compare {FLAT}\n", f"compare -diff_base=lean {FLAT}\n"
        for script, status in (unsure, 3), (f"compare {FLAT} | cat\n", 3), (fails + unsure, 1), (unsure + fails, 1):
            self.assertEqual(self.cprof("-diff_base=old", "busy", stdin=script.encode()).returncode, status, script)

    def test_a_pass_that_could_not_see_its_limit_says_so(self):
        for write, heading in (exact, "passed (`goroutine`)"), (cpu, "passed, as far as the samples show (`cpu`)"):
            page = self.text("-compare", FLAT, "-format=markdown", write("p", {"a": 100}), "p")
            self.assertEqual(page.splitlines()[0], f"### Profile comparison: {heading}")

    def test_a_pass_is_settled_once_large_rows_could_not_hide_much(self):
        for count, settled in (20, False), (2000, True):
            self.assertEqual(self.report(FLAT, cpu("p", {"a": count}), "p")["settled"], settled)


class Trust(VerdictCase):
    def test_a_side_without_names(self):
        simple("old", {"main work": 3000})
        Profile().add([0x2000], 9000).save("new")
        Profile().add([0x2000], 3000).save("bare")
        for flags in ["-fail_if=cum:work>5%"], [FLAT], ["-focus=work", "-fail_if=total>5%"]:
            for sides in ["old", "new"], ["new", "old"]:
                done = self.cprof("-compare", "-symbolize=none", *flags, *sides)
                self.assertEqual(done.returncode, 2)
                self.assertIn(b"new has no names", done.stderr)
        self.assertEqual(self.status("-symbolize=none", FLAT, "bare", "new"), 2)
        self.assertEqual(self.status("-symbolize=none", "-fail_if=total>5%", "old", "new"), 1)

    def test_a_file_that_was_cut(self):
        Path("whole").write_text("goroutine profile: total 3\n2 @ 0x1\n#\t0x1\tmain.a+0x1\t/a.go:1\n\n"
                                 "1 @ 0x2\n#\t0x2\tmain.b+0x1\t/a.go:2\n\n")
        Path("cut").write_text(Path("whole").read_text().partition("1 @ 0x2")[0])
        self.assertEqual([self.status(FLAT, "whole", new) for new in ("whole", "cut")], [0, 2])
        self.assertEqual(self.status("whole", "cut"), 0)

    def test_a_period_that_the_values_contradict(self):
        for name, count in ("old", 100), ("new", 200):
            simple(name, {"a": count * TICK, "b": TICK}, "cpu/nanoseconds", period=100 * TICK)
        self.assertEqual(self.real("old", "new"), ["a"])

    def test_contention_counts_that_share_a_factor_were_sampled(self):
        def locks(path, *counts):
            return simple(path, {f"l{n}": (count, count * 977 + n) for n, count in enumerate(counts)},
                          "contentions/count", "delay/nanoseconds")
        for column in "-contentions", "-total_delay":
            self.assertEqual(self.real(column, locks("old", 300, 200, 100), locks("new", 500, 200, 100)), [])
        self.assertEqual(self.real("-contentions", locks("old", 3001, 2000), locks("new", 5001, 2000)), ["l0"])


class Blame(VerdictCase):
    def test_growth_in_the_runtime_names_the_own_line(self):
        alloc = "strings.Repeat(/go/src/strings/strings.go:9)>runtime.mallocgc(/go/src/runtime/malloc.go:7)"
        for name, count in ("old", 10), ("new", 300):
            exact(name, {f"main.big(/app/m.go:3) {alloc}": 1000, f"main.pad(/app/m.go:20) {alloc}": 400,
                         f"main.pad(/app/m.go:21) {alloc}": count})
        for rule in FLAT, "-fail_if=cum:mallocgc>10%":
            self.assertEqual(self.report(rule, "old", "new", status=1)["rules"][0]["rows"][0]["own"],
                             {"function": "main.pad", "file": "/app/m.go", "line": 21, "difference": 290})
        page = self.cprof("-compare", "-format=markdown", FLAT, "old", "new").stdout.decode()
        self.assertEqual(page.splitlines()[3], "  - `runtime.mallocgc`: +290 (+20.6%), from 1410 to 1700; "
                                               "through `main.pad` at `/app/m.go:21`")
        self.assertIn("+290 through main.pad /app/m.go:21\n", self.text("-compare", "old", "new"))

    def test_preemption_belongs_to_the_interrupted_function(self):
        exact("new", {"m a": 60, "m a runtime.asyncPreempt": 40})
        self.assertEqual(self.values(exact("old", {"m a": 100}), "new"), {"a": (100, 100)})


if __name__ == "__main__":
    unittest.main()
