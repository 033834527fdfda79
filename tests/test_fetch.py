"""Fetching from servers that these tests start on 127.0.0.1."""

import base64
import gzip
import http.server
import html
import itertools
import json
import os
import pty
import shutil
import ssl
import subprocess
import threading
import unittest
from pathlib import Path
from urllib.parse import quote, unquote, unquote_plus

from support import TIMEOUT, Case, Profile, needs

PROFILE = gzip.compress(Profile().add("main work", 30).encode())
ADDRESSES = b"threadcreate profile: total 3\n2 @ 0x11 0x21\n1 @ 0x31 0x21\n"
WORK = {"work": "30ms"}


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.routes.get(self.path.split("?")[0], Handler.not_found)(self)

    do_POST = do_GET

    def not_found(self):
        self.reply(f"<html><h1>No such\npage</h1> {self.path}</html>".encode(), 404)

    def reply(self, body=PROFILE, status=200, **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@needs("curl")
class Fetch(Case):
    def serve(self, routes, tls=None):
        """Returns host:port."""
        server = self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.routes, server.requests, server.handle_error = routes, [], lambda *_: None
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"127.0.0.1:{server.server_port}"

    def paths(self):
        return [request.path for request in self.server.requests]

    def saved(self):
        return sorted(Path("pprof").glob("*"))

    def failure(self, *args, **how):
        done = self.cprof("-top", *args, **how)
        self.assertEqual((done.returncode, done.stdout), (2, b""), done.stderr)
        return done.stderr.decode()

    def test_forms_of_address(self):
        host = self.serve({"/debug/pprof/profile": Handler.reply, "/p": Handler.reply})
        for args in ([host], [f"http://{host}/", "-seconds=2"], [f"{host}/p?gc=1#x"],
                     [f"HTTP://{host}/p?seconds=9&gc=1", "-seconds=3"]):
            self.assertEqual(self.flat(*args), WORK)
        self.assertEqual(self.paths(), ["/debug/pprof/profile", "/debug/pprof/profile?seconds=2",
                                        "/p?gc=1", "/p?gc=1&seconds=3"])

    def test_a_file_is_never_fetched(self):
        host = self.serve({})
        Path(host).write_bytes(PROFILE)
        self.assertEqual(self.flat(host), WORK)
        self.refused("-top", "mem_03:55:24", saying="No such file")
        self.refused("-top", f"ftp://me:hunter2@{host}/p", saying=f"ftp://{host}/p: only http")
        self.assertEqual((self.paths(), self.saved()), ([], []))

    def test_saves_for_the_owner_and_never_over_another(self):
        url = self.serve({"/p": Handler.reply}) + "/p"
        self.flat(url)
        self.flat(url)
        self.assertEqual([file.name for file in self.saved()],
                         ["pprof.prog.cpu.001.pb.gz", "pprof.prog.cpu.002.pb.gz"])
        self.assertEqual([p.stat().st_mode & 0o77 for p in [Path("pprof"), *self.saved()]], [0] * 3)
        self.assertEqual(self.flat(self.saved()[0]), WORK)
        self.flat(url, env={"PPROF_TMPDIR": "a/b"})
        self.assertEqual(os.listdir("a/b"), ["pprof.prog.cpu.001.pb.gz"])

    def test_a_server_does_not_choose_where_to_save(self):
        body = Profile("x/count", binary="a b").add("f", 1).encode().replace(b"2\1x", b"2\4../x")
        self.flat(self.serve({"/p": lambda h: h.reply(body)}) + "/p")
        self.assertEqual([file.name for file in self.saved()], ["pprof.a_b..._x.001.pb.gz"])

    def test_bad_replies(self):
        host = self.serve({
            "/busy": lambda h: h.reply(b"Could not enable CPU profiling\n", 500),
            "/cut": lambda h: h.reply(b"a;b 1\n", **{"Content-Length": 99}),
            "/login": lambda h: h.reply(b"<!doctype html>"),
        })
        self.assertIn(f"{host}/x: the server answered 404: No such page", self.failure(f"{host}/x"))
        self.assertIn("500: Could not enable CPU profiling\n", self.failure(f"{host}/busy"))
        self.assertIn("cut short", self.failure(f"{host}/cut"))
        self.assertIn("HTML", self.failure(f"{host}/login"))
        self.assertEqual(self.saved(), [])

    def test_timeout(self):
        host = self.serve({"/slow": lambda h: h.rfile.read(1)})
        self.assertIn("timed out after 1 s", self.failure("-timeout=1", f"{host}/slow"))

    def test_large_text(self):
        host = self.serve({"/p": lambda h: h.reply(b"main;work 1\n" * 200000)})
        self.assertEqual(self.flat(f"{host}/p"), {"work": "200000"})

    def test_redirects_stay_within_http(self):
        Path("local").write_bytes(PROFILE)
        targets = {"/a": "/p", "/loop": "/loop", "/file": f"file://{self.folder}/local"}
        routes = dict.fromkeys(targets, lambda h: h.reply(b"moved", 302, Location=targets[h.path]))
        host = self.serve(routes | {"/p": Handler.reply})
        self.assertEqual(self.flat(f"{host}/a"), WORK)
        self.assertIn("redirects", self.failure(f"{host}/loop"))
        self.assertIn('"file"', self.failure(f"{host}/file"))

    def test_credentials_are_sent_and_never_shown(self):
        host = self.serve({"/p": Handler.reply})
        good, bad = (f"http://alice:hunter2@{host}/{path}?token=sesame" for path in "px")
        runs = [self.cprof(*args) for args in (["-raw", good], ["-top", bad], ["-compare", good, good],
                                               ["-top", "-skip_bad", good, bad])]
        self.assertEqual([run.returncode for run in runs], [0, 2, 0, 0])
        self.assertEqual(self.server.requests[0].headers["Authorization"],
                         "Basic " + base64.b64encode(b"alice:hunter2").decode())
        self.assertEqual(self.paths()[0], "/p?token=sesame")
        seen = [run.stdout + run.stderr for run in runs]
        seen += [bytes(file) + gzip.decompress(file.read_bytes()) for file in self.saved()]
        seen.append(self.failure(f"http://alice:hunter2/sesame@{host}/p").encode())
        seen += [self.failure(name).encode()
                 for name in (f"alice:hunter2/sesame@{host}", "alice:hunter2@no-port/p")]
        seen.append(self.data(good, stdin=f"base={good}\no | cat\nhelp base | cat".encode()))
        self.assertIn(f"= http://{host}/p?token=x".encode(), seen[-1])
        self.assertNotRegex(b"".join(seen), b"alice|hunter2|sesame")

    def test_secrets_that_a_server_echoes(self):
        echoes = [lambda h: h.path, lambda h: unquote_plus(h.path), lambda h: quote(unquote(h.path)),
                  lambda h: h.headers["Authorization"],
                  lambda h: base64.b64decode(h.headers["Authorization"][6:]).decode()]
        for echo, status, before in itertools.product(echoes, (200, 403), ("", "." * 36, "a;b 1\n")):
            host = self.serve({"/p": lambda h: h.reply(f"{before}no {echo(h)}!\n".encode(), status)})
            said = self.failure(f"http://bob:pw1@{host}/p?key=Q/W%2BE+R/T&pin=Zz&t=SECRETLONG")
            self.assertNotRegex(said, "pw1|Ym9iOn|Q.{1,3}W|R.{1,3}T|Zz|SECRET")
            self.assertIn("no ", said)

    def test_secrets_that_a_server_escapes_or_that_a_quote_cuts_off(self):
        def as_go_writes_json(text):
            return json.dumps(text).replace("&", "\\u0026").replace("<", "\\u003c").replace("/", "\\/")
        password = "Pw&Qv<Zq'K/9j"
        for change in html.escape, as_go_writes_json, str.upper, str.lower, lambda text: quote(text, safe="").lower():
            host = self.serve({"/p": lambda h: h.reply(f"no {change(password)}!".encode(), 401)})
            self.assertRegex(self.failure(f"http://bob:{quote(password, safe='')}@{host}/p"), r'no "?x+"?!')
        for length in range(50, 58):
            host = self.serve({"/p": lambda h: h.reply(f"a;b 1\n{'-' * length}QZVWKJQZVWKJ and so on\n".encode())})
            self.assertNotIn("QZ", self.failure(f"{host}/p?token=QZVWKJQZVWKJ"))

    def test_addresses_as_people_type_them(self):
        host = self.serve({"/a%20b": Handler.reply})
        self.assertEqual(self.flat(f'http://u:p@s s@{host}/a b?q=cpu{{app="é"}}&r=%41'), WORK)
        self.assertEqual(self.paths(), ["/a%20b?q=cpu%7Bapp=%22%C3%A9%22%7D&r=%41"])
        self.assertEqual(self.server.requests[0].headers["Authorization"],
                         "Basic " + base64.b64encode(b"u:p@s s").decode())

    def test_the_sample_type_chooses_the_path(self):
        heap = Profile("alloc_objects/count", "inuse_space/bytes", "goroutine/count").add("f", 1, 2, 3)
        paths = ["/debug/pprof/heap"] * 2 + ["/debug/pprof/goroutine", "/p"]
        host = self.serve(dict.fromkeys(paths, lambda h: h.reply(heap.encode())))
        for flag in "-inuse_space", "-alloc_objects", "-sample_index=goroutine":
            self.flat(flag, host)
        self.flat("-inuse_space", f"{host}/p")
        self.refused("-top", "-contentions", host, saying=["/debug/pprof/mutex", "/debug/pprof/block"])
        self.assertEqual(self.paths(), paths)

    def test_no_proxy_with_a_port(self):
        routes = {"/p": Handler.reply}
        proxy = self.serve(routes)
        host = f"app.localhost:{self.server.server_port}"
        url = f"http://{host}/p"
        routes[url] = Handler.reply
        for entries, path in [(f"::1, {host}", "/p"), (host.replace("app", "*"), "/p"), ("*", "/p"),
                              ("app.localhost", "/p"), ("app.localhost:1", url)]:
            self.flat(url, env={"http_proxy": proxy, "NO_PROXY": entries})
            self.assertEqual(self.paths()[-1], path, entries)

    def test_all_urls_of_both_sides_are_fetched_at_once(self):
        everyone = threading.Barrier(5, timeout=TIMEOUT / 4)
        url = self.serve({"/p": lambda h: (everyone.wait(), h.reply())}) + "/p"
        self.assertEqual(self.flat(url, url, url, url, "-base", url, env={"CPROF_THREADS": "1"}),
                         {"work": "90ms"})

    def test_proxy_variables(self):
        routes = {"/p": Handler.reply}
        host = self.serve(routes)
        url = f"http://app.localhost:{self.server.server_port}/p"
        routes[url] = Handler.reply
        for name in "http_proxy", "HTTP_PROXY":
            self.assertEqual(self.flat(url, env={name: host}), WORK)
        self.assertEqual(self.flat(f"{host}/p", env={"http_proxy": host}), WORK)
        self.assertEqual(self.paths(), [url, url, "/p"])

    def test_countdown_on_a_terminal(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)

        def reply_once_counting(handler):
            shown = b""
            while b" s left" not in shown:
                shown += os.read(ours, 1000)
            handler.reply()

        url = self.serve({"/p": reply_once_counting}) + "/p"
        self.assertEqual(self.cprof("-top", "-seconds=20", url, stderr=theirs).returncode, 0)

    def test_the_server_names_addresses(self):
        names = b"num_symbols: 1\n0x10 main.leaf\n0x20 main.main\n0x99 main.other\n"
        routes = dict.fromkeys(["/debug/pprof/x", "/a/pprof/heap", "/b/x", "/c/x"],
                               lambda h: h.reply(ADDRESSES))
        routes |= dict.fromkeys(["/debug/pprof/symbol", "/a/pprof/symbol", "/b/symbolz"],
                                lambda h: h.reply(names))
        host = self.serve(routes)
        want = {"main.leaf": "2", "<unknown>": "1"}
        for path in "/debug/pprof/x?debug=1", "/a/pprof/heap", "/b/x":
            self.assertEqual(self.flat(host + path), want)
            self.assertEqual(self.server.requests[-1].body, b"0x10+0x20+0x30")
        self.assertEqual(self.flat(self.saved()[0]), want)
        for mode in "none", "local":
            self.assertEqual(self.flat(f"-symbolize={mode}", f"{host}/b/x"), {"<unknown>": "3"})
            self.assertEqual(self.paths()[-1], "/b/x")
        done = self.cprof("-top", f"{host}/c/x")
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"no names from /c/symbolz: the server answered 404", done.stderr)

    @unittest.skipUnless(shutil.which("openssl"), "needs openssl to make a certificate")
    def test_tls(self):
        subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "
                       "/CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert".split(),
                       check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain("cert", "key")
        tls.load_verify_locations("cert")
        url = self.serve({"/p": Handler.reply}, tls) + "/p"
        self.assertIn("-tls_ca", self.failure(f"https://{url}"))
        self.assertEqual(self.flat(f"https+insecure://{url}"), WORK)
        trusting = ["-tls_ca=cert", f"https://{url}"]
        self.assertEqual(self.flat(*trusting), WORK)
        tls.verify_mode = ssl.CERT_REQUIRED
        self.failure(*trusting)
        self.assertIn("-tls_key", self.failure("-tls_cert=cert", *trusting))
        self.assertEqual(self.flat("-tls_cert=cert", "-tls_key=key", *trusting), WORK)


if __name__ == "__main__":
    unittest.main()
