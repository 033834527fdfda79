"""The shell's grammar, run from a pipe. A command must print what the same flags print."""

import os
import random
import re
import subprocess
import unittest
from pathlib import Path

import support


class Script(support.Case):
    def setUp(self):
        super().setUp()
        profile = support.Profile("contentions/count", "delay/milliseconds")
        for n in range(1, 15):
            profile.add(f"main(m.go:{n}) work{n}(w.go:{n})", 2, 100 * n, route=f"r{n % 3}")
        profile.add("main(m.go:20) lines(l.go:1)", 1, 2000)
        profile.add("main(m.go:21) http(h.go:1)", 1, 3000)
        profile.save("p")
        support.simple("old", {"main(m.go:1) work1(w.go:1)": (1, 30)},
                       "contentions/count", "delay/milliseconds")

    def run_script(self, script):
        return self.cprof("p", stdin=script.encode())

    def script(self, script):
        return self.text("p", stdin=script.encode())

    def test_commands_equal_flags(self):
        top = "-top -nodecount=10"
        cases = {
            "top": top,
            "text": top,
            "top3": "-top -nodecount=3",
            "top 0": "-top",
            "tree": "-tree",
            "nodecount=12\ntop": "-top -nodecount=12",
            "top 20 -cum work1 work2 -work12 -work13":
                "-top -nodecount=20 -cum -focus=work1|work2 -ignore=work12|work13",
            "focus=work\ntop lines": f"{top} -focus=lines",
            "cum\rtop\r": f"{top} -cum",
            "top work1|work2": f"{top} -focus=work1|work2",
            "peek work1$ -work2": "-peek=work1$ -ignore=work2",
            "list -cum work3": "-list=work3",
            "tags r1": "-tags -tagfocus=r1",
            "tags -route=r1": "-tags -tagignore=route=r1",
            "top 5 -lines": "-top -nodecount=5 -lines",
            "top --cum -unit s -hide=work1 -hide=work2":
                f"{top} -cum -unit=s -hide=work1 -hide=work2",
            "top -contentions": f"{top} -contentions",
            r"top -\blines": rf"{top} -ignore=\blines",
            "top -http": f"{top} -ignore=http",
            "cum\nlines\ntop": f"{top} -cum -lines",
            "lines=1\nlines=false\ntop": top,
            "granularity=files\ntop": f"{top} -files",
            " focus = work1  //: why\ntop //: and why": f"{top} -focus=work1",
            "focus=a\nignore=b\nhide=c\ntagfocus=d\ntagignore=e\n:\ntop": top,
            "contentions\ntop": f"{top} -sample_index=0",
            "mean_delay\ntop": f"{top} -mean_delay",
            "mean_delay\ntotal_delay\ntop": top,
            "base=old\ntop": f"{top} -base=old",
            "base=old\ndiff_base=old\ntop": f"{top} -diff_base=old",
            "diff_base=~/old\nnormalize\ntop": f"{top} -diff_base=old -normalize",
            "diff_base=old\nbase=\ntop": top,
            "top -diff_base=old": f"{top} -diff_base=old",
            "\ufeff# a comment\r\n\r\ntop 2 \r\n": "-top -nodecount=2",
            "top\nquit\ntree": top,
        }
        for script, flags in cases.items():
            with self.subTest(script):
                self.assertEqual(self.script(script),
                                 self.text("-compact_labels", *flags.split(), "p"))

    def test_a_commands_words_do_not_last(self):
        self.assertEqual(self.script("top 1 -lines -cum work -base=old > out\ntop"),
                         self.script("top"))

    def test_standard_output_holds_only_reports(self):
        done = self.run_script("help\no\n")
        self.assertEqual((done.returncode, done.stdout), (0, b""))
        self.assertIn(b"Type: delay\n", done.stderr)
        self.assertNotIn(b"(pprof)", done.stderr)

    def test_files_and_pipes(self):
        top = self.script("top")
        self.assertEqual(self.script("top >a\ntop > ~/b\noutput=c\ntop\ntop | cat"), top)
        self.assertEqual([Path(name).read_text() for name in "abc"], [top] * 3)
        self.assertEqual(self.script("top | head -1 | tr a-z A-Z"),
                         top.splitlines(True)[0].upper())
        self.assertEqual(self.script("comments | wc -c").strip(), "0")
        self.assertEqual(self.script("proto\nproto | cat > piped"), "")
        self.assertEqual(Path("profile001.pb.gz").read_bytes(), Path("piped").read_bytes())

    def test_quotes_hold_a_word_together(self):
        cases = {
            """top 'work1|a b' -"work12| | x" -unit='s'""":
                ["-top", "-focus=work1|a b", "-ignore=work12| | x", "-unit=s"],
            """hide = "work3"\nlist 'work.$'""": ["-list=work.$", "-hide=work3"],
            "top work1' 'work2|work3": ["-top", "-focus=work1'|'work2|work3"],
        }
        for script, flags in cases.items():
            self.assertEqual(self.script(script), self.text("-compact_labels", *flags, "p").split(
                "Type: delay\n")[-1], script)
        self.script("top > 'a b'")
        self.assertEqual(Path("a b").read_text(), self.script("top"))

    def test_a_failed_command_changes_nothing_but_the_status(self):
        top = self.script("top").encode()
        cases = {
            "tpo": "did you mean top?",
            "focsu=x": "did you mean focus?",
            "xyzzy": "'help' lists them",
            "focus main": "focus=main",
            "focus": "needs a value",
            "nodecount=many": "not a whole number",
            "sample_index=cpu": "contentions (0), delay (1)",
            "list": "needs an argument",
            "list nothing | echo started": "no function",
            "top >": "file name",
            "top >> log": "append",
            "top > a | cat": "not to both",
            "top |": "a command must follow",
            "top |head": "a space after",
            "top | exit 3": "exit status 3",
            "top -focus": r"-\bfocus",
            "base=missing": "missing",
            "base=-": "standard input",
            "symbolize=none": "-symbolize",
            "web | cat": "nothing to pipe",
            "help nodecuont": "nodecount",
        }
        for line, saying in cases.items():
            with self.subTest(line):
                done = self.run_script(f"{line}\ntop\n")
                self.assertEqual((done.returncode, done.stdout), (2, top))
                self.assertIn(saying, done.stderr.decode().splitlines()[-1])

    def test_a_tripped_rule_gives_1_unless_a_command_failed(self):
        support.simple("slow", {"main f": (9000, 90000)}, "samples/count", "cpu/milliseconds")
        support.simple("fast", {"main f": (1000, 10000)}, "samples/count", "cpu/milliseconds")
        gate = "diff_base=fast\ncompare -fail_if=flat>10%"
        for script, status in [(gate, 1), (gate + " | cat\ntop", 1), (gate + "\ntpo", 2),
                               ("diff_base=fast\ncompare", 0)]:
            self.assertEqual(self.cprof("slow", stdin=script.encode()).returncode, status, script)

    def test_a_bad_filter_never_gives_an_unfiltered_report(self):
        done = self.run_script("focus=[z\ntop\n")
        self.assertEqual((done.returncode, done.stdout), (2, b""))

    def test_what_is_not_a_script_is_refused(self):
        for data, saying in [("top\n".encode("utf-16"), b"UTF-16"), (b"x" * (2 << 20), b"1 MB")]:
            done = self.cprof("p", stdin=data)
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(saying, done.stderr)

    def test_a_piped_profile_needs_a_terminal(self):
        for name in "-", "/dev/stdin":
            self.refused(name, stdin=Path("p").read_bytes(), start_new_session=True, saying="-top")
        self.refused("@-", stdin=b"p\n", start_new_session=True, saying="-top")
        os.link("p", "standard input")
        self.assertEqual(self.text("standard input", stdin=b"top"), self.script("top"))

    def test_options_read_back(self):
        defaults = self.script("o | cat")
        changes = "focus=a|b\nfiles\ncum\nunit=s\ncontentions\ntrim=0\nnodefraction=0.25\n"
        changed = self.script(changes + "o | cat")
        self.assertRegex(changed, r"focus += a\|b\n")
        self.assertRegex(changed, r"sample_index += contentions +//: \[contentions \| delay\]\n")
        self.assertEqual(self.script(changed + "o | cat"), changed)
        self.assertEqual(self.script(changes + defaults + "o | cat"), defaults)

    def test_help_knows_every_report_and_option(self):
        reports = re.findall(r"reports:\n((?:  .*\n)+)", self.text("-help"))
        names = re.findall(r"(?m)^  -(\w+)", "".join(reports))
        self.assertIn("traces", names)
        overview = self.script("help | cat")
        for name in names:
            self.assertRegex(overview, rf"(?m)^  {name} ")
        names += re.findall(r"(?m)^  (\w+)", self.script("o | cat"))
        self.script("".join(f"help {name}\n" for name in names))
        self.assertRegex(self.script("nodecount=7\nhelp nodecount | cat"), r"nodecount += 7")

    def test_random_lines_never_crash(self):
        words = ("top top5 list peek tags o help : = - -- -lines -cum -unit focus= tagfocus=a= 7 "
                 "-3 work ( [ \\ //: mean_ delay lines -nodecount= 99999999999 é").split()
        pick = random.Random(4)
        lines = (pick.choice(["", " "]).join(pick.choices(words, k=pick.randint(1, 4)))
                 for _ in range(1500))
        done = self.run_script("\n".join(lines) + "\nhelp quit | cat")
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"Ctrl-D", done.stdout[-80:])

    @support.unless_emulated("the emulator's own memory grows")
    @unittest.skipUnless(Path("/proc/self").exists(), "needs /proc")
    def test_memory_stays_flat(self):
        if b"__asan_init" in Path(support.CPROF).read_bytes():
            self.skipTest("AddressSanitizer holds on to freed memory, and finds leaks itself")
        rounds = b"top\nbase=old\ntree work\nlist work\nbase=\ntags\nhelp\no\nfocus=w\nnonsense\n"
        with subprocess.Popen([support.CPROF, "p"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, env=self.env, bufsize=0) as shell:
            def pages_after(count):
                for _ in range(count):
                    shell.stdin.write(rounds + b"comments | echo done\n")
                    for line in shell.stdout:
                        if line == b"done\n":
                            break
                return int(Path(f"/proc/{shell.pid}/statm").read_text().split()[1])
            early = pages_after(10)
            self.assertLess((pages_after(100) - early) * os.sysconf("SC_PAGESIZE"), 256 << 10)


if __name__ == "__main__":
    unittest.main()
