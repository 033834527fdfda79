"""-format=json, csv and markdown, read back with Python's own parsers."""

import csv
import io
import json
import random
import re
import unittest
from pathlib import Path

from support import Case, Profile, simple

PIECES = ["=", "+", "-", "@", "\t", " ", "\r", "\n", "\0", "\x1b", '"', "'", ",", ";", "|", "\\",
          "`", "``", "*", "_", "<b>", "&", "[a](b)", "#1", "x", "é", "\uff1d", "\x85", "\udcff",
          "\udcc3"]


def hostile_names(count):
    rng = random.Random(7)
    return sorted({"".join(rng.choices(PIECES, k=rng.randrange(1, 6))) for _ in range(count)})


def named(path, names):
    """Each name is a function and a label's value; they cost less and less."""
    profile = Profile("goroutine/count")
    for rank, name in enumerate(names):
        profile.add([name], len(names) - rank, key=name)
    return profile.save(path)


def printable(name):
    def escape(match):
        data = match[0].encode(errors="surrogateescape")
        return {b"\n": r"\n", b"\r": r"\r"}.get(data) or "".join(rf"\x{byte:02x}" for byte in data)
    return re.sub("[\0-\x08\n-\x1f\x7f-\x9f\udc80-\udcff]", escape, name)


class FormatCase(Case):
    def setUp(self):
        super().setUp()
        profile = Profile(seconds=2)
        profile.add("main(m.go:2) work(m.go:5)>leaf(m.go:9)", 30, user="ann", bytes=(4096, "bytes"))
        profile.add("main(m.go:2) work(m.go:6)", 20, user="bob")
        profile.add("main(m.go:3)", 10).save("p")

    def json(self, *args):
        return json.loads(self.text("-format=json", *args))

    def csv(self, *args):
        return list(csv.reader(io.StringIO(self.text("-format=csv", *args), newline="")))


class Reports(FormatCase):
    def test_top(self):
        self.assertEqual(self.json("-top", "-nodecount=2", "-unit=s", "p"), {
            "report": "top", "type": "cpu", "unit": "milliseconds", "mean": False, "total": 60,
            "duration_nanos": 2 * 10**9, "omitted": 1,
            "rows": [{"name": "leaf", "flat": 30, "cum": 30, "inlined": "always"},
                     {"name": "work", "flat": 20, "cum": 50, "inlined": "never"}]})
        self.assertEqual(self.json("-text", "-lines", "p")["rows"][0], {
            "name": "leaf m.go:9", "function": "leaf", "file": "m.go", "line": 9, "flat": 30,
            "cum": 30, "inlined": "always"})
        self.assertEqual(self.csv("-top", "-cum", "-nodecount=1", "p"), [
            ["name", "flat", "cum", "total", "unit", "inlined"],
            ["main", "10", "60", "60", "milliseconds", "never"]])
        self.assertEqual(self.text("-top", "-format=markdown", "-focus=leaf", "-nodecount=1", "p"),
                         "Total `cpu`: 60ms\n\nActive filters: `focus=leaf`\n\n"
                         "| flat | flat% | cum | cum% | name |\n|--:|--:|--:|--:|:--|\n"
                         "| 30ms | 50.00% | 30ms | 50.00% | `leaf` |\n")

    def test_numbers_are_exact(self):
        Profile("n/count").add([2**64 - 16], 2**62 + 1).add("b", -3).save("big")
        rows = self.json("-top", "-addresses", "-trim=false", "-symbolize=none", "big")["rows"]
        self.assertEqual([row["flat"] for row in rows], [2**62 + 1, -3])
        self.assertEqual(rows[0]["address"], "0xfffffffffffffff0")
        self.assertEqual([row[1] for row in self.csv("-top", "-trim=false", "big")[1:]],
                         [str(2**62 + 1), "-3"])
        self.assertEqual(self.json("-top", "-divide_by=8", "p")["total"], 7.5)
        simple("a", {"f": 1, "g": 3})
        rows = self.json("-top", "-normalize", "-base", simple("b", {"f": 1}), "a")["rows"]
        self.assertEqual([row["flat"] for row in rows], [-0.75, 0.75])

    def test_tags(self):
        self.assertEqual(self.json("-tags", "p")["tags"], [
            {"key": "bytes", "total": 30, "values": [{"value": "4kB", "total": 30}]},
            {"key": "user", "total": 50,
             "values": [{"value": "ann", "total": 30}, {"value": "bob", "total": 20}]}])
        self.assertEqual(self.csv("-tags", "-tagshow=user", "p"), [
            ["key", "value", "total", "unit"], ["user", "ann", "30", "milliseconds"],
            ["user", "bob", "20", "milliseconds"]])
        self.assertIn("| 20ms | 33.33% | `user` | `bob` |\n",
                      self.text("-tags", "-format=markdown", "p"))

    def test_tree_and_peek(self):
        work = {"name": "work", "flat": 20, "cum": 50,
                "callers": [{"name": "main", "value": 50, "inlined": False}],
                "callees": [{"name": "leaf", "value": 30, "inlined": True}]}
        self.assertEqual(self.json("-peek=work", "p")["rows"], [work])
        work["callers"][0]["row"], work["callees"][0]["row"] = 2, 0
        self.assertEqual(self.json("-tree", "p")["rows"][1], work)
        simple("paths", {"a x": 2, "b x": 1})
        rows = self.json("-tree", "-call_tree", "paths")["rows"]
        self.assertEqual([(row["name"], rows[row["callees"][0]["row"]]["flat"])
                          for row in rows if row["callees"]], [("a", 2), ("b", 1)])

    def test_traces(self):
        samples = self.json("-traces", "p")["samples"]
        self.assertCountEqual(samples[0].pop("labels"), [
            {"key": "user", "value": "ann"}, {"key": "bytes", "value": 4096, "unit": "bytes"}])
        self.assertEqual(samples[0], {"value": 30, "stack": [
            {"name": "leaf", "inlined": True}, {"name": "work"}, {"name": "main"}]})
        self.assertEqual(samples[2], {"value": 10, "labels": [], "stack": [{"name": "main"}]})

    def test_list(self):
        self.assertIn("problem", self.json("-list=work", "p")["functions"][0])
        Path("m.go").write_text("1\n2\n3\n4\n\tleaf()\n")
        self.assertEqual(self.json("-list=work", "p")["functions"], [{
            "warning": f"{self.folder}/m.go is too short to be the version that was profiled: it has 5 lines",
            "name": "work", "file": "m.go", "flat": 20, "cum": 50,
            "lines": [{"line": 5, "flat": 0, "cum": 30, "source": "\tleaf()"},
                      {"line": 6, "flat": 20, "cum": 20, "source": None}]}])

    def test_an_empty_profile_is_valid_output(self):
        Profile().save("empty")
        members = {"top": "rows", "tree": "rows", "tags": "tags", "traces": "samples"}
        for report, member in members.items():
            self.assertEqual(self.json(f"-{report}", "empty")[member], [])
        self.assertEqual(self.json("-compare", "empty", "empty")["rows"], [])

    def test_failures_write_nothing(self):
        self.refused("-tree", "-format=csv", "p", saying="cannot be written as csv")
        self.refused("-peek=typo", "-format=json", "p", saying="typo")
        self.refused("-list=typo", "-format=json", "p", saying="typo")


class HostileNames(FormatCase):
    names = hostile_names(500)

    def setUp(self):
        super().setUp()
        named("odd", self.names)
        named("none", [])

    def cprof(self, *args, **how):
        """Keeps the names from being simplified as if they were C++."""
        return super().cprof("-symbolize=none", *args, **how)

    def test_json(self):
        wanted = [re.sub("[\udc80-\udcff]", "\ufffd", name) for name in self.names]
        for args in ["-top", "odd"], ["-tree", "odd"], ["-compare", "none", "odd"]:
            rows = self.json("-trim=false", *args)["rows"]
            self.assertEqual([row["name"] for row in rows], wanted)
        samples = self.json("-traces", "odd")["samples"]
        self.assertEqual([sample["labels"][0]["value"] for sample in samples], wanted)

    def test_csv(self):
        tables = [[row[0] for row in self.csv("-top", "-trim=false", "odd")[1:]],
                  [row[1] for row in self.csv("-tags", "odd")[1:]],
                  [row[0] for row in self.csv("-compare", "-trim=false", "none", "odd")[2:]]]
        for cells in tables:
            self.assertEqual(len(cells), len(self.names))
            for cell, name in zip(cells, self.names):
                self.assertIn(cell, [printable(name), "'" + printable(name)])
                self.assertNotRegex(cell, r"^(\t|\s*[-=+@\uff1d])")

    def test_markdown(self):
        for args, skipped, column in (["-top", "odd"], 2, 5), (["-compare", "none", "odd"], 3, 6):
            page = self.text("-format=markdown", "-trim=false", *args)
            rows = [line for line in page.split("\n") if line.startswith("|")][skipped:]
            self.assertEqual(len(rows), len(self.names))
            for row, name in zip(rows, self.names):
                self.assertNotIn("\\\\|", row)
                cell = re.split(r"(?<!\\)\|", row)[column].strip().replace("\\|", "|")
                fence, text = re.fullmatch(r"(`+)(?!`)(.*)\1", cell).groups()
                self.assertNotIn(fence, text)
                if text[0] == text[-1] == " " and text.strip(" "):
                    text = text[1:-1]
                self.assertEqual(text.strip(" ") and text,
                                 name.strip(" ") and printable(name).replace("\\|", "\\x5c|"))

    def test_markdown_fits_in_a_comment(self):
        named("long", [f"{number}" + "é" * 5000 for number in range(400)])
        for args in ["-top", "long"], ["-tags", "long"], ["-compare", "none", "long"]:
            page = self.text("-format=markdown", "-trim=false", *args)
            self.assertLess(len(page), 65536)
            missing = int(re.search(r"(\d+) more rows", page)[1])
            self.assertEqual(page.count("é…`") + missing, 400)


if __name__ == "__main__":
    unittest.main()
