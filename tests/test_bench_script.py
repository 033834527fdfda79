"""cprof-bench, with stand-ins for Go and for a profiler; and the GitHub Actions recipe."""

import json
import os
import re
import shutil
import signal
import subprocess
import textwrap
import unittest
from pathlib import Path

from support import CPROF, ROOT, TIMEOUT, Case
from test_compare import cpu, heap

# A package is a folder with the files `benchmarks`, `cpu` and `heap`.
FAKE_GO = """#!/bin/sh
case $1 in
list) echo "package example.com/app $PWD" ;;
test) test -f cpu || { echo 'syntax error'; exit 1; }
    cp "$HOME/bin/app.test" "$4" ;;
esac
"""
FAKE_TEST = """#!/bin/sh
printf '%s\\n' "$(cat side) $*" >>"$HOME/calls"
for flag; do
    case $flag in
    -test.benchtime=100ms) cat benchmarks ;;
    -test.cpuprofile=*) cp cpu "${flag#*=}" ;;
    -test.memprofile=*) cp heap "${flag#*=}" ;;
    esac
done
"""
RECORD = "-record=cp cpu {}"


def script(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    Path(path).chmod(0o755)


def package(folder, side, samples=1000, objects=1000, benchmarks="BenchmarkA-2 \t 50\t 2000000 ns/op\n"):
    cpu(f"{folder}/cpu", {"main work": samples})
    heap(f"{folder}/heap", {"main work": (64, objects)})
    Path(folder, "side").write_text(side)
    Path(folder, "benchmarks").write_text(benchmarks)


class BenchCase(Case):
    def setUp(self):
        super().setUp()
        script("bin/go", FAKE_GO)
        script("bin/app.test", FAKE_TEST)
        Path("t m p").mkdir()
        Path(".gitconfig").write_text("[user]\nname = test\nemail = test@example.com\n")
        self.env |= {"PATH": f"{self.folder}/bin{os.pathsep}{self.env['PATH']}",
                     "TMPDIR": f"{self.folder}/t m p", "GIT_CEILING_DIRECTORIES": str(self.folder)}

    def shell(self, commands, cwd=".", **variables):
        return subprocess.run(["sh", "-ec", commands], cwd=cwd, env=self.env | variables, text=True,
                              capture_output=True, timeout=TIMEOUT, check=False)

    def git(self, commands, cwd="new"):
        done = self.shell(commands, cwd)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout


class Bench(BenchCase):
    def setUp(self):
        super().setUp()
        Path("bin/cprof").symlink_to(CPROF)
        package("old", "old")
        package("new", "new")

    def bench(self, *args, status=0, cwd="new"):
        done = subprocess.run([ROOT / "src" / "cli" / "cprof-bench", *args], cwd=cwd, env=self.env, text=True,
                              capture_output=True, timeout=TIMEOUT, check=False, start_new_session=True,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertEqual(os.listdir("t m p"), [])
        return done

    def test_go_sides_take_turns_with_a_fixed_count(self):
        package("old", "old", benchmarks="BenchmarkA/n=(1)-2 \t 9\t 4000000 ns/op\nBenchmarkGone-2 \t 9\t 5 ns/op\n")
        package("new", "new", 1000, 2000, "BenchmarkA/n=(1)-2 \tit prints\n 9\t 1000 ns/op\nBenchmarkAdded-2 \t 9\t 5 ns/op\n")
        done = self.bench("-base=../old", "-format=markdown", status=1)
        self.assertEqual(re.findall(r"### .*: (\w+).*`(\w+)`", done.stdout), [("passed", "cpu"), ("failed", "alloc_space")])
        self.assertRegex(done.stderr, "BenchmarkAdded-2, which only the working tree has\n.*BenchmarkGone-2, which only the base")
        calls = [line.split() for line in Path("calls").read_text().splitlines()[2:]]
        self.assertEqual(" ".join(call[0] for call in calls), "old new new old old new new old old new")
        self.assertEqual({(call[2], call[3]) for call in calls},
                         {(r"-test.bench=^BenchmarkA$/^n=\(1\)(-2)?$", "-test.benchtime=250x")})

    def test_a_rule_applies_to_the_profiles_that_it_suits(self):
        package("new", "new", 1000, 2000)
        done = self.bench("-base=../old", "-budget=0", "-fail_if=total>1s", "-format=json")
        self.assertEqual(json.loads(done.stdout)["type"], "cpu")
        self.assertIn("not judged for heap", done.stderr)
        self.assertIn("matches nothing", self.bench("-base=../old", "-fail_if=cum:typo>1%", status=2).stderr)

    def test_another_language(self):
        package("new", "new", 2000)
        done = self.bench("-base=../old", "-build=cp cpu built", "-record=cp built {}", "-output=../report", status=1)
        self.assertIn("FAIL flat>10%\n     work: +10s (+100.0%)", Path("report").read_text())
        self.assertIn("sure after 5 rounds", done.stderr)

    def test_the_budget_ends_a_run_that_cannot_become_sure(self):
        package("old", "old", 2)
        package("new", "new", 2)
        self.assertIn("the budget ended after 4 rounds", self.bench("-base=../old", "-budget=0", RECORD).stderr)

    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_the_base_is_the_merge_base_and_the_repository_stays_as_it_was(self):
        package("new/sub", "base")
        self.git("git init -qb main; git add .; git commit -qm first; git branch topic")
        package("new/sub", "main", 5000)
        self.git("git commit -qam second; git checkout -q topic")
        package("new/sub", "edited", 2000)
        state = "git status --short; git worktree list; find .git -type f | sort"
        before = self.git(state)
        for flags, old, status in ([], 1000, 1), (["-base=main"], 5000, 0):
            report = json.loads(self.bench(*flags, RECORD, "-budget=0", "-format=json", cwd="new/sub", status=status).stdout)
            self.assertEqual((report["old"]["total"], report["new"]["total"]), (old * 10**7, 2000 * 10**7))
        self.assertEqual(self.git(state), before)

    def test_an_interrupt_leaves_nothing_behind(self):
        done = self.bench("-base=../old", '-record=touch {} "$TMPDIR/litter"; kill -INT 0', status=-signal.SIGINT)
        self.assertEqual(done.stdout, "")

    def test_files_are_named_from_the_top_of_either_tree(self):
        cpu("old/cpu", {f"main({self.folder}/old/main.c:1) gone({self.folder}/old/gone.c:5)": 1000})
        cpu("new/cpu", {f"main({self.folder}/new/main.c:1)": 100})
        report = json.loads(self.bench("-base=../old", RECORD, "-budget=0", "-files", "-format=json").stdout)
        self.assertEqual({row["name"] for row in report["rows"]}, {"gone.c", "main.c"})

    def test_a_folder_without_benchmarks(self):
        for side in "old", "new":
            package(side, side, benchmarks="PASS\n")
        self.assertIn("no benchmark in this folder; ./... has all", self.bench("-base=../old", status=2).stderr)

    def test_the_report_outlives_an_output_that_cannot_be_written(self):
        self.assertIn("pass flat>10%", self.bench("-base=../old", RECORD, "-output=no/report", status=2).stderr)

    def test_mistakes_are_errors(self):
        Path("broken").mkdir()
        for args, saying in [([], "no merge base"), (["-base=nowhere"], "neither a commit nor a folder"),
                             (["-base=../broken"], "syntax error\ncprof-bench: cannot build"),
                             (["-bogus"], "unknown flag"), (["-fail_if=flat"], "SCOPE>LIMIT"),
                             (["-base", "main"], "-base=VALUE"), (["-budget=soon"], "seconds"),
                             (["-record=true"], "needs {}"), (["-base=../old", "-record=true {}"], "wrote nothing"),
                             (["-base=../old", "-record=echo junk >{}"], "cprof: ")]:
            self.assertIn(saying, self.bench(*args, status=2).stderr)


@unittest.skipUnless(shutil.which("git") and shutil.which("make"), "needs git and make")
class Recipe(BenchCase):
    def test_the_commands_of_the_actions_recipe(self):
        recipe = re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "ci.md").read_text(encoding="utf-8"), re.S)[1]
        install, compare, summarize, comment = map(textwrap.dedent, re.findall(r"run: \|\n((?: {10}.*\n)+)", recipe))
        # This repository's bootstrap offers the build under test, so the installation is the real one.
        script("source/bootstrap", f"#!/bin/sh\nln -s '{Path(CPROF).parent}' \"$(dirname \"$0\")/build\"\n")
        self.git("git init -q; git add .; git commit -qm cprof", "source")
        script("bin/gh", '#!/bin/sh\ncp "$5" "$HOME/comment"\n')
        package("new", "base")
        self.git("git init -q; git add .; git commit -qm base")
        package("new", "merged", 2000)
        self.git("git commit -qam 'the pull request'")

        runner = {name: str(self.folder / name) for name in ("RUNNER_TEMP", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        runner |= {"CPROF_REPOSITORY": str(self.folder / "source"), "URL": "1"}
        done = self.shell(install, "new", **runner)
        self.assertEqual(done.returncode, 0, done.stderr)
        added = Path("GITHUB_PATH").read_text().strip()
        self.assertTrue(Path(added, "../share/man/man1/cprof-bench.1").exists())
        runner["PATH"] = added + os.pathsep + self.env["PATH"]
        self.assertEqual([self.shell(step, "new", **runner).returncode for step in (compare, summarize, comment)], [1, 0, 0])
        self.assertTrue(Path("comment").read_text().startswith("### Profile comparison: failed"))
        self.assertEqual(Path("comment").read_text(), Path("GITHUB_STEP_SUMMARY").read_text())


if __name__ == "__main__":
    unittest.main()
