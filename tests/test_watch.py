"""Loading again: -watch and the shell's reload. Also paging, which shares their terminal."""

import fcntl
import http.server
import json
import os
import signal
import struct
import subprocess
import termios
import threading
import unittest

from support import CPROF, TIMEOUT, Case, Profile, needs, simple


def heap(size):
    return Profile("inuse_space/bytes").add("main leak", size).encode()


class Watching(Case):
    def serve(self, replies):
        """A URL that gives each of `replies` in turn: a profile, or the number of an error."""
        replies = iter(replies)

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                reply = next(replies)
                self.send_response(reply if isinstance(reply, int) else 200)
                self.end_headers()
                self.wfile.write(b"" if isinstance(reply, int) else reply)

            def log_message(self, *_):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"127.0.0.1:{server.server_port}/debug/pprof/heap"

    def start(self, *args):
        process = subprocess.Popen([CPROF, *args], env=self.env, stdout=subprocess.PIPE,
                                   stderr=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def on_terminal(self, *args, rows=10, **env):
        """What a run that must succeed writes to a terminal."""
        ours, theirs = os.openpty()
        self.addCleanup(os.close, ours)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", rows, 100, 0, 0))
        with subprocess.Popen([CPROF, "-color=never", *args], env=self.env | env, stdin=theirs,
                              stdout=theirs, stderr=theirs) as process:
            os.close(theirs)
            text = b""
            try:
                while chunk := os.read(ours, 1 << 16):
                    text += chunk
            except OSError:
                pass  # Linux says so when the other end has closed
        self.assertEqual(process.returncode, 0, text)
        return text.decode().replace("\r", "")


class Watch(Watching):
    @needs("curl")
    def test_a_pipe_gets_each_round_and_nothing_is_saved(self):
        url = self.serve([503, heap(1), b"garbage\0", heap(3)])
        done = self.cprof("-top", "-format=json", "-watch=0", "-rounds=4", url)
        self.assertEqual([json.loads(line)["total"] for line in done.stdout.splitlines()], [1, 3])
        self.assertRegex(done.stderr.decode(), r"^cprof: round 1: .*503.*\ncprof: round 3: .*\n$")
        self.assertEqual((done.returncode, os.listdir()), (0, []))

    def test_rounds_of_markdown_stand_apart(self):
        args = "-top", "-format=markdown", simple("p", {"main f": 1})
        self.assertEqual(self.text(*args, "-watch=0", "-rounds=2"), (self.text(*args) + "\n") * 2)

    def test_no_round_at_all(self):
        done = self.cprof("-top", "-watch=1ms", "-rounds=2", "./missing")
        self.assertEqual((done.returncode, done.stderr.count(b"missing")), (2, 2))

    def test_ctrl_c_ends_the_wait(self):
        process = self.start("-folded", "-watch=1h", simple("p", {"main f": 1}))
        self.assertEqual(process.stdout.readline(), b"main;f 1\n")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_it_ends_with_its_reader(self):
        process = self.start("-folded", "-watch=1ms", simple("p", {"main f": 1}))
        process.stdout.close()
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_a_terminal_is_redrawn(self):
        path = simple("p", {f"main f{n}": n for n in range(1, 40)})
        screens = self.on_terminal("-top", "-watch=0", "-rounds=2", path).split("\x1b[H")[1:]
        self.assertEqual([screen.count("\n") for screen in screens], [9, 9])
        self.assertIn("Round 2 of 2", screens[1])

    def test_refusals(self):
        path = simple("p", {"main f": 1})
        self.refused("-top", "-watch", "-", saying="only once")
        self.refused("-watch", path, saying="needs a report")
        self.refused("-top", "-rounds=2", path, saying="needs -watch")
        self.refused("-top", "-watch=often", path, saying="length of time")
        for interval in "30s", "2":
            self.refused("-top", "-watch", interval, path, saying=f"did you mean -watch={interval}?")
        self.refused("-proto", "-watch", path, saying="-output")
        self.refused("-top", "-watch=0", "-sample_index=none", path, saying="no sample type")


class Reload(Watching):
    @needs("curl")
    def test_options_and_base_stay_and_a_failure_changes_nothing(self):
        url = self.serve([heap(10), heap(20), 500])
        base = simple("base", {"main leak": 4}, "inuse_space/bytes")
        script = f"base={base}\nhide=main\nfolded\nreload\nfolded\nreload\nfolded\n"
        done = self.cprof(url, stdin=script.encode())
        self.assertEqual((done.returncode, done.stdout), (2, b"leak 6\nleak 16\nleak 16\n"))


class Paging(Watching):
    def test_only_what_overflows_the_screen_is_paged(self):
        path = simple("p", {f"main f{n}": n for n in range(1, 40)})
        plain, pager = self.text("-top", path), "sed s/^/:/"
        paged = "".join(":" + line for line in plain.splitlines(keepends=True))
        self.assertEqual(self.on_terminal("-top", path, PAGER=pager), paged)
        self.assertEqual(self.on_terminal("-top", path, PAGER=pager, rows=60), plain)
        self.assertEqual(self.on_terminal("-top", path, PAGER=pager, CI="true"), plain)
        self.assertEqual(self.on_terminal("-top", path, PAGER=""), plain)


if __name__ == "__main__":
    unittest.main()
