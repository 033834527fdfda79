"""A report loses no file, shows none that is not source code, and is valid for its readers."""

import os
import re
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

from native import needs_tools, tool
from support import TESTDATA, Case, Profile, encode, simple


class Destination(Case):
    def test_no_report_replaces_an_input(self):
        before = Path(simple("p", {"main f": 3})).read_bytes()
        simple("q", {"main f": 4})
        os.symlink("p", "link")
        Path("list").write_text("p\n")
        for arguments in (("-top", "-output=./p", "p"), ("-folded", "-output=link", "q", "p"),
                          ("-topproto", "-output=p", "@list"), ("-top", "-output=list", "@list"),
                          ("-proto", "-output=p", "-base=p", "q"), ("-proto", "-output=list", "@list")):
            self.refused(*arguments, saying="is an input")
        for command in b"top >p\n", b"help >p\n":
            self.assertIn(b"is an input", self.cprof("p", stdin=command).stderr)
        self.assertEqual((Path("p").read_bytes(), Path("list").read_text()), (before, "p\n"))

    def test_a_sum_may_replace_one_of_its_parts(self):
        self.data("-proto", "-output=p", simple("p", {"f": 3}), simple("q", {"f": 4}))
        self.assertEqual(self.flat("p"), {"f": "7ms"})

    def test_an_output_in_the_folder_is_not_read_again(self):
        simple("fleet/a", {"f": 3})
        Path("list").write_text("fleet\n")
        for source in "fleet", "fleet", "@list":
            self.data("-proto", "-output=fleet/sum", source)
        self.assertEqual(self.flat("fleet/sum"), {"f": "3ms"})
        os.remove("fleet/sum")
        for _ in range(2):
            self.data("-top", "-output=fleet/top.txt", "fleet")
        os.remove("fleet/top.txt")
        self.refused("-top", "-output=fleet/a", "fleet", saying="is an input")

    def test_a_dash_is_standard_output(self):
        simple("p", {"f(a.c:1)": 3})
        self.assertEqual(self.text("-top", "-output=-", "p"), self.text("-top", "p"))
        self.assertIn("</html>", self.text("-weblist=f", "-output=-", "p"))
        self.assertIn("flat%", self.text("p", stdin=b"top >-\n"))
        self.assertEqual(os.listdir(), ["p"])


class Hints(Case):
    def setUp(self):
        super().setUp()
        simple("p", {"main.main(m.go:1) main.Emails(m.go:9)": 3})

    def test_a_report_without_its_dash_or_its_pattern(self):
        for words, meant in ("top p", "top"), ("p top", "top"), ("tui p", "tui"), ("-cum list main p", "list"):
            self.refused(*words.split(), saying=f"did you mean -{meant}?")
        self.refused("-compare", "base", "p", saying="base: No such file")
        self.refused("-list", "p", saying=("needs a pattern", "-list=main p"))
        self.refused("p", "-peek", saying="needs a pattern")
        self.assertIn("f", self.flat(simple("top", {"f": 1})))

    def test_flags_of_other_tools(self):
        for typed, meant in ("n", "nodecount"), ("o", "output"), ("json", "format=json"), ("cumulative", "cum?"):
            self.refused("-top", f"-{typed}", "p", saying=f"did you mean -{meant}")

    def test_a_pattern_that_misses_only_by_case(self):
        for report in "-list", "-peek":
            self.refused(report, "emails", "p", saying=("main.Emails?", "(?i)emails"))
        self.assertNotIn(b"did you mean", self.cprof("-list=faxes", "p").stderr)
        self.assertNotIn(b"did you mean", self.cprof("-list=Emails", "-ignore=main", "p").stderr)

    def test_tags_without_labels(self):
        done = self.cprof("-tags", "p")
        self.assertEqual((done.returncode, done.stdout), (0, b""))
        self.assertIn(b"has no labels", done.stderr)

    @needs_tools("dot")
    def test_a_browser_without_a_display(self):
        self.refused("-web", "p", saying=("no display", "-output=report.svg"))
        self.assertEqual(os.listdir(), ["p"])


class OnlySourceCode(Case):
    def shown(self, name, *flags, text="the text\n", recorded=None):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        Profile().add([f"work({recorded or self.folder / name}:1)"], 5).save("p")
        reports = ["-list=work"], ["-list=work", "-format=json"], ["-weblist=work", "-output=-"]
        found = {"the text" in self.text(*report, *flags, "p") for report in reports}
        self.assertEqual(len(found), 1)
        return found.pop()

    def test_keys_and_settings_are_not_shown(self):
        for name in ".ssh/id_rsa", ".env", "config.json", "db.yaml", "key.pem", "a.go.bak", ".c":
            self.assertFalse(self.shown(name), name)
            self.assertFalse(self.shown(name, recorded=name), name)
        self.assertIn(b"does not look like source code", self.cprof("-list=work", "p").stderr)

    def test_nor_by_another_name(self):
        os.symlink(".env", "main.go")
        Path("include").mkdir()
        self.assertFalse(self.shown(".env", recorded=self.folder / "main.go"))
        self.assertFalse(self.shown("token", recorded=self.folder / "include/../token"))
        Path("src").mkdir()
        self.assertFalse(self.shown("src2/token", "-source_path=src"))
        self.assertFalse(self.shown("token", "-source_path=src", recorded="../token"))

    def test_source_code_is(self):
        for name in "a.go", "b.S", "c.html.erb", "usr/include/c++/12/vector", "Rakefile":
            self.assertTrue(self.shown(name), name)
        self.assertTrue(self.shown("bin/serve", text="#!/usr/bin/python3 the text\n"))
        self.assertTrue(self.shown("src/rules.own", "-source_path=src"))


@needs_tools("dot")
class Svg(Case):
    def test_names_stay_text_in_valid_xml(self):
        for name in "a&#0;b", "&nope;", "&amp;", "&;", "&#x;", "<&T as U>", "x\uffffy\ufffe":
            Profile(binary=name).add(["main", name], 5, key=name).set(13, name).save("p")
            texts = list(ET.fromstring(self.data("-svg", "-symbolize=none", "p")).itertext())
            self.assertIn(re.sub("[\uffff\ufffe]", "\ufffd", name), texts)


class Callgrind(Case):
    def annotate(self, *arguments, inclusive="no"):
        """{file:function: cost}, and the total, as callgrind_annotate reads them."""
        Path("out").write_bytes(self.data("-callgrind", *arguments))
        shown = tool("callgrind_annotate", "--auto=no", "--threshold=100", f"--inclusive={inclusive}", "out")
        rows = re.findall(r"(?m)^ *([\d,]+) \(.*?\)  (.*?)(?: \[/.*\])?$", shown)
        return {name: int(cost.replace(",", "")) for cost, name in rows}

    @needs_tools("callgrind_annotate")
    def test_its_own_tools_read_the_profiles_numbers(self):
        simple("p", {"main(m.c:1) f(m.c:9) g(g.c:20)": 30, "main(m.c:2) g(g.c:21)": 50, "main(m.c:2) h": 7})
        self.assertEqual(self.annotate("p"), {"PROGRAM TOTALS": 87, "g.c:g": 80, "???:h": 7})
        self.assertEqual(self.annotate("p", inclusive="yes"),
                         {"PROGRAM TOTALS": 87, "m.c:main": 87, "g.c:g": 80, "m.c:f": 30, "???:h": 7})
        self.assertEqual(sorted(self.annotate("-call_tree", "p", inclusive="yes").values()), [7, 30, 30, 50, 87, 87])

    @needs_tools("callgrind_annotate")
    def test_a_call_tree_tells_namesakes_apart_by_their_paths_and_files(self):
        simple("p", {"m(m.c:1) a(m.c:5) b(m.c:7) f(x.c:1)": 40, "m(m.c:1) a(m.c:5) b(m.c:7) f(x.c:2)": 3,
                     "m(m.c:2) f(x.c:1)": 20, "m(m.c:2) f(y.c:1)": 10, "m(m.c:3) f(y.c:1)": 5, "m(m.c:1) a(m.c:5)": 1})
        self.assertEqual(self.annotate("-call_tree", "p"),
                         {"PROGRAM TOTALS": 79, "x.c:f [1/2]": 43, "x.c:f [2/2]": 20, "y.c:f [1/2]": 10,
                          "y.c:f [2/2]": 5, "m.c:a": 1})
        self.assertEqual(self.text("-callgrind", "-call_tree", "p").count(" f [1/2]"), 1)

    @needs_tools("callgrind_annotate")
    def test_a_recording_adds_up(self):
        path = TESTDATA / "go" / "cpu.pb.gz"
        total = sum(int(flat[:-2]) for flat in self.flat("-unit=ms", path).values())
        costs = self.annotate("-unit=ms", path)
        self.assertEqual((costs.pop("PROGRAM TOTALS"), sum(costs.values())), (total, total))

    def test_a_call_names_its_target_and_counts_its_samples(self):
        profile = Profile(period=10)
        profile.set(3, encode((1, 2), (2, 1 << 41), (3, 1 << 42), (5, profile.string("/lib/libz.so"))))
        profile.set(4, encode((1, 1), (2, 1), (3, 0x2000), (4, profile.line("main(m.c:1)"))))
        profile.set(4, encode((1, 2), (2, 2), (3, 0x2010), (4, profile.line("zip(z.c:7)"))))
        profile.set(2, encode((1, [2, 1]), (2, [30]))).set(2, encode((1, [1]), (2, [40]))).save("p")
        self.assertIn("\n0x2000 1 40\ncob=(2) /lib/libz.so\ncfl=(2) z.c\ncfn=(2) zip\ncalls=3 +16 7\n* * 30\n",
                      self.text("-callgrind", "p"))


if __name__ == "__main__":
    unittest.main()
