"""Go execution traces: recordings held to Go's own tools, and made-up ones whose truth is known."""

import gzip
import random
import unittest
from collections import Counter, defaultdict
from pathlib import Path

from support import TESTDATA, Case, varint

RECORDINGS = sorted((TESTDATA / "trace").glob("*.trace.gz"))
MS = 1_000_000
RUNNABLE, RUNNING, SYSCALL, WAITING = 1, 2, 3, 4
EVENTS = {"create": 14, "create_in_c": 15, "start": 16, "exit": 17, "exit_in_c": 18, "stop": 19,
          "block": 20, "unblock": 21, "syscall": 22, "return": 23, "return_blocked": 24,
          "assist": 35, "assist_end": 36, "task": 40, "task_end": 41, "region": 42,
          "region_end": 43, "log": 44, "status": 48, "allocation": 132}


class Generation:
    """Writes a generation whose clock counts nanoseconds.

    An event's argument is a number, a string, or a list of functions with the root first.
    """

    def __init__(self, number=1, start=0):
        self.number, self.start = number, start
        self.threads, self.strings, self.stacks, self.samples = defaultdict(list), {}, {}, []

    def id_of(self, value):
        if isinstance(value, int):
            return value
        table, key = (self.strings, value) if isinstance(value, str) else (self.stacks, tuple(value))
        return table.setdefault(key, len(table) + 1) if value else 0

    def add(self, thread, time, event, *arguments):
        numbers = b"".join(varint(self.id_of(each)) for each in arguments)
        self.threads[thread].append((time, EVENTS.get(event, event), numbers))
        return self

    def sample(self, time, goroutine, stack):
        self.samples.append(b"\7" + b"".join(map(varint, (time, 1, 0, goroutine, self.id_of(stack)))))

    def batch(self, thread, time, data):
        return b"\1" + b"".join(map(varint, (self.number, thread, time, len(data)))) + data

    def frame(self, name):
        address = int.from_bytes(name.encode(), "big") % 1_000_000_007
        return b"".join(map(varint, (address, self.id_of(name), self.id_of("main.go"), 7)))

    def encode(self):
        data = self.batch(-1, self.start, b"\62\10" + varint(10**9))
        for thread, events in self.threads.items():
            for first in range(0, len(events), 50):
                some = events[first:first + 50]
                data += self.batch(thread, some[0][0], b"".join(
                    bytes([kind]) + varint(time - before) + numbers
                    for (before, _, _), (time, kind, numbers) in zip(some[:1] + some, some)))
        stacks = [b"\3" + varint(n) + varint(len(stack)) + b"".join(map(self.frame, stack[::-1]))
                  for stack, n in self.stacks.items()]
        strings = [b"\5" + varint(n) + varint(len(text)) + text.encode()
                   for text, n in self.strings.items()]
        for kind, entries in (b"\6", self.samples), (b"\2", stacks), (b"\4", strings):
            data += self.batch(-1, self.start, kind + b"".join(entries))
        return data


def trace(*generations, version=26):
    end = b"\64" if version >= 26 else b""
    return b"go 1.%d trace\0\0\0" % version + b"".join(each.encode() + end for each in generations)


def main_running():
    return Generation().add(1, 0, "status", 1, 1, RUNNING, [])


class Scheduler:
    """Runs goroutines at random on four threads, and notes every stretch of their time."""

    def __init__(self, seed, events, skew=0, generations=3):
        self.random = random.Random(seed)
        self.clocks = [self.random.randint(0, skew) for _ in range(4)]
        self.on = [None] * 4
        self.now, self.last_id, self.stretches, self.generations = 0, 2**40, [], []
        self.alive = {}
        for _ in range(6):
            self.begin(self.random.choice(["runnable", "waiting"]))
        for number in range(generations):
            self.generation = Generation(number + 7, self.now)
            self.generations.append(self.generation)
            self.turns = {}
            for _ in range(events):
                self.now += self.random.choice([0, 1, 90, 20_000, MS])
                self.step(self.random.randrange(4))
            for g in self.alive:
                self.mention(0, g, [f"g{g}"], threadless=True)
            self.generation.add(0, self.now + skew, "log", 0, "", "", [])
        for g in list(self.alive):
            self.enter(g, None)

    def begin(self, state):
        self.last_id += self.random.randint(1, 9)
        self.alive[self.last_id] = (state, self.now)
        return self.last_id

    def enter(self, g, state):
        before, since = self.alive.pop(g)
        self.stretches.append((f"g{g}", before, since, self.now))
        if state:
            self.alive[g] = (state, self.now)

    def emit(self, thread, *event):
        self.generation.add(thread, self.now + self.clocks[thread], *event)

    def mention(self, thread, g, stack, threadless=False):
        if g not in self.turns:
            self.turns[g] = 0
            status = {"runnable": RUNNABLE, "running": RUNNING, "syscall": SYSCALL}.get(self.alive[g][0], WAITING)
            self.generation.add(-1 if threadless else thread, self.now + self.clocks[thread],
                                "status", g, self.on.index(g) if g in self.on else -1, status, stack)

    def wake(self, thread, event, states, state, *rest):
        ready = [g for g, (now, _) in self.alive.items() if now in states]
        if not ready:
            return None
        g = self.random.choice(ready)
        self.mention(thread, g, [f"g{g}"])
        self.turns[g] += 1
        self.emit(thread, event, g, self.turns[g], *rest)
        self.enter(g, state)
        return g

    def step(self, thread):
        g, choice = self.on[thread], self.random.random()
        if g is None and choice < 0.7:
            self.on[thread] = self.wake(thread, "start", ["runnable"], "running")
            return
        if g is None or choice < 0.2:
            self.wake(thread, "unblock", ["waiting", "sync", "network"], "runnable", [])
            return
        if choice < 0.3 and len(self.alive) < 20 and self.alive[g][0] == "running":
            child = self.begin("runnable")
            self.turns[child] = 0
            self.emit(thread, "create", child, [f"g{child}"], [])
            return
        self.mention(thread, g, [f"g{g}"])
        here = [f"g{g}", "leaf"]
        state, *event = self.random.choice(
            [("running", "return"), ("runnable", "return_blocked")] if self.alive[g][0] == "syscall" else
            [("sync", "block", "sync", here), ("network", "block", "network", here),
             ("runnable", "stop", "preempted", here), ("syscall", "syscall", 0, here)]
            + [(None, "exit")] * (len(self.alive) > 8))
        self.emit(thread, *event)
        self.enter(g, state)
        self.on[thread] = g if state in ("running", "syscall") else None

    def truth(self, begin=0, end=2**60):
        found = Counter()
        for name, state, since, until in self.stretches:
            found[f"{name};{state}"] += max(0, min(until, end) - max(since, begin))
        return +found


class TraceCase(Case):
    def stacks(self, *args, **how):
        lines = [line for line in self.text("-folded", *args, **how).splitlines() if line[0] != "#"]
        return Counter({stack: int(value) for stack, value in (line.rsplit(" ", 1) for line in lines)})

    def by_labels(self, keys, *args, **how):
        """{"value;value": nanoseconds} for these keys."""
        found = Counter()
        for stack, value in self.stacks(f"-tagroot={keys}", *args, **how).items():
            found[";".join(stack.split(";")[:keys.count(",") + 1])] += value
        return found

    def save(self, *generations, **how):
        Path("trace.out").write_bytes(trace(*generations, **how))
        return "trace.out"


class Recorded(TraceCase):
    """testdata/trace/record made these, and the expected numbers."""

    def expected(self, file):
        found = defaultdict(Counter)
        for line in Path(str(file).replace(".trace.gz", ".txt")).read_text().splitlines():
            kind, nanos, name = line.split()
            found[kind][name] += int(nanos)
        return found

    def assertClose(self, got, wanted, delta=100):
        """Go's reader moves events that share a time apart, by a nanosecond each."""
        for name in got | wanted:
            self.assertAlmostEqual(got[name], wanted[name], delta=delta, msg=name)

    def test_the_numbers_are_those_of_go_tool_trace(self):
        self.assertEqual(len(RECORDINGS), 5)
        for file in RECORDINGS:
            with self.subTest(file.name):
                expected = self.expected(file)
                # One call in this file returned 5,633 ns before its CPU was logged as taken away.
                # Go's reader lets it last until then.
                late = 5_700 if file.name == "go1.22.trace.gz" else 100
                for kind, delta in ("sync", 100), ("net", 100), ("syscall", late):
                    self.assertTrue(expected[kind])
                    self.assertClose(self.stacks(f"-sample_index={kind}", file), expected[kind], delta)
                self.assertClose(Counter(all=self.stacks("-sample_index=sched", file).total()), expected["sched"], late)
                self.assertEqual(self.stacks("-sample_index=cpu", file).total(),
                                 expected["cpu_samples"]["all"] * 10 * MS)

    def test_wall_adds_up_to_each_goroutines_lifetime(self):
        for file in RECORDINGS:
            with self.subTest(file.name):
                expected, got = self.expected(file), self.by_labels("goroutine", file)
                lifetimes = expected["lifetime"] + Counter({"main.main": expected["duration"]["all"]})
                self.assertEqual(len(lifetimes), 8)
                self.assertClose(Counter({name: got[name] for name in lifetimes}), lifetimes)

    def test_leaks_are_in_wall_with_their_reason(self):
        for file in RECORDINGS[1:]:  # Go 1.22 gives no stack for a wait that is older than the trace
            with self.subTest(file.name):
                found = self.stacks("-tagroot=state", "-focus=leak", file)
                self.assertClose(Counter(all=found["chan receive;main.leakBefore;runtime.chanrecv1"]),
                                 self.expected(file)["duration"])
                self.assertIn("chan send;main.leakDuring;runtime.chansend1", found)
                self.assertFalse(self.stacks("-sample_index=sync", "-focus=leak", file))

    def test_the_line_that_waits(self):
        source = TESTDATA / "trace" / "waits"
        listing = self.text("-list=main.checkout", "-sample_index=sync", "-tagfocus=region=checkout",
                            f"-source_path={source}", RECORDINGS[-1])
        self.assertRegex(listing, r'\d+ms +\d+:\s+trace.WithRegion\(ctx, "lock"')

    def test_waits_are_not_counted_so_they_have_no_mean(self):
        self.refused("-top", "-mean", RECORDINGS[-1], saying="mean needs a count")

    def test_a_cut_anywhere_gives_whole_generations_or_an_error(self):
        for file in RECORDINGS:
            data, whole = gzip.decompress(file.read_bytes()), self.stacks(file).total()
            for size in [20, len(data) // 5, len(data) * 4 // 5, len(data) - 2000, len(data) - 1]:
                with self.subTest(file.name, size=size):
                    done = self.cprof("-folded", "-", stdin=data[:size])
                    self.assertEqual((done.stderr.count(b"\n"), done.stderr.count(b"cut short")), (1, 1))
                    self.assertEqual(done.returncode, 0 if done.stdout else 2)
                    self.assertLess(sum(int(line.split()[-1]) for line in done.stdout.splitlines()), whole)


class MadeUp(TraceCase):
    def test_every_nanosecond_of_random_schedules(self):
        for seed in range(12):
            with self.subTest(seed):
                run = Scheduler(seed, 300)
                file = self.save(*run.generations, version=23 if seed % 2 else 26)
                self.assertEqual(self.by_labels("goroutine,state", file), run.truth())

    def test_clocks_that_disagree(self):
        """Steps are then out of order. Each end of a lifetime may move by the clocks' difference."""
        for seed in range(12):
            with self.subTest(seed):
                run, lifetimes = Scheduler(seed, 300, skew=30_000), Counter()
                for name, _, since, until in run.stretches:
                    lifetimes[name] += until - since
                got = self.by_labels("goroutine", self.save(*run.generations))
                for name in got | lifetimes:
                    self.assertAlmostEqual(got[name], lifetimes[name], delta=30_000)

    def test_the_number_of_cores_changes_nothing(self):
        run = Scheduler(1, 40_000, generations=2)
        file = self.save(*run.generations)
        self.assertGreater(Path(file).stat().st_size, 2 * 256 << 10)  # enough for two cores in each generation
        one, many = (self.data("-raw", file, env={"CPROF_THREADS": n}) for n in "14")
        self.assertEqual(one, many)
        self.assertEqual(self.by_labels("goroutine,state", file, env={"CPROF_THREADS": "4"}), run.truth())

    def test_a_stretch_of_time_gets_its_part_of_every_wait(self):
        run = Scheduler(3, 300)
        file = self.save(*run.generations)
        for begin, end in (0, 1), (20, 90), (61, 62):
            self.assertEqual(self.by_labels("goroutine,state", f"-time={begin}ms:{end}ms", file),
                             run.truth(begin * MS, end * MS))

    def test_sched_is_charged_to_the_goroutine_that_waited(self):
        g = main_running().add(1, 10, "block", "chan receive", ["main", "receive"])
        g.add(2, 30, "unblock", 1, 1, ["other", "send"]).add(1, 37, "start", 1, 2).add(1, 40, "exit")
        file = self.save(g)
        self.assertEqual(self.stacks("-sample_index=sched", file), {"main;receive": 7})
        self.assertEqual(self.stacks("-sample_index=sync", file), {"main;receive": 20})
        self.assertEqual(self.stacks(file), {"main;receive": 27, "main;[running, no stack]": 13})
        self.refused("-top", "-sample_index=cpu", file, saying="sched")

    def test_regions_nest_and_may_be_older_than_the_trace(self):
        g = main_running().add(1, 1, "region_end", 0, "older", []).add(1, 3, "region_end", 0, "oldest", [])
        g.add(1, 10, "region", 0, "outer", []).add(1, 20, "region", 0, "inner", [])
        g.add(1, 24, "region", 0, "outer", []).add(1, 26, "region_end", 0, "outer", [])
        g.add(1, 50, "region_end", 0, "inner", []).add(1, 100, "region_end", 0, "outer", []).add(1, 200, "exit")
        file = self.save(g)
        for region, nanos in {"older": 1, "oldest": 3, "outer": 90, "inner": 30}.items():
            self.assertEqual(self.stacks(f"-tagfocus=region=^{region}$", file).total(), nanos, region)

    def test_a_task_covers_its_beginner_until_it_ends_and_its_regions_anywhere(self):
        first = main_running().add(1, 10, "task", 5, 0, "order", []).add(1, 15, "task", 6, 5, "pay", [])
        first.add(1, 20, "create", 2, ["worker"], []).add(1, 30, "block", "sync", ["main"])
        first.add(1, 30, "start", 2, 1)
        second = Generation(2, 30).add(1, 30, "status", 2, 1, RUNNING, [])
        second.add(1, 100, "region", 6, "card", []).add(1, 400, "region_end", 6, "card", [])
        second.add(1, 500, "task_end", 6, []).add(1, 700, "task_end", 5, []).add(1, 1000, "exit")
        second.add(-1, 1000, "status", 1, -1, WAITING, ["main"])
        second.sample(200, 2, ["worker", "charge"])
        second.sample(450, 2, ["worker", "charge"])
        file = self.save(first, second)
        self.assertEqual(self.by_labels("goroutine", "-tagfocus=task=order", file), {"main": 690, "worker": 300})
        self.assertEqual(self.by_labels("goroutine", "-tagfocus=task=pay", file), {"main": 485, "worker": 300})
        self.assertEqual(self.stacks("-sample_index=cpu", "-tagfocus=region=card", file), {"worker;charge": 10 * MS})

    def test_an_assist_outlasts_a_preemption(self):
        g = main_running().add(1, 10, "assist", ["main", "malloc"]).add(1, 12, "allocation", 1, 2)
        g.add(1, 30, "stop", "preempted", ["main", "malloc", "drain"]).add(1, 35, "start", 1, 1)
        g.add(1, 135, "assist_end").add(1, 136, "exit")
        self.assertEqual(self.stacks("-tagroot=state", self.save(g)), {
            "GC assist;main;malloc": 120, "runnable;main;malloc;drain": 5, "running;main;[running, no stack]": 11})

    def test_calls_from_c_reuse_a_goroutine(self):
        g = Generation()
        for thread, time in (2, 100), (1, 0):
            g.add(thread, time, "create_in_c", 17).add(thread, time + 1, "return_blocked")
            g.add(thread, time + 3, "start", 17, 1).add(thread, time + 10, "syscall", 0, ["back"])
            g.add(thread, time + 30, "exit_in_c")
        self.assertEqual(self.by_labels("goroutine,state", self.save(g)), {
            "[call from C];syscall": 42, "[call from C];runnable": 4, "[call from C];running": 14})

    def test_logged_text_stays_out_of_the_profile(self):
        file = self.save(main_running().add(1, 5, "log", 0, "password", "hunter2", []).add(1, 9, "exit"))
        self.assertNotIn(b"hunter2", gzip.decompress(self.data("-proto", file)))

    def test_a_cut_trace_keeps_its_whole_generations(self):
        first, second = Scheduler(5, 20, generations=2).generations
        for version in 23, 26:
            kept, data = trace(first, version=version), trace(first, second, version=version)
            wanted = self.data("-folded", "-", stdin=kept)
            tables = data.rindex(second.batch(-1, second.start, b"")[:-1])
            for size in len(kept) + 1, len(kept) + 30, tables, len(data) - 1:
                with self.subTest(version=version, size=size):
                    done = self.cprof("-folded", "-", stdin=data[:size])
                    self.assertEqual((done.returncode, done.stdout), (0, wanted))
                    self.assertRegex(done.stderr.decode(), rf"\A.*cut short.*offset {len(kept)}\n\Z")
            self.refused("-top", "-", stdin=kept[:-5], saying="trace.Stop()")

    def test_other_versions_are_refused_by_name(self):
        for version in 5, 21, 99:
            self.refused("-top", "-", stdin=trace(main_running(), version=version), saying=f"Go 1.{version},")

    def test_damage_is_named_with_its_offset(self):
        good = trace(main_running().add(1, 9, "exit"))
        event = good.index(b"\x11\x09")
        for data, cause, offset in [
            (good + b"\x63", "unknown type", len(good)),
            (good + good, "concatenated", len(good)),
            (good + trace(Generation(3))[16:], "out of order", len(good)),
            (trace(main_running().add(1, 9, 99)), "unknown type", event),
            (trace(main_running().add(1, 9, "stop", 0, 4)), "names a stack", event),
            (trace(main_running().add(1, 9, "start")), "past the end", event),
            (trace(main_running().add(1, 9, "exit", ["f"] * 3000)), "deeper", None),
            (trace(main_running().add(1, 9, "start", 4, 1)), "goroutine 4", 16),
            (trace(main_running().add(1, 9, "return")), "goroutine 1", 16),
        ]:
            with self.subTest(cause):
                self.refused("-top", "-", stdin=data, saying=[cause, f"offset {offset}:" if offset else "offset"])


if __name__ == "__main__":
    unittest.main()
