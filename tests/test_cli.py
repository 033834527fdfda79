"""Flags, help, exit status, and where output goes."""

import gzip
import os
import pty
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from support import CPROF, Case, Profile, simple


class Flags(Case):
    def setUp(self):
        super().setUp()
        simple("old", {"main a": 100})
        simple("new", {"main a": 130})

    def test_spellings_of_a_flag(self):
        expected = self.text("-top", "-nodecount=1", "new")
        for flags in (["--top", "--nodecount", "1"], ["-text=true", "-nodecount", "1", "-cum=false"],
                      ["-tree", "-tree=false", "-top", "-nodecount=5", "-nodecount=1"]):
            self.assertEqual(self.text(*flags, "new"), expected)

    def test_flags_may_follow_files(self):
        self.assertEqual(self.flat("new", "-diff_base", "old"), {"a": "30ms"})

    def test_two_dashes_end_the_flags(self):
        simple("-cum", {"main b": 5})
        self.assertEqual(self.flat("--", "-cum"), {"b": "5ms"})

    def test_a_mistyped_flag_gets_the_nearest(self):
        for typed, meant in (("tpo", "top"), ("diff-base", "diff_base"), ("alloc_spaec", "alloc_space")):
            self.refused(f"-{typed}", "new", saying=f"did you mean -{meant}?")

    def test_bad_values_and_combinations(self):
        for flags, words in ((["-top", "-nodecount=x"], "nodecount"), (["-top", "-tree"], "-tree"),
                             (["-top", "-lines", "-files"], "conflict"), (["-top", "-divide_by=0"], "divide_by"),
                             (["-top", "-nodefraction=nan"], "nodefraction"), (["-top", "-normalize"], "-base"),
                             (["-top", "-base=old", "-diff_base=old"], "conflict"), (["-top", "-focus=("], "missing )"),
                             (["-compare", "-fail_if=", "old"], "empty"),
                             (["-list=nothing"], "nothing"), (["-peek=nothing"], "nothing"),
                             (["-top", "-symbolize=maybe"], "maybe"), (["-raw", "-format=csv"], "csv")):
            with self.subTest(flags):
                self.refused(*flags, "new", saying=words)
        self.refused("new", "-top", "-focus", saying="needs a value")
        self.refused("-top", saying="no profile")

    def test_a_wrong_sample_type_lists_the_right_ones(self):
        simple("p", {"a": (1, 2)}, "alloc_space/bytes", "inuse_space/bytes")
        for wrong in ("cpu", "2", "-1"):
            self.refused("-top", f"-sample_index={wrong}", "p", saying=["alloc_space", "inuse_space"])

    def test_the_first_argument_may_be_a_binary(self):
        for name, start in (("macho", b"\xcf\xfa\xed\xfe"), ("pe.exe", b"MZ\x90\0"), ("elf", b"\x7fELF")):
            Path(name).write_bytes(start + bytes(100))
            self.assertTrue(self.text("-top", "-symbolize=none", name, "new").startswith(f"File: {name}\n"))

    def test_help_and_version(self):
        text = self.text("-help")
        self.assertLess(text.index("cprof -top cpu.prof"), text.index("-tagfocus"))
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        self.assertRegex(self.text("-version"), r"^cprof \d+\.\d+\.\d+\n$")

    def test_a_filter_that_matches_nothing_says_so(self):
        self.assertIn(b"focus matched no samples", self.cprof("-top", "-focus=zzz", "new").stderr)


class Output(Case):
    def setUp(self):
        super().setUp()
        simple("p", {f"main function{i}": i + 1 for i in range(3000)})

    def test_output_replaces_a_file_and_keeps_its_mode_and_links(self):
        Path("real").write_text("old")
        Path("real").chmod(0o640)
        Path("link").symlink_to("real")
        self.assertEqual(self.data("-top", "-output=link", "p"), b"")
        self.assertEqual(Path("real").read_text(), self.text("-top", "p"))
        self.assertEqual((Path("real").stat().st_mode & 0o777, Path("link").is_symlink()), (0o640, True))

    def test_a_failed_report_leaves_the_file_alone(self):
        def small_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        Path("out").write_text("old")
        self.refused("-list=nothing", "-output=out", "p", saying="nothing")
        self.refused("-traces", "-output=out", "p", saying="out: cannot write", preexec_fn=small_disk)
        self.assertEqual((Path("out").read_text(), sorted(os.listdir())), ("old", ["out", "p"]))

    def test_output_may_replace_an_input(self):
        expected = self.flat("p")
        self.data("-proto", "-output=p", "p")
        self.assertEqual(self.flat("p"), expected)

    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            self.refused("-top", "p", saying="No space", stdout=full)

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = self.cprof("-traces", "p", stdout=writer)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (0, b""))

    def test_binary_output_goes_to_a_file_instead_of_a_terminal(self):
        Path("profile001.pb.gz").write_text("mine")
        master, terminal = pty.openpty()
        self.assertIn(b"profile002.pb.gz", self.cprof("-proto", "p", stdout=terminal).stderr)
        os.write(terminal, b"end")
        self.assertEqual(os.read(master, 100), b"end")
        os.close(master)
        os.close(terminal)
        self.assertEqual(gzip.decompress(Path("profile002.pb.gz").read_bytes()),
                         gzip.decompress(self.data("-proto", "p")))


class OtherPrograms(Case):
    def setUp(self):
        super().setUp()
        simple("p", {"main work": 10})
        Path("bin").mkdir()

    def fake(self, name, script):
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
        return {"PATH": f"{self.folder}/bin:{self.env['PATH']}"}

    def test_graphviz_formats(self):
        for report, start in (("svg", b"<?xml"), ("png", b"\x89PNG"), ("gif", b"GIF8"), ("pdf", b"%PDF"), ("ps", b"%!PS")):
            self.assertTrue(self.data(f"-{report}", "p").startswith(start), report)
        self.assertEqual(list(Path().glob("cprof-*")), [])

    def test_graphviz_accepts_any_name(self):
        names = ['a"b', "back\\", "<b>&amp;", "new\nline", "\x1b[0m", "bad\udcff", "x" * 20000]
        profile = Profile('cpu/q"uote', binary='my "app"')
        for name in names:
            profile.add(["main", f"{name}({name}:1)"], 10, key=name)
        done = self.cprof("-svg", "-lines", profile.save("odd"))
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        self.assertIn(b"a&quot;b", done.stdout)

    def test_a_missing_program_is_named_with_its_package(self):
        self.refused("-svg", "p", saying=["dot", "graphviz"], env={"PATH": "bin"})
        self.refused("-kcachegrind", "p", saying="kcachegrind package", env={"PATH": "bin"})

    def test_a_viewer_gets_a_private_file_that_is_then_removed(self):
        for viewer, content in (("kcachegrind", "positions"), ("eog", "<?xml"), ("evince", "%PDF"), ("gv", "%!PS")):
            env = self.fake(viewer, 'for file; do :; done; stat -c %a "$file"; head -c 9 "$file" | tr -cd " -~"')
            self.assertTrue(self.text(f"-{viewer}", "p", env=env).startswith(f"600\n{content}"), viewer)
        self.assertEqual(list(Path().glob("cprof-*")), [])

    def test_web_opens_the_browser(self):
        env = self.fake("browser", 'grep -c "<svg" "$1"') | {"BROWSER": "browser"}
        done = self.cprof("-web", "p", env=env)
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"1", done.stderr.splitlines())

    def test_an_interrupt_leaves_no_file_behind(self):
        os.mkfifo("hold")
        env = self.env | self.fake("dot", "echo started >&2; cat hold")
        with subprocess.Popen([CPROF, "-svg", "-output=out", "p"], env=env, stderr=subprocess.PIPE) as process:
            self.assertEqual(process.stderr.readline(), b"started\n")
            process.send_signal(signal.SIGTERM)
            self.assertEqual(process.wait(), -signal.SIGTERM)
            Path("hold").write_text("")
        self.assertEqual(sorted(os.listdir()), ["bin", "hold", "p"])


if __name__ == "__main__":
    unittest.main()
