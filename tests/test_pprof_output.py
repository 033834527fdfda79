"""cprof prints what pprof printed for the same command: see testdata/go/cases.txt."""

import unittest

from support import TESTDATA, Case

GO = TESTDATA / "go"


class SameAsPprof(Case):
    def test_every_recorded_case(self):
        lines = (GO / "cases.txt").read_text().splitlines()
        cases = [line.split() for line in lines if not line.startswith("#")]
        self.assertEqual(len(cases), len(list((GO / "expected").iterdir())))
        for name, *arguments in cases:
            with self.subTest(name):
                expected = (GO / "expected" / f"{name}.txt").read_text()
                self.assertEqual(self.text(*arguments, cwd=GO), expected)


if __name__ == "__main__":
    unittest.main()
