"""-folded, -flame, -flamegraph and -html, against sums worked out here."""

import collections
import fcntl
import json
import os
import pty
import random
import re
import struct
import termios
import unittest
import xml.etree.ElementTree as ElementTree

from support import Case, Profile, simple

SVG = "{http://www.w3.org/2000/svg}"
STACKS = {"main parse>lex": 30, "main parse": 10, "main run work": 55, "main": 4, "gc": 1}
HOSTILE = ["</script><script>alert(1)</script>", "]]><!--", "a&b\"c'", "esc\x1b[2J\nline"]

Frame = collections.namedtuple("Frame", "name numbers row x width fill text")


def random_stacks(seed, count=200):
    rng = random.Random(seed)
    stacks = collections.Counter()
    for _ in range(count):
        frames = [">".join(rng.choices("abcde", k=rng.choice([1, 1, 2, 5])))
                  for _ in range(rng.randint(1, 5))]
        stacks[" ".join(frames)] += rng.randint(1, 99)
    return stacks


def paths(stacks, inverted=False):
    summed = collections.Counter()
    for stack, value in stacks.items():
        summed[tuple(re.split("[ >]", stack)[::-1 if inverted else 1])] += value
    return summed


def redness(fill):
    """Red minus blue."""
    return int(fill[1:3], 16) - int(fill[5:7], 16)


class Folded(Case):
    def folded(self, *args):
        return sorted(self.text("-folded", *args).splitlines())

    def test_each_distinct_stack_is_one_line(self):
        for seed in range(5):
            stacks = random_stacks(seed)
            path = simple("p.gz", stacks)
            for inverted in False, True:
                expected = [f"{';'.join(k)} {v}" for k, v in paths(stacks, inverted).items()]
                self.assertEqual(self.folded(f"-inverted={inverted}", path), sorted(expected))

    def test_values_are_exact_and_in_the_profiles_unit(self):
        path = simple("p.gz", {"a": 2**62 + 1, "b": 3}, "cpu/nanoseconds")
        self.assertEqual(self.folded("-unit=s", path), [f"a {2**62 + 1}", "b 3"])
        self.assertEqual(self.folded("-divide_by=8", "-focus=^b$", path), ["b 0.375"])

    def test_names_cannot_break_the_format(self):
        path = Profile().add(["La/B;.run", "two\nlines"], 7).add([], 2).save("p.gz")
        self.assertEqual(self.folded(path), ["La/B:.run;two\\nlines 7", "[no stack] 2"])

    def test_filters_and_labels_apply(self):
        path = Profile().add("main a(x.go:3)", 5, user="ann").add("main b", 2).save("p.gz")
        self.assertEqual(self.folded("-tagroot=user", "-hide=main", "-ignore=^b$", path),
                         ["ann;a 5"])
        self.assertEqual(self.folded("-lines", "-focus=x.go", path), ["main;a x.go:3 5"])

    def test_cprof_reads_it_back_even_as_a_diff(self):
        old = simple("old.gz", {"m a": 5, "m gone": 2}, "samples/count")
        new = simple("new.gz", {"m a": 8, "m fresh": 1}, "samples/count")
        self.assertEqual(self.rows("-", stdin=self.data("-folded", new)), self.rows(new))
        self.assertEqual(self.folded("-diff_base", old, new),
                         ["m;a 5 8", "m;fresh 0 1", "m;gone 2 0"])
        self.assertEqual(self.flat("-", stdin=self.data("-folded", "-diff_base", old, new)),
                         {"a": "3", "fresh": "1", "gone": "-2"})


class Flame(Case):
    def test_rows_are_widest_first_beside_their_bars(self):
        lines = self.text("-flame", "-nodefraction=0.02", simple("p.gz", STACKS)).splitlines()
        self.assertEqual(lines[-7:], [
            "Showing 100ms of 100ms total, without calls under 2%",
            "     total  total%   self%",
            "      99ms  99.00%   4.00%  " + "█" * 22 + "  main",
            "      55ms  55.00%       .  " + "█" * 12 + " " * 10 + "  ├ run",
            "      55ms  55.00%  55.00%  " + "█" * 12 + " " * 10 + "  │ └ work",
            "      40ms  40.00%  10.00%  " + " " * 12 + "█" * 9 + "   └ parse",
            "      30ms  30.00%  30.00%  " + " " * 12 + "█" * 7 + "       └ lex",
        ])

    def test_nodecount_keeps_the_widest_rows_and_their_callers(self):
        path = simple("p.gz", {"main a x": 5, "main a y": 30, "main b": 20, "main c d": 1})
        lines = self.text("-flame", "-nodecount=4", path).splitlines()
        self.assertEqual(lines[-6], "Showing the widest 4 rows out of 7")
        self.assertEqual([row[52:] for row in lines[-4:]], ["main", "├ a", "│ └ y", "└ b"])

    def test_a_column_is_as_wide_as_its_longest_cell(self):
        path = simple("p.gz", {"main": 1, "main f": 10**6})
        rows = self.text("-flame", "-unit=ns", path).splitlines()[-3:]
        self.assertEqual([row.split()[:3] for row in rows[1:]],
                         [["1000001000000ns", "100%", "0.0001%"], ["1000000000000ns", "100%", "100%"]])
        self.assertEqual(len({re.match(r"( *\S+){3}", row).end() for row in rows}), 1)

    def test_a_deep_tree_is_indented_only_where_it_forks(self):
        trunk = "t " * 40
        path = simple("p.gz", {f"{trunk} a a1 x": 5, f"{trunk} a a1 y": 3, f"{trunk} b b1": 2})
        self.assertEqual([row[52:] for row in self.text("-flame", path).splitlines()[-7:]],
                         ["t", "├ a", "│ a1", "│ ├ x", "│ └ y", "└ b", "  b1"])

    def test_a_diff_is_signed_without_colour(self):
        sides = "-diff_base", simple("a.gz", {"m a": 60, "m b": 40}), simple("b.gz", {"m a": 70})
        text = self.text("-flame", *sides)
        self.assertRegex(text, r"10ms \+10.00% \+10.00% +\++ +├ a\n")
        self.assertRegex(text, r"-40ms -40.00% -40.00% +-+ +└ b\n")
        self.assertNotIn("└", self.text("-flame", "-drop_negative", *sides))

    def test_deep_stacks_and_long_names_fit_the_terminal(self):
        path = simple("p.gz", {" ".join(f"{'pä漢字/' * 20}f{i}" for i in range(40)): 1})
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 72, 0, 0))
        self.cprof("-flame", "-compact_labels", "-color=never", path, stdout=theirs)
        os.close(theirs)
        shown = b""
        while not shown.endswith(b"f39\r\n"):
            shown += os.read(ours, 65536)
        rows = shown.decode().splitlines()[3:]
        self.assertEqual([len(re.sub('[漢字]', '..', row)) for row in rows], [72] * 40)
        self.assertEqual([row.split("/")[-1] for row in rows], [f"f{i}" for i in range(40)])


class FlameGraph(Case):
    def frames(self, *args, **how):
        self.svg = self.data("-flamegraph", *args, **how)
        found = []
        for group in ElementTree.fromstring(self.svg).find(f"{SVG}g"):
            rect = group.find(f"{SVG}rect").attrib
            found.append(Frame(*group.findtext(f"{SVG}title").split("\n"),
                               int(group.get("data-row")), float(rect["x"]), float(rect["width"]),
                               rect["fill"], group.findtext(f"{SVG}text")))
        return found

    def test_each_frame_is_as_wide_as_its_samples_and_inside_its_parent(self):
        for inverted in False, True:
            stacks = random_stacks(7, 30)
            expected = collections.Counter()
            for path, value in paths(stacks, inverted).items():
                for depth in range(1, len(path) + 1):
                    expected[path[:depth]] += value
            root, *frames = self.frames(f"-inverted={inverted}", simple("p.gz", stacks))
            above = [root]
            for frame in frames:
                above[frame.row:] = [frame]
                value = expected.pop(tuple(each.name for each in above[1:]))
                self.assertAlmostEqual(frame.width, root.width * value / stacks.total(), delta=0.01)
                self.assertGreaterEqual(frame.x, above[-2].x)
                self.assertLessEqual(frame.x + frame.width, above[-2].x + above[-2].width + 0.02)
            self.assertFalse(expected)

    def test_it_reads_without_its_script(self):
        frames = {frame.name: frame for frame in self.frames(simple("p.gz", STACKS))}
        self.assertEqual(frames["parse"].numbers, "40ms (40.00%), self 10ms (10.00%)")
        self.assertEqual(frames["lex"].numbers, "30ms (30.00%), self 30ms (30.00%), inlined")
        self.assertEqual(frames["work"].text, "work")

    def test_colour_follows_the_package(self):
        names = "net/http.(*conn).serve net/http.Get runtime.main java/util/List.add java/util/Map:.get"
        _, serve, get, main, add, other = self.frames(simple("p.gz", {names: 1}))
        self.assertEqual((serve.fill, add.fill), (get.fill, other.fill))
        self.assertNotEqual(serve.fill, main.fill)

    def test_a_diff_shows_what_grew_shrank_and_vanished(self):
        old = simple("old.gz", {"m up": 10, "m down": 40, "m gone": 30, "m same": 20})
        new = simple("new.gz", {"m up": 40, "m down": 10, "m same": 20, "m fresh": 30})
        frames = {frame.name: frame for frame in self.frames("-diff_base", old, new)}
        self.assertEqual(sorted(["up", "down", "gone", "same", "fresh"],
                                key=lambda name: redness(frames[name].fill)),
                         ["gone", "down", "same", "up", "fresh"])
        self.assertAlmostEqual(frames["gone"].width, frames["m"].width * 30 / 200, delta=0.01)
        self.assertEqual(frames["m"].numbers, "0 (0%), from 100ms to 100ms")
        self.assertIn("+30ms (+30.00%), from 10ms to 40ms", frames["up"].numbers)
        # -base cancels what the sides share, so their values are not known.
        self.assertNotIn("from", "".join(frame.numbers for frame in self.frames("-base", old, new)))

    def test_thin_frames_are_merged_and_keep_their_weight(self):
        stacks = {f"main f{i}": 1 for i in range(500)} | {"main big": 99500}
        _, _, big, thin = self.frames(simple("p.gz", stacks))
        self.assertEqual((big.name, thin.numbers), ("big", "500ms (0.5%)"))

    def test_the_file_stays_under_two_megabytes(self):
        tail = " ".join(f"{'long' * 60}{depth}" for depth in range(20))
        stacks = {f"f{i} {tail}": 1 + i % 7 for i in range(1000)} | {"deep " * 5000: 4000}
        frames = self.frames(simple("p.gz", stacks))
        self.assertLess(len(self.svg), 2_000_000)
        self.assertGreater(len(frames), 1000)
        self.assertAlmostEqual(sum(frame.width for frame in frames if frame.row == 1),
                               frames[0].width, delta=2)

    def test_names_stay_text(self):
        frames = self.frames(Profile().add(HOSTILE, 1).save("p.gz"))
        self.assertEqual([frame.name for frame in frames[1:]], HOSTILE[:3] + ["esc\\x1b[2J\\nline"])

    def test_no_samples_is_still_a_picture(self):
        self.assertEqual(self.frames("-focus=nothing", simple("p.gz", STACKS)), [])
        self.assertIn(b">No samples<", self.svg)


class Html(Case):
    def test_the_file_holds_every_sample_type_and_the_comparison(self):
        types = "objects/count", "space/bytes"
        old, new = simple("a.gz", {"m f": (1, 10)}, *types), simple("b.gz", {"m f": (3, 50)}, *types)
        page = self.text("-html", "-diff_base", old, new)
        data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
        stored = data["stored"]
        self.assertEqual([json.loads(each["comparison"])["total"]["new"] for each in stored], [50, 3])
        self.assertEqual([[[data["texts"][each["names"][name][0]], flat, cum]
                           for name, flat, cum in each["top"]["rows"] if flat] for each in stored],
                         [[["f", 40, 40]], [["f", 2, 2]]])

    def test_each_sample_type_has_its_own_numbers_whether_or_not_it_is_a_multiple_of_the_last(self):
        stacks = {"m f": (2, 3, 30, 30), "m g": (4, 6, 60, 61), "m f g": (0, 0, 0, 5)}
        page = self.text("-html", "-sample_index=0", simple("p.gz", stacks, *(f"{t}/count" for t in "abcd")))
        data = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])
        calls, cums = [], []
        for each in data["stored"]:
            names = [data["texts"][name[0]] for name in each["names"]]
            calls.append({names[a] + names[b]: value for a, b, _, value in each["calls"]["edges"]}
                         | {names[row]: cum for row, _, cum in each["calls"]["rows"]})
            cums.append(each["tree"]["branches"][3::each["tree"]["stride"]])
        self.assertEqual(cums, [[6, 6, 4, 2], [9, 9, 6, 3], [90, 90, 60, 30], [96, 96, 61, 35, 5]])
        self.assertEqual(calls, [{"mf": 2, "mg": 4, "m": 6, "f": 2, "g": 4},
                                 {"mf": 3, "mg": 6, "m": 9, "f": 3, "g": 6},
                                 {"mf": 30, "mg": 60, "m": 90, "f": 30, "g": 60},
                                 {"mf": 35, "mg": 61, "fg": 5, "m": 96, "f": 35, "g": 66}])

    def test_it_is_the_same_on_every_run_and_names_cannot_end_a_script(self):
        path = Profile(binary=HOSTILE[0]).add(HOSTILE, 1).save("p.gz")
        page = self.text("-html", path)
        self.assertEqual(page, self.text("-html", path, env={"CPROF_THREADS": "1"}))
        self.assertEqual((page.count("<script"), page.count("</script"), page.count("<!--")), (2, 2, 0))


if __name__ == "__main__":
    unittest.main()
