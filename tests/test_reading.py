"""Ordinary inputs are read rightly, cut ones say so, and the rest are named."""

import random
import unittest

from support import Profile
from test_inputs import FORMATS, InputCase


def goroutine(header, *functions):
    frames = "".join(f"{name}(0x1, 0x2)\n\t/srv/a.go:{10 + n} +0x19\n"
                     for n, name in enumerate(functions))
    return f"goroutine {header}\n{frames}\n"


class ReadingCase(InputCase):
    def warnings(self, *args):
        done = self.cprof("-top", "-symbolize=none", *args)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr.decode()


class Dumps(ReadingCase):
    MAIN = goroutine("1 [running]:", "main.main")

    def test_labels_after_the_state(self):
        file = self.save(self.MAIN + goroutine('2 [select, 3 minutes] {a: b, "c/d": "]: {"}:', "main.f")
                         + goroutine("3 gp=0x1 m=nil [select] {a: x/y.z}:", "main.f"))
        self.assertEqual(self.flat(file), {"main.main": "1", "main.f": "2"})
        tags = self.tags(file)
        self.assertEqual((tags["a"], tags["state"]), ({"b": 1, "x/y.z": 1}, {"select": 2, "running": 1}))
        self.assertEqual(self.flat("-tagfocus=c/d=^]: .$", file), {"main.f": "1"})

    def test_an_odd_header_never_gives_its_frames_to_the_goroutine_before(self):
        for header in "2 [select] <new>:", "2 [sel", "?? [select]:", "2 (select):", "2 [select]: x":
            file = self.save(self.MAIN + goroutine(header, "main.f"))
            self.assertEqual(self.rows(file), {"main.main": ("1", "1"), "main.f": ("1", "1")}, header)

    def test_what_a_log_says_afterwards_is_no_frame(self):
        file = self.save(self.MAIN + "goroutine 5 [pool] started\nclosed (code 2)\nmain.go:12 bye now\n")
        self.assertEqual(self.rows(file), {"main.main": ("1", "1")})
        self.assertEqual(self.warnings(file), "")

    def test_words_before_the_first_line_only(self):
        file = self.save("2027/01/02 10:00:00 stack:" + goroutine("7 [running]:", "main.f", "main.g"))
        self.assertEqual(self.rows(file), {"main.f": ("1", "1"), "main.g": ("0", "1")})

    def test_anywhere_in_a_log_of_any_kind(self):
        for line in ("10:00:00 served in 12ms", '{"level":"info","n":1}', "step 1", "a;b 1 2",
                     "app 12 10.5: 3 GET:", "a line that rings\a"):
            for count in 2, 30000:
                file = self.save(f"{line}\n" * count + self.MAIN + goroutine("2 [select]:", "main.f"))
                self.assertEqual(self.flat(file), {"main.main": "1", "main.f": "1"}, line)

    def test_cut_in_a_header_or_a_frame(self):
        whole = self.MAIN + goroutine("2 [select]:", "main.f")
        for end in range(len(self.MAIN) + len("goroutine"), whole.rindex(".go:") + 4):
            self.assertIn("cut short", self.warnings(self.save(whole[:end])), whole[:end])
        for name in "go-dump.txt", "go-panic.txt":
            self.assertEqual(self.warnings(self.save((FORMATS / name).read_text().rstrip())), "")


class FoldedText(ReadingCase):
    def test_two_readings_are_left_to_the_user(self):
        file = self.save("main;Thread 1 100\nmain;Thread 2 300\n")
        self.refused("-top", file, saying=["-input_format=folded ", "-input_format=folded-diff"])
        self.assertEqual(self.flat("-input_format=folded", file), {"Thread 1": "100", "Thread 2": "300"})
        self.assertEqual(self.flat("-input_format=folded-diff", file), {"Thread": "397"})
        self.refused("-top", "-input_format=fold", file, saying=["'fold'", "folded, "])

    def test_evidence_decides(self):
        for text, want in [("m;T 1 5\nm;T 2 6\nm 7\n", {"T 1": "5", "T 2": "6", "m": "7"}),
                           ("T 1 5\nT 1;job 2 6\n", {"T 1": "5", "job 2": "6"}),
                           ("m;a 1 5\nm;a;b 2 9\n", {"a": "4", "b": "7"}),
                           ("m;a 1 5\nm;b 2 0\n", {"a": "4", "b": "-2"})]:
            self.assertEqual(self.flat(self.save(text)), want)
        many = self.save("".join(f"m;f{n} 1 5\n" for n in range(16)))
        self.assertEqual(set(self.flat(many).values()), {"4"})
        self.refused("-top", self.save("m;a 1 5\nm;b 2 0\nm;c 3\n"), saying=["line 3", "two counts"])

    def test_a_name_may_start_like_a_comment(self):
        file = self.save("# 2 of 3\n#note\n#1 pool;work 30\nmain;idle 50\n12\n")
        self.assertEqual(self.flat(file), {"work": "30", "idle": "50"})
        self.assertEqual(self.totals(file), [92])

    def test_other_text_that_ends_in_numbers(self):
        for text in ("Sat Jan  2 12:33:07 UTC 2027", "12", "listening on port 80\nready; took 3",
                     "GET / Mozilla/5.0 (X11; Linux) 200", "\033[1;32mall tests passed: 12"):
            self.refused("-top", self.save(text + "\n"), saying="no format")

    def test_places_in_names(self):
        for frame, want in [("total (app.py:11)", "total app.py:11"), ("total (app.py)", "total app.py"),
                            ("f (C:/a (x86)/b.py:3)", "f C:/a (x86)/b.py:3"),
                            ("block (2 levels) in f - /a b.rb:7", "block (2 levels) in f /a b.rb:7"),
                            *[(same, same) for same in ("f (inlined)", "f(a.py:3)", "to (10.0.0.1:80)")]]:
            self.assertEqual(self.flat("-lines", self.save(f"main;{frame} 5\n")), {want: "5"})
        self.assertEqual(self.flat(self.save("f (a.py:1) 2\nf (a.py:2) 3\n")), {"f": "5"})

    def test_cut_before_a_count(self):
        for text in "m;a 5\nm;b", "m;a 0 5\nm;c 1 0\nm;b 3":
            self.assertIn("cut short", self.warnings(self.save(text)))
            self.assertEqual(self.flat("input")["a"], "5")

    def test_what_cprof_writes_reads_back_the_same(self):
        names = ["main", "worker 1", "7", "#1 pool", "# note", "f (a.py:3)x", "g - a.rb:2", "<html>", "{main}",
                 "heap profile: 1: 2", "--- mutex:", "Error", "a b c", "w 7 1.5: cycles:", "heap_v2/1"]
        rng = random.Random(1)
        for _ in range(60):
            for side in "old", "new":
                profile = Profile("samples/count")
                for _ in range(rng.randint(1, 3)):
                    profile.add(rng.choices(names, k=rng.randint(0, 2)), rng.randint(1, 99))
                profile.save(side)
            for args in ["new"], ["-diff_base=old", "new"]:
                text = self.text("-folded", *args)
                self.assertEqual(self.rows(self.save(text)), self.rows(*args), text)
                self.assertEqual(self.text("-folded", "input").count("\n"), text.count("\n"))


if __name__ == "__main__":
    unittest.main()
