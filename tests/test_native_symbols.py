"""Naming addresses from binaries, with binutils as the reference."""

import ctypes.util
import os
import platform
import random
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import native
import support
from native import Recording, addr2line, build, build_id, functions, needs_tools, own_addresses, tool


def in_spin(binary, **how):
    """Saves a profile with one sample, at the first instruction of spin()."""
    return Recording.of(binary, **how).hit(functions(binary)["spin"][0]).save("p")


def split_debug(binary, debug):
    Path(debug).parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", binary, debug)
    tool("strip", binary)


@support.needs("elfutils")
@needs_tools("gcc", "addr2line")
class Frames(native.Case):
    def expected(self, binary, *flags):
        """Saves a profile of all the binary's own code as "p", and returns addr2line's frames."""
        addresses = own_addresses(binary)
        Recording.of(binary).hit_each(addresses).save("p")
        frames = addr2line(binary, addresses, *flags)
        self.assertGreater(max(map(len, frames)), 1)
        return frames

    def test_kinds_of_binary(self):
        for flags in ("-pie -fPIE", "-no-pie", "-shared -fPIC", "-gdwarf-4", "-gdwarf-5 -O0", "-gz",
                      "-Wl,-z,noseparate-code"):
            with self.subTest(flags):
                expected = self.expected(build("prog", *flags.split()))
                self.assertEqual(self.frames("p"), expected)

    def test_split_dwarf(self):
        expected = self.expected(build("prog"))
        build("prog", "-gsplit-dwarf")
        self.assertEqual(self.frames("p"), expected)

    def test_relative_source_paths(self):
        shutil.copytree(native.SOURCES, "src")
        for version in ("-gdwarf-4", "-gdwarf-5"):
            expected = self.expected(build("prog", version, sources=["src/program.c", "src/library.c"]))
            self.assertEqual(self.frames("p"), expected)

    @support.needs("libiberty")
    @needs_tools("g++")
    def test_cxx(self):
        binary = build("prog", sources=[native.SOURCES / "shapes.cc"], compiler="g++")
        expected = self.expected(binary, "-C")
        found = self.frames("-symbolize=demangle=full", "p")
        # addr2line gives some local functions only their bare names.
        symbols = {at: name for name, code in functions(binary).items() for at in code}
        outermost = tool("c++filt", *map(symbols.get, own_addresses(binary))).splitlines()
        for stack, name in zip(expected, outermost):
            stack[-1] = (name, *stack[-1][1:])
        self.assertEqual(found, expected)
        self.assertEqual(set(self.rows("p")), {
            "main", "main::{lambda(int)#1}::operator()", "shapes::scale", "shapes::Box::volume",
            "shapes::Box::face", "(anonymous namespace)::record"})

    def test_start_lines(self):
        self.expected(build("prog"))
        source = (native.SOURCES / "program.c").read_text().split("\n")
        starts = dict(re.findall(r"(\w+) \S+program.c:\d+:\d+ s=(\d+)", self.text("-raw", "p")))
        self.assertEqual(set(starts), {"main", "descend", "spin", "stir", "stir_twice"})
        for name, line in starts.items():
            self.assertRegex(source[int(line) - 1], rf"^\w.* {name}\(")

    def test_discarded_code_does_not_lend_its_lines(self):
        """The linker leaves an unused function's lines at address 0, where they overlap live code."""
        body = "".join(f"    sink = sink * {number};\n" for number in range(2000))
        Path("dead.c").write_text(f'#include "{native.SOURCES}/program.c"\n'
                                  f"void unused(void) {{\n{body}}}\n")
        binary = build("prog", "-pie", "-fPIE", "-gz", "-ffunction-sections", "-Wl,--gc-sections",
                       sources=["dead.c", native.SOURCES / "library.c"])
        Recording.of(binary).hit_each(functions(binary)["spin"]).save("p")
        self.assertEqual({(name, Path(file).name) for stack in self.frames("p") for name, file, _ in stack},
                         {(name, "program.c") for name in ("spin", "stir", "stir_twice")})

    def test_any_number_of_threads(self):
        for number in range(16):
            Path(f"unit{number}.c").write_text(f"int _Zunit{number}(int x) {{ return x * {number}; }}\n")
        expected = self.expected(build("prog", *sorted(Path().glob("unit*.c"))))
        for threads in ("1", "4"):
            self.assertEqual(self.frames("p", env={"CPROF_THREADS": threads}), expected)

    def test_separate_debug_files(self):
        for place in ("prog.debug", ".debug/prog.debug", "store/.build-id/{}/{}.debug"):
            with self.subTest(place):
                binary = build("prog")
                expected = self.expected(binary)
                debug = Path(place.format(build_id(binary)[:2], build_id(binary)[2:]))
                split_debug(binary, debug)
                if "store" not in place:
                    tool("objcopy", f"--add-gnu-debuglink={debug}", binary)
                self.assertEqual(self.frames("p", env={"PPROF_BINARY_PATH": "store"}), expected)
                self.assertEqual(self.frames(debug, "p"), expected)
                debug.unlink()

    def test_debug_link_checks_its_crc(self):
        binary = build("prog", "-Wl,--build-id=none")
        in_spin(binary)
        split_debug(binary, "prog.debug")
        tool("objcopy", "--add-gnu-debuglink=prog.debug", binary)
        self.assertIn("spin", self.rows("p"))
        with open("prog.debug", "ab") as debug:
            debug.write(b"changed")
        self.assertEqual(set(self.rows("p")), {"[prog]"})

    def test_symbol_table_alone(self):
        binary = build("prog")
        code = functions(binary)
        Recording.of(binary).hit(code["main"][0], code["spin"][-1]).save("p")
        expected = [[("spin", "", 0)], [("main", "", 0)]]
        self.assertEqual(self.frames("-symbolize=fastlocal", "p"), expected)
        tool("strip", "--strip-debug", binary)
        self.assertEqual(self.frames("p"), expected)

    def test_stripped_library_names_only_its_exports(self):
        binary = build("lib.so", "-shared", "-fPIC")
        code = functions(binary)
        recording = Recording.of(binary).hit(code["descend"][0], code["spin"][0])
        recording.hit(code["descend"][0], count=3).save("p")
        tool("strip", binary)
        self.assertEqual(self.flat("p"), {"descend": "3", "[lib.so]": "1"})
        self.assertRegex(self.warnings("p"), r"^cprof: .*lib.so \(25.00% flat, 25.00% cum.*debug symbols.*\n$")

    @unittest.skipUnless(platform.machine() == "x86_64", "links an x86 kernel")
    def test_relocated_kernel(self):
        text, slide = 0xffffffff81000000, 0x13a00000
        Path("head.s").write_text(".text\n.globl _text, _stext\n_text: .skip 0x1000\n_stext: nop\n")
        binary = build("vmlinux", "-mcmodel=kernel", "-fno-pie", "-static", "-nostdlib", "-e_text",
                       f"-Wl,-Ttext={text:#x}", sources=["head.s", native.SOURCES / "library.c"])
        addresses = own_addresses(binary)
        for mark, start in ("_text", text + slide), ("_stext", text + slide + 0x1000):
            recording = Recording(f"[kernel.kallsyms]{mark}", start, start + (1 << 24), start, slide)
            recording.hit_each(addresses).save("p")
            self.assertEqual(self.frames(binary, "p"), addr2line(binary, addresses))

    @needs_tools("go")
    def test_go_with_and_without_dwarf(self):
        tool("go", "build", "-o", "prog", native.SOURCES / "sum.go")
        addresses = functions("prog")["main.sum"]
        Recording.of(Path("prog").resolve()).hit_each(addresses).save("p")
        with_dwarf = self.frames("p")
        source = str(native.SOURCES / "sum.go")
        self.assertIn([("main.square", source, 4), ("main.sum", source, 9)], with_dwarf)
        tool("strip", "prog")
        self.assertEqual(self.frames("p"), with_dwarf)

    def test_gperftools(self):
        try:
            binary = build("prog", "-Wl,--no-as-needed", "-lprofiler")
        except subprocess.CalledProcessError:
            self.skipTest("needs libgoogle-perftools-dev")
        subprocess.run([binary, "30000000"], env={"CPUPROFILE": "p", "CPUPROFILE_FREQUENCY": "1000"},
                       capture_output=True, check=False)
        self.assertLessEqual({"main", "descend", "spin", "stir", "stir_twice"}, set(self.rows(binary, "p")))


@support.needs("elfutils")
@needs_tools("gcc", "addr2line")
class Finding(native.Case):
    def setUp(self):
        super().setUp()
        self.binary = build("made/prog")
        self.id = build_id(self.binary)

    def test_named_on_the_command_line(self):
        in_spin(self.binary, path="/gone/server")
        self.assertRegex(self.warnings("p"), r"^cprof: .*server \(100% flat.*PPROF_BINARY_PATH\n$")
        self.assertEqual(self.warnings("p", "p", "-diff_base=p").count("\n"), 1)
        self.assertEqual(self.warnings("-symbolize=none", "p"), "")
        self.assertEqual(self.warnings(self.binary, "p"), "")
        self.assertEqual(self.flat(self.binary, "p"), {"spin": "1"})
        for mode in ("none", "remote"):
            self.assertEqual(self.flat(f"-symbolize={mode}", self.binary, "p"), {"[prog]": "1"})

    def test_binary_path(self):
        in_spin(self.binary, path="/gone/server", recorded_id=self.id)
        for number, place in enumerate(["server", "gone/server", f"{self.id}/any", f"gone/server/{self.id}",
                                        f"{self.id[:2]}/{self.id[2:]}.debug", "gone/.debug/server.debug"]):
            copy = Path(f"store{number}", place)
            copy.parent.mkdir(parents=True)
            shutil.copy(self.binary, copy)
            self.assertEqual(self.flat("p", env={"PPROF_BINARY_PATH": f"none:store{number}"}), {"spin": "1"})
        shutil.copytree("store0", "pprof/binaries")
        self.assertEqual(self.flat("p"), {"spin": "1"})

    def test_buildid_flag(self):
        in_spin(self.binary, path="")
        shutil.copytree("made", f"pprof/binaries/{self.id}")
        self.assertEqual(self.flat(f"-buildid={self.id}", "p"), {"spin": "1"})

    def test_search_stays_in_its_folders(self):
        Path("pprof/binaries").mkdir(parents=True)
        for how in {"path": "/../../made/prog"}, {"path": "/prog", "recorded_id": "../../made"}:
            in_spin(self.binary, **how)
            self.assertEqual(self.flat("p"), {"[prog]": "1"})
            self.assertNotIn("binaries", self.warnings("p"))

    def test_a_fifo_is_not_opened(self):
        os.mkfifo("fifo")
        in_spin(self.binary, path="fifo")
        self.assertIn("not a regular file", self.warnings("p"))

    def test_another_build_is_refused(self):
        in_spin(self.binary, recorded_id="ab12cd34")
        self.refused("-top", self.binary, "p", saying=[self.id, "ab12cd34"])
        self.assertEqual(self.flat("p"), {"[prog]": "1"})
        self.assertRegex(self.warnings("p"), f"{self.id}.*ab12cd34")
        support.simple("named", {"main": 1}, build_id="ab12cd34")
        self.assertRegex(self.warnings(self.binary, "named"), f"not using.*{self.id}.*ab12cd34")

    @unittest.skipUnless(platform.machine() in ("x86_64", "aarch64"), "knows no other calls")
    def test_another_build_is_told_by_its_calls(self):
        spin, trampoline = functions(self.binary)["spin"], functions(self.binary)["main"][0]

        def record(name, before):
            recording = Recording.of(self.binary).with_vdso()
            for address, leaf in zip(native.return_addresses(self.binary), spin):
                recording.hit(address - before, leaf)
            for address in spin:  # interrupted by a signal, and by the kernel
                recording.hit(address, trampoline).hit(address, (1 << 63) + address)
            recording.save(name)

        record("p", 1)
        record("unadjusted", 0)
        expected = self.rows("p")
        self.assertLessEqual({"spin", "descend", "main"}, set(expected))
        self.assertNotIn("another build", self.warnings(self.binary, "p") + self.warnings("unadjusted"))
        other = build("other/prog", "-O0")
        self.assertRegex(self.warnings(other, "p"), "not using.*other/prog is of another build")
        self.assertEqual(self.rows(other, "p"), expected)

        shutil.copy(other, self.binary)
        self.assertEqual(set(self.rows("p")), {"[prog]"})
        self.assertIn("another build", self.warnings("p"))
        self.refused("-top", other, "p", saying=["another build"])
        self.assertIn(b"another build", self.cprof("-disasm=.", "p").stderr)
        self.assertNotEqual(set(self.rows("-symbolize=force", "p")), {"[prog]"})

    def test_a_damaged_compressed_section_is_a_warning(self):
        binary = build("prog", "-gz")
        in_spin(binary)
        whole = binary.read_bytes()
        info = int(re.search(r"\.debug_info +\w+ +\w+ (\w+)", tool("readelf", "-SW", binary))[1], 16)
        for at in (info + 8, info + 11, info + 15, info + 24, info + 100):  # its size, then its stream
            binary.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1:])
            self.assertIn("cannot read its debug information", self.warnings("p"))
            self.assertEqual(self.flat("p"), {"spin": "1"})

    def test_runs_share_a_binary(self):
        other = build("other/prog", "-O0", "-no-pie")
        for name, binary, function, count in (("a", self.binary, "spin", 1), ("b", other, "main", 20),
                                              ("c", self.binary, "descend", 300)):
            Recording.of(binary).hit(functions(binary)[function][0], count=count).save(name)
        self.assertEqual(self.flat("a", "b", "c"), {"spin": "1", "main": "20", "descend": "300"})
        compared = self.text("-compare", "-show_noise", "-diff_base=a", "-diff_base=b", "-diff_base=c", "a")
        self.assertLessEqual({"spin", "main", "descend"}, set(compared.split()))
        self.assertNotIn("[prog]", compared)

    def test_proto_can_be_read_elsewhere(self):
        Recording.of(self.binary).hit_each(own_addresses(self.binary)).save("p")
        expected = self.frames("p")
        Path("saved").write_bytes(self.data("-proto", "p"))
        self.assertEqual(self.frames("-symbolize=force", "saved"), expected)
        tool("strip", "--strip-debug", self.binary)
        self.assertEqual(self.frames("-symbolize=force", "saved"), expected, "less replaced more")
        self.binary.unlink()
        self.assertEqual(self.frames("saved"), expected)
        self.assertEqual(self.warnings("saved"), "")
        self.assertIn(f"Build ID: {self.id}\n", self.text("-top", "saved"))

    def test_force_adds_what_was_missing(self):
        in_spin(self.binary)
        Path("saved").write_bytes(self.data("-proto", "-symbolize=fastlocal", "p"))
        self.assertEqual(self.frames("saved"), [[("spin", "", 0)]])
        self.assertEqual(self.frames("-symbolize=force", "saved"),
                         addr2line(self.binary, functions(self.binary)["spin"][:1]))

    @unittest.skipUnless(ctypes.util.find_library("debuginfod"), "needs libdebuginfod1")
    @support.needs("dlopen")
    def test_debuginfod(self):
        in_spin(self.binary, path="/gone/server", recorded_id=self.id)
        split_debug(self.binary, f"served/buildid/{self.id}/debuginfo")
        shutil.copy(self.binary, f"served/buildid/{self.id}/executable")
        env = {"DEBUGINFOD_URLS": Path("served").resolve().as_uri()}
        # LeakSanitizer 14 crashes on the thread-local storage of libcurl's libraries.
        self.env["ASAN_OPTIONS"] = self.env.get("ASAN_OPTIONS", "") + ":intercept_tls_get_addr=0"
        self.assertEqual(self.flat("p", env=env), {"spin": "1"})
        self.assertIn("= spin\n", self.text("-disasm=spin", "p", env=env))
        self.assertEqual(self.flat("p"), {"[server]": "1"})

    def test_damage_is_a_warning(self):
        Recording.of(self.binary).hit_each(own_addresses(self.binary)).save("p")
        whole, samples = self.binary.read_bytes(), len(own_addresses(self.binary))
        for size in (4, 64, 1000, len(whole) // 2, len(whole) - 1):
            self.binary.write_bytes(whole[:size])
            self.assertIn("truncated or damaged", self.warnings("p"))
        self.binary.write_bytes(whole)
        info = int(re.search(r"\.debug_info +\w+ +\w+ (\w+)", tool("readelf", "-SW", self.binary))[1], 16)
        self.binary.write_bytes(whole[:info] + b"\xfe" * 64 + whole[info + 64:])
        self.assertIn("cannot read its debug information", self.warnings("p"))
        self.assertIn("spin", self.flat("p"))
        generator = random.Random(1)
        for _ in range(int(os.environ.get("CPROF_DAMAGE_ROUNDS", 60))):
            damaged = bytearray(whole)
            for _ in range(20):
                at = generator.choice([generator.randrange(4, 1024), generator.randrange(info, len(whole))])
                damaged[at] = generator.randrange(256)
            self.binary.write_bytes(damaged)
            self.assertIn(f" of {samples} total", self.text("-top", "p"))


if __name__ == "__main__":
    unittest.main()
