"""Times cprof beside pprof: every report, input format and interface, on inputs of several sizes.

Each figure is the median wall time of whole processes, the two programs taking turns. pprof is
$PPROF, or else that of the `go` on the PATH; without one, only cprof is timed.
"""

import argparse
import contextlib
import functools
import gzip
import http.client
import json
import os
import re
import shutil
import statistics
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

# The arguments of generate.c: functions, samples, depth, distinct labels.
SIZES = {"tiny": (300, 500, 12, 40), "usual": (8000, 100_000, 16, 40), "10x": (30_000, 1_000_000, 16, 40)}
SHAPES = {"deep": (8000, 2000, 1000, 40), "wide": (560_000, 500_000, 16, 40), "labels": (8000, 200_000, 16, 0)}
ONE_FUNCTION = r"method7$"
PPROF_REPORTS = ["-top", "-top -lines", "-top -focus=pkg1 -ignore=pkg25", f"-list={ONE_FUNCTION}",
                 f"-peek={ONE_FUNCTION}", "-tree", "-dot", "-tags", "-traces", "-raw", "-callgrind", "-proto",
                 "-topproto"]
OWN_REPORTS = ["-top -packages", "-top -format=json", "-tree -call_tree", "-folded", "-flame", "-flamegraph", "-html",
               "-top -own", "-summary"]
SHAPE_REPORTS = ["-top", "-dot", "-tags", "-flamegraph"]
SHELL_SCRIPT = f"top\ntop -cum\ntop 20 pkg1\npeek {ONE_FUNCTION}\ntags\nlines=1\ntop\ntree 20\n".encode()
WEB_VIEWS = {"flame": ("/ui/api/flame", "/ui/flamegraph"), "top": ("/ui/api/top", "/ui/top")}


@dataclass
class Row:
    name: str
    input: str
    ours: Callable[[], float]
    theirs: Callable[[], float] | None


def run(command: list[str], stdin: bytes = b"") -> float:
    start = time.perf_counter()
    child = subprocess.run(command, input=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False)
    seconds = time.perf_counter() - start
    if child.returncode not in (0, 1):
        raise SystemExit(f"failed: {' '.join(command)}")
    return seconds


def connect(port: int) -> http.client.HTTPConnection:
    """pprof prints its address a moment before it listens."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
    for _ in range(200):
        with contextlib.suppress(ConnectionRefusedError):
            connection.connect()
            break
        time.sleep(0.05)
    return connection


def refocus(program: str, profile: str, path: str) -> float:
    """The time to serve one view with a new focus, once the server is up."""
    command = [program, "-http=127.0.0.1:", "-no_browser", profile]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        assert server.stdout
        try:
            address = next(found for line in server.stdout if (found := re.search(rb"127.0.0.1:(\d+)", line)))
            connection = connect(int(address[1]))
            times = []
            for focus in ("pkg1", "pkg2", "pkg3"):
                start = time.perf_counter()
                connection.request("GET", f"{path}?f={focus}")
                response = connection.getresponse()
                response.read()
                times.append(time.perf_counter() - start)
                assert response.status == 200, path
        finally:
            server.terminate()
    return statistics.median(times)


def stacks_of(folded: Path) -> Iterator[tuple[list[str], int]]:
    with folded.open() as lines:
        for line in lines:
            stack, _, value = line.rpartition(" ")
            yield stack.split(";"), int(value)


def address_of(name: str) -> int:
    return 0x400000 + 256 * int(name.rpartition("method")[2])


def as_perf_script(folded: Path) -> bytes:
    return "".join(f"service 77/78 [001] 5.000001: {count} cpu-clock:\n"
                   + "".join(f"\t{address_of(name):x} {name}+0x10 (/srv/service)\n" for name in reversed(stack)) + "\n"
                   for stack, count in stacks_of(folded)).encode()


def as_heap_text(folded: Path) -> bytes:
    lines = (f"{n}: {n * 512} [{n}: {n * 512}] @ " + " ".join(hex(address_of(name)) for name in reversed(stack))
             for stack, n in stacks_of(folded))
    return "\n".join(["heap profile: 1: 1 [1: 1] @ heap_v2/524288", *lines, ""]).encode()


def as_gperftools_cpu(folded: Path) -> bytes:
    words = [0, 3, 0, 10000, 0]
    for stack, count in stacks_of(folded):
        words += [count, len(stack), *map(address_of, reversed(stack))]
    return struct.pack(f"<{len(words) + 3}Q", *words, 0, 1, 0)


def as_cpuprofile(folded: Path) -> bytes:
    def node(name: str) -> dict:
        nodes.append({"id": len(nodes) + 1, "callFrame": {"functionName": name, "url": "a.js", "lineNumber": 1},
                      "children": []})
        return nodes[-1]

    nodes: list[dict] = []
    children: dict[tuple[int, str], dict] = {}
    root, samples = node("(root)"), []
    for stack, _ in stacks_of(folded):
        at = root
        for name in stack[:8]:
            if (at["id"], name) not in children:
                children[at["id"], name] = node(name)
                at["children"].append(len(nodes))
            at = children[at["id"], name]
        samples.append(at["id"])
    return json.dumps({"nodes": nodes, "startTime": 0, "endTime": 1000 * len(samples), "samples": samples,
                       "timeDeltas": [1000] * len(samples)}).encode()


class Bench:
    def __init__(self, build: Path, pprof: str | None, seed: int) -> None:
        self.cprof, self.pprof, self.seed = str(build / "cprof"), pprof, seed
        self.generator = build / "tests/bench/generate"
        self.folder = build / "bench-inputs" / str(seed)

    def cached(self, name: str, make: Callable[[], bytes]) -> str:
        path = self.folder / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_name("draft").write_bytes(make())
            path.with_name("draft").replace(path)
        return str(path)

    def generated(self, name: str, shape: tuple[int, ...], run_number: int = 0) -> str:
        command = [self.generator, *map(str, shape), str(self.seed * 100_000 + run_number)]
        return self.cached(f"{name}-{run_number}.pb.gz", lambda: subprocess.check_output(command))

    def converted(self, size: str, kind: str) -> str:
        def filtered(*command: str) -> bytes:
            return subprocess.run(command, input=plain(), stdout=subprocess.PIPE, check=True).stdout

        def plain() -> bytes:
            return gzip.decompress(Path(self.generated(size, SIZES[size])).read_bytes())

        def folded() -> Path:
            return Path(self.converted(size, "folded"))

        makers = {"plain": plain, "zstd": lambda: filtered("zstd", "-c"), "lz4": lambda: filtered("lz4", "-c"),
                  "folded": lambda: filtered(self.cprof, "-folded", "-sample_index=0", "-"),
                  "perf script": lambda: as_perf_script(folded()), "heap text": lambda: as_heap_text(folded()),
                  "gperftools": lambda: as_gperftools_cpu(folded()), "V8": lambda: as_cpuprofile(folded())}
        return self.cached(f"{size}.{kind.replace(' ', '-')}", makers[kind])

    def row(self, name: str, label: str, arguments: Callable[[], list[str]], both: bool, stdin: bytes = b"") -> Row:
        def timer(program: str) -> Callable[[], float]:
            return lambda: run([program, *arguments()], stdin)

        return Row(name, label, timer(self.cprof), timer(self.pprof) if both and self.pprof else None)

    def report_rows(self, label: str, profile: Callable[[], str], reports: list[str]) -> Iterator[Row]:
        for flags in reports:
            yield self.row(flags, label, lambda flags=flags: [*flags.split(), profile()], flags not in OWN_REPORTS)

    def size_rows(self, size: str) -> Iterator[Row]:
        profile, other = (functools.partial(self.generated, size, SIZES[size], number) for number in (0, 1))
        yield from self.report_rows(size, profile, PPROF_REPORTS + OWN_REPORTS)
        diff = self.row("-top -diff_base", size, lambda: ["-top", "-diff_base", other(), profile()], True)
        yield diff
        yield Row("-compare", size, lambda: run([self.cprof, "-compare", other(), profile()]), diff.theirs)
        yield self.row("shell, 7 reports", size, lambda: [profile()], True, SHELL_SCRIPT)
        for view, (ours, theirs) in WEB_VIEWS.items():
            yield Row(f"web, {view}", size, lambda path=ours: refocus(self.cprof, profile(), path),
                      (lambda path=theirs: refocus(self.pprof, profile(), path)) if self.pprof else None)
        for kind in ("plain", "heap text", "gperftools", "zstd", "lz4", "folded", "perf script", "V8"):
            yield self.row(f"-top of {kind}", size, lambda kind=kind: ["-top", self.converted(size, kind)],
                           kind in ("plain", "heap text", "gperftools"))

    def rows(self, own_profiles: list[str]) -> Iterator[Row]:
        for path in own_profiles:
            general = [flags for flags in PPROF_REPORTS + OWN_REPORTS if not re.search("pkg|method", flags)]
            yield from self.report_rows(Path(path).name, lambda path=path: path, general)
        for size in SIZES:
            yield from self.size_rows(size)
        for name, shape in SHAPES.items():
            yield from self.report_rows(name, functools.partial(self.generated, name, shape), SHAPE_REPORTS)
        fleet = functools.cache(lambda: [self.generated("fleet/run", (300, 100, 12, 40), n) for n in range(10_000)])
        for flag in ("-top", "-proto", "-trend", "-breakdown=source"):
            yield self.row(flag, "10,000 files", lambda flag=flag: [flag, *fleet()], flag in PPROF_REPORTS)


def measure(row: Row, budget: float) -> tuple[float, float | None]:
    """Takes turns until the budget is spent. The first run only warms up and makes the input."""
    row.ours()
    ours, theirs, start = [], [], time.perf_counter()
    while not ours or (time.perf_counter() - start < budget and len(ours) < 30):
        if row.theirs:
            theirs.append(row.theirs())
        ours += [row.ours() for _ in range(3)]
    return statistics.median(ours), statistics.median(theirs) if theirs else None


def find_pprof() -> str | None:
    if os.environ.get("PPROF") or not shutil.which("go"):
        return os.environ.get("PPROF")
    return subprocess.check_output(["go", "tool", "-n", "pprof"], text=True).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="*", help="your own profiles, to time as well")
    parser.add_argument("--build", type=Path, required=True, help="the build directory")
    parser.add_argument("--only", default="", help="a pattern for the rows to run, as 'NAME INPUT'")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other inputs of the same shapes")
    parser.add_argument("--budget", type=float, default=1, help="seconds to spend repeating each row")
    options = parser.parse_args()
    bench = Bench(options.build.resolve(), find_pprof(), options.seed)
    print(f"{'':32} {'input':14} {'cprof ms':>9} {'pprof ms':>9} {'ratio':>7}")
    for row in bench.rows(options.profiles):
        if re.search(options.only, f"{row.name} {row.input}"):
            ours, theirs = measure(row, options.budget)
            beside = f" {theirs * 1e3:9.0f} {theirs / ours:6.1f}x" if theirs else ""
            print(f"{row.name:32} {row.input:14} {ours * 1e3:9.1f}{beside}", flush=True)


if __name__ == "__main__":
    main()
