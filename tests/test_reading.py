"""Ordinary inputs are read rightly, cut ones say so, and the rest are named."""

import unittest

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

    def test_cut_in_a_header_or_a_frame(self):
        whole = self.MAIN + goroutine("2 [select]:", "main.f")
        for end in range(len(self.MAIN) + len("goroutine"), whole.rindex(".go:") + 4):
            self.assertIn("cut short", self.warnings(self.save(whole[:end])), whole[:end])
        for name in "go-dump.txt", "go-panic.txt":
            self.assertEqual(self.warnings(self.save((FORMATS / name).read_text().rstrip())), "")


if __name__ == "__main__":
    unittest.main()
