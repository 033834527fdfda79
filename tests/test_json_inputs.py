"""The JSON formats: V8's CPU and heap profiles, speedscope's and trace events."""

import collections
import gzip
import json
import random
import unittest
from pathlib import Path

from support import TESTDATA, Case, needs

FORMATS = TESTDATA / "formats"
SEEDS = TESTDATA / "fuzz"
MS = 10**6


def recorded(name):
    return json.loads(gzip.decompress((FORMATS / name).read_bytes()))


def call_frame(name, url="", line=-1, column=-1):
    return {"functionName": name, "url": url, "lineNumber": line, "columnNumber": column}


def cpu_profile(frames, samples, deltas):
    """Each frame is called from the root, and a sample is the index of one."""
    nodes = [{"id": 2 + i, "parent": 1, "callFrame": frame} for i, frame in enumerate(frames)]
    return {"nodes": [{"id": 1, "callFrame": call_frame("(root)")}, *nodes],
            "samples": [2 + i for i in samples], "timeDeltas": deltas}


def span(name, start, length, tid=1, **more):
    return {"ph": "X", "name": name, "ts": start, "dur": length, "pid": 1, "tid": tid, **more}


def shuffled(value, rng):
    if isinstance(value, dict):
        return {key: shuffled(value[key], rng) for key in rng.sample(list(value), len(value))}
    return [shuffled(each, rng) for each in value] if isinstance(value, list) else value


class JsonCase(Case):
    def save(self, value, name="input"):
        Path(name).write_text(value if isinstance(value, str) else json.dumps(value))
        return name

    def top(self, *args):
        return json.loads(self.text("-top", "-format=json", "-nodefraction=0", *args))

    def costs(self, *args, which="flat"):
        return {row["name"]: row[which] for row in self.top(*args)["rows"] if row[which]}

    def stacks(self, *args):
        return {stack: int(value) for stack, _, value in
                (line.rpartition(" ") for line in self.text("-folded", *args).splitlines())}

    def tags(self, *args):
        return {tag["key"]: {each["value"]: each["total"] for each in tag["values"]}
                for tag in json.loads(self.text("-tags", "-format=json", *args))["tags"]}

    def warns_of_cut(self, file):
        done = self.cprof("-top", file)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(b"cut short", done.stderr)
        self.assertEqual(self.cprof("-compare", "-fail_if=total>5%", file, file).returncode, 2)


@needs("yajl")
class V8(JsonCase):
    def setUp(self):
        super().setUp()
        self.profile = json.loads((SEEDS / "input-v8" / "small").read_text())

    def changed(self, **members):
        return self.save(json.dumps(self.profile | members, sort_keys=True))

    def test_recorded_counts(self):
        profile = json.loads((FORMATS / "node.cpuprofile").read_text())
        names = {node["id"]: node["callFrame"]["functionName"] for node in profile["nodes"]}
        counts = collections.Counter(names[each] for each in profile["samples"])
        flat = self.costs("-sample_index=samples", FORMATS / "node.cpuprofile")
        self.assertEqual([flat["heavy"], flat["light"]], [counts["heavy"], counts["light"]])

    def test_times_and_lines(self):
        main = "(anonymous a b.js:1)"
        self.assertEqual(self.rows(self.changed()), {"hot": ("6ms", "6ms"), main: ("2ms", "8ms")})
        self.assertEqual(self.flat("-lines", "-focus=hot", "-sample_index=samples", "input"),
                         {"hot /src/a b.js:6": "2", "hot /src/a b.js:7": "1"})

    def test_lines_are_spread_over_time(self):
        profile = cpu_profile([call_frame("f", "a.js", 0)], [0] * 1000, [1000] * 1000)
        profile["nodes"][1]["positionTicks"] = [{"line": 2, "ticks": 750}, {"line": 3, "ticks": 250}]
        self.assertEqual(self.flat("-lines", self.save(profile)),
                         {"f a.js:2": "750ms", "f a.js:3": "250ms"})
        rows = self.top("-lines", "-time=0ms:200ms", "input")["rows"]
        self.assertAlmostEqual(rows[0]["flat"] / rows[1]["flat"], 3, delta=0.3)

    def test_samples_last_until_the_next_in_time(self):
        rng = random.Random(1)
        for _ in range(10):
            times = [1000 * i + rng.choice([0, 0, -1000, rng.randint(-9000, 9000)]) for i in range(41)]
            samples = [rng.randrange(5) for _ in times]
            order = sorted(zip(times, range(41), samples))
            ends = [time for time, _, _ in order[1:]] + [order[-1][0] + (max(times) - min(times)) / 40]
            want = collections.Counter()
            for (time, _, sample), end in zip(order, ends):
                want["abcde"[sample]] += round((end - time) * 1000)
            deltas = [b - a for a, b in zip([0] + times, times)]
            profile = cpu_profile(map(call_frame, "abcde"), samples, deltas)
            self.assertEqual(self.costs(self.save(profile)), +want)

    def test_without_times_or_samples(self):
        self.assertEqual(self.flat(self.changed(timeDeltas=[]))["hot"], "12ms")
        self.assertEqual(self.flat(self.changed(samples=[], timeDeltas=[]))["hot"], "12ms")

    def test_anonymous_functions_stay_apart(self):
        places = [("file:///a/app.js", 0, 10), ("file:///a/app.js", 0, 90),
                  ("/a/node_modules/x/index.js", 0, 0), ("/a/node_modules/y/index.js", 0, 0),
                  ("/a/one/util.js", 2, 0), ("/a/two/util.js", 2, 0), ("", -1, -1)]
        profile = cpu_profile([call_frame("", *place) for place in places], range(7), [1000] * 7)
        self.assertEqual(set(self.costs(self.save(profile))), {
            "(anonymous app.js:1:11)", "(anonymous app.js:1:91)", "(anonymous x/index.js:1:1)",
            "(anonymous y/index.js:1:1)", "(anonymous /a/one/util.js:3:1)",
            "(anonymous /a/two/util.js:3:1)", "(anonymous)"})

    def test_a_cut_file(self):
        text = json.dumps(self.profile)
        for end in (len(text) - 1, len(text) - 9, text.index("samples") + 14):
            self.warns_of_cut(self.save(text[:end]))
            self.assertEqual(self.costs("-sample_index=samples", "input")["hot"], 3)
        self.refused("-top", self.save(text[:150]), saying="cut short")

    def test_faults(self):
        self.refused("-top", self.changed(samples=[3, 3, 3, 77]), saying="node 77")
        self.refused("-top", self.changed(samples=[3]), saying="timeDeltas")
        self.profile["nodes"][2]["children"] = [1]
        self.refused("-top", self.changed(), saying="cycle")
        old = {"head": {"functionName": "(root)", "hitCount": 0, "children": []}, "samples": [1]}
        self.refused("-top", self.save(old), saying="old layout")

    def test_a_deep_tree_is_refused(self):
        profile = cpu_profile([call_frame("f")] * 24000, range(24000), [1] * 24000)
        for node in profile["nodes"][1:]:
            node["parent"] = node["id"] - 1
        self.refused("-top", self.save(profile), saying="limit of 268435456 frames")

    def test_recorded_heap(self):
        want, counts = collections.Counter(), recorded("node.heapprofile.gz")["samples"]
        todo = [(recorded("node.heapprofile.gz")["head"], ())]
        while todo:
            node, callers = todo.pop()
            stack = (*callers, node["callFrame"]["functionName"])
            want.update(dict.fromkeys(set(stack), node["selfSize"]))
            todo += [(child, stack) for child in node["children"]]
        file = FORMATS / "node.heapprofile.gz"
        got = self.costs(file, which="cum")
        self.assertEqual([got["large"], got["small"]], [want["large"], want["small"]])
        self.assertEqual(self.top(file)["total"], want["(root)"])
        self.assertEqual(self.top("-sample_index=samples", file)["total"], len(counts))


@needs("yajl")
class Speedscope(JsonCase):
    def file(self, *profiles, names=("main", "load", "parse")):
        return self.save({"profiles": profiles, "shared": {"frames": [{"name": n} for n in names]}})

    def evented(self, events, **more):
        events = [{"type": each[0], "frame": int(each[1]), "at": float(each[3:])} for each in events.split()]
        return {"type": "evented", "name": "ui", "unit": "milliseconds", "events": events, **more}

    def test_recorded(self):
        for name in ("py-spy.json.gz", "rbspy.json.gz"):
            file = recorded(name)
            lines, threads = collections.Counter(), collections.Counter()
            for profile in file["profiles"]:
                for stack, weight in zip(profile["samples"], profile["weights"]):
                    for leaf in (file["shared"]["frames"][frame] for frame in stack[-1:]):
                        lines[leaf["name"], leaf["file"], leaf["line"] or 0] += round(weight * 1e9)
                    threads[profile["name"]] += round(weight * 1e9)
            rows = self.top("-lines", FORMATS / name)["rows"]
            self.assertEqual({(row["function"], row["file"], row.get("line") or 0): row["flat"]
                              for row in rows if row["flat"]}, +lines)
            self.assertEqual(self.tags(FORMATS / name), {"thread": threads})

    def test_events_and_their_times(self):
        file = self.file(self.evented("O0@1 O1@3 C1@6 C0@11 O2@20 C2@21"))
        self.assertEqual(self.stacks(file), {"main": 7 * MS, "main;load": 3 * MS, "parse": MS})
        self.assertEqual(self.costs("-time=0ms:4ms", file), {"main": 2 * MS, "load": 2 * MS})

    def test_units(self):
        def sampled(unit, *weights):
            return {"type": "sampled", "unit": unit, "samples": [[0], [0, 1]], "weights": weights}
        self.assertEqual(self.flat(self.file(sampled("none", 2, 0.5))), {"main": "2", "load": "0.50"})
        self.assertEqual(self.flat(self.file(sampled("bytes", 2, 5))), {"main": "2B", "load": "5B"})
        both = self.file(sampled("seconds", 1, 2e-3), sampled("microseconds", 1, "7"))
        self.assertEqual(self.costs(both), {"main": 10**9 + 1000, "load": 2 * MS + 7000})

    def test_dotnet_frames_that_are_no_functions(self):
        names = "Process64 app (7) Args: ", "Threads", "Thread (9)", "app!Main()", "CPU_TIME", "UNMANAGED_CODE_TIME"
        events = self.evented("O0@0 O1@0 O2@0 O3@0 O4@0 C4@3 O5@3 C5@4 C3@4 C2@4 C1@4 C0@4")
        self.assertEqual(self.stacks(self.file(events, names=names)), {"app!Main()": 4 * MS})
        self.assertEqual(self.tags("input")["state"], {"CPU_TIME": 3 * MS, "UNMANAGED_CODE_TIME": MS})

    def test_sampled_stacks_beside_events(self):
        names = "Threads", "main", "load", "CPU_TIME", "BLOCKED_TIME"
        sampled = {"name": "pool", "unit": "milliseconds", "samples": [[0, 1, 2, 3], [0, 1, 4], [2], [0, 1, 2, 3]],
                   "weights": [1, 2, 4, 8]}
        file = self.file(sampled, self.evented("O1@0 O2@16 C2@48 C1@48"), sampled | {"name": "io"}, names=names)
        self.assertEqual(self.stacks(file), {"main;load": 50 * MS, "main": 20 * MS, "load": 8 * MS})
        self.assertEqual(self.tags(file), {"state": {"CPU_TIME": 18 * MS, "BLOCKED_TIME": 4 * MS},
                                           "thread": {"pool": 15 * MS, "ui": 48 * MS, "io": 15 * MS}})
        self.refused("-top", self.file(sampled), saying="frame 3")

    def test_faults(self):
        self.refused("-top", self.file(self.evented("O0@0 C1@1")), saying=["closes frame 1", "offset"])
        self.refused("-top", self.file(self.evented("O0@2 C0@1")), saying="earlier")
        self.refused("-top", self.file(self.evented("O0@0 O1@1 C1@2")), saying="never closed")
        self.refused("-top", self.file(self.evented("O7@0 C7@1")), saying="frame 7")
        self.refused("-top", self.file(self.evented("O0@0", unit="days")), saying="'days'")
        self.refused("-top", self.file({"unit": "none", "samples": [[0]], "weights": []}), saying="0 weights")
        self.refused("-top", self.save(json.dumps(recorded("py-spy.json.gz"))[:600]), saying="cut short")


@needs("yajl")
class TraceEvents(JsonCase):
    def test_recorded_by_clang(self):
        events = recorded("clang-trace.json.gz")["traceEvents"]
        totals = {each["name"][6:]: each["dur"] * 1000 for each in events if each["name"].startswith("Total ")}
        got = self.costs(FORMATS / "clang-trace.json.gz", which="cum")
        self.assertEqual(self.top(FORMATS / "clang-trace.json.gz")["total"], got["ExecuteCompiler"])
        for name in ("ExecuteCompiler", "Frontend", "Backend", "InstantiateFunction"):
            self.assertAlmostEqual(got[name], totals[name], delta=4000)
        self.assertIn("count<3UL>", self.rows("-files", FORMATS / "clang-trace.json.gz"))

    def test_recorded_by_node(self):
        """The trace has two profilers on one thread, and the first also wrote a .cpuprofile."""
        events = recorded("node-trace.json.gz")["traceEvents"]
        trace, whole = (self.costs(FORMATS / f"node-trace.{kind}.gz") for kind in ("json", "cpuprofile"))
        self.assertEqual([trace["heavy"], trace["light"]], [whole["heavy"], whole["light"]])
        random.Random(1).shuffle(events)
        self.assertEqual(self.costs(self.save(events)), self.costs(FORMATS / "node-trace.json.gz"))

    def test_two_profilers_on_one_thread_count_once(self):
        events = json.loads((SEEDS / "input-trace-events" / "chunks").read_text())
        once = self.flat("-lines", self.save(events))
        self.assertEqual(once, {"hot a.js:6": "2ms", "hot a.js:7": "1ms"})
        self.assertEqual(self.flat("-lines", self.save(events + [e | {"id": "0x2"} for e in events])), once)
        self.refused("-top", self.save(events[1:]), saying="not its beginning")

    def test_random_trees_however_they_are_written(self):
        rng = random.Random(2)

        def grow(start, end, callers, before, after, pairs, want):
            stack = [*callers, rng.choice("abc")]
            event = span(stack[-1], start, end - start)
            before.append(event), pairs.append(event | {"ph": "B"})
            want[";".join(stack)] += (end - start) * 1000
            cuts = sorted(rng.sample(range(start + 1, end), min(4, end - start - 1) // 2 * 2))
            for a, b in zip(cuts[::2], cuts[1::2]):
                grow(a, b, stack, before, after, pairs, want)
                want[";".join(stack)] -= (b - a) * 1000
            after.append(event), pairs.append({"ph": "E", "ts": end, "pid": 1, "tid": 1})
        for _ in range(4):
            *ways, want = [], [], [], collections.Counter()
            grow(0, 3000, [], *ways, want)
            for events in (*ways, rng.sample(ways[2], len(ways[2]))):
                self.assertEqual(self.stacks(self.save(events)), want)

    def test_spans_with_the_same_times(self):
        events = [span("all", 0, 9), span("outer", 1, 5), span("inner", 1, 5)]
        for order in (events, events[::-1]):
            self.assertEqual(self.stacks(self.save(order)), {"all": 4000, "all;outer;inner": 5000})

    def test_rounding_and_spans_without_an_end(self):
        events = [span("a", 0, 10), span("late", 5, 6), span("b", 20, 10), span("next", 29, 10),
                  {"ph": "E", "ts": 1, "pid": 1, "tid": 2}, {"ph": "B", "name": "open", "ts": 30, "pid": 1, "tid": 2}]
        self.assertEqual(self.stacks(self.save(events)),
                         {"a": 5000, "a;late": 6000, "b": 9000, "next": 10000, "open": 9000})

    def test_times_since_1970_are_exact(self):
        self.save('[{"ph":"X","name":"a","ts":1700000000000000.001,"dur":0.004},'
                  '{"ph":"X","name":"b","ts":"1700000000000000.002","dur":1e-3}]')
        self.assertEqual(self.stacks("input"), {"a": 3, "a;b": 1})

    def test_arguments_may_bear_the_names_of_a_profile(self):
        self.save([span("f", 0, 3, args={"data": {"timeDeltas": "none", "cpuProfile": 1, "lines": {}}})])
        self.assertEqual(self.stacks("input"), {"f": 3000})

    def test_files_and_lines(self):
        self.save([span("f", 0, 3, args={"filename": "a.py", "line": 7}), span("g", 3, 1, args={"line": "text"})])
        self.assertEqual(self.flat("-lines", "input"), {"f a.py:7": "3us", "g": "1us"})

    def test_labels(self):
        self.save([span("a", 0, 1, cat="io"), span("a", 0, 2, tid="gpu"),
                   span("again", 0, 9, tid=0, cat="critical path component"),
                   {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "main"}},
                   {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "app"}}])
        self.assertEqual(self.tags("input"), {"thread": {"main": 1000, "gpu": 2000},
                                              "process": {"app": 3000}, "category": {"io": 1000}})

    def test_only_a_bare_array_may_stay_open(self):
        text = json.dumps([span("a", 0, 5), span("b", 5, 1)])
        for ending in ("", ",", ",\r\n"):
            self.assertEqual(self.cprof("-top", self.save(text[:-1] + ending)).stderr, b"")
            self.assertEqual(self.costs("input"), {"a": 5000, "b": 1000})
        self.warns_of_cut(self.save(text[:-5]))
        self.assertEqual(self.costs("input"), {"a": 5000})
        self.warns_of_cut(self.save('{"traceEvents": ' + text[:-1]))
        self.refused("-top", self.save({"traceEvents": [{"ph": "i", "ts": 1}]}), saying="neither")


@needs("yajl")
class AnyJson(JsonCase):
    def test_keys_in_any_order_behind_a_long_member(self):
        rng = random.Random(3)
        for name in ("node-trace.json.gz", "clang-trace.json.gz", "py-spy.json.gz", "node.heapprofile.gz"):
            want = self.stacks(FORMATS / name)
            for indent in (None, 1):
                value = {"notes": "x" * 70000} | shuffled(recorded(name), rng)
                self.assertEqual(self.stacks(self.save(json.dumps(value, indent=indent))), want, name)

    def test_tokens_across_pieces(self):
        rng = random.Random(4)
        names = ["".join(rng.choices('ab"\\é😀/', k=rng.randint(1, 60))) for _ in range(50)] + ["n" * 700000]
        picks = [(rng.choice(names[:-1]), rng.randint(1, 99999)) for _ in range(6000)] + [(names[-1], 5)]
        want = collections.Counter()
        for name, length in picks:
            want[name] += length * 1000
        self.save([span(name, 100000 * i, length) for i, (name, length) in enumerate(picks)])
        self.assertEqual(self.costs("input"), want)
        self.assertEqual(*(self.text("-raw", "input", env={"CPROF_THREADS": threads}) for threads in "12"))

    def test_faults_have_a_cause_and_a_place(self):
        start = json.dumps([span("a", i, 1) for i in range(5000)])[:-1] + ", "
        self.refused("-top", self.save(start + "?"), saying=["damaged JSON", f"offset {len(start)}"])
        self.refused("-top", self.save(start + '{"ts": []}]'), saying=["a number", f"offset {len(start) + 7}"])
        self.refused("-top", self.save(start + '{"ts": 1e30}]'), saying="out of range")
        self.refused("-top", self.save('{"a": ' + "[" * 70000), saying="limit of 65536")
        self.refused("-top", self.save(json.dumps([span("a", 0, 1)]) * 2), saying="trailing")

    def test_other_json(self):
        for value in ({"nodes": ["a"]}, {"head": "x"}, [{"name": "x"}], {"profiles": {"a": 1}}):
            self.refused("-top", self.save(value), saying="not a profile")
        self.refused("-top", self.save({"snapshot": {"meta": {}}}), saying="heap snapshot")

    def test_two_formats_in_one_file(self):
        both = self.save(cpu_profile([call_frame("js")], [0, 0], [1, 1]) | {"traceEvents": [span("a", 0, 1)]})
        self.refused("-top", both, saying="-input_format")
        self.assertEqual(self.costs("-input_format=v8", both), {"js": 2000})
        self.assertEqual(self.costs("-input_format=trace-events", both), {"a": 1000})
        self.refused("-top", "-input_format=speedscope", both, saying="of that format")


if __name__ == "__main__":
    unittest.main()
