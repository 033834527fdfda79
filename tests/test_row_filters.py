"""-focus_row, -ignore_row and -hide_row, against sums worked out here."""

import unittest

from support import Case, Profile


class RowFilters(Case):
    def folded(self, *args):
        path = (Profile().add("main(m.c:1) run(r.c:5) work(w.c:9)", 1).add("main(m.c:1) run(r.c:6) work(w.c:9)", 2)
                .add("main(m.c:2) work(w.c:8)", 4).add("main(m.c:1) run(r.c:6)", 8).add("runner(r.c:20)", 16)
                .save("p.gz"))
        lines = self.text("-folded", *args, path).splitlines()
        return {stack: int(value) for stack, value in (line.rsplit(" ", 1) for line in lines)}

    def test_each_further_focus_narrows(self):
        self.assertEqual(self.folded("-focus_row=run"), {"main;run;work": 3, "main;run": 8})
        self.assertEqual(self.folded("-focus_row=run", "-focus_row=work"), {"main;run;work": 3})
        self.assertEqual(self.folded("-focus_row=run", "-focus=work|runner"), {"main;run;work": 3})

    def test_a_row_may_be_one_line_whatever_the_granularity(self):
        self.assertEqual(self.folded("-focus_row=run r.c:6"), {"main;run;work": 2, "main;run": 8})
        self.assertEqual(self.folded("-ignore_row=run r.c:6", "-ignore_row=runner"),
                         {"main;run;work": 1, "main;work": 4})
        self.assertEqual(self.folded("-hide_row=run r.c:6", "-hide_row=runner"),
                         {"main;run;work": 1, "main;work": 6, "main": 8})
        self.assertEqual(self.folded("-files", "-focus_row=run r.c:5"), {"m.c;r.c;w.c": 1})

    def test_hiding_an_inlined_row_leaves_the_frame_that_holds_it(self):
        path = Profile().add("main run>work", 3).add("main run", 4).save("p.gz")
        self.assertEqual(self.text("-folded", "-hide_row=work", path), self.text("-folded", "-hide=work", path))
        self.assertEqual(self.text("-folded", "-hide_row=run", path), self.text("-folded", "-hide=run", path))

    def test_an_unknown_row_is_told(self):
        path = Profile().add("main run", 3).save("p.gz")
        for name in "focus_row", "ignore_row", "hide_row":
            result = self.cprof("-top", f"-{name}=ru", path)
            self.assertIn(f"{name} matched no samples".encode(), result.stderr)
            self.assertIn(f"   {name}=ru\n".encode(), result.stdout)


if __name__ == "__main__":
    unittest.main()
