"""Where -list finds source files. Each file's lines say which file it is."""

import json
import os
import random
import re
import unittest
from pathlib import Path

import support


class Sources(support.Case):
    def setUp(self):
        super().setUp()
        self.env.update(PATH=str(self.folder / "bin"), GOROOT=str(self.folder / "sdk"))
        Path("project/.git").mkdir(parents=True)

    def write(self, *paths, text=None):
        for path in map(Path, paths):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes((text or f"this is {path}\n" * 3).encode())

    def listing(self, recorded, *flags, cwd="project", line=2, **env):
        support.Profile().add([f"f({recorded}:{line})"], 10).save("p")
        done = self.cprof("-list=f", *flags, self.folder / "p", cwd=cwd, env=env)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.decode(), done.stderr.decode()

    def found(self, recorded, *flags, **how):
        shown = re.search(r"10ms +2:this is (.*)", self.listing(recorded, *flags, **how)[0])
        return shown and shown[1]

    def test_as_recorded_and_in_parents(self):
        self.write("elsewhere/project/a.c", "project/a.c", "project/lib/b.c", "project/deep/er/x")
        self.assertEqual(self.found(self.folder / "elsewhere/project/a.c"), "elsewhere/project/a.c")
        self.assertEqual(self.found("lib/b.c", cwd="project/deep/er"), "project/lib/b.c")

    def test_flags_come_first(self):
        self.write("project/lib/b.c", "other/lib/b.c", "other/more/lib/c.c")
        flag = f"-source_path={self.folder}/other"
        self.assertEqual(self.found("lib/b.c", flag), "other/lib/b.c")
        self.assertEqual(self.found("/ci/lib/b.c", flag, "-trim_path=/ci"), "other/lib/b.c")
        self.assertEqual(self.found("/ci/lib/c.c", "-source_path=../other"), "other/more/lib/c.c")

    def test_go_module_replacements_and_vendor(self):
        self.write("project/go.mod", text='\ufeffmodule "example.com/shop/v2" // ours\r\n'
                   "replace example.com/one => ../one\r\n"
                   "replace (\r\n\texample.com/two v1.0.0 => ./two\r\n)\r\n")
        self.write("project/main.go", "project/cmd/main.go", "one/x.go", "project/two/x.go",
                   "project/vendor/example.org/Big/x.go")
        cases = {
            "example.com/shop/v2/main.go": "project/main.go",
            "example.com/shop/v2@v2.0.1/cmd/main.go": "project/cmd/main.go",
            "example.com/one@v0.0.0/x.go": "one/x.go",
            "example.com/two@v1.0.0/x.go": "project/two/x.go",
            "example.org/Big@v1.0.0/x.go": "project/vendor/example.org/Big/x.go",
            "example.org/Big/x.go": "project/vendor/example.org/Big/x.go",
            "/ci/go/pkg/mod/example.org/!big@v1.0.0/x.go": "project/vendor/example.org/Big/x.go",
        }
        for recorded, path in cases.items():
            self.assertEqual(self.found(recorded, cwd="project/cmd"), path, recorded)

    def test_module_cache(self):
        name = "example.org/!big!co/kit@v1.0.0-!r!c1/Sub/File.go"
        recorded = "example.org/BigCo/kit@v1.0.0-RC1/Sub/File.go"
        self.write(*(f"{cache}/{name}" for cache in ["go/pkg/mod", "gp/pkg/mod", "mc", "set"]))
        self.assertEqual(self.found(recorded), f"go/pkg/mod/{name}")
        self.assertEqual(self.found(f"/ci/go/pkg/mod/{name}"), f"go/pkg/mod/{name}")
        self.assertEqual(self.found(f"C:/Users/ci/go/pkg/mod/{name}"), f"go/pkg/mod/{name}")
        self.assertEqual(self.found(recorded, GOPATH=f"{self.folder}/gp:/x"), f"gp/pkg/mod/{name}")
        self.write(".config/go/env", text=f"GOFLAGS=\nGOMODCACHE={self.folder}/set\n")
        self.assertEqual(self.found(recorded), f"set/{name}")
        self.assertEqual(self.found(recorded, GOMODCACHE=f"{self.folder}/mc"), f"mc/{name}")
        self.assertIsNone(self.found(recorded.replace("v1.0.0", "v1.0.1")))

    def test_goroot(self):
        self.write("sdk/src/log/log.go", "sdk/src/runtime/proc.go", "sdk/bin/go")
        for root in ["", "$GOROOT/src/", "/ci/usr/local/go/src/", "/ci/lib/go-1.22/src/",
                     "/ci/cache/go/1.22.1/x64/src/",
                     "/ci/go/pkg/mod/golang.org/toolchain@v0.0.1-go1.22.1.linux-amd64/src/"]:
            self.assertEqual(self.found(root + "log/log.go"), "sdk/src/log/log.go", root)
        self.assertIsNone(self.found("/ci/gopher/src/log/log.go"))
        Path("bin").mkdir()
        Path("bin/go").symlink_to("../sdk/bin/go")
        self.assertEqual(self.found("log/log.go", GOROOT=""), "sdk/src/log/log.go")
        self.write("project/log/log.go")
        self.write("project/go.mod", text="module shop\n")
        self.assertEqual(self.found("log/log.go"), "sdk/src/log/log.go")
        self.assertEqual(self.found("shop/log/log.go"), "project/log/log.go")

    def test_cargo(self):
        recorded = "/ci/cargo/registry/src/index-1/kit-1.0.0/src/lib.rs"
        here = ".cargo/registry/src/index-{}/kit-1.0.0/src/lib.rs".format
        self.write(here(2), "project/src/lib.rs", ".cargo/git/checkouts/kit-1/abc/src/lib.rs")
        self.assertEqual(self.found(recorded), here(2))
        self.write(here(3))
        self.assertIsNone(self.found(recorded))
        self.write(here(1))
        self.assertEqual(self.found(recorded), here(1))
        self.assertEqual(self.found("/ci/.cargo/git/checkouts/kit-1/abc/src/lib.rs"),
                         ".cargo/git/checkouts/kit-1/abc/src/lib.rs")

    def test_a_librarys_file_is_never_taken_from_the_project(self):
        self.write("project/http/server.go", "project/lib.rs", "project/stdio.h")
        for recorded in ["net/http/server.go", "/ci/go/src/net/http/server.go",
                         "example.org/kit@v1.0.0/http/server.go", "/rustc/abc/library/lib.rs",
                         "/usr/include/nowhere/stdio.h"]:
            self.assertIsNone(self.found(recorded, cwd="project/http"), recorded)

    def test_the_longest_suffix_wins_and_a_tie_does_not(self):
        self.write("project/a/util/x.c", "project/b/util/x.c", "project/b/ax.c")
        self.assertEqual(self.found("/ci/b/util/x.c", cwd="project/a"), "project/b/util/x.c")
        self.assertEqual(self.found(r"C:\ci\a\util\x.c"), "project/a/util/x.c")
        out, advice = self.listing("/ci/util/x.c")
        self.assertNotIn("this is", out)
        for words in "project/a/util/x.c", "project/b/util/x.c", "-trim_path=/ci/util":
            self.assertIn(words, advice)
        self.assertEqual(self.found("/ci/util/x.c", "-trim_path=/ci/util", "-source_path=b/util"),
                         "project/b/util/x.c")

    def test_suffixes_agree_with_a_plain_search(self):
        pick = random.Random(7)

        def path():
            return (*pick.choices(["a", "ba", "b", "a-"], k=pick.randint(0, 3)),
                    pick.choice(["x.c", "ax.c", "y.c"]))

        files = {path() for _ in range(40)}
        self.write(*("project/" + "/".join(file) for file in files))
        profile, expected = support.Profile(), []
        for number in range(100, 300):
            wanted = path()
            profile.add([f"f{number}(/ci/{'/'.join(wanted)}:2)"], 1)
            by_length = ([file for file in files if file[-length:] == wanted[-length:]]
                         for length in range(len(wanted), 0, -1))
            best = next(filter(None, by_length))
            expected.append("this is project/" + "/".join(best[0]) if len(best) == 1 else "")
        out = self.text("-list=f", profile.save(self.folder / "p"), cwd="project")
        self.assertEqual(re.findall(r"1ms +2:(.*)", out), expected)

    def test_advice_is_given_once_on_standard_error(self):
        support.simple("p", {"f(gone/a.c:2) g(gone/a.c:9) h(/gone/b.c:1) i(<autogenerated>:1)": 10})
        done = self.cprof("-list=.", "../p", cwd="project")
        project = self.folder / "project"
        self.assertIn(f" Error: could not find file gone/a.c on path {project}\n".encode(),
                      done.stdout)
        self.assertIn(b" Error: open /gone/b.c: no such file or directory\n", done.stdout)
        self.assertRegex(done.stderr.decode(),
                         rf"\Acprof: 2 source files .*gone/a.c.*{project}.*-source_path.*\n\Z")
        self.assertEqual(self.cprof("-list=.", "-format=json", "../p", cwd="project").stderr,
                         done.stderr)

    def test_only_regular_files_are_opened(self):
        os.mkfifo("project/fifo.c")
        Path("project/loop").symlink_to(".")
        for recorded in self.folder / "project/fifo.c", "/dev/zero", self.folder:
            self.assertIn("Not a regular file", self.listing(recorded)[1])
        for recorded in "fifo.c", "/ci/fifo.c", "a\0b", "x/" * 5000:
            self.assertIn(" Error: ", self.listing(recorded)[0])

    def test_line_endings_long_lines_and_short_files(self):
        self.write("project/a.c", text=f"one\r\n{'x' * 200_000}\r\nthree")
        out, notices = self.listing("a.c")
        self.assertEqual(re.findall(r" \d:(.*)\n", out), ["one", "x" * 200_000, "three"])
        self.assertEqual(notices, "")
        self.assertRegex(self.listing("a.c", line=50)[0], r"only 3 lines.*\n +10ms +10ms +50:\n")

    def test_another_version_of_a_go_file_is_noticed(self):
        profile = support.Profile()
        name, file = profile.string("main.f"), profile.string("a.go")
        profile.functions["main.f", "a.go"] = 1
        profile.set(5, support.encode((1, 1), (2, name), (4, file), (5, 2)))
        profile.add("main.f(a.go:3)", 10).save("p")
        self.write("a.go", text="package main\nfunc f() {\n}\n")
        self.assertEqual(self.cprof("-list=f", "p").stderr, b"")
        self.write("a.go", text="package main\n\nfunc f() {\n}\n")
        for form in "text", "json":
            self.assertIn(b"main.f does not start on line 2",
                          self.cprof("-list=f", f"-format={form}", "p").stderr)

    def test_every_form_warns_of_cost_on_a_line_without_code_in_a_newer_file(self):
        for name, line, stale in (("a.c", "", True), ("a.c", "  // note", True), ("a.c", " * note", True),
                                  ("a.c", "/* note */", True), ("a.py", "  # note", True),
                                  ("a.c", "/* note */ go();", False), ("a.c", "#include <x>", False),
                                  ("a.c", " * note */ go();", False), ("a.py", "  // 2", False)):
            support.Profile().set(9, 2000 * 10**9).add(f"f({name}:2)", 10).save("p")
            Path(name).write_text(f"/* open\n{line}\n")
            for written in 1000, 3000:
                os.utime(name, (written, written))
                text, page = self.cprof("-list=f", "p"), self.cprof("-weblist=f", "-output=w", "p")
                data = json.loads(self.data("-list=f", "-format=json", "p"))
                forms = (text.stderr.decode(), page.stderr.decode(), Path("w").read_text(),
                         data["functions"][0].get("warning", ""), str(data.get("warnings")))
                self.assertEqual(["line 2 has cost but no code" in form for form in forms],
                                 [stale and written == 3000] * 5, (name, line, written))


if __name__ == "__main__":
    unittest.main()
