"""Input past a limit is refused, and a lack of memory gives one line and no report: docs/limits.md."""

import gzip
import json
import resource
import struct
import sys
import unittest
from pathlib import Path

import support
from perf_file import PerfFile
from support import TESTDATA, Case, needs
from test_go_trace import main_running, trace
from test_jfr import Chunk

MIB = 1 << 20
OUT_OF_MEMORY = 2, b"", b"cprof: out of memory\n"
HAS_SANITIZER = any(mark in Path(support.CPROF).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))
unless_sanitized = unittest.skipIf(HAS_SANITIZER, "a sanitizer needs many times the memory")


def saved(*parts: bytes) -> str:
    Path("input").write_bytes(b"".join(parts))
    return "input"


def repeated(data: bytes, times: int) -> bytes:
    """A small gzip file that holds `data` so many times."""
    return gzip.compress(data) * times


class Limits(Case):
    def test_a_plain_file_is_refused_by_its_size_alone(self):
        with open(saved(b"a;b 1\n" * 20_000), "r+b") as file:
            file.truncate((16 << 30) + 1)
        self.refused("-top", "input", saying="input: larger than the limit of 16 GiB")

    @needs("yajl")
    def test_a_speedscope_stack_is_refused_where_it_passes_the_limit(self):
        head = b'{"shared": {"frames": [{"name": "f"}]}, "profiles": [{"unit": "none", "samples": [['
        self.refused("-top", saved(head, b"0," * (2**22 + 1), b"junk"), saying="deeper than the limit")

    def test_the_names_of_java_methods(self):
        chunk = Chunk()
        shared, value = chunk.value("*Class", "A" * 60_000), chunk.value
        chunk.value = lambda kind, given: shared if kind == "*Class" else value(kind, given)
        for number in range(5000):
            chunk.sample(("A", f"m{number % 2}"))
        self.refused("-top", saved(chunk.encode()), saying="limit of 256 MiB")

    @unless_sanitized
    def test_one_second_of_a_go_trace(self):
        generation = main_running()
        batch = generation.batch(1, 5, bytes([44, 0, 0, 0, 0, 0]) * 10_000)
        self.refused("-top", saved(gzip.compress(trace() + generation.encode()), repeated(batch * 100, 180)),
                     saying="limit of 1 GiB")

    @unless_sanitized
    def test_the_frames_of_a_go_trace(self):
        generation, depth = main_running(), 2048
        stack = generation.id_of([f"f{n % 3}" for n in range(depth)])
        names = [generation.id_of(f"region {n}") for n in range(364)]
        pairs = [(outer, inner) for outer in names for inner in names]
        self.assertGreater(len(pairs) * depth, 2**28)
        for time, (outer, inner) in enumerate(pairs):
            generation.add(1, time, "region", 0, outer, 0).add(1, time, "region", 0, inner, 0)
            generation.add(1, time, "syscall", 1, stack).add(1, time + 1, "return")
            generation.add(1, time + 1, "region_end", 0, inner, 0).add(1, time + 1, "region_end", 0, outer, 0)
        self.refused("-top", saved(trace(generation)), saying="limit of 268435456 frames")

    @unless_sanitized
    def test_the_mappings_that_processes_inherit_count_while_they_are_held(self):
        def forking(children: list[int]) -> str:
            recording = PerfFile()
            for page in range(1, 4097):
                recording.mmap("/program", page << 12, 1)
            for pid in children:
                recording.fork(pid, 7, time=2).mmap("/program", 1, 1, pid=pid, time=2)
            return recording.sample(0x1000).save()
        self.refused("-top", forking([100 + n for n in range(4097)]), saying="limit of 16777216 mappings")
        self.assertEqual(list(self.flat(forking([100] * 4097)).values()), ["1"])

    def test_very_many_words_in_a_goroutine_dump_take_no_time(self):
        """Trying each word in turn would take many minutes."""
        words = 2_000_000
        dump = saved(b"goroutine 1 [running]:\nmain.f()\n\t", b"0x " * 5 * words, b"\n\tmain.go:1\n\n",
                     b"a " * words, b"goroutine 2 [running]:\n", b"b " * words, b"\n")
        self.assertEqual(self.flat(dump), {"main.f": "1"})


@unless_sanitized
@support.unless_emulated("the limit would be the emulator's")
@unittest.skipUnless(sys.platform == "linux", "only Linux enforces ulimit -v")
class LackOfMemory(Case):
    def within(self, size: int, *args: object) -> tuple[int, bytes, bytes]:
        done = self.cprof(*args, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size)))
        return done.returncode, done.stdout, done.stderr

    def is_whole_or_nothing(self, *args: object) -> None:
        """Raises the limit in small steps, from where cprof can just start to where the report fits."""
        whole = self.cprof(*args)
        self.assertEqual(whole.returncode, 0, whole.stderr)
        start = next(size for size in range(MIB, 256 * MIB, MIB // 2) if self.within(size, "-version")[0] == 0)
        for size in range(start + MIB // 4, 256 * MIB, MIB // 4):
            result = self.within(size, *args)
            if result != OUT_OF_MEMORY:
                break
        self.assertEqual(result, (0, whole.stdout, whole.stderr), f"within {size} bytes")

    @needs("yajl")
    def test_a_long_json_string(self):
        node = {"id": 1, "callFrame": {"functionName": "f"}, "hitCount": 1, "note": "a\n" * MIB}
        self.is_whole_or_nothing("-top", saved(json.dumps({"nodes": [node], "startTime": 0, "endTime": 9}).encode()))

    @needs("zstd")
    def test_a_large_zstd_window_is_no_damage(self):
        text = b"a;b 1\n"
        window_of_2_gib, last_raw_block = bytes([21 << 3]), struct.pack("<I", len(text) << 3 | 1)[:3]
        saved(b"\x28\xb5\x2f\xfd\0", window_of_2_gib, last_raw_block, text)
        self.assertEqual(self.flat("input"), {"b": "1"})
        self.assertEqual(self.within(256 * MIB, "-top", "input"), OUT_OF_MEMORY)

    @needs("lz4")
    def test_a_large_lz4_block_is_no_damage(self):
        text, blocks_of_4_mib = b"a;b 1\n", b"\x04\x22\x4d\x18\x60\x70\x73"
        self.is_whole_or_nothing("-top", saved(blocks_of_4_mib, struct.pack("<I", len(text) | 1 << 31), text, bytes(4)))

    @needs("elfutils")
    def test_names_and_lines_are_not_left_out(self):
        recording = PerfFile().mmap(support.CPROF, 1 << 30, MIB)
        for offset in range(0, MIB, 512):
            recording.sample((1 << 30) + offset)
        self.is_whole_or_nothing("-top", "-lines", "-nodefraction=0", recording.save())

    @needs("elfutils")
    def test_stacks_are_not_left_short(self):
        self.is_whole_or_nothing("-traces", TESTDATA / "perf/work", TESTDATA / "perf/dwarf.data")

    @needs("elfutils")
    def test_a_rule_for_a_huge_register_is_damage_and_no_lack_of_memory(self):
        """The instructions that the program's rules all start from now name register 2 ** 27."""
        sound, damaged = b"\x0c\x07\x08\x90\x01\0\0", b"\x07\x80\x80\x80\x40\0\0"
        Path("work").write_bytes((TESTDATA / "perf/work").read_bytes().replace(sound, damaged))
        status, _, warnings = self.within(256 * MIB, "-top", "work", TESTDATA / "perf/dwarf.data")
        self.assertEqual(status, 0, warnings)
        self.assertIn(b"could not be unwound", warnings)

    def test_go_and_java_recordings(self):
        for name in "trace/go1.26.trace.gz", "formats/jdk25.jfr.gz":
            with self.subTest(name):
                self.is_whole_or_nothing("-top", TESTDATA / name)


if __name__ == "__main__":
    unittest.main()
