"""perf.data: recordings beside what perf made of them, and written files whose answers are known."""

import collections
import gzip
import json
import os
import platform
import random
import re
import shutil
import struct
import unittest
from pathlib import Path

import native
import perf_file
from perf_file import BRANCHES, IN_KERNEL, IN_USER, REGISTERS, STACK, PerfFile, words
from support import TESTDATA, needs

RECORDED = TESTDATA / "perf"
KERNEL_TEXT = 0xffffffff81000000
X86_64_REGISTERS = 0xff0fff
is_x86_64 = unittest.skipUnless(platform.machine() == "x86_64", "needs x86-64")


class PerfCase(native.Case):
    def stacks(self, *args, **how):
        """{"root;...;leaf": value}"""
        lines = self.text("-folded", *args, **how).splitlines()
        return {stack: int(value) for stack, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}


@needs("elfutils")
class Recordings(PerfCase):
    def setUp(self):
        super().setUp()
        self.env["PPROF_BINARY_PATH"] = str(RECORDED)

    def agree(self, name, source=None, **how):
        """Each event's stacks and threads are those that `perf script` printed."""
        want = collections.defaultdict(collections.Counter)
        for sample in (RECORDED / f"{name}.txt").read_text().strip().split("\n\n"):
            header, *frames = sample.split("\n")
            command, ids, _, period, event = header.split()
            names = [frame.split()[1] for frame in reversed(frames) if "[unknown]" not in frame]
            want[event[:-1]][";".join([command, *ids.split("/"), *names])] += int(period)
        self.assertTrue(want)
        for event, stacks in want.items():
            # A tracepoint's own address is in the kernel, and `perf script` prints only the user's chain.
            self.assertEqual(self.stacks("-noinlines", "-tagroot=command,pid,tid", f"-sample_index={event}", "-hide=kallsyms",
                                         source or RECORDED / f"{name}.data", **how), stacks)

    def test_as_perf_reads_them(self):
        for name in "fp", "dwarf", "pipe", "threads", "group", "sched":
            with self.subTest(name):
                self.agree(name, env={"PATH": "/nonexistent"})

    @needs("zstd")
    def test_compressed_records(self):
        self.agree("zstd")

    def test_through_a_pipe_and_gzip(self):
        for name in "dwarf", "pipe":
            self.agree(name, "-", stdin=gzip.compress((RECORDED / f"{name}.data").read_bytes()))
        self.assertEqual(os.listdir(), [])

    def test_the_text_has_the_same_types_labels_and_duration(self):
        for name in "group", "sched":
            data, text = (self.text("-raw", RECORDED / f"{name}.{kind}") for kind in ("data", "txt"))
            for part in r"Samples:\n.*", r"command:.*", r"Duration: \d+":
                self.assertEqual(set(re.findall(part, data)), set(re.findall(part, text)))

    @is_x86_64
    @native.needs_tools("addr2line", "objdump")
    def test_lines_and_instructions(self):
        leaves = collections.Counter(int(at, 16) for at in re.findall(r": \n\s+(\w+) ", (RECORDED / "dwarf.txt").read_text()))
        want = collections.Counter()
        for frames, count in zip(native.addr2line(RECORDED / "work", leaves), leaves.values()):
            want[f"{frames[0][0]} work.c:{frames[0][2]}"] += count
        file = RECORDED / "dwarf.data"
        self.assertEqual(self.flat("-lines", "-sample_index=0", file), {line: str(n) for line, n in want.items()})
        listing = self.text("-disasm=spin", "-sample_index=0", file)
        self.assertEqual({int(at, 16): int(n) for n, at in re.findall(r"(?m)^ +(\d+) +\d+ +(\w+):", listing)}, leaves)

    @is_x86_64
    @native.needs_tools("objdump")
    def test_the_instructions_of_text_whatever_its_addresses_count_from(self):
        text = (RECORDED / "fp.txt").read_text()
        moved = re.sub(r"(?m)^(\t +)(1\w\w\w) ", r"\g<1>7f001234\2 ", text)
        listings = [re.findall(r"(?m)^ +(\d+) +\d+ +(\w+):", self.text("-disasm=spin", "-sample_index=0", "-", stdin=each))
                    for each in ((RECORDED / "fp.data").read_bytes(), text.encode(), moved.encode())]
        self.assertTrue(listings[0])
        self.assertEqual(listings[1:], listings[:1] * 2)

    def test_the_share_of_stacks_that_the_copy_cut_short(self):
        text = (RECORDED / "dwarf.txt").read_text()
        share = 100 * text.count(" hoard ") / text.count("cpu-clock")
        self.assertRegex(self.warnings(RECORDED / "dwarf.data"), rf"{share:.2f}% of the stacks .* 512 bytes .* dwarf,65528\n")

    def test_binaries_are_found_for_unwinding_as_for_names(self):
        del self.env["PPROF_BINARY_PATH"]
        file, binary = RECORDED / "dwarf.data", RECORDED / "work"
        self.assertRegex(self.warnings(file), r"could not be unwound .*/work: No such file")
        self.refused("-top", RECORDED / "work-fp", file, saying="build ID")
        self.assertIn("_start", self.rows(shutil.copy(binary, "renamed"), file))
        build_id = re.search(r"Build ID: (\w+)", self.text("-top", file))[1]
        cache = Path(".debug/.build-id", build_id[:2], build_id[2:])
        cache.mkdir(parents=True)
        shutil.copy(binary, cache / "elf")
        self.agree("dwarf")

    def test_a_folder_of_threads_is_one_run_and_needs_its_files(self):
        shutil.copytree(RECORDED / "threads.data", "runs/perf.data")
        self.agree("threads", "runs")
        self.refused("-top", shutil.copy("runs/perf.data/data", "alone"), saying="--threads")

    def arm64(self, samples, fields, mask):
        file = PerfFile(fields=fields, registers=mask, machine="aarch64").mmap(RECORDED / "work-arm64", 0x400000, 0x1000)
        return file, collections.Counter(";".join(reversed(sample["functions"])) for sample in samples)

    def test_arm64_is_unwound_as_gdb_does_at_every_instruction(self):
        samples = json.loads((RECORDED / "arm64.json").read_text())
        file, want = self.arm64(samples, REGISTERS | STACK, 2**33 - 1)
        for sample in samples:
            *others, link, sp, pc = sample["registers"]
            signed = link | 0x2a << 48
            file.sample(ip=pc, registers=[*others, signed, sp, pc], stack=bytes.fromhex(sample["stack"]))
        self.assertEqual(self.stacks("-noinlines", file.save()), want)

    def test_arm64_frame_pointers_gain_the_caller_of_a_leaf(self):
        samples = json.loads((RECORDED / "arm64.json").read_text())
        samples = [sample for sample in samples if sample["functions"][0] == "spin"]
        file, want = self.arm64(samples, REGISTERS, 1 << 30)
        for sample in samples:
            *_, fp, link, sp, pc = sample["registers"]
            chain = [pc]
            while fp:
                fp, caller = struct.unpack_from("<QQ", bytes.fromhex(sample["stack"]), fp - sp)
                chain.append(caller)
            file.sample(*chain, registers=[link])
        self.assertEqual(self.stacks("-noinlines", file.save()), want)


class Records(PerfCase):
    """The files have no binaries, so each frame is named after its object."""

    def test_changes_apply_in_order_of_time_across_rounds(self):
        file = PerfFile().name("sh").mmap("/a", 0x1000, 0x3000)
        file.sample(0x2010, time=50, period=1).sample(0x1010, time=60, period=2).sample(0x3010, time=60, period=4)
        file.sample(0x2010, time=70, period=8, pid=8).sample(0x1010, time=90, period=16, pid=8)
        file.sample(0x2010, time=95, period=32, pid=8).sample(0x1010, time=99, period=64, tid=9).end_round()
        file.sample(0x2010, time=20, period=128).fork(8, 7, time=30).mmap("/b", 0x2000, 0x1000, time=40)
        file.name("tool", 8, time=80, is_exec=True).mmap("/c", 0x1000, 0x1000, pid=8, time=81)
        file.fork(7, 7, tid=9, time=82).name("worker", tid=9, time=83).end_round()
        want = {"sh;7;[b]": 1, "sh;7;[a]": 2 + 4 + 128, "sh;8;[a]": 8, "tool;8;[c]": 16, "tool;8;[unknown]": 32, "worker;9;[a]": 64}
        for data in file.encode(), file.encode_for_pipe():
            self.assertEqual(self.stacks("-tagroot=command,tid", "-", stdin=data), want)

    def test_random_mappings_over_many_batches_on_any_number_of_threads(self):
        rng, file, pages, want = random.Random(1), PerfFile(), {}, collections.Counter()
        for time in range(1, 6000, 200):
            before = len(file.records)
            for time in range(time, time + 200):
                first = rng.randrange(1, 30)
                if time % 10 == 1:
                    size = rng.randrange(1, 6)
                    file.mmap(f"/m{time}", first << 12, size << 12, time=time)
                    pages.update(dict.fromkeys(range(first, first + size), f"[m{time}]"))
                else:
                    file.sample(*[(first << 12) + 8] * 150, time=time)
                    want[pages.get(first, "[unknown]")] += 1
            # Some records are too late for their round.
            fresh = rng.sample(file.records[before:], 200)
            file.records[before:] = [*fresh[:150], perf_file.record(68), *fresh[150:]]
        for threads in "1", "4":
            self.assertEqual(self.flat(file.save(), env={"CPROF_THREADS": threads}), {name: str(n) for name, n in want.items()})

    def test_hardware_events_on_two_kinds_of_core(self):
        file = PerfFile("cpu_atom/cycles/P", "cpu_core/cycles/P", "dummy:u", fields=BRANCHES).mmap("/a", 0x1000, 0x1000)
        file.mmap("/b", 0x2000, 0x1000).sample(0x1010, period=5).sample(0x1020, 0x1030, ip=0x2010, event=1, period=70)
        self.assertEqual(self.stacks("-sample_index=cycles:P", file.save()), {"[a]": 5, "[a];[b]": 70})

    def test_the_main_program_is_the_busiest(self):
        file = PerfFile().mmap("/bin/make", 0x1000, 0x1000).sample(0x1010)
        file.mmap("/opt/app", 0x1000, 0x1000, pid=8).mmap("/lib/libc.so", 0x2000, 0x1000, pid=8)
        self.assertIn("File: app\n", self.text("-top", file.sample(0x2010, pid=8).sample(0x2020, pid=8).save()))

    def test_times(self):
        file = PerfFile("cycles", "faults").mmap("/a", 0x1000, 0x1000)
        for second in range(10):
            file.sample(0x1010, time=(500 + second) * 10**9, period=1 << second, event=second == 5)
        self.assertEqual(self.stacks("-time=1500ms:6500ms", file.save()), {"[a]": 4 + 8 + 16 + 64})

    def test_losses_and_throttling_are_told(self):
        file = PerfFile().sample(0x10).sample(0x10).sample(0x10)
        file.stamped(2, words(1, 1), 0, 7, 11).stamped(13, words(1), 0, 7, 12).stamped(5, words(13, 1, 1), 0, 7, 13)
        lost, throttled = self.warnings(file.save()).splitlines()
        self.assertIn("lost 25.00% of the samples (1 of 4)", lost)
        self.assertIn("throttled the sampling 1 time,", throttled)

    def test_a_file_that_was_cut_keeps_its_whole_samples(self):
        file = PerfFile().mmap("/a", 0x1000, 0x1000).sample(0x1010).sample(0x1010).sample(0x1010)
        whole = file.encode()
        end = whole.index(file.records[0]) + sum(map(len, file.records))
        killed = whole[:48] + words(0) + whole[56:end]
        for data, count in (whole[:end - 9], 2), (whole[:end], 3), (whole[:-1], 3), (killed, 3), (file.encode_for_pipe()[:-9], 2):
            Path("cut").write_bytes(data)
            self.assertEqual(self.stacks("-sample_index=cycles", "cut"), {"[a]": count})
            self.assertRegex(self.warnings("cut"), r"cut short: .* offset \d+")
            self.assertEqual(self.cprof("-compare", "-fail_if=total>5%", "cut", "cut").returncode, 2)
        for size in 8, 50, 200, 270:
            self.refused("-top", "-", stdin=whole[:size], saying="cut short")

    def test_damage_is_told_with_its_offset(self):
        good = PerfFile("cycles", "faults").sample(0x10).records[0]
        for bad, cause in [(good[:6] + b"\4\0" + good[8:], "size 4"), (good[:32] + words(9) + good[40:], "no event"),
                           (good[:48] + words(99) + good[56:], "too short"), (perf_file.record(7), "too short")]:
            file = PerfFile("cycles", "faults")
            file.records = [good, bad, good]
            self.refused("-top", file.save(), saying=[f"offset {file.encode().index(bad)} ", cause])
        file.records = [good]
        for data in file.encode(), file.encode_for_pipe():
            self.refused("-top", "-", stdin=data * 2, saying="several recordings")

    def test_lbr_stacks_go_through_perf_with_its_warnings(self):
        Path("perf").write_text('#!/bin/sh\nhead -c 8 | grep -q PERFILE2 || exit 9\nprintf "Warning:\\nlost 3 chunks\\n" >&2\n'
                                '[ -z "$FAIL" ] && printf "app 7/7 1.5: 40 cycles:\\n\\t10 f (/a)\\n"\n')
        os.chmod("perf", 0o755)
        env = {"PATH": f"{self.folder}:{self.env['PATH']}"}
        file = PerfFile(fields=BRANCHES, branches=1 << 11).sample(0x10)
        for data in file.encode(), file.encode_for_pipe():
            self.assertEqual(self.stacks("-", stdin=data, env=env), {"f": 40})
        self.assertEqual(self.warnings(file.save(), env=env), "cprof: perf.data: perf: lost 3 chunks\n")
        self.refused("-top", "perf.data", env=env | {"FAIL": "1"}, saying=["perf failed", "lost 3 chunks"])
        self.refused("-top", "perf.data", env={"PATH": "/nonexistent"}, saying=["LBR stacks", "linux-perf"])


class Symbols(PerfCase):
    def test_a_jit_map(self):
        pid = 2**31 - 5
        file = PerfFile().mmap("//anon", 0x5000, 0x1000, pid=pid).sample(0x5010, 0x5120, 0x5300, pid=pid).save()
        self.assertIn("--perf-basic-prof", self.warnings(file))
        Path(f"perf-{pid}.map").write_text("5000 100 JS:~gone /a.js:9:1\n5100 20 Builtin:Call\n0x5008 0x10 JS:*sum /a.js:3:14\n")
        rows = self.rows("-lines", file, env={"PPROF_BINARY_PATH": "."})
        self.assertEqual(set(rows), {"sum /a.js:3", "Builtin:Call", f"[perf-{pid}.map]"})

    @needs("elfutils")
    @native.needs_tools("gcc", "objcopy", "readelf")
    def test_the_files_of_perf_inject(self):
        Path("f.c").write_text("int f(void) { return 1; }\n")
        library = native.build("jitted-7-1.so", "-shared", "-g0", sources=["f.c"])
        address = native.functions(library)["f"][0]
        native.tool("objcopy", "--redefine-sym", "f=JS:*sum /a.js:3:14", library)
        file = PerfFile().mmap(library, native.LOAD_ADDRESS, 0x2000).sample(native.LOAD_ADDRESS + address)
        self.assertEqual(self.flat("-lines", file.save()), {"sum /a.js:3": "1"})

    def kernel(self, start, size=0x10000, build_id="abcd" * 10):
        return PerfFile().mmap("[kernel.kallsyms]_text", start, size, start, pid=-1, build_id=build_id)

    def test_the_kernel_from_perfs_copy_of_its_symbols_of_another_boot(self):
        start = KERNEL_TEXT + 0x600000
        file = self.kernel(start).mmap("/a", 0x1000, 0x1000)
        file.stamped(17, struct.pack("<QIHH", start + 0x90000, 64, 1, 0) + perf_file.padded("bpf_prog_1"), 0, -1, 2)
        file.sample(IN_KERNEL, start + 0x90008, start + 0x210, start + 0x200, IN_USER, 0x1010).save()
        self.assertRegex(self.warnings("perf.data"), "another kernel")
        cache = Path(".debug/.build-id/ab", "cd" + "abcd" * 9)
        cache.mkdir(parents=True)
        (cache / "kallsyms").write_text("".join(f"{KERNEL_TEXT + at:x} {name}\n" for at, name in [
            (0, "T _stext"), (0, "T _text"), (0x100, "t enter"), (0x200, "T work"), (0x208, "d table"), (0x300, "T other")]))
        self.assertEqual(self.stacks("perf.data"), {"[a];enter;work;bpf_prog_1": 1})

    def test_the_running_kernel_only_if_it_is_the_recorded_one(self):
        try:
            listed = re.findall(r"(?m)^(\w+) T (_text|_etext|schedule)$", Path("/proc/kallsyms").read_text())
            build_id = Path("/sys/kernel/notes").read_bytes().split(b"\x14\0\0\0\3\0\0\0GNU\0")[1][:20].hex()
            text, end, schedule = (next(int(at, 16) for at, name in listed if name == each) for each in ("_text", "_etext", "schedule"))
        except (OSError, IndexError, StopIteration):
            self.skipTest("the kernel does not list its symbols")
        if not text:
            self.skipTest("the kernel hides its addresses")
        for moved, size, recorded, known in [(0x200000, 0, build_id, True), (0, 0, "", True), (0, 0, "12" * 20, False),
                                             (0x200000, 0, "", False), (0, 64, "", False)]:
            file = self.kernel(text + moved, end - text + size, recorded).sample(IN_KERNEL, schedule + moved + 4)
            self.assertEqual("schedule" in self.rows(file.save()), known)

    @needs("elfutils")
    @is_x86_64
    @native.needs_tools("gcc", "objdump", "readelf")
    def test_plt_stubs_are_named_and_unwound_and_aliases_have_their_public_name(self):
        Path("lib.c").write_text('int puts(const char *); int __say(void) { return puts("x") + 1; }\n'
                                 'int say(void) __attribute__((alias("__say")));\n'
                                 'int __zsay(void) __attribute__((alias("__say")));\n')
        library = native.build("lib.so", "-shared", "-fPIC", "-fcf-protection=none", "-Wl,-z,lazy", sources=["lib.c"])
        stub = int(re.search(r"(\w+) <puts@plt>:", native.tool("objdump", "-d", library))[1], 16)
        caller = next(at for at in native.return_addresses(library) if at in native.functions(library)["say"])
        base = native.LOAD_ADDRESS
        file = PerfFile(fields=REGISTERS | STACK, registers=X86_64_REGISTERS).mmap(library, base, 0x2000)
        # The stub pushes a number before its last jump.
        for pc, stack in (base + stub, [base + caller]), (base + stub + 11, [5, base + caller]):
            file.sample(ip=pc, registers=[0] * 7 + [0x7000, pc] + [0] * 11, stack=words(*stack, 0, 0, 0))
        self.assertEqual(self.stacks(file.save()), {"say;puts@plt": 2})


if __name__ == "__main__":
    unittest.main()
