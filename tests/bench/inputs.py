"""The benchmark's files, each made when a row first needs it and then kept."""

import gzip
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import convert

PROGRAMS = Path(__file__).resolve().parent / "programs"
# The arguments of generate.c: functions, samples, depth, distinct labels.
SIZES = {"tiny": (300, 500, 12, 40), "usual": (8000, 100_000, 16, 40), "10x": (30_000, 1_000_000, 16, 40)}
SHAPES = {"deep": (8000, 2000, 1000, 40), "wide": (560_000, 500_000, 16, 40), "labels": (8000, 200_000, 16, 0)}
FLEET_SHAPE = (300, 100, 12, 40)


class Unavailable(Exception):
    """An input cannot be made, because a program is missing or has failed."""


def find_tool(name: str) -> str | None:
    """The program that a variable such as $INFERNO_FLAMEGRAPH names, or else the one on the PATH or in Go."""
    found = os.environ.get(name.upper().replace("-", "_").replace(".", "_"))
    if not found and name in ("pprof", "trace"):
        go = find_tool("go")
        return go and subprocess.run([go, "tool", "-n", name], capture_output=True, text=True).stdout.strip() or None
    return shutil.which(found or name)


def call(name: str, *arguments: str | Path, output: Path | None = None) -> None:
    program = name if os.path.isabs(name) else find_tool(name)
    if not program:
        raise Unavailable(f"{name} is not installed")
    with open(output or os.devnull, "wb") as file:
        child = subprocess.run([program, *arguments], stdout=file, stderr=subprocess.PIPE, text=True)
    if child.returncode:
        raise Unavailable(f"{name} failed: {' '.join(child.stderr.split())[:200]}")


@dataclass(frozen=True)
class Input:
    """A file or a folder. Asking for its path makes it."""
    path: Path
    make: Callable[[Path], object] = field(compare=False)

    def __fspath__(self) -> str:
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            draft = self.path.with_name(f"draft-{self.path.name}")
            self.make(draft)
            draft.replace(self.path)
        return str(self.path)


def write(path: Path, pieces: Iterable[str | bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(piece.encode() if isinstance(piece, str) else piece for piece in pieces)


class Inputs:
    def __init__(self, build: Path, seed: int) -> None:
        self.build, self.seed, self.folder = build, seed, build / "bench-inputs" / str(seed)

    def generate(self, shape: tuple[int, ...], run: int, path: Path) -> None:
        call(str(self.build / "tests/bench/generate"), *map(str, (*shape, self.seed * 100_000 + run)), output=path)

    def generated(self, name: str, run: int = 0) -> Input:
        return Input(self.folder / f"{name}-{run}.pb.gz", lambda path: self.generate((SIZES | SHAPES)[name], run, path))

    def series(self, name: str, shape: tuple[int, ...], runs: range) -> Input:
        def make(folder: Path) -> None:
            folder.mkdir(exist_ok=True)
            for run in runs:
                self.generate(shape, run, folder / f"run-{run}.pb.gz")

        return Input(self.folder / name, make)

    def converted(self, size: str, kind: str) -> Input:
        """The generated profile in another format."""
        def make(path: Path) -> None:
            if kind == "plain":
                path.write_bytes(gzip.decompress(Path(self.generated(size)).read_bytes()))
            elif kind in ("zstd", "lz4"):
                call(kind, "-c", Path(self.converted(size, "plain")), output=path)
            elif kind == "folded":
                call(str(self.build / "cprof"), "-folded", "-sample_index=0", Path(self.generated(size)), output=path)
            else:
                write(path, convert.FORMATS[kind](convert.stacks_of(Path(self.converted(size, "folded")))))

        return Input(self.folder / f"{size}.{kind.replace(' ', '-')}", make)

    def perf_data(self, unwinding: str) -> Input:
        pointers, rate = {"fp": ("-fno-omit-frame-pointer", "20000"), "dwarf": ("-fomit-frame-pointer", "2000")}[unwinding]
        program = Input(self.folder / f"sorter-{unwinding}",
                        lambda path: call("cc", "-O2", "-g", pointers, "-pthread", PROGRAMS / "sorter.c", "-o", path))
        return Input(self.folder / f"{unwinding}.data", lambda path: call(
            "perf", "record", "--no-buildid-cache", "-e", "cpu-clock", "-F", rate, "--call-graph", unwinding, "-o", path,
            Path(program), "10"))

    def perf_script(self) -> Input:
        return Input(self.folder / "fp.perf-script",
                     lambda path: call("perf", "script", "--no-inline", "-i", Path(self.perf_data("fp")), output=path))

    def go(self, kind: str) -> Input:
        program = Input(self.folder / "pipeline", lambda path: call("go", "build", "-o", path, PROGRAMS / "pipeline.go"))
        return Input(self.folder / f"go.{kind}", lambda path: call(os.fspath(program), kind, path))

    def jfr(self) -> Input:
        return Input(self.folder / "ledger.jfr", lambda path: call(
            "java", f"-XX:StartFlightRecording=filename={path},settings=profile,jdk.ExecutionSample#period=1ms",
            PROGRAMS / "Ledger.java", "20"))

    def node(self, kind: str) -> Input:
        def make(path: Path) -> None:
            if kind == "trace":
                flags = ["--trace-event-categories=v8,node.fs.sync", f"--trace-event-file-pattern={path}"]
            else:
                flags = [f"--{kind}-prof", f"--{kind}-prof-interval=64", f"--{kind}-prof-dir={path.parent}",
                         f"--{kind}-prof-name={path.name}"]
            call("node", *flags, PROGRAMS / "catalog.js", "200000")

        return Input(self.folder / f"node.{kind}", make)
