"""What the tests share: running cprof, and writing and reading small profiles."""

import gzip
import os
import re
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TESTDATA = ROOT / "testdata"
CPROF = os.path.abspath(os.environ.get("CPROF", ROOT / "build" / "cprof"))
TIMEOUT = 120  # only so that a hang fails; sanitizers on a busy machine are slow

# A shell starts a background job with these ignored, and the programs under test would inherit that.
for number in signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


def needs(*features):
    """Skips a test if configure left out one of these optional libraries."""
    built = os.environ.get("CPROF_FEATURES")
    missing = [name for name in features if built is not None and name not in built.split()]
    return unittest.skipIf(missing, f"built without {' '.join(missing)}")


def unless_emulated(reason):
    """Skips a test if cprof runs under qemu-user, as .ci/cross/arm64 has it."""
    return unittest.skipIf("CPROF_EMULATED" in os.environ, reason)


def varint(number):
    number &= (1 << 64) - 1
    groups = [(number >> shift) & 0x7F for shift in range(0, max(number.bit_length(), 1), 7)]
    return bytes(group | 0x80 for group in groups[:-1]) + bytes(groups[-1:])


def encode(*fields):
    """A protobuf message from (number, value) pairs: an int, bytes, or a list of ints to pack."""
    data = bytearray()
    for number, value in fields:
        if isinstance(value, int):
            data += varint(number * 8) + varint(value)
        else:
            body = value if isinstance(value, bytes) else b"".join(map(varint, value))
            data += varint(number * 8 + 2) + varint(len(body)) + body
    return bytes(data)


class Profile:
    """Builds a profile.proto.

    A stack is a list of frames, or a string of them separated by spaces, with the root first. A
    frame is "name", "name(file:line)" or an int address; a tuple of frames, or "outer>inner" in a
    string, is one location with inlining. A label is text, a number or (number, unit).
    """

    def __init__(self, *types, seconds=0, period=1, binary="/bin/prog", build_id=""):
        types = types or ("cpu/milliseconds",)
        self.strings = {b"": 0}
        self.functions = {}
        self.locations = {}
        self.fields = [(1, self.value_type(name)) for name in types]
        self.fields += [(10, int(seconds * 1e9)), (11, self.value_type(types[-1])), (12, period)]
        names = (5, self.string(binary)), (6, self.string(build_id))
        self.fields.append((3, encode((1, 1), (2, 0x1000), (3, 1 << 40), *names, (7, 1))))

    def string(self, text):
        data = text if isinstance(text, bytes) else text.encode(errors="surrogateescape")
        return self.strings.setdefault(data, len(self.strings))

    def value_type(self, name):
        kind, unit = name.split("/")
        return encode((1, self.string(kind)), (2, self.string(unit)))

    def set(self, number, value):
        """Adds a field of the Profile message; text goes through the string table."""
        self.fields.append((number, self.string(value) if isinstance(value, str) else value))
        return self

    def line(self, frame):
        placed = re.fullmatch(r"(.*)\(([^()]*):(\d+)\)", frame, re.S)
        name, file, number = placed.groups() if placed else (frame, "", 0)
        if (name, file) not in self.functions:
            new = self.functions[name, file] = len(self.functions) + 1
            text = self.string(name)
            self.set(5, encode((1, new), (2, text), (3, text), (4, self.string(file))))
        return encode((1, self.functions[name, file]), (2, int(number)))

    def location(self, frame):
        if frame not in self.locations:
            new = self.locations[frame] = len(self.locations) + 1
            if isinstance(frame, int):
                rest = [(3, frame)]
            else:
                inlined = frame if isinstance(frame, tuple) else (frame,)
                rest = [(4, self.line(each)) for each in reversed(inlined)]
            self.set(4, encode((1, new), (2, 1), *rest))
        return self.locations[frame]

    def label(self, key, value):
        if isinstance(value, str):
            return encode((1, self.string(key)), (2, self.string(value)))
        number, unit = value if isinstance(value, tuple) else (value, "")
        return encode((1, self.string(key)), (3, number), (4, self.string(unit)))

    def add(self, stack, *values, **labels):
        if isinstance(stack, str):
            stack = [tuple(frame.split(">")) for frame in stack.split()]
        ids = [self.location(frame) for frame in reversed(stack)]
        tags = [(3, self.label(key, value)) for key, value in labels.items()]
        return self.set(2, encode((1, ids), (2, values), *tags))

    def encode(self):
        return encode(*self.fields, *[(6, text) for text in self.strings])

    def save(self, path):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(gzip.compress(self.encode(), 1, mtime=0))
        return str(path)


def simple(path, stacks, *types, **header):
    """Saves a profile of {stack: value or tuple of values}, and returns its path."""
    profile = Profile(*types, **header)
    for stack, values in stacks.items():
        profile.add(stack, *(values if isinstance(values, tuple) else (values,)))
    return profile.save(path)


TOP_ROW = re.compile(r" *(\S+) +\S+% +\S+% +(\S+) +\S+%  (.*?)( \((partial-)?inline\))?")


class Case(unittest.TestCase):
    """Each test runs in an empty directory of its own, which is also its HOME and TMPDIR."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        self.folder = Path(folder.name).resolve()
        os.chdir(self.folder)
        kept = re.compile(r"PATH|[A-Z]+SAN_OPTIONS|LD_LIBRARY_PATH")
        self.env = {name: value for name, value in os.environ.items() if kept.fullmatch(name)}
        self.env.update(HOME=str(self.folder), TMPDIR=str(self.folder), TZ="UTC")

    def cprof(self, *args, stdin=b"", env=None, **how):
        """Runs cprof and returns the finished process."""
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
        return subprocess.run([CPROF, *map(str, args)], input=stdin, env=self.env | (env or {}),
                              timeout=TIMEOUT, check=False, **how)

    def data(self, *args, **how):
        """The standard output of a run that must succeed."""
        done = self.cprof(*args, **how)
        self.assertEqual(done.returncode, 0, done.stderr.decode(errors="replace"))
        return done.stdout

    def text(self, *args, **how):
        return self.data(*args, **how).decode()

    def rows(self, *args, **how):
        """{name: (flat, cum)} from an untrimmed -top."""
        lines = self.text("-top", "-nodefraction=0", *args, **how).split("\n")
        found = filter(None, map(TOP_ROW.fullmatch, lines))
        return {row[3]: (row[1], row[2]) for row in found}

    def flat(self, *args, **how):
        """{name: flat} for the rows of -top whose flat is not 0."""
        return {name: flat for name, (flat, _) in self.rows(*args, **how).items() if flat != "0"}

    def refused(self, *args, saying, **how):
        """A run must exit with 2, print nothing, and give one line that holds all of `saying`."""
        done = self.cprof(*args, **how)
        message = done.stderr.decode()
        self.assertEqual((done.returncode, done.stdout or b""), (2, b""), message)
        self.assertEqual(message.count("\n"), 1, message)
        for words in [saying] if isinstance(saying, str) else saying:
            self.assertIn(words, message)
