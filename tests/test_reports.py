"""Where cprof differs from pprof on purpose, and what it adds. Answers are worked out by hand."""

import re
import unittest
from pathlib import Path

from support import Case, Profile, encode, simple


def source(path, lines):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text("".join(f"{path} {n}\n" for n in range(1, lines + 1)))


class Listing(Case):
    def test_a_recursive_sample_counts_once(self):
        source("f.c", 20)
        simple("p", {"f(f.c:10) f(f.c:11) f(f.c:10) f(f.c:9)": 60, "f(f.c:9)": 20, "g(f.c:1)": 20})
        text = self.text("-list=^f$", "p")
        self.assertIn("      80ms       80ms (flat, cum) 80.00% of Total\n", text)
        self.assertIn("         .       60ms     10:f.c 10\n", text)

    def test_hot_lines_outlive_their_source(self):
        source("short.c", 12)
        simple("p", {"a(short.c:10)": 30, "a(short.c:2000000000)": 70, "b(gone.c:14)": 5})
        text = self.text("-list=.", "p")
        self.assertRegex(text, r"only 12 lines.*\n +70ms +70ms 2000000000:\n")
        self.assertRegex(text, r"Error: .*gone.c.*\n +5ms +5ms +14:\n")

    def test_the_recorded_path_wins(self):
        source("right/svc/m.go", 9)
        source("wrong/svc/m.go", 9)
        simple("p", {f"hot({self.folder}/right/svc/m.go:3)": 1})
        self.assertIn("3:right/svc/m.go 3", self.text("-list=hot", "../../p", cwd="wrong/svc"))

    def test_trim_path_and_source_path(self):
        source("here/lib/a.c", 9)
        simple("p", {"hot(/build/lib/a.c:3)": 1})
        text = self.text("-list=hot", "-trim_path=/build", "-source_path=here", "p")
        self.assertIn("hot in lib/a.c\n", text)
        self.assertIn("3:here/lib/a.c 3", text)


class Numbers(Case):
    def test_a_diff_keeps_a_row_whose_cum_cancels(self):
        simple("old", {"main parse lex": 500, "main work": 100})
        simple("new", {"main parse": 500, "main work": 500})
        self.assertEqual(self.flat("-nodefraction=0.1", "-diff_base=old", "new"),
                         {"parse": "500ms", "lex": "-500ms", "work": "400ms"})

    def test_normalize_rounds_no_sample(self):
        simple("old", {f"{f}(f.c:{n})": 1 for f, count in (("a", 100), ("b", 200)) for n in range(count)}, "n/count")
        simple("new", {f"{f}(f.c:{n})": 1 for f, count in (("a", 499), ("b", 501)) for n in range(count)}, "n/count")
        self.assertEqual(self.flat("-normalize", "-base=old", "new"), {"a": "49.70", "b": "-49.70"})

    def test_normalize_with_large_totals(self):
        simple("old", {"a": 3 * 10**15 + 1, "b": 10**15}, "n/ns")
        simple("new", {"a": 7 * 10**15 + 2, "b": 7 * 10**15 + 1}, "n/ns")
        self.assertEqual(self.flat("-normalize", "-base=old", "-unit=s", "new"), {"a": "-1000000s", "b": "1000000s"})

    def test_divide_by_keeps_fractions(self):
        simple("p", {"a": 3, "b": 7}, "n/count")
        self.assertEqual(self.flat("-divide_by=4", "p"), {"a": "0.75", "b": "1.75"})

    def test_divide_by_keeps_the_total_in_proto(self):
        simple("p", {f"a(f.c:{n})": 1 for n in range(100)}, "n/count")
        self.assertEqual(self.flat("-", stdin=self.data("-proto", "-divide_by=4", "p")), {"a": "25"})

    def test_mean_applies_to_edges(self):
        simple("p", {"main lock": (100, 1000)}, "contentions/count", "delay/milliseconds")
        self.assertRegex(self.text("-mean", "-peek=lock", "p"), r" 10ms +100% \|   main")

    def test_units(self):
        simple("p", {"a": 2000}, "cpu/μs")
        self.assertEqual(self.flat("-unit=ms", "p"), {"a": "2ms"})
        self.refused("-top", "-unit=MB", "p", saying="MB")
        self.refused("-top", "-unit=parsecs", "p", saying="parsecs")

    def test_large_counts_are_exact_and_never_wrap(self):
        self.assertEqual(self.flat(simple("p", {"a": 2**62 + 1}, "n/count")), {"a": str(2**62 + 1)})
        self.refused("-top", "p", "p", saying="overflow")
        self.refused("-top", simple("q", {"a": 2**62, "b": 2**62}, "n/count"), saying="overflow")

    def test_topproto_is_exact(self):
        simple("p", {"main a": 1990, "main b": 300000})
        data = self.data("-topproto", "p")
        self.assertEqual(self.flat("-unit=ms", "-", stdin=data), {"a": "1990ms", "b": "300000ms"})
        self.assertEqual(self.flat("-unit=ms", "-sample_index=cum", "-", stdin=data)["main"], "301990ms")

    def test_opposite_edges_are_in_order_of_name(self):
        simple("p", {"main z": 5, "main b": -5, "main a": 5})
        self.assertEqual(re.findall(r"\|   (\w+)", self.text("-peek=main", "p")), ["a", "b", "z"])


class Filters(Case):
    def setUp(self):
        super().setUp()
        profile = Profile().add("main a", 1, status="500", zone="eu", bytes=(64, "bytes"), wait=(5, "ms"))
        profile.add("main b", 2, status="1500", zone="eu", bytes=(512, "bytes"), wait=(5, "seconds"))
        profile.add("main c", 4, status="404", zone="us", bytes=2048).save("p")

    def kept(self, *flags):
        return "".join(sorted(self.flat(*flags, "p")))

    def test_repeated_filters(self):
        self.assertEqual(self.kept("-focus=^a", "-focus=^b"), "ab")
        self.assertEqual(self.kept("-ignore=(?i)^A", "-ignore=^B"), "bc")
        self.assertEqual(self.kept("-focus=^a", "-focus=", "-focus=^c"), "c")
        self.assertEqual(self.kept("-tagfocus=zone=eu", "-tagfocus=bytes=100b:"), "b")
        self.assertEqual(self.kept("-tagignore=zone=us", "-tagignore=status=500"), "b")

    def test_tag_ranges(self):
        for test, kept in (("status=500", "a"), ("status=400:599", "ac"), ("0:256B", "a"), ("bytes=1kb:", "c"),
                           ("bytes=:512b", "ab"), ("wait=1s:", "b"), ("wait=5ms", "a"), ("wait=1ms:6s", "ab"),
                           ("status=" + "9" * 30, ""), ("zone:eu,status:1", "b"), ("zone=us,eu", "abc")):
            self.assertEqual(self.kept(f"-tagfocus={test}"), kept, test)

    def test_show_from_keeps_inlined_frames_below_the_match(self):
        simple("p", {"main top mid>leaf": 10, "main mid>leaf": 1})
        self.assertEqual(self.rows("-show_from=^(top|leaf)$", "p"),
                         {"leaf": ("11ms", "11ms"), "mid": ("0", "10ms"), "top": ("0", "10ms")})

    def test_a_pasted_method_is_a_literal(self):
        Profile().add(["m.(*Server).sign"], 1).add(["m.(*F).x"], 2).add(["mXServerXsign"], 4).save("p")
        self.assertEqual(self.flat("-focus=m.(*Server).sign", "p"), {"m.(*Server).sign": "1ms"})
        self.assertEqual(len(self.flat("-focus=^m.(*F).x$|XS", "p")), 2)
        self.refused("-top", "-focus=m.(*Other)", "p", saying="bad pattern")

    def test_drop_frames_cannot_hang(self):
        Profile().add("main aaa", 1).add("main " + "a" * 5000 + "b", 2).set(7, "(a+)+").save("p")
        self.assertEqual(sorted(self.flat("p").values()), ["1ms", "2ms"])
        self.assertEqual(self.flat("p")["main"], "1ms")


class Rows(Case):
    def test_files_has_one_row_for_each(self):
        profile = Profile()
        for number in (1, 2):
            names = (2, profile.string(f"f{number}")), (4, profile.string("a.c"))
            profile.set(5, encode((1, number), *names, (5, number * 10)))
            profile.set(4, encode((1, number), (2, number), (4, encode((1, number)))))
            profile.set(2, encode((1, [number]), (2, [number])))
        self.assertEqual(self.text("-top", "-files", profile.save("p")).count("a.c"), 1)
        self.assertEqual(self.flat("-files", "p"), {"a.c": "3ms"})

    def test_packages(self):
        for frame, package in (
                ("net/http.(*conn).serve(server.go:1)", "net/http"), ("main.main.func1(main.go:1)", "main"),
                ("example.com/a/b.F[example.com/c.T](b.go:1)", "example.com/a/b"), ("sync.Mutex.Lock(m.go:1)", "sync"),
                ("java.util.HashMap.get(HashMap.java:1)", "java.util"), ("java/util/HashMap.get", "java/util"),
                ("core::fmt::write", "core"), ("<serde::A as core::fmt::Debug>::fmt", "serde"),
                ("<u8 as core::fmt::Debug>::fmt", "core"), ("std::vector::push_back(vector:1)", "std"),
                ("aeshashbody(/usr/local/go/src/runtime/asm_amd64.s:1)", "runtime"),
                ("memeqbody(internal/bytealg/equal_arm64.s:1)", "internal/bytealg"),
                ("type:.eq.[2]net/url.URL(<autogenerated>:1)", "net/url"), ("type..hash.main.key", "main"),
                ("type:.eq.[2]interface {}(<autogenerated>:1)", "<autogenerated>"), ("go::run", "go"),
                ("main::{lambda#1}::operator()(app/a.cc:1)", "app"), ("run::$_0::operator()(app/a.cc:1)", "app"),
                ("emit(node:events:1)", "node:events"), ("total(app.py:1)", "app.py"),
                ("deflate.part.0(zlib/deflate.c:1)", "zlib"), ("memcpy", "[prog]")):
            Profile().add([frame], 1).save("p")
            self.assertEqual(self.flat("-packages", "-symbolize=none", "p"), {package: "1ms"})

    def test_short_names(self):
        names = ["x.io/lib/v2.Map[go.shape.int]", "x.io/lib/v2.Map[go.shape.[]x.io/y.T]", "net/http.(*T[go.shape.int]).Do"]
        profile = Profile()
        for name in names:
            profile.add([name], 1)
        self.assertEqual(self.flat("-short_names", profile.save("p")), {"lib.Map[...]": "2ms", "http.(*T[...]).Do": "1ms"})

    def test_a_box_with_an_edge_that_cancels_out_comes_last_as_in_pprof(self):
        simple("p", {"main a x": 5, "main a y": 9, "main b x": -5, "main b x z": 5, "main b w": 3, "main a x z": -5})
        boxes = [line.split('"')[1][0] for line in self.text("-dot", "p").split("\n") if " id=" in line]
        self.assertEqual("".join(boxes), "mywab")

    def test_the_call_tree(self):
        simple("p", {"main a leaf": 10, "main b>leaf": 60, "main b": 30})
        self.assertEqual(self.text("-tree", "-call_tree", "-compact_labels", "p"), """\
Showing nodes accounting for 100ms, 100% of 100ms total
      flat  flat%        cum   cum%
         0     0%      100ms   100%  main
      30ms 30.00%       90ms 90.00%    b
      60ms 60.00%       60ms 60.00%      leaf (inline)
         0     0%       10ms 10.00%    a
      10ms 10.00%       10ms 10.00%      leaf
""")

    def test_control_bytes_are_spelled_out(self):
        odd = "x\x1b[2J\r\0\x9b\udcffé"
        profile = Profile(f"{odd}/{odd}", binary=odd).set(13, odd)
        profile.add([f"{odd}({odd}:1)"], 1, **{odd: odd}).save("p")
        for report in ("-top", "-tree", "-traces", "-tags", "-comments", "-list=.", "-raw", "-callgrind"):
            text = self.text(report, "-lines", "-symbolize=none", "p")
            self.assertIn(r"x\x1b[2J\r\x00\xc2\x9b\xff" + "é", text, report)
            self.assertNotRegex(text, "[\0\x1b\r\x9b]", report)


if __name__ == "__main__":
    unittest.main()
