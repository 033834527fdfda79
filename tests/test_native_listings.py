"""-disasm and -weblist."""

import html
import platform
import re
import shutil
import unittest
from pathlib import Path

import native
import support
from native import Recording, addr2line, build, functions, needs_tools, tool

INSTRUCTION = re.compile(r"^ *(\S+) +(\S+) +([0-9a-f]+): (.*?) *(?:;.*)?$", re.M)


def instructions(binary, function, *flags):
    """{address: text}, according to objdump."""
    text = tool("objdump", f"--disassemble={function}", "--no-show-raw-insn", *flags, binary)
    return {int(at, 16): " ".join(rest.split()) for at, rest in re.findall(r"^ +(\w+):\t(.*)", text, re.M)}


def routines(text):
    return re.findall(r"^ROUTINE =+ (.*)", text, re.M)


def cells(page, element):
    """The text of the cells of each row of this kind."""
    return [[html.unescape(cell) for cell in re.findall(r"<span.*?>(.*?)</span>", row)]
            for row in re.findall(rf'<{element} class="row.*', page)]


@support.needs("elfutils")
@needs_tools("gcc", "objdump")
class WithBinary(native.Case):
    def setUp(self):
        """Of 10 samples, 7 are in stir(), below two recursive calls; 3 are in main()."""
        super().setUp()
        self.binary = build("prog")
        descend, spin = instructions(self.binary, "descend"), list(instructions(self.binary, "spin"))
        self.recurse, self.call = (next(at for at, text in descend.items() if f"<{name}>" in text)
                                   for name in ("descend", "spin"))
        self.stir = next(at for at, stack in zip(spin, addr2line(self.binary, spin)) if len(stack) == 3)
        self.record(self.binary)

    def record(self, path, **how):
        main = functions(self.binary)["main"][0]
        recording = Recording.of(self.binary, path=path, **how).hit(main, count=3)
        recording.hit(main, self.recurse + 1, self.recurse + 1, self.call + 1, self.stir, count=7).save("p")

    def listed(self, *args, **how):
        rows = INSTRUCTION.findall(self.text(*args, "p", **how))
        return {int(at, 16): " ".join(text.split()) for _, _, at, text in rows}

    def test_instructions_are_objdumps(self):
        self.assertEqual(self.listed("-disasm=descend"), instructions(self.binary, "descend"))

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86 has two syntaxes")
    def test_intel_syntax(self):
        self.assertEqual(self.listed("-disasm=spin", "-intel_syntax"),
                         instructions(self.binary, "spin", "-Mintel"))

    def test_recursion_counts_once(self):
        text = self.text("-disasm=descend", "p")
        self.assertEqual(text.split("\n")[:3], ["Total: 10", "ROUTINE ======================== descend",
                                                "         0          7 (flat, cum) 70.00% of Total"])
        costs = {int(at, 16): (flat, cum) for flat, cum, at, _ in INSTRUCTION.findall(text) if cum != "."}
        self.assertEqual(costs, {self.recurse: (".", "7"), self.call: (".", "7")})
        self.assertIn("0 flat, 7 cum, 70.00%", self.text("-weblist=descend", "-output=/dev/stdout", "p"))

    def test_choosing_routines(self):
        self.assertEqual(routines(self.text("-disasm=.", "p")), ["descend", "main", "spin"])
        for address in (self.stir, self.stir + Recording.of(self.binary).bias):
            self.assertEqual(routines(self.text(f"-disasm={address:#x}", "p")), ["spin"])
        self.refused("-disasm=library_mix", "p", saying="library_mix")
        self.refused("-disasm=spin", "-ignore=stir", "p", saying="spin")

    def test_a_function_that_is_only_inlined(self):
        text = self.text("-disasm=stir$", "p")
        self.assertEqual(routines(text), ["spin"])
        self.assertIn(";stir program.c:10\n", text)
        self.assertIn(f"         7          7 {self.stir:10x}: ", text)

    def test_needs_the_right_binary(self):
        Path("p").write_bytes(self.data("-proto", "p"))
        recorded = native.build_id(self.binary)
        build("prog", "-O0")
        self.refused("-disasm=spin", "p", saying=[recorded, native.build_id(self.binary)])
        self.binary.unlink()
        self.refused("-disasm=spin", "p", saying=[str(self.binary), "No such file"])

    def test_a_path_is_never_an_option(self):
        for name in ("--version", "@prog"):
            shutil.copy(self.binary, name)
            self.record(name)
            self.assertEqual(self.listed("-disasm=spin"), instructions(self.binary, "spin"))

    def test_choosing_objdump(self):
        Path("kit").mkdir()
        Path("kit/objdump").write_text(f"#!/bin/sh\nprintf '  {self.stir:x}:\\tmock\\033\\n'\n")
        Path("kit/objdump").chmod(0o755)
        for flags, env in (["-tools=none:kit"], {}), ([], {"PPROF_TOOLS": "nm:/bin,objdump:kit"}):
            self.assertEqual(self.listed("-disasm=spin", *flags, env=env), {self.stir: r"mock\x1b"})
        self.refused("-disasm=spin", "p", env={"PATH": "none"}, saying="binutils")

    def test_weblist_puts_code_under_its_line(self):
        spin = instructions(self.binary, "spin")
        expected = [at for at, stack in zip(spin, addr2line(self.binary, spin)) if stack[0][0] == "stir"]
        page = self.text("-weblist=stir$", "-output=/dev/stdout", "p")
        (line,) = re.findall(r"<details><summary[^\n]*sink \* 31.*?</details>", page, re.S)
        self.assertEqual(cells(line, "summary"), [["7", "7", "10", "    sink = sink * 31 + value;"]])
        self.assertEqual([(row[0], int(row[2], 16)) for row in cells(line, "div")],
                         [("7" if at == self.stir else "", at) for at in expected])

    @needs_tools("clang", "llvm-objdump")
    @support.unless_emulated("objdump is not for the machine that cprof sees")
    def test_arm64_module(self):
        tool("clang", "--target=aarch64-linux-gnu", "-O1", "-c", native.SOURCES / "library.c", "-o", "arm.ko")
        Recording("arm.ko", 0x7000, 0x8000, bias=0x7000).hit(4).save("p")
        rows = INSTRUCTION.findall(self.text("-disasm=mix", "-intel_syntax", "p"))
        self.assertEqual([int(at, 16) for _, _, at, _ in rows], list(functions("arm.ko")["library_mix"][::4]))
        self.assertEqual((rows[1][0], rows[-1][3]), ("1", "ret"))


class WithoutBinary(support.Case):
    def page(self, pattern, profile):
        self.data(f"-weblist={pattern}", "-output=page.html", profile.save("p"))
        return Path("page.html").read_text()

    def test_source_alone(self):
        Path("a.c").write_text("one\n</span><script>two\nthree\n")
        profile = support.Profile().add(["<b>f(a.c:2)"], 5).add(["<b>f(a.c:9)"], 1).add(["g(gone.c:4)"], 9)
        page = self.page("<b>|g", profile)
        self.assertEqual([row for row in cells(page, "div") if row[0] != "flat"], [
            ["9ms", "9ms", "4", ""], ["", "", "1", "one"], ["5ms", "5ms", "2", "</span><script>two"],
            ["", "", "3", "three"], ["1ms", "1ms", "9", ""]])
        self.assertIn("No source", page)
        self.assertIn("too short", page)
        self.assertNotRegex(page, r"<script|<b>|src=|href=|url\(")

    def test_no_match(self):
        support.simple("p", {"f": 1})
        self.refused("-weblist=zzz", "-output=page.html", "p", saying="zzz")
        self.assertFalse(Path("page.html").exists())
        self.refused("-disasm=f", "p", saying="addresses")


if __name__ == "__main__":
    unittest.main()
