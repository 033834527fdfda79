"""-http: its answers, and what it refuses. Each test starts its own server on 127.0.0.1."""

import collections
import http.client
import json
import os
import random
import re
import select
import shutil
import socket
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import CPROF, TESTDATA, TIMEOUT, Case, Profile, needs, simple
from test_flame import STACKS, paths, random_stacks


def labels(answer):
    return [answer["texts"][name[0]] for name in answer["names"]]


def unpack(answer, key="tree"):
    """{path: (total, self)}, in which None stands for pruned frames."""
    found, path, numbers, names = {}, [], answer[key]["branches"], labels(answer)
    for at in range(0, len(numbers), answer[key]["stride"]):
        depth, name, _, total, own = numbers[at:at + 5]
        path[depth:] = [names[name] if name >= 0 else None]
        found[tuple(path[1:])] = total, own
    return found


def calls(answer):
    """{(caller, callee): value}"""
    names = labels(answer)
    return {(names[edge[0]], names[edge[1]]): edge[3] for edge in answer["calls"]["edges"]}


def base36(number):
    return (base36(number // 36) if number >= 36 else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[number % 36]


@needs("microhttpd")
class Server(Case):
    def serve(self, *args, address=":0", skip=0):
        self.server = server = subprocess.Popen([CPROF, f"-http={address}", "-no_browser", *args], env=self.env,
                                  stderr=subprocess.PIPE, text=True)
        self.addCleanup(self.stop, server)
        for _ in range(skip):
            server.stderr.readline()
        self.port = int(re.search(r"serving on http://localhost:(\d+)", server.stderr.readline())[1])

    def stop(self, server):
        server.terminate()
        _, said = server.communicate(timeout=TIMEOUT)
        self.assertEqual(server.returncode, 0, said)

    def get(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        try:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def api(self, path):
        response = self.get(f"/ui/api/{path}")
        self.assertEqual(response.status, 200, response.body)
        return json.loads(response.body)

    def top(self, query=""):
        answer = self.api(f"top?{query}")
        names = labels(answer)
        return {names[name]: (flat, cum) for name, flat, cum in answer["top"]["rows"]}

    def test_pprofs_paths_give_the_page_under_a_policy(self):
        self.serve(simple("p.gz", STACKS))
        nonces = set()
        for path in "/", "/ui", "/ui/", "/ui/flamegraph?f=main", "/ui/top", "/ui/source?f=x":
            response = self.get(path)
            policy = response.headers["Content-Security-Policy"]
            self.assertIn("default-src 'none'", policy)
            nonces.add(nonce := re.search(r"script-src 'nonce-(\w+)'", policy)[1])
            self.assertIn(f'<script nonce="{nonce}">'.encode(), response.body)
        self.assertEqual(len(nonces), 6)

    def test_a_url_overrides_the_command_line_for_one_request(self):
        self.serve("-focus=parse", simple("p.gz", STACKS))
        self.assertEqual(self.top("f=gc&f=work&h=run"),
                         {"gc": (1, 1), "main": (0, 55), "work": (55, 55)})
        self.assertEqual(self.top("f=")["main"], (4, 99))
        self.assertEqual(self.top(), {"main": (0, 40), "parse": (10, 40), "lex": (30, 30)})
        self.assertEqual(self.api("scale?i=absent")["scale"]["unmatched"], ["ignore"])

    def test_call_paths_start_at_the_outermost_call(self):
        stacks = random_stacks(3, 25)
        self.serve(simple("p.gz", stacks))
        for name in "abcde":
            expected = {"tree": collections.Counter(), "callers": collections.Counter()}
            for path, value in paths(stacks).items():
                if name in path:
                    at = path.index(name)
                    for key, half in ("tree", path[at:]), ("callers", path[at::-1]):
                        expected[key].update({half[:n]: value for n in range(len(half) + 1)})
            answer = self.api(f"flame?p=^{name}$")
            for key, totals in expected.items():
                self.assertEqual({k: v[0] for k, v in unpack(answer, key).items()}, totals)

    def test_a_zoom_brings_out_the_frames_that_were_too_thin(self):
        self.serve(simple("p.gz", {"big": 99000, "small a": 997, "small b": 3}))
        answer = self.api("flame")
        self.assertEqual(unpack(answer)["small", None], (3, 0))
        key = base36(answer["names"][labels(answer).index("small")][3])
        for zoom in key, f"{key}.stale":
            self.assertEqual(unpack(self.api(f"flame?z={zoom}"))["small", "b"], (3, 3))

    def test_a_recursive_function_has_the_calls_of_every_level(self):
        self.serve(simple("p.gz", {"main f g f h": 5, "main f f g": 2, "main g": 1}))
        self.assertEqual(calls(self.api("calls?p=^f$")),
                         {("main", "f"): 7, ("f", "g"): 7, ("g", "f"): 5, ("f", "h"): 5})

    def test_a_search_is_a_focus_or_else_plain_text(self):
        self.serve(Profile().add("main f(a.c:1) f(a.c:2)", 5).add("main F(b.c:1)", 2).add("g(", 1).save("p"))
        found = {text: self.api(f"search?q={text}")["search"] for text in ("f", "(?i)f", "b.c", "g(", "h(")}
        self.assertEqual({text: (each["value"], len(each["keys"])) for text, each in found.items()},
                         {"f": (5, 1), "(?i)f": (7, 2), "b.c": (2, 1), "g(": (1, 1), "h(": (0, 0)})

    def test_top_keeps_the_costliest_of_many_rows(self):
        self.serve(simple("p.gz", {f"f{i}": 1 + i // 3 for i in range(2500)}))
        self.assertEqual(sorted(flat for flat, _ in self.top().values()),
                         [1 + i // 3 for i in range(500, 2500)])
        self.assertEqual(self.top("p=^f7$"), {"f7": (3, 3)})

    def test_source_has_its_context_and_no_url_can_choose_a_file(self):
        Path("src").mkdir()
        Path("src/a.c").write_text("one\ntwo\nthree\n")
        Path("other").mkdir()
        Path("other/a.c").write_text("private\n" * 3)
        self.serve("-source_path=src", Profile().add("f(a.c:2)", 5).add("f(a.c:9)", 1).save("p.gz"))
        before = sorted(self.folder.rglob("*"))
        unwelcome = "source_path=other&trim_path=a&output=out&base=p.gz&diff_base=p.gz&tools=other"
        [routine] = self.api(f"source?p=f&{unwelcome}")["routines"]
        self.assertEqual([line[:4] for line in routine["lines"]],
                         [["1", 0, 0, "one"], ["2", 5, 5, "two"], ["3", 0, 0, "three"], ["9", 1, 1, ""]])
        self.assertIn("too short", routine["problem"])
        self.assertEqual(self.get(f"/download/folded?{unwelcome}").body, b"f 6\n")
        for path in "/other/a.c", "/ui/../other/a.c", "/ui/%2e%2e/p.gz":
            self.assertEqual(self.get(path).status, 404)
        self.assertEqual(self.get("/ui/api/source?p=other/a.c").status, 400)
        self.assertEqual(sorted(self.folder.rglob("*")), before)

    def test_a_limit_is_an_error_and_the_server_lives_on(self):
        self.serve(simple("p", {"a b": 1}))
        response = self.get("/ui/api/top?tagroot=" + "k," * 45_000)
        self.assertEqual((response.status, response.body), (400, b"tagroot: 45000 keys are more than the limit of 64\n"))
        self.assertEqual(self.api("top")["top"]["count"], 2)

    def test_warnings_reach_the_page(self):
        self.serve(Profile().set(7, "(").add("a", 1).save("p"), skip=1)
        self.assertIn("drop_frames", self.api("scale")["scale"]["warnings"][0])

    def test_abandoned_graphs_are_stopped_with_their_programs(self):
        os.mkfifo("running")
        Path("dot").write_text("#!/bin/sh\nexec 3>running\necho >&3\nexec tail -f /dev/null\n")
        Path("dot").chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"
        self.serve(simple("p", {"a b": 1}))
        for last in False, False, False, False, False, True:  # more than the server runs at once
            with socket.create_connection(("127.0.0.1", self.port)) as client:
                client.sendall(b"GET /ui/api/graph HTTP/1.1\r\nHost: localhost\r\n\r\n")
                with open("running") as running:
                    running.readline()
                    self.server.terminate() if last else client.close()
                    self.assertTrue(select.select([running], [], [], TIMEOUT)[0], "dot is still running")
        self.server.wait(TIMEOUT)

    def test_a_download_that_waits_for_its_client_is_in_a_file_without_a_name(self):
        long_name = "x" * 100_000
        self.serve(simple("p", {f"{long_name} f{i}": 1 for i in range(300)}))
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        self.addCleanup(connection.close)
        connection.request("GET", "/download/folded")
        response = connection.getresponse()
        descriptors = Path(f"/proc/{self.server.pid}/fd")
        if descriptors.exists():
            spooled = [fd for fd in descriptors.iterdir() if os.readlink(fd).startswith(str(self.folder))]
            self.assertEqual([fd.stat().st_size for fd in spooled], [response.length])
        self.assertEqual(os.listdir(), ["p"])
        self.assertEqual(response.read(), self.data("-folded", "p"))

    def test_a_download_is_the_filtered_profile(self):
        self.serve(simple("p.gz", STACKS))
        response = self.get("/ui/download?f=parse")
        self.assertIn("attachment", response.headers["Content-Disposition"])
        self.assertEqual(self.flat("-", stdin=response.body), {"lex": "30ms", "parse": "10ms"})

    def test_the_other_reports_are_served(self):
        self.serve("-diff_base", simple("old.gz", {"m f": 2}),
                   Profile().add("m f", 9, user="ann").save("new.gz"))
        self.assertEqual(self.api("compare")["total"]["difference"], 7)
        self.assertEqual(calls(self.api("calls?p=^f$")), {("m", "f"): 7})
        self.assertEqual(self.api("tags")["tags"][-1]["values"], [{"value": "ann", "total": 9}])
        self.assertIn(b"no machine code", self.get("/ui/api/disasm?p=f").body)
        if shutil.which("dot"):
            self.assertIn(b'"f (7ms)"', self.get("/ui/api/graph").body)

    def test_a_foreign_host_or_site_is_refused(self):
        self.serve(simple("p.gz", STACKS))
        for host in "localhost", "LOCALHOST:1", "127.0.0.1:80", "[::1]:80":
            self.assertEqual(self.get("/", Host=host).status, 200, host)
        for host in "", "evil.example", "localhost.evil.example", "localhost:80@evil.example", "192.0.2.1":
            self.assertEqual(self.get("/", Host=host).status, 403, host)
        foreign = {"Sec-Fetch-Site": "cross-site"}
        self.assertEqual(self.get("/ui/api/top", **foreign).status, 403)
        self.assertEqual(self.get("/ui/top", **foreign).status, 200)
        self.assertEqual(self.get("/", "POST").status, 405)

    def test_a_bad_parameter_gets_one_line_of_text(self):
        self.serve(simple("p.gz", STACKS))
        for query in ("top?f=(", "top?si=<b>", "top?g=x", "top?n=%0a", "top?f=a%00", "flame?z=!",
                      "flame?p=[", "top?unit=kb", "source", "compare"):
            response = self.get(f"/ui/api/{query}")
            self.assertEqual((response.status, response.body.count(b"\n")), (400, 1), query)
            self.assertEqual(response.headers.get_content_type(), "text/plain")

    def test_it_survives_malformed_requests_and_many_clients(self):
        self.serve(simple("p.gz", STACKS))
        rng = random.Random(1)
        good = b"GET /ui/api/flame?f=main&z=1.2&p=%5Ea HTTP/1.1\r\nHost: localhost\r\n\r\n"
        damaged = [bytes(rng.randrange(256) if rng.random() < 0.04 else b for b in good)
                   for _ in range(100)]
        for request in damaged + [b"\0" * 99, b"GET /" + b"a" * 200000, good[:30], good * 5]:
            with socket.create_connection(("127.0.0.1", self.port), TIMEOUT) as client:
                try:
                    client.sendall(request)
                    client.shutdown(socket.SHUT_WR)
                    client.recv(100)
                except OSError:
                    pass  # the server may hang up first
        for _ in range(20):
            self.addCleanup(socket.create_connection(("127.0.0.1", self.port)).close)
        names = ["lex", "work", "gc"] * 40
        with ThreadPoolExecutor(30) as clients:
            answers = list(clients.map(lambda name: self.top(f"f={name}")[name][0], names))
        self.assertEqual(answers, [30, 55, 1] * 40)

    def test_under_a_watch_a_page_keeps_its_round_until_it_asks_for_another(self):
        os.replace(simple("next", {"f": 1}), "p")
        self.serve("-watch=1ms", "p")
        response = self.get("/ui/api/top?round=1")
        kept = int(response.headers["Cprof-Round"])
        os.replace(simple("next", {"f": 2}), "p")
        deadline = time.monotonic() + TIMEOUT
        while self.top() != {"f": (2, 2)}:
            self.assertLess(time.monotonic(), deadline)
        self.assertEqual(self.top(f"round={kept}"), {"f": (1, 1)})
        latest = self.api("live")["live"]["round"]
        self.assertGreater(latest, kept)
        self.assertEqual(self.top(f"round={latest}"), {"f": (2, 2)})

    def test_the_bars_of_a_timeline_add_up_to_their_stretch(self):
        self.serve(TESTDATA / "trace/go1.26.trace.gz")
        timeline = self.api("timeline?time=1ms:2ms&f=main")
        step, bars = timeline["step"], timeline["bars"]
        self.assertEqual(sum(bars), self.api("scale?f=main")["scale"]["kept"])
        self.assertEqual(sum(bars[3:9]), self.api(f"scale?f=main&time={3 * step}ns:{9 * step}ns")["scale"]["kept"])

    def test_a_server_that_cannot_start_says_why(self):
        path = simple("p.gz", STACKS)
        self.serve(path)
        self.refused(f"-http=:{self.port}", path, saying=["cannot listen", "in use"])
        self.refused("-http=8080", path, saying="-http=:8080")
        self.refused("-http=:65536", path, saying="[host]:[port]")
        self.refused("-http=:0", "-focus=(", path, saying="(")


if __name__ == "__main__":
    unittest.main()
