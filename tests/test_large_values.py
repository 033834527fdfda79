"""Values above 2^53, which a double would round, are exact wherever they go."""

import json
import unittest
from pathlib import Path

from support import Case, Profile, simple

BIG = 2**60 + 1


def counts(path, value):
    return simple(path, {"a": value}, "goroutine/count")


class LargeValues(Case):
    def json(self, *args):
        return json.loads(self.text("-format=json", *args))

    def test_a_comparison_of_several_runs(self):
        for side, values in (("old", (BIG - 1, BIG, BIG + 1)), ("new", (BIG + 100, BIG + 102))):
            for value in values:
                counts(f"{side}/{value}.pb.gz", value)
        row = self.json("-compare", "old", "new")["rows"][0]
        self.assertEqual((row["old"], row["new"], row["difference"]), (BIG, BIG + 101, 101))
        self.assertIn(f"{BIG},{BIG + 101},101", self.text("-compare", "-format=csv", "old", "new"))
        self.assertRegex(self.text("-compare", "old", "new"), rf"{BIG} +{BIG + 101} +\+101 ")

    def test_a_limit_is_passed_by_one(self):
        counts("old", 2 * BIG)
        for limit, growth in (("0", 0), (BIG, BIG), ("50%", BIG)):
            for more, status in ((0, 0), (1, 1)):
                done = self.cprof("-compare", f"-fail_if=flat>{limit}", "old", counts("new", 2 * BIG + growth + more))
                self.assertEqual(done.returncode, status, (limit, more))

    def test_growth_of_exactly_a_limit_in_a_smaller_unit_passes(self):
        simple("old", {"a": 10}, "space/seconds")
        for size in range(1, 8):
            simple("new", {"a": 10 + size}, "space/seconds")
            self.text("-compare", f"-fail_if=flat>{size * 10**6}us", "old", "new")

    def test_scaled_values(self):
        counts("p", 3 * BIG)
        self.assertEqual(self.json("-top", "-divide_by=3", "p")["rows"][0]["flat"], BIG)
        self.assertEqual(self.text("-folded", "-divide_by=8", "p"), f"a {3 * BIG // 8}.375\n")
        Path("doubled").write_bytes(self.data("-proto", "-divide_by=0.5", "p"))
        self.assertEqual(self.text("-folded", "doubled"), f"a {6 * BIG}\n")

    def test_folded_counts_with_a_point(self):
        Path("p").write_text(f"a {2**53 + 1}.0\nb 2\n")
        self.assertEqual(self.text("-folded", "p"), f"a {2**53 + 1}\nb 2\n")

    def test_a_breakdown(self):
        Profile("n/count").add("a", BIG, key="x").add("a", BIG + 1, key="y").save("p")
        row = self.json("-breakdown=key", "p")["rows"][0]
        self.assertEqual((row["total"], row["values"]), (2 * BIG + 1, [BIG + 1, BIG]))

    def test_a_range_of_labels(self):
        Profile("n/count").add("a", 1, id=BIG).add("b", 1, id=BIG + 1).add("c", 1, id=BIG - 1).save("p")
        self.assertEqual(self.flat(f"-tagfocus=id={BIG}", "p"), {"a": "1"})


if __name__ == "__main__":
    unittest.main()
