"""The formats other than profile.proto, checked by arithmetic and against their own tools."""

import collections
import gzip
import itertools
import math
import random
import re
import struct
import unittest
from pathlib import Path

from support import TESTDATA, Case, encode, needs

FORMATS = TESTDATA / "formats"
SEEDS = TESTDATA / "fuzz"
MAP = "00400000-00500000 r-xp 00000000 08:01 7 /opt/my app\n"


class InputCase(Case):
    def save(self, content, name="input"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def samples(self, file):
        """[(values, addresses)] from -raw."""
        raw = self.text("-raw", "-symbolize=none", file)
        samples, locations = raw.split("\nLocations\n")
        address = dict(re.findall(r"(?m)^ *(\d+): (0x\w+)", locations.split("Mappings")[0]))
        return [([int(v) for v in values.split()], [int(address[i], 16) for i in ids.split()])
                for values, ids in re.findall(r"(?m)^((?: +-?\d+)+): ([\d ]*)$", samples)]

    def totals(self, file):
        return [sum(column) for column in zip(*(values for values, _ in self.samples(file)))]

    def tags(self, *args):
        """{key: {value: total}}."""
        blocks = re.split(r"(?m)^ *(\S+): Total .*\n", self.text("-tags", *args))[1:]
        return {key: {value: float(n) for n, value in re.findall(r"([\d.]+) \(.*?%\): (.*)", rows)}
                for key, rows in zip(blocks[::2], blocks[1::2])}


class Folded(InputCase):
    def test_names_comments_and_repeats(self):
        file = self.save("# made in 2020\nmain;a b (x.py:3) 2\n\nmain;é\t5\nmain;a b (x.py:3) 1\n"
                         "#<Class:A>;worker 7 4\n 8\n")
        self.assertEqual(self.flat(file), {"a b": "3", "é": "5", "worker 7": "4"})
        self.assertEqual(self.totals(file), [20])

    def test_fractions_add_up_exactly(self):
        file = self.save("m;a 3\n" + "m;b 0.1\n" * 1000 + "m;c 2.5e1\nm;d 0.125\nm;d .875\n")
        self.assertEqual(self.flat(file), {"a": "3", "b": "100", "c": "25", "d": "1"})

    def test_fine_fractions_give_way_to_a_large_total(self):
        file = self.save("a 0.123456789\nb 4000000000000000\n")
        self.assertRegex(self.flat(file)["b"], r"^4000000000000000")

    def test_two_counts_are_a_diff(self):
        old, new = self.save("m;a 10\nm;b 5\n", "old"), self.save("m;a 4\nm;c 7\n", "new")
        both = self.save("m;a 10 4\nm;b 5 0\nm;c 0 7\n")
        self.assertEqual(self.flat(both), {"a": "-6", "b": "-5", "c": "7"})
        self.assertEqual(self.text("-top", both), self.text("-top", "-diff_base", old, new))

    def test_random_stacks_in_any_order(self):
        rng = random.Random(1)
        names = ["a", "ab", "abc", "a b", "abcdefghi", "abcdefghij"]
        stacks = [(rng.choices(names, k=rng.randint(1, 6)), rng.randint(1, 9)) for _ in range(9000)]
        flat, cum = collections.Counter(), collections.Counter()
        for stack, count in stacks:
            flat[stack[-1]] += count
            cum.update(dict.fromkeys(stack, count))
        for order in stacks, sorted(stacks):
            file = self.save("".join(f"{';'.join(stack)} {count}\n" for stack, count in order))
            self.assertEqual(self.rows(file), {n: (str(flat[n]), str(cum[n])) for n in names})

    def test_deep_stacks_of_short_and_long_names(self):
        rng = random.Random(2)
        names = [f"{'f' * rng.choice([1, 30])}{n}" for n in range(500)]
        lines = sorted(f"{';'.join(rng.choices(names, k=depth))} {depth}" for depth in range(3, 200))
        self.assertEqual(sorted(self.text("-folded", self.save("\n".join(lines))).splitlines()), lines)

    def test_aligned_counts_are_not_perf_addresses(self):
        self.assertEqual(self.flat(self.save(f"main{12:30}\n\tadd 3\n")), {"main": "12", "add": "3"})

    def test_blank_and_empty_names(self):
        self.assertEqual(self.rows(self.save("a;  3\na; ;b 2\na;;b; 1\n")),
                         {"a": ("0", "6"), "[unknown]": ("3", "5"), "b": ("3", "3")})

    def test_a_first_line_longer_than_the_head(self):
        self.assertEqual(self.flat(self.save("frame;" * 30000 + "leaf 3\n")), {"leaf": "3"})

    def test_faults(self):
        self.refused("-top", self.save("a;b 1\na;c\n"), saying=["input", "line 2", "a;c"])
        self.refused("-top", self.save("a;b 1\na;c 1,5\n"), saying="line 2")
        self.refused("-top", self.save("a 9223372036854775807\n" * 2), saying="overflow")
        self.refused("-top", self.save("a 1e30\n"), saying="overflow")


class Perf(InputCase):
    FIELDS = ["{tid:>5} ", "[003] ", "  12.{n:06}: ", "{period:>10} ", "cycles:u: "]

    def test_agrees_with_perf_report(self):
        report = (FORMATS / "perf.report").read_text()
        self.assertEqual(self.flat("-sample_index=0", FORMATS / "perf.txt"),
                         {name: n for n, name in re.findall(r"(\d+) +\[\.\] (\S+)", report)})

    def test_every_choice_of_fields(self):
        work = [("f(int (*)(char))", 7, 100), ("g", 7, 20), ("f(int (*)(char))", 9, 3)]
        for choice in range(1 << len(self.FIELDS) + 1):
            fields = "".join(f for i, f in enumerate(self.FIELDS) if choice >> i & 1)
            graph, text = choice >> len(self.FIELDS), ""
            for n, (name, tid, period) in enumerate(work):
                text += "tmux: a b " if graph else f"{'tmux: a b':>16} "
                text += fields.format(tid=tid, n=n, period=period)
                frame = f"{0x1234:16x} {name}+0x1f (/my lib (deleted))\n"
                text += f"\n\t{frame}\t{0x99:16x} main (/bin/x)\n\n" if graph else " " + frame
            with self.subTest(text):
                file = self.save(text)
                self.assertEqual(self.flat(file), dict(zip(
                    ["f(int (*)(char))", "g"], ["103", "20"] if "period" in fields else "21")))
                tids = {"tid": {"7": 2, "9": 1}} if "tid" in fields else {}
                self.assertEqual(self.tags("-sample_index=0", file),
                                 {"command": {"tmux: a b": 3}, **tids})

    def test_events_records_inlining_and_unknown_frames(self):
        file = SEEDS / "input-perf-script" / "events"
        self.assertIn("samples/count cpu-clock/nanoseconds[dflt] sched:sched_switch/count",
                      self.text("-raw", file))
        self.assertEqual(self.totals(file), [3, 3000, 1])
        self.assertEqual(self.flat("-sample_index=0", file),
                         {"inner": "1", "[libc.so.6]": "1", "schedule": "1"})
        self.assertIn("inner work.c:3 (inline)", self.text("-top", "-lines", "-sample_index=0", file))
        self.assertEqual(self.tags("-sample_index=0", file)["pid"], {"10": 3})

    def test_a_thread_may_be_named_like_a_comment(self):
        for fields in " 7 1.5: cycles:", " 7", "":
            text = "".join(f"{name}{fields}\n\t1234 {leaf} (/x)\n# a note\n\t99 main (/x)\n\n"
                           for name, leaf in [("#w", "f"), ("w", "g"), ("#w", "h")])
            file = self.save(text + f"#w{fields}\n#\t1234 left_out (/x)\n")
            self.assertEqual(self.flat(file), {"f": "1", "g": "1", "h": "1"})
            self.assertEqual(self.tags(file)["command"], {"#w": 2, "w": 1})

    def test_a_padded_number_above_a_call_graph_is_a_header(self):
        for width, total in (10, "1300"), (5, "2"):  # a period, and a thread
            file = self.save("".join(f"{n:{width}} \n\t{0x12:16x} f\n\n" for n in (600, 700)))
            self.assertEqual(self.rows(file), {"f": (total, total)})

    def test_fields_around_the_frame_are_no_part_of_its_name(self):
        header, frame = "w 7 1.5: 3 faults:", f" {0x1234:16x} f+0x1 (/x)"
        data, graph = f" {0x5678:16x} table+0x8 (/x)", f"\n\t{frame[1:]}\n"
        for rest in [data + frame, f"{data} {0x1e05:15x} |OP N/A{frame}", data + graph,
                     frame + " insn: 48 01", frame + "\n  x.c:3 ilen: 2 insn: 48 01",
                     frame + " ABI:2    AX:0x1", graph + " ABI:2    AX:0x1", graph + " insn: 90",
                     frame + "\n|10       a ? b : c;", graph + "\n|10       a ? b : c;"]:
            with self.subTest(rest):
                file = self.save(f"{header}{rest}\n" * 2)
                self.assertEqual(self.rows(file), {"f": ("6", "6")})

    def test_the_default_event_does_not_depend_on_which_came_first(self):
        for events in (["cycles:u", "branches", "page-faults"], ["cpu/cycles/", "bus-cycles"],
                       ["task-clock", "cs"], ["branches", "instructions"]):
            for order in itertools.permutations(events):
                file = self.save("".join(f"w 7 1.5: 3 {e}:\n\t12 f (/x)\n\n" for e in order))
                self.assertIn(f"Type: {events[0]}\n", self.text("-top", file))

    def test_a_stray_line_is_no_sample(self):
        text = (FORMATS / "perf.txt").read_text() + "Warning: lost 3 chunks\n"
        self.refused("-top", self.save(text), saying="Warning: lost")


class Legacy(InputCase):
    @staticmethod
    def cpu(layout, records, text=MAP, java=0):
        words = [0, 3, java, 10000, 0]
        for count, stack in [*records, (0, [0])]:
            words += [count, len(stack), *stack]
        return struct.pack(f"{layout[0]}{len(words)}{layout[1]}", *words) + text.encode()

    def test_cpu_in_each_word_size_and_order(self):
        handler = 0x400900
        records = [(2, [0x400010, handler, 0x400021]), (5, [0x400030, handler, 0x400030, 0x400041])]
        for layout in "<I", ">I", "<Q", ">Q":
            file = self.save(self.cpu(layout, records))
            self.assertEqual(self.samples(file), [([2, 20_000_000], [0x400010, 0x400020]),
                                                  ([5, 50_000_000], [0x400030, 0x400040])])
            self.assertIn("File: my app\n", self.text("-top", "-symbolize=none", file))
        self.refused("-top", self.save(self.cpu("<Q", records)[:70]), saying="cut short")

    def test_recorded_gperftools(self):
        self.assertEqual(self.totals(FORMATS / "gperftools.heap"), [10030, (30 << 20) + 10240000])
        self.assertIn("File: work\n", self.text("-top", "-symbolize=none", FORMATS / "gperftools.cpu"))

    def test_heap_unsampling(self):
        factor = 1 / (1 - math.exp(-1000 / 4096))
        for kind, scale in [("heap_v2/4096", factor), ("heap/8192", factor), ("heapprofile", 1)]:
            file = self.save(f"heap profile: 2: 2000 [5: 5000] @ {kind}\n2: 2000 [5: 5000] @ 0x11\n")
            self.assertEqual(self.samples(file), [([int(n * scale) for n in (5, 5000, 2, 2000)], [16])])
        growth = self.save("heap profile: 1: 64 [1: 64] @ growthz\n1: 64 [1: 64] @ 0x11\n")
        self.assertEqual(self.totals(growth), [1, 64])
        self.refused("-top", self.save(Path(growth).read_text() + "1: 64 [1\n"), saying="line 3")

    def test_an_address_has_at_most_64_bits(self):
        header = "heap profile: 1: 8 [1: 8] @ growthz\n1: 8 [1: 8] @ "
        self.assertEqual(self.samples(self.save(f"{header}0x000FfffFfffFfffFfff\tb 0x2\n")), [([1, 8], [2**64 - 2, 10, 1])])
        for address in "0x10000000000000000", "0x", "0x1g":
            self.refused("-top", self.save(f"{header}0x2 {address}\n"), saying="line 2")

    def test_memory_map_forms(self):
        raw = self.text("-raw", "-symbolize=none", SEEDS / "input-heap" / "maps")
        self.assertEqual(re.findall(r"(?m)^\d: (.*?) *$", raw.split("Mappings")[1]), [
            "0x400000/0x600000/0x0 /out/server abc123", "0x7000000/0x7100000/0x0 /lib/libc.so.6",
            "0x0/0xffffffffffffffff/0x0"])

    def test_contention(self):
        self.assertEqual(self.totals(SEEDS / "input-contention" / "cpp"), [3 * 10, 4000 * 10 // 2])
        old_go = "--- mutex:\ncycles/second=1000000000\nsampling period=5\n100 3 @ 0x11\n"
        self.assertEqual(self.totals(self.save(old_go)), [15, 500])

    def test_threads(self):
        self.assertEqual(self.samples(SEEDS / "input-thread" / "three"),
                         [([2], [0x400010, 0x400020]), ([1], [0x400030, 0x400040])])

    def test_java(self):
        size = int(1024 / (1 - math.exp(-512 / 524288)))
        heap = SEEDS / "input-java" / "heap"
        self.assertEqual(self.flat("-unit=B", "-lines", heap), {"a.B.put B.java:30": f"{size}B"})
        self.assertEqual(self.flat(SEEDS / "input-java" / "contention"), {"a.B.lock": "700us"})
        cpu = self.cpu("<I", [(3, [3, 4])], " 0x3 GC\n 0x4 run (/lib/libjvm.so)\n", java=1)
        self.assertEqual(self.rows(self.save(cpu)), {"GC": ("30ms", "30ms"), "run": ("0", "30ms")})

    def test_allocator_frames_are_dropped(self):
        text = ("--- heapz 1 ---\nresolution = bytes\n1073741824 1 @ 0x1 0x2 0x3 0x4\n"
                "0x1 inner\n0x2 tc_newarray_nothrow\n0x3 mine\n0x4 main\n")
        self.assertEqual(list(self.flat(self.save(text))), ["mine"])

    def test_jemalloc_agrees_with_jeprof(self):
        jeprof = (FORMATS / "jemalloc.jeprof").read_text()
        total, large = map(int, re.match(r"Total: (\d+) B\n(\d+)", jeprof).groups())
        file = FORMATS / "jemalloc.heap"
        self.assertEqual(self.totals(file)[1], total)
        self.assertEqual(self.samples(file)[0][0][1], large)
        self.assertNotIn("[libjemalloc", self.text("-top", "-symbolize=none", file))


class Go(InputCase):
    def test_text_agrees_with_protobuf(self):
        for name, rows in [("heap", "main"), ("mutex", "main|sync"), ("goroutine", "worker|Sleep")]:
            text, proto = (self.rows("-lines", f"-show={rows}", FORMATS / f"go-{name}.{kind}")
                           for kind in ("txt", "pb.gz"))
            self.assertTrue(text)
            self.assertEqual(text, proto, name)

    def test_labels_and_inlining(self):
        file = FORMATS / "go-goroutine.txt"
        self.assertEqual(self.tags(file), {"team": {'café "a"\t': 3}})
        self.assertIn("main.(*worker).wait (inline)", self.text("-top", file))
        escaped = 'x profile: total 1\n1 @ 0x2\n# labels: {"a":"\\u20ac\\x41", "b":"\\U0001f600"}\n'
        self.assertEqual(self.tags(self.save(escaped)), {"a": {"€A": 1}, "b": {"\U0001f600": 1}})

    def test_a_comment_that_names_nothing_keeps_its_address(self):
        file = self.save("x profile: total 1\n1 @ 0x21\n#\t0x20\t+0 junk\n")
        self.assertEqual(self.samples(file), [([1], [0x20])])

    def test_dump(self):
        file = FORMATS / "go-dump.txt"
        self.assertEqual(self.tags(file), {"state": {"chan receive": 3, "running": 1, "sleep": 1},
                                           "created_by": {"main.main": 1, "main.main.func1": 3}})
        self.assertEqual(self.rows("-lines", "-tagfocus=state=chan", file), {
            "main.(*worker).wait dump.go:15": ("3", "3"), "main.(*worker).run dump.go:18": ("0", "3")})

    def test_panic_in_a_log(self):
        trace = (FORMATS / "go-panic.txt").read_text()
        file = self.save("12:00:01 serving on port 80\n" * 50 + trace + "exit status 2\n")
        self.assertEqual(self.totals(file), [len(re.findall(r"(?m)^goroutine ", trace))])
        self.assertEqual(self.rows(file)["main.main"], ("0", "1"))

    def test_a_log_may_put_words_before_each_line(self):
        file = FORMATS / "go-dump.txt"
        for prefix in "2020-01-01T00:00:00.5Z ", "Jan  2 10:00:00 host app[12]: ", "web-1  | ":
            log = self.save("".join(prefix + line for line in file.read_text().splitlines(True)))
            self.assertEqual(self.text("-traces", "-lines", log), self.text("-traces", "-lines", file))

    def test_header_details(self):
        file = self.save('goroutine 7 [select, 5 minutes, locked to thread labels:{"k": "v"}]:\n'
                         "main.F[...](0x1)\n\tC:/my src/a.go:9 +0x1\n")
        self.assertEqual(self.tags(file), {"k": {"v": 1}, "state": {"select": 1}, "wait": {"300s": 1}})
        self.assertEqual(self.flat("-lines", file), {"main.F[...] C:/my src/a.go:9": "1"})


class Compression(InputCase):
    def check(self, extension):
        packed = (FORMATS / f"perf.txt.{extension}").read_bytes()
        count, nanos = self.totals(FORMATS / "perf.txt")
        skippable = struct.pack("<II", 0x184D2A50, 3) + b"abc"
        self.assertEqual(self.totals(self.save(packed)), [count, nanos])
        self.assertEqual(self.totals(self.save(gzip.compress(packed + skippable + packed))),
                         [2 * count, 2 * nanos])
        self.refused("-top", self.save(packed[:-6]), saying="cut short")
        self.refused("-top", self.save(packed + b"junk"), saying="junk")
        self.refused("-top", self.save(packed[:-1] + bytes([packed[-1] ^ 1])), saying="damaged")

    @needs("zstd")
    def test_zstd(self):
        self.check("zst")

    @needs("lz4")
    def test_lz4(self):
        self.check("lz4")


class AnyText(InputCase):
    SAVED_AS = {
        "CRLF": lambda text: text.replace(b"\n", b"\r\n"),
        "BOM": lambda text: b"\xef\xbb\xbf" + text,
        "blank lines": lambda text: b"\n" + text.replace(b"\n", b"\n\n"),
        "trailing blanks": lambda text: text.replace(b"\n", b" \t\n"),
        "no last newline": bytes.rstrip,
        "tabs as spaces": lambda text: text.expandtabs(4),
    }

    def check(self, files):
        for file in files:
            want = self.text("-raw", "-symbolize=none", file)
            for name, change in self.SAVED_AS.items():
                with self.subTest(file=file.name, saved_as=name):
                    got = self.text("-raw", "-symbolize=none", "-", stdin=change(file.read_bytes()))
                    self.assertEqual(got, want)

    def test_as_people_save_it(self):
        kinds = "heap jemalloc java contention thread go-count go-dump perf-script folded".split()
        self.check(file for kind in kinds for file in (SEEDS / f"input-{kind}").iterdir())

    @needs("yajl")
    def test_json_as_people_save_it(self):
        kinds = "v8 v8-heap speedscope trace-events".split()
        self.check(file for kind in kinds for file in (SEEDS / f"input-{kind}").iterdir())

    def test_an_error_message_is_not_a_folded_stack(self):
        for text in "error code: 1020", "HTTP/2 503", "exit status 1", "Error 404":
            self.refused("-top", self.save(text + "\n"), saying=text)
        self.assertEqual(self.flat(self.save("tmux: server 3\ntmux: server;f 2\n")),
                         {"tmux: server": "3", "f": "2"})

    def test_joined_profiles_are_not_read_as_the_first(self):
        heap = f"heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x1\nMAPPED_LIBRARIES:\n{MAP}"
        jemalloc = f"heap_v2/1\nt*: 1: 8 [0: 0]\n@ 0x1\nt*: 1: 8 [0: 0]\nMAPPED_LIBRARIES:\n{MAP}"
        for text in heap, jemalloc, (FORMATS / "go-mutex.txt").read_text():
            self.data("-top", self.save(text))
            self.refused("-top", self.save(text * 2), saying="several profiles")

    def test_a_list_with_any_line_ends(self):
        self.save("a 1\n", "one"), self.save("b 2\n", "two")
        for end in "\n", "\r\n", "\r":
            self.save(end.join(["# both", "one", "", " two ", ""]), "list")
            self.assertEqual(self.flat("@list"), {"a": "1", "b": "2"})

    def test_what_is_not_a_profile(self):
        otlp = encode((1, encode((1, encode((1, encode((1, b"service.name"))))))), (2, b"\0"))
        for content, words in [
            (b"go 1.21 trace\0\0\0\1", "go tool trace"), ("\ufeff<!DOCTYPE html>", "HTML"),
            ("<HTML>502 7", "HTML"), (b"\x7fELF\2\1\1", "executable"),
            (otlp, "OTLP"), ('{"resourceProfiles": []}', "OTLP"), ('{"error": 1}', "JSON"),
            (" \n", "empty"), ("not found\n", "not found"), ("a 1\rb 2\r", "carriage return"),
            ("main;work 12\n\0", "control byte in it, at offset 13"),
            *[("main;a 1\n".encode(each), "UTF-16") for each in ("utf-32", "utf-16le", "utf-16be")],
        ]:
            self.refused("-top", self.save(content), saying=["input: ", words])


if __name__ == "__main__":
    unittest.main()
