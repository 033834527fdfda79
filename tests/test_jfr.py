"""Java Flight Recorder files: the JDK's own, and small ones written here."""

import collections
import gzip
import json
import random
import shutil
import struct
import unittest
from pathlib import Path

from support import TESTDATA, Case

FORMATS = TESTDATA / "formats"
MS = 10**6
ALLOCATIONS = {"jdk11": ["ObjectAllocationInNewTLAB", "ObjectAllocationOutsideTLAB"],
               "jdk25": ["ObjectAllocationSample"]}
WAITS = "JavaMonitorEnter", "ThreadPark"

# "name:type", where * marks the key of a constant and [] an array.
TYPES = {
    "boolean": "", "int": "", "long": "", "double": "", "java.lang.String": "",
    "Symbol": "string:java.lang.String",
    "Class": "name:*Symbol modifiers:int",
    "Thread": "osName:java.lang.String javaName:java.lang.String",
    "State": "name:java.lang.String",
    "Method": "type:*Class name:*Symbol descriptor:*Symbol",
    "Frame": "method:*Method lineNumber:int bytecodeIndex:int",
    "Stack": "truncated:boolean frames:[]Frame",
    "jdk.ActiveSetting": "startTime:long id:long name:java.lang.String value:java.lang.String",
    "jdk.ExecutionSample": "startTime:long sampledThread:*Thread stackTrace:*Stack state:*State load:double",
    "jdk.ObjectAllocationInNewTLAB": "startTime:long stackTrace:*Stack objectClass:*Class "
                                     "allocationSize:long tlabSize:long",
    "jdk.ThreadPark": "startTime:long duration:long stackTrace:*Stack",
    "profiler.WallClockSample": "startTime:long stackTrace:*Stack samples:int",
}


class Chunk:
    """Writes a chunk with random ids, keys, order of fields and encodings. A tick is a millisecond."""

    def __init__(self, seed=0, compressed=True, start=0):
        self.rng, self.compressed, self.start = random.Random(seed), compressed, start
        self.ids = dict(zip(TYPES, self.rng.sample(range(2, 400), len(TYPES))))
        self.fields = {name: [each.split(":") for each in self.rng.sample(text.split(), len(text.split()))]
                       for name, text in TYPES.items()}
        self.constants, self.events = {}, b""

    def integer(self, number, size=8):
        number &= (1 << 8 * size) - 1
        if not self.compressed:
            return number.to_bytes(size, "big")
        data = []
        while number > 0x7F and len(data) < 8:
            data, number = data + [number & 0x7F | 0x80], number >> 7
        return bytes(data + [number])

    def string(self, text):
        encoding = self.rng.choice([3, 4] + [5] * all(ord(c) < 256 for c in text))
        data = text.encode({3: "utf-8", 4: "utf-16-be", 5: "latin-1"}[encoding])
        units = [self.integer(unit, 2) for unit, in struct.iter_unpack(">H", data)] if encoding == 4 \
            else [bytes([byte]) for byte in data]
        return bytes([encoding]) + self.integer(len(units), 4) + b"".join(units)

    def value(self, kind, value):
        if kind.startswith("*"):
            if value is None:
                return self.integer(0)
            key = self.rng.getrandbits(self.rng.choice([20, 64])) + 1
            body = self.value(kind[1:], value)
            self.constants[key] = self.integer(self.ids[kind[1:]]) + self.integer(1, 4) + self.integer(key) + body
            return self.integer(key)
        if kind.startswith("[]"):
            return self.integer(len(value), 4) + b"".join(self.value(kind[2:], each) for each in value)
        if kind in ("int", "long"):
            return self.integer(value or 0, 4 if kind == "int" else 8)
        if kind in ("boolean", "double"):
            return struct.pack(">?" if kind == "boolean" else ">d", value or 0)
        if kind == "java.lang.String":
            return b"\0" if value is None else self.string(value)
        if isinstance(value, str):
            value = {"string": value, "name": value, "osName": value}
        return b"".join(self.value(each, value.get(name)) for name, each in self.fields[kind])

    def event(self, type_id, body):
        body = self.integer(type_id) + body
        size = len(body) + 4
        return (bytes([size & 0x7F | 0x80, size >> 7 & 0x7F | 0x80, size >> 14 | 0x80, 0]) if self.compressed
                else self.integer(size, 4)) + body

    def add(self, kind, *frames, **fields):
        """A frame is (class, method) or (class, method, descriptor), with the leaf first."""
        methods = [dict(zip(("type", "name", "descriptor"), frame)) for frame in frames]
        stack = {"frames": [{"method": method, "lineNumber": -1} for method in methods]}
        self.events += self.event(self.ids[kind], self.value(kind, {"stackTrace": stack, **fields}))
        return self

    def set(self, time=0, **settings):
        for name, value in settings.items():
            self.add("jdk.ActiveSetting", id=self.ids["jdk.ExecutionSample"], name=name, value=value, startTime=time)
        return self

    def sample(self, *frames, **fields):
        return self.add("jdk.ExecutionSample", *frames, **fields)

    def metadata(self):
        strings = {}

        def element(tag, attributes, children=()):
            tag, *words = [self.integer(strings.setdefault(str(word), len(strings)), 4)
                           for word in (tag, *sum(attributes.items(), ()))]
            return tag + self.integer(len(attributes), 4) + b"".join(words) + \
                self.integer(len(children), 4) + b"".join(children)

        def field(name, kind):
            marks = {"constantPool": "true"} if "*" in kind else {"dimension": 1} if "[" in kind else {}
            return element("field", {"name": name, "class": self.ids[kind.strip("*[]")], **marks})
        classes = [element("class", {"name": name, "id": self.ids[name]}, [field(*each) for each in fields])
                   for name, fields in self.fields.items()]
        root = element("root", {}, [element("metadata", {}, classes)])
        return self.integer(0) * 3 + self.integer(len(strings), 4) + b"".join(map(self.string, strings)) + root

    def encode(self):
        pools = self.integer(0) * 3 + b"\0" + self.integer(len(self.constants), 4) + b"".join(self.constants.values())
        body = self.event(0, self.metadata()) + self.events + self.event(1, pools)
        return b"FLR\0" + struct.pack(">2H7qI", 2, 0, 68 + len(body), 0, 68, 10**18 + self.start * MS, 100 * MS,
                                      0, 1000, self.compressed) + body


class JfrCase(Case):
    def save(self, *chunks):
        Path("input").write_bytes(b"".join(each if isinstance(each, bytes) else each.encode() for each in chunks))
        return "input"

    def json(self, *args):
        return json.loads(self.text("-format=json", "-nodefraction=0", *args))

    def costs(self, *args):
        return {row["name"]: row["flat"] for row in self.json("-top", *args)["rows"] if row["flat"]}

    def tags(self, *args):
        return {tag["key"]: {each["value"]: each["total"] for each in tag["values"] if each["total"]}
                for tag in self.json("-tags", *args)["tags"]}


class Recorded(JfrCase):
    def expected(self, jdk, *kinds):
        """What the JDK's parser read: thread, amount, class, leaf, line and truncation."""
        lines = gzip.decompress((FORMATS / f"{jdk}.tsv.gz").read_bytes()).decode().splitlines()
        return [line.split("\t")[1:] for line in lines if line.split("\t")[0][4:] in kinds]

    def test_every_sample_type_as_the_jdk_reads_it(self):
        for jdk, allocations in ALLOCATIONS.items():
            for kind, events, each in (("samples", ["ExecutionSample"], 1), ("cpu", ["ExecutionSample"], 10 * MS),
                                       ("alloc_space", allocations, None), ("contentions", WAITS, 1),
                                       ("delay", WAITS, None)):
                if (jdk, kind) == ("jdk11", "cpu"):  # it wrote no settings, and so no period
                    continue
                lines, threads = collections.Counter(), collections.Counter()
                for thread, amount, _, leaf, line, _ in self.expected(jdk, *events):
                    lines[leaf, max(int(line), 0)] += each or int(amount)
                    threads[thread] += each or int(amount)
                args = f"-sample_index={kind}", FORMATS / f"{jdk}.jfr.gz"
                got = {(row["function"], row.get("line") or 0): row["flat"]
                       for row in self.json("-top", "-lines", *args)["rows"] if row["flat"]}
                self.assertEqual(got.keys(), (+lines).keys(), args)
                # The JDK rounds each end of a wait to a nanosecond.
                slack = 200 * (kind == "delay")
                for place, value in got.items():
                    self.assertAlmostEqual(value, lines[place], delta=slack, msg=args)
                self.assertAlmostEqual(self.tags(*args)["thread"]["clerk"], threads["clerk"], delta=slack)

    def test_a_mean_is_over_the_events_of_its_own_kind(self):
        for kind, events in ("delay", WAITS), ("alloc_space", ALLOCATIONS["jdk25"]):
            amounts = collections.defaultdict(list)
            for _, amount, _, leaf, _, _ in self.expected("jdk25", *events):
                amounts[leaf].append(int(amount))
            args = "-mean", f"-sample_index={kind}", FORMATS / "jdk25.jfr.gz"
            compared = self.json("-compare", "-show_noise", *args, args[-1])["rows"]
            for means in self.costs(*args), {row["name"]: row["new"] for row in compared if row["new"]}:
                self.assertEqual(means.keys(), {leaf for leaf in amounts if sum(amounts[leaf])})
                for leaf, mean in means.items():
                    self.assertAlmostEqual(mean, sum(amounts[leaf]) / len(amounts[leaf]), delta=2, msg=leaf)

    def test_classes_lambdas_and_truncation(self):
        for jdk in ("jdk11", "jdk25"):
            file = FORMATS / f"{jdk}.jfr.gz"
            self.assertIn("byte[]", self.tags("-sample_index=alloc_space", file)["class"])
            self.assertIn("com.example.shop.Till$Drawer", self.tags("-sample_index=delay", file)["class"])
            self.assertIn("com.example.shop.Till$$Lambda.run", self.rows(file))
            events = self.expected(jdk, "ExecutionSample", *ALLOCATIONS[jdk], *WAITS)
            cut = sum(event[-1] == "true" for event in events)
            self.assertRegex(self.cprof("-top", file).stderr.decode(), f"64 frames of {cut} of .*stackdepth")

    def test_list_in_a_build_tree(self):
        folder = Path("shop/till/src/main/java/com/example/shop")
        folder.mkdir(parents=True)
        shutil.copy(FORMATS / "src" / "Till.java", folder)
        Path("shop/settings.gradle").touch()
        Path("shop/web/lang").mkdir(parents=True)
        Path("shop/web/lang/Thread.java").write_text("not the JDK's\n" * 2000)
        args = FORMATS / "jdk25.jfr.gz",
        self.assertRegex(self.text("-list=Till.sum", *args, cwd="shop/web"), r"\d+ +13: +for \(int i")
        self.assertNotIn(b"not the JDK's", self.cprof("-list=Thread.run", *args, cwd="shop").stdout)
        (folder / "Till.java").rename(folder / "Till.kt")
        self.assertIn("seed * 31", self.text("-list=Till.sum", *args, cwd="shop"))

    def test_chunks_add_up_and_a_cut_one_is_noticed(self):
        old, new = (gzip.decompress((FORMATS / f"{jdk}.jfr.gz").read_bytes()) for jdk in ("jdk11", "jdk25"))
        counts = [len(self.expected(jdk, "ExecutionSample")) for jdk in ("jdk11", "jdk25")]
        self.assertEqual(self.json("-top", self.save(old, new))["total"], sum(counts))
        for rest in (new[:2], new[:40], new[:500]):
            self.assertIn(b"cut short", self.cprof("-top", self.save(old, rest)).stderr)
            self.assertEqual(self.json("-top", "input")["total"], counts[0])
        self.assertEqual(self.cprof("-compare", "-fail_if=total>5%", "input", "input").returncode, 2)
        self.refused("-top", self.save(new[:500]), saying="cut short")
        self.refused("-top", self.save(old, b"junk"), saying=f"offset {len(old)}")


class Written(JfrCase):
    def test_only_the_metadata_says_what_is_where(self):
        for seed in range(12):
            chunk = Chunk(seed, compressed=seed % 2).set(period="20 ms")
            chunk.sample(("a/b/Café", "f😀"), ("a/b/Main", "main"), sampledThread="pool-é")
            chunk.add("jdk.ThreadPark", ("a/Q", "take"), duration=7)
            self.assertEqual(self.text("-folded", self.save(chunk)), "a.b.Main.main;a.b.Café.f😀 1\n")
            self.assertEqual(self.tags("-sample_index=cpu", "input"), {"thread": {"pool-é": 20 * MS}})
            self.assertEqual(self.costs("-sample_index=delay", "input"), {"a.Q.take": 7 * MS})

    def test_generated_classes_have_one_name(self):
        chunk = Chunk()
        for name in ("$$Lambda$14+0x00007f3c.2048", "$$Lambda$3.99", "$$Lambda/0x00007f", "$$Lambda$7/1234",
                     "$MH+0x00007f3c.1", "$MH/0x0000aa", "$MH.77", "$1"):
            chunk.sample(("a/v2/Shop" + name, "run"))
        self.assertEqual(self.costs(self.save(chunk)),
                         {"a.v2.Shop$$Lambda.run": 4, "a.v2.Shop$MH.run": 3, "a.v2.Shop$1.run": 1})

    def test_the_period_changes_or_is_unknown(self):
        first = Chunk().set(50, period="10 ms").set(1, period="20 ms")
        first.sample(("A", "early")).sample(("A", "late"), startTime=60)
        second = Chunk(1, start=100).sample(("A", "next"), startTime=5)
        self.assertEqual(self.costs("-sample_index=cpu", self.save(first, second)),
                         {"A.early": 20 * MS, "A.late": 10 * MS, "A.next": 10 * MS})
        self.assertEqual(self.costs("-time=50ms:110ms", "input"), {"A.late": 1, "A.next": 1})
        self.refused("-top", "-sample_index=cpu", self.save(second), saying="cpu")

    def test_as_async_profiler_writes(self):
        def chunk(**settings):
            frames = ("libjvm.so", "Heap::alloc", "()L;"), ("", "do_page_fault", "(Lk;)L;"), ("a/M", "main", "()V")
            return Chunk().set(**settings).sample(*frames, state="STATE_DEFAULT")
        self.assertEqual(self.text("-folded", "-sample_index=cpu", self.save(chunk(event="cpu", interval="0"))),
                         f"a.M.main;do_page_fault;Heap::alloc {10 * MS}\n")
        self.refused("-top", "-sample_index=cpu", self.save(chunk(event="cache-misses", interval="99")), saying="cpu")
        self.assertEqual(self.costs(self.save(chunk(event="wall", interval="0"))), {"Heap::alloc": 50 * MS})
        both = chunk(event="cpu", interval="1000", wall="3000").sample(("a/M", "nap"), state="STATE_SLEEPING")
        both.add("profiler.WallClockSample", ("a/M", "nap"), samples=4)
        both.add("jdk.ObjectAllocationInNewTLAB", ("a/M", "make"), objectClass="[[La/M$N;", allocationSize=8, tlabSize=512)
        self.assertEqual(self.costs(self.save(both)), {"Heap::alloc": 1})
        self.assertEqual(self.costs("-sample_index=wall", "input"), {"a.M.nap": 15000})
        self.assertEqual(self.tags("-sample_index=alloc_space", "input"), {"class": {"a.M$N[][]": 512}})

    def test_faults(self):
        self.refused("-top", self.save(Chunk()), saying="no samples")
        data = Chunk(compressed=False).sample(("A", "f")).encode()
        self.refused("-top", self.save(data[:68], b"\x7f", data[69:]), saying=["offset 68", "size"])
        self.refused("-top", self.save(data[:5], b"\0", data[6:]), saying="version 0")
        chunk = Chunk().sample(("A", "f"))
        chunk.fields["Symbol"] = [["string", "Symbol"]]
        self.refused("-top", self.save(chunk), saying="nests too deeply")


if __name__ == "__main__":
    unittest.main()
