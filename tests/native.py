"""For tests of native code: compiles testdata/native, and makes profiles of the result."""

import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import support

SOURCES = support.TESTDATA / "native"
PROGRAM = (SOURCES / "program.c", SOURCES / "library.c")
LOAD_ADDRESS = 0x55550000_0000
PAGE = 0x1000


def needs_tools(*names):
    missing = [name for name in names if not shutil.which(name)]
    return unittest.skipIf(missing, f"needs {' '.join(missing)}")


def tool(*argv, stdin=""):
    return subprocess.run(list(map(str, argv)), input=stdin, capture_output=True, text=True,
                          env=os.environ | {"LC_ALL": "C", "DEBUGINFOD_URLS": ""},
                          check=True).stdout


def build(name, *flags, sources=PROGRAM, compiler="gcc"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    tool(compiler, "-O1", "-g", "-Wl,--build-id", *sources, *flags, "-o", name)
    return Path(name).resolve()


def build_id(binary):
    return re.search(r"Build ID: (\w+)", tool("readelf", "-n", binary))[1]


def functions(binary):
    """{symbol: range of addresses}, according to nm."""
    found = re.findall(r"^(\w+) (\w+) [TtW] (\S+)$", tool("nm", "-S", binary), re.M)
    return {name: range(int(at, 16), int(at, 16) + int(size, 16)) for at, size, name in found}


def own_addresses(binary):
    """Every byte of the functions that come from testdata/native."""
    own = re.compile(r"main|spin|descend|library_mix|_Z.*")
    return [at for name, code in functions(binary).items() if own.fullmatch(name) for at in code]


def addr2line(binary, addresses, *flags):
    """For each address, its (function, file, line) frames from the innermost on."""
    text = tool("addr2line", "-afi", *flags, "-e", binary, stdin="\n".join(map(hex, addresses)))
    return [[(name, file, int(line)) for name, file, line in re.findall(r"(.+)\n(.+):(\d+)", stack)]
            for stack in re.split(r"^0x\w+\n", text, flags=re.M)[1:]]


def return_addresses(binary, objdump="objdump"):
    """The address after each call instruction."""
    code = tool(objdump, "-d", "--no-show-raw-insn", binary)
    return [int(at, 16) for at in re.findall(r"\t(?:call|blr?)\b.*\n(?= *(\w+):)", code)]


class Recording(support.Profile):
    """A profile of addresses alone. `bias` turns the binary's own addresses into the profile's."""

    def __init__(self, path, start, limit, offset=0, bias=0, recorded_id=""):
        super().__init__("samples/count")
        self.bias = bias
        names = (5, self.string(str(path))), (6, self.string(recorded_id))
        mapping = support.encode((1, 1), (2, start), (3, limit), (4, offset), *names)
        self.fields = [field for field in self.fields if field[0] != 3] + [(3, mapping)]

    @classmethod
    def of(cls, binary, path=None, recorded_id=""):
        """With the binary's code mapped as the loader would map it."""
        headers = tool("readelf", "-lW", binary)
        code = re.search(r"LOAD +(\w+) (\w+) \w+ \w+ (\w+) R E", headers)
        offset, address, size = (int(number, 16) for number in code.groups())
        bias = 0 if "type is EXEC" in headers else LOAD_ADDRESS
        return cls(binary if path is None else path, bias + (address & -PAGE),
                   bias + (address + size + PAGE - 1 & -PAGE), offset & -PAGE, bias, recorded_id)

    def with_vdso(self):
        """With a second mapping, as the profile of a real process has."""
        return self.set(3, support.encode((1, 2), (2, 1 << 47), (3, (1 << 47) + PAGE),
                                          (5, self.string("[vdso]"))))

    def hit(self, *stack, count=1):
        return self.add([address + self.bias for address in stack], count)

    def hit_each(self, addresses):
        for address in addresses:
            self.hit(address)
        return self


class Case(support.Case):
    def frames(self, *args, **how):
        """For each location that -raw shows, its (function, file, line) frames."""
        raw = self.text("-raw", *args, **how)
        locations = raw[raw.index("Locations\n"):raw.index("Mappings\n")]
        return [[(name, file, int(line))
                 for name, file, line in re.findall(r" *(.+) (\S*):(\d+):\d+ s=.*", each)]
                for each in re.split(r"^ *\d+: 0x\w+ M=\d+", locations, flags=re.M)[1:]]

    def warnings(self, *args, **how):
        """The standard error of a -top that must succeed."""
        done = self.cprof("-top", *args, **how)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr.decode()
