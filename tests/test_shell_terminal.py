"""The shell as a person meets it, through a pseudo-terminal."""

import fcntl
import os
import select
import signal
import socket
import struct
import subprocess
import termios
import unittest
from pathlib import Path

import support

PROMPT = "(pprof) "
CTRL_C, CTRL_D, CTRL_R, UP = "\x03", "\x04", "\x12", "\x1b[A"
RED, GREEN, HOT = "\x1b[31m", "\x1b[32m", "\x1b[1;31m"


class Terminal:
    """Runs cprof on a terminal of 24 rows. Every step waits for the text that it causes."""

    def __init__(self, case, args, env, stdin=None):
        self.case, self.unread = case, b""
        self.fd, other = os.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 200, 0, 0))
        self.process = subprocess.Popen(
            [support.CPROF, *args], stdin=stdin or other, stdout=other, stderr=other, env=env,
            start_new_session=True, preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0))
        os.close(other)
        case.addCleanup(self.stop)
        self.greeting = self.expect(PROMPT)

    def stop(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

    def send(self, keys):
        os.write(self.fd, keys.encode())

    def expect(self, text):
        """Returns what came before `text`."""
        while text.encode() not in self.unread:
            ready = select.select([self.fd], [], [], support.TIMEOUT)[0]
            try:
                self.unread += os.read(self.fd, 1 << 16) if ready else self.case.fail(self.unread)
            except OSError:
                self.case.fail(f"the shell ended before {text!r}: {self.unread!r}")
        before, self.unread = self.unread.split(text.encode(), 1)
        return before.decode().replace("\r", "")

    def enter(self, keys):
        """Returns what the command printed."""
        self.send(keys + "\r")
        self.expect("\n")
        return self.expect(PROMPT)

    def leave(self):
        self.send(CTRL_D)
        self.case.assertEqual(self.process.wait(support.TIMEOUT), 0)


class AtATerminal(support.Case):
    AWKWARD = ["pkg.Map[go.shape.int,string]", "operator() (int, char*)", "a|b+c", "-[View draw:]",
               "esc\x1b[2Jape", "pkg.(*Tree[go.shape.int]).Get", "café$1", "pkg.(*Job).run$"]

    def setUp(self):
        super().setUp()
        profile = support.Profile("samples/count", "cpu/milliseconds")
        profile.add(["main.main", "main.(*Server).sign"], 1, 500, route="/sign in", user="ann")
        profile.add("main.main main.slowCount", 1, 300, route="/count")
        profile.add("main.main main.slowSort", 1, 100)
        for name in self.AWKWARD:
            profile.add([name], 1, 10)
        profile.save("p")
        Path(".inputrc").write_text("set enable-bracketed-paste off\n")
        self.env.update(TERM="xterm", LC_ALL="C.UTF-8", PAGER="sed s/^/paged:/")
        self.history = self.folder / ".local/state/cprof/history"

    def start(self, *args, stdin=None, **env):
        return Terminal(self, args or ["p"], self.env | env, stdin)

    def completed(self, shell, keys):
        """The line that the keys make. It is run as a comment, and read back from the history."""
        shell.send(keys + "<\x01#\r")
        shell.expect("<")
        shell.send("help quit\r")
        shell.expect("Ctrl-D")
        shell.expect(PROMPT)
        return [line for line in self.history.read_text().splitlines() if line[0] == "#"][-1][1:-1]

    def test_greeting_errors_and_leaving(self):
        shell = self.start()
        self.assertIn("Type: cpu\nEntering interactive mode", shell.greeting)
        self.assertIn("did you mean top?", shell.enter("tpo"))
        self.assertIn("bad pattern", shell.enter("focus=[z"))
        self.assertIn("cannot show cpu", shell.enter("unit=MB"))
        self.assertIn("main.slowCount", shell.enter("top"))
        shell.leave()

    def test_completion(self):
        Path("report.txt").touch()
        shell = self.start()
        cases = {
            "trac\t": "traces ",
            "nodec\t": "nodecount=",
            "noinl\t": "noinlines ",
            "mean_c\t": "mean_cpu ",
            "help edgef\t": "help edgefraction ",
            "granularity=li\t": "granularity=lines ",
            "trim = f\t": "trim = false ",
            "sample_index=s\t": "sample_index=samples ",
            "unit=h\t": "unit=hrs ",
            "list wCou\t": "list main.slowCount ",
            "list slowcou\t": "list main.slowCount ",
            "list slo\t": "list main.slow",
            "list ma\t\t": "list main.",
            "peek sign\t": "peek main.(*Server).sign ",
            "top5 -wSor\t": "top5 -main.slowSort ",
            "top x|wSor\t": "top x|main.slowSort ",
            "top -add\t": "top -addresses ",
            "top -hide=wSor\t": "top -hide=main.slowSort ",
            "top -unit h\t": "top -unit hrs ",
            "focus=wCou\t": "focus=main.slowCount ",
            "tagfocus=r\tsi\t": r"tagfocus=route=/sign\sin ",
            "tags -u\t": "tags -unit=",
            "tags us\t\t": "tags user=ann ",
            "tagroot=route,u\t": "tagroot=route,user ",
            "top > rep\t": "top > report.txt ",
            "top >rep\t": "top >report.txt ",
            "diff_base=rep\t": "diff_base=report.txt ",
            "list rep\t": "list rep",
        }
        for keys, line in cases.items():
            with self.subTest(keys):
                self.assertEqual(self.completed(shell, keys), line)
        shell.leave()

    def test_a_completed_name_matches_itself(self):
        shell = self.start()
        for part in "Map", "operator", "b+", "View", "Jape", "Tree", "café", "Job":
            with self.subTest(part):
                self.assertIn("accounting for 10ms,", shell.enter(f"top {part}\t"))
        shell.leave()

    def test_candidates_are_listed_as_safe_names(self):
        shell = self.start()
        shell.send("list ape\t")
        shell.expect("\n")
        listed = shell.expect(PROMPT)
        self.assertIn("pkg.Map[go.shape.int,string]", listed)
        self.assertIn(r"esc\x1b[2Jape", listed)
        self.assertNotIn("\x1b", listed)

    def test_history_is_private_and_lasts(self):
        first = self.start()
        for line in "top 1", "top 2", "top 2", " top 3":
            first.enter(line)
        first.leave()
        self.assertEqual(self.history.read_text(), "top 1\ntop 2\n")
        self.assertEqual(self.history.stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.history.parent.stat().st_mode & 0o777, 0o700)
        second = self.start()
        self.assertIn("top 2 nodes", second.enter(UP))
        second.send(CTRL_R + "p 1\r")
        second.expect("top 1 nodes")

    def test_history_keeps_no_credentials(self):
        shell = self.start()
        harmless = ["top std::a@plt", "bsae=http://127.0.0.1/p?seconds=1"]
        for line in ["bsae=http://bob:pw@127.0.0.1/p", "tpo -base='127.0.0.1:1/p?token=t'",
                     "tpo -base bob:p/w@127.0.0.1:1", *harmless]:
            shell.enter(line)
        shell.leave()
        self.assertEqual(self.history.read_text().splitlines(), harmless)

    def test_state_home_and_inputrc(self):
        Path(".inputrc").write_text('$if cprof\n"\\C-t": "top 2\\r"\n$endif\n')
        shell = self.start(XDG_STATE_HOME=str(self.folder / "state"))
        shell.send("\x14")
        shell.expect("top 2 nodes")
        shell.expect(PROMPT)
        shell.send("\x1b[200~cum\ntop 3\x1b[201~\r")
        shell.expect("top 3 nodes")
        shell.expect(PROMPT)
        shell.leave()
        self.assertEqual(Path("state/cprof/history").read_text(), "top 2\ncum\ntop 3\n")

    def test_ctrl_c_abandons_the_line(self):
        shell = self.start()
        for keys, shown in [("top > made", "made"), (CTRL_R + "zz", "search")]:
            shell.send(keys)
            shell.expect(shown)
            shell.send(CTRL_C)
            shell.expect("\n")
            shell.expect(PROMPT)
            self.assertIn("top 1 nodes", shell.enter("top 1"))
        shell.leave()
        self.assertFalse(Path("made").exists())

    def test_ctrl_c_abandons_the_report(self):
        support.simple("big", {f"main {'f' * 100}{n}": 1 for n in range(3000)})
        os.mkfifo("stuck")
        shell = self.start("big")
        shell.send("traces > stuck\r")
        with open("stuck", "rb"):  # opens once the report runs, which then fills the pipe
            shell.send(CTRL_C)
            shell.expect("interrupted")
        shell.expect(PROMPT)
        shell.send("traces | (echo ready | tr a-z A-Z; exec cat stuck)\r")
        shell.expect("READY")
        shell.send(CTRL_C)
        shell.expect(PROMPT)
        self.assertIn("of 3s total", shell.enter("top 1"))
        shell.leave()

    @support.needs("curl")
    def test_ctrl_c_abandons_a_base(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            Path("list").write_text(f"p\n127.0.0.1:{silent.getsockname()[1]}\n")
            shell = self.start("-skip_bad", "-timeout=1000", "p")
            shell.send("base=@list\r")
            with silent.accept()[0]:
                shell.send(CTRL_C)
                shell.expect("interrupted")
        shell.expect(PROMPT)
        self.assertIn("of 980ms total", shell.enter("top 1"))
        shell.enter("base=p")
        self.assertIn("of 0 total", shell.enter("top 1"))
        shell.leave()

    def test_only_long_output_is_paged(self):
        support.simple("many", {f"f{n}": 100 + n for n in range(40)})
        shell = self.start("many")
        self.assertEqual(shell.enter("top 20").count("\n"), 23)
        self.assertNotIn("paged:", shell.enter("top 20"))
        self.assertEqual(shell.enter("top 21").count("paged:"), 24)
        self.assertNotIn("paged:", shell.enter("top 40 | cat"))
        self.assertIn("paged:", shell.enter("help"))
        self.assertRegex(shell.enter("top 40 -hide=zz"), r"paged:.*\ncprof: .*matched no samples\n$")
        shell.leave()
        self.assertEqual(self.start("many", PAGER="").enter("top 40").count("\n"), 42)
        self.assertEqual(self.start("many", PAGER="head -1").enter("raw").count("\n"), 1)
        self.assertIn("exit status 127", self.start("many", PAGER="no-such-pager").enter("raw"))

    def test_colour(self):
        support.simple("old", {"main.main main.slowCount": (1, 900)},
                       "samples/count", "cpu/milliseconds")
        shell = self.start()
        self.assertIn(HOT, shell.enter("top"))
        self.assertRegex(shell.enter("tree"), r"paged:.*\x1b\[1;31m")
        self.assertNotIn("\x1b", shell.enter("top | cat"))
        self.assertNotIn("\x1b", shell.enter("top -color=never"))
        self.assertIn(HOT, shell.enter("top -color=always | cat"))
        shell.enter("diff_base=old")
        rows = shell.enter("top").splitlines()
        self.assertIn(GREEN, next(row for row in rows if "slowCount" in row))
        self.assertIn(RED, next(row for row in rows if "sign" in row))
        self.assertNotIn("\x1b", self.start(NO_COLOR="1").enter("top"))

    def test_a_terminal_that_closes_ends_the_shell(self):
        shell = self.start()
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), shell.fd)
        shell.process.wait(support.TIMEOUT)
        self.assertIn(shell.process.returncode, (0, -signal.SIGHUP))

    def test_commands_come_from_the_terminal_after_a_piped_profile(self):
        with open("p", "rb") as profile:
            shell = self.start("-", stdin=profile)
        self.assertIn("main.slowCount", shell.enter("top"))
        shell.leave()


if __name__ == "__main__":
    unittest.main()
