"""-summary."""

import csv
import io
import json
import os
import random
import subprocess
import unittest
from pathlib import Path

from support import CPROF, TESTDATA, Case, Profile, simple

TICK = 10**7


def library(name):
    return f"{name}(/opt/go/src/runtime/x.go:1)"


def goroutine(number, status, creator, *frames):
    calls = "".join(f"{name}()\n\t{place} +0x19\n" for name, place in frames)
    return f"goroutine {number} [{status}]:\n{calls}created by {creator}\n\t/src/main.go:5 +0x5f\n\n"


class Summary(Case):
    def shop(self, path="p", price=5, seconds=10):
        """A CPU profile of 500 samples, and 100 more for each of `price`."""
        Path("cart.go").write_text("package main\nfunc price() {\n\tencode(cart)\n\tadd()\n}\n")
        call, add = (f"main.price({self.folder}/cart.go:{line})" for line in (3, 4))
        profile = Profile("samples/count", "cpu/nanoseconds", seconds=seconds, period=TICK)
        for stack, count, route in [
                ([call, "encoding/json.Marshal", "runtime.mallocgc"], 100 * price, "/a"),
                ([call, "encoding/json.Marshal", "runtime.mallocgc", "runtime.gcAssistAlloc"], 50, "/a"),
                ([add], 150, "/b"), (["main.save(/gone.go:7)", "os.Write", "syscall.Syscall"], 100, "/b"),
                (["runtime.mcall", "runtime.schedule", "runtime.lock2"], 120, None),
                (["runtime.gcBgMarkWorker", "runtime.scanobject"], 80, None)]:
            frames = [frame if "(" in frame else library(frame) for frame in stack]
            profile.add(frames, count, count * TICK, **({"route": route} if route else {}))
        return profile.save(path)

    def summary(self, *args):
        return json.loads(self.text("-summary", "-format=json", *args))

    def assert_fits(self, text):
        self.assertLessEqual(text.count("\n"), 45, text)
        self.assertLessEqual(max(map(len, text.splitlines())), 120, text)

    def test_facts(self):
        report = self.summary(self.shop())
        self.assertEqual([report[key] for key in ("samples", "few_samples", "cores", "mostly_idle")],
                         [1000, False, 1, False])
        self.assertEqual({row["name"]: row["value"] // TICK for row in report["runtime"]},
                         {"garbage collection": 130, "allocation": 500, "scheduling": 120,
                          "system calls": 100, "locks": 0, "idle": 0})
        price, save = report["functions"]
        self.assertEqual([(line["line"], line["value"] // TICK, line["source"]) for line in price["lines"]],
                         [(3, 550, "encode(cart)"), (4, 150, "add()")])
        self.assertEqual(price["spent_in"], [{"name": "encoding/json.Marshal", "value": 550 * TICK}])
        self.assertEqual((save["name"], save["lines"][0]["source"]), ("main.save", None))
        self.assertEqual([(row["name"], row["spent_in"][0]["name"]) for row in report["others"]],
                         [("runtime.mcall", "runtime.lock2"), ("runtime.gcBgMarkWorker", "runtime.scanobject")])
        self.assertEqual([value["value"] // TICK for value in report["labels"][0]["values"]], [550, 250])

    def test_formats(self):
        path = self.shop()
        self.assertRegex(self.text("-summary", path),
                         r"7s +70.0%  main.price  in json.Marshal 79%\n +5.50s +55.0% +cart.go:3  encode")
        self.assertIn("| 1.30s | 13.0% | `garbage collection` |", self.text("-summary", "-format=markdown", path))
        rows = csv.DictReader(io.StringIO(self.text("-summary", "-format=csv", path)))
        self.assertIn(["own", "main.price", "cart.go:4", str(150 * TICK), "15", "nanoseconds", "add()"],
                      [list(row.values()) for row in rows])
        self.assertEqual(self.text(path, stdin=b"summary\n"), self.text("-summary", path))
        self.refused("-summary", "-mean", path, saying="mean")

    def test_idle_and_few(self):
        self.assertIn("0.01 cores. The program was mostly idle.", self.text("-summary", self.shop(seconds=1000)))
        self.assertIn("Only about 100 samples", self.text("-summary", "-focus=save", "p"))
        self.assertIn("no samples", self.text("-summary", "-focus=nothing", "p"))

    def test_a_changed_source_file_is_not_quoted(self):
        path = self.shop()
        Path("cart.go").write_text("package main\n\nvar other\n")
        self.assertNotIn("other", str(self.summary(path)["functions"]))

    def test_commands_can_be_pasted(self):
        path = self.shop("it's a " + "long " * 9 + "/" + "name" * 15)
        text = self.text("-summary", "-ignore=save|mcall", "-sample_index=samples", path)
        self.assert_fits(text)
        os.symlink(CPROF, "cprof")
        script = text.split("To look closer\n")[1]
        done = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, check=True,
                              env=self.env | {"PATH": f"{self.folder}:{self.env['PATH']}"})
        self.assertIn(self.text("-list", "main.price", "-ignore=save|mcall", "-sample_index=samples", path),
                      done.stdout)

    def test_change(self):
        bases = [flag for name in "ab" for flag in ("-base", self.shop(name))]
        report = self.summary(*bases, self.shop(price=15))
        self.assertEqual([(row["name"], row["old"], row["new"]) for row in report["change"]["rows"]],
                         [("main.price", 700 * TICK, 1700 * TICK)])
        self.assertEqual((report["total"], report["runtime"][1]["old_percent"]), (2000 * TICK, 50))
        self.assertIn("per run: 10s to 20s, +100.0%, which is beyond noise", self.text("-summary", *bases, "p"))

    def test_labels_of_other_sample_types_are_left_out(self):
        profile = Profile("waits/count", "cycles/count").add("f", 0, 5, thread="busy").add("f", 7, 0, thread="idle")
        [label] = self.summary(profile.save("p"))["labels"]
        self.assertEqual((label["count"], label["values"]), (1, [{"name": "busy", "value": 5}]))

    def test_a_rename_only_moved(self):
        old, new = (simple(name, {f"main {name}": 400, "main rest": 600}, "cycles/count") for name in ("hash", "digest"))
        rows = self.summary("-base", old, new)["change"]["rows"]
        self.assertEqual({row["name"]: row["verdict"] for row in rows}, {"hash": "shrank", "digest": "moved"})
        self.assertIn("digest  from 0 to 400; 400 moved from hash\n", self.text("-summary", "-base", old, new))

    def test_goroutines(self):
        send = ("runtime.gopark", "/opt/go/src/runtime/proc.go:4"), ("main.notify", "/src/main.go:9")
        Path("dump").write_text("".join(goroutine(number, *each, *send) for number, each in enumerate([
            ("chan send, 42 minutes", "main.order in goroutine 1"), ("chan send", "main.order"),
            ("chan send, 3 minutes, locked to thread", "main.(*T).retry"), ("runnable", "main.order")], 1)))
        groups = self.summary("dump")["goroutines"]
        self.assertEqual([(group["name"], group["state"], group["value"], group["longest_wait_seconds"])
                          for group in groups],
                         [("main.notify", "chan send", 3, 2520), ("main.notify", "runnable", 1, 0)])
        self.assertRegex(self.text("-summary", "dump"), r"main.notify  chan send, for up to 42 minutes\n"
                         r" +main.go:9\n +created by  main.order 67%, main.\(\*T\).retry 33%")
        self.assertEqual(self.flat("-own", "-tagfocus=wait=180s:", "-tagfocus=created_by=retry", "dump"),
                         {"main.notify": "1"})

    def test_it_always_fits_one_screen(self):
        rng = random.Random(1)

        def word():
            return "".join(rng.choices("ab/.(*) \t\x1b'é", k=rng.choice([3, 40, 400])))

        for _ in range(10):
            types = [f"cpu{n}{word().replace('/', '')}/count" for n in range(9)]
            for path in "old", "new":
                names = [f"main.{word()}({word()}.go:{n})".replace("(*)", "") for n in range(1, 30)]
                profile = Profile(*types, binary=word())
                for _ in range(80):
                    stack = rng.choices(names + [library("runtime.mallocgc"), library("sort.x")] * 9, k=2)
                    profile.add(stack, *[rng.randrange(10**rng.randrange(1, 15))] * 9, **{word(): word()})
                profile.save(path)
            for flags in [], ["-base=old"], ["-ignore=" + "x" * 300, "-hide=" + "y" * 90]:
                text = self.text("-summary", *flags, "new")
                self.assert_fits(text)
                self.assertNotIn("\x1b", text)
        for path in (TESTDATA / "go").glob("*.pb.gz"):
            self.assert_fits(self.text("-summary", path))
        self.assertIn("No frame was recognised", self.text("-summary", simple("q", {"runtime.main": 1})))


if __name__ == "__main__":
    unittest.main()
