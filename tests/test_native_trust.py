"""Names from binaries are right, or else they are missing and cprof says why."""

import os
import shutil
import struct
import subprocess
import unittest
from pathlib import Path

import native
import support
from native import SOURCES, Recording, build, functions, needs_tools, own_addresses, tool

LAMBDAS = SOURCES / "lambdas.cc"


@support.needs("elfutils", "libiberty")
@needs_tools("g++")
class Dwarf(native.Case):
    def test_gccs_inlined_lambdas_keep_their_enclosing_function(self):
        binary = build("prog", sources=[LAMBDAS], compiler="g++")
        Recording.of(binary).hit_each(own_addresses(binary)).save("p")
        self.assertEqual(set(self.rows("p")), {
            "main", "main::{lambda#1}::operator()", "shop::run", "shop::total",
            "shop::total::{lambda#1}::operator()", "shop::total::{lambda#2}::operator()",
            "shop::(anonymous namespace)::Tax::operator()"})
        self.assertRegex(self.text("-top", "-lines", "p"), r"total::\{lambda#2\}::operator\(\) \S+:27 ")
        self.assertIn("shop::total(long)::{lambda#1}::operator()", self.rows("-symbolize=demangle=full", "p"))

    def check_package(self, version, packer):
        Path("other.cc").write_text("int first_unit(int x) { return x * 3; }\n")
        sources = "other.cc", LAMBDAS
        whole = build("whole", f"-gdwarf-{version}", sources=sources, compiler="g++")
        Recording.of(whole).hit_each(own_addresses(whole)).save("whole.p")
        tool("g++", "-O1", f"-gdwarf-{version}", "-gsplit-dwarf", "-c", *sources)
        split = build("split", sources=["other.o", "lambdas.o"], compiler="g++")
        Recording.of(split).hit_each(own_addresses(split)).save("p")
        tool(packer, "other.dwo", "lambdas.dwo", "-o", "split.dwp")
        os.remove("other.dwo")
        os.remove("lambdas.dwo")
        self.assertEqual(self.frames("p"), self.frames("whole.p"))
        self.assertEqual(self.warnings("p"), "")
        os.remove("split.dwp")
        self.assertIn(".dwp file are missing, and so are inlined frames", self.warnings("p"))

    @needs_tools("dwp")
    def test_a_package_of_dwarf_4(self):
        self.check_package(4, "dwp")

    @needs_tools("llvm-dwp")
    def test_a_package_of_dwarf_5(self):
        self.check_package(5, "llvm-dwp")


@support.needs("elfutils")
@needs_tools("go", "gcc")
class GoTable(native.Case):
    def stripped(self, *flags):
        """Builds a program, strips it, and returns the frames that its DWARF gave."""
        subprocess.run(["go", "build", *flags, "-o", "prog", SOURCES / "sum.go"], check=True,
                       env=os.environ | {"CC": "gcc", "CGO_ENABLED": "1"})
        Recording.of(Path("prog").resolve()).hit_each(functions("prog")["main.sum"]).save("p")
        frames = self.frames("p")
        self.assertIn(["main.square", "main.sum"], [[name for name, _, _ in each] for each in frames])
        tool("strip", "prog")
        return frames

    @needs_tools("ld.lld")
    def test_position_independent_and_linked_by_another_linker(self):
        for linker in "bfd", "lld":
            frames = self.stripped("-buildmode=pie", f"-ldflags=-linkmode=external -extldflags=-fuse-ld={linker}")
            self.assertEqual(self.frames("p"), frames)

    def test_a_field_that_has_moved_is_found_or_missed_aloud(self):
        frames = self.stripped()
        if ".go.module" not in tool("readelf", "-SW", "prog"):
            self.skipTest("needs Go 1.26")
        tool("objcopy", "--dump-section", ".go.module=module", "prog", os.devnull)
        program, module = Path("prog").read_bytes(), Path("module").read_bytes()
        three_more_fields = module[:38 * 8] + struct.pack("3Q", 1, 2, 3) + module[38 * 8:-3 * 8]
        Path("prog").write_bytes(program.replace(module, three_more_fields))
        self.assertEqual(self.frames("p"), frames)
        types = module[37 * 8:38 * 8]
        Path("prog").write_bytes(program.replace(module, module[:38 * 8] + types * (len(module) // 8 - 38)))
        self.assertEqual(set(self.rows("p")), {"[prog]"})
        self.assertIn("table of Go functions is not laid out", self.warnings("p"))


@support.needs("elfutils")
@needs_tools("gcc")
class Rebuilt(native.Case):
    def record(self, program_inode=None, library_inode=None):
        """A heap profile as gperftools writes one, a minute after the program was built."""
        self.binary = build("prog", "-no-pie")
        Path("libc.so").touch()
        Path("p").write_text(f"""heap profile: 1: 8 [1: 8] @ heapprofile
1: 8 [1: 8] @ {functions("prog")["spin"][2]:#x}

MAPPED_LIBRARIES:
00400000-00410000 r-xp 00000000 08:01 {program_inode or os.stat("prog").st_ino} {self.binary}
7f0000000000-7f0000001000 r-xp 00000000 08:01 {library_inode or os.stat("libc.so").st_ino} {self.folder}/libc.so
""")
        os.utime("prog", (1000, 1000))
        os.utime("p", (1060, 1060))

    def assert_refused(self):
        self.assertEqual(set(self.rows("p")), {"[prog (replaced)]"})
        self.assertIn("prog was rebuilt or replaced after the profile", self.warnings("p"))
        self.assertNotIn("spin", self.rows("p", env={"PPROF_BINARY_PATH": "."}))
        self.refused("-top", "./prog", "p", saying="was rebuilt or replaced")
        self.assertIn("spin", self.rows("-symbolize=force", "./prog", "p"))
        self.assertIn("spin", self.rows(shutil.copy("prog", "kept"), "p"))

    def test_the_recorded_file_is_used(self):
        self.record()
        self.assertIn("spin", self.rows("./prog", "p"))

    def test_a_newer_file_with_the_same_inode(self):
        self.record()
        os.utime("prog", (1120, 1120))
        self.assert_refused()

    def test_another_inode_on_the_same_machine(self):
        self.record(program_inode=1)
        self.assert_refused()

    def test_a_copy_on_another_machine_is_used(self):
        self.record(program_inode=1, library_inode=2)
        os.utime("prog", (1120, 1120))
        self.assertIn("spin", self.rows("./prog", "p"))


if __name__ == "__main__":
    unittest.main()
