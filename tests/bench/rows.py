"""The benchmark's rows: what cprof is asked, and which other programs can answer the same."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inputs import FLEET_SHAPE, SHAPES, SIZES, Input, Inputs, find_tool
from jobs import Job, Picture, Process, Request

ONE_FUNCTION = "method7$"
PPROF_REPORTS = ["-top", "-top -lines", "-top -focus=pkg1 -ignore=pkg25", f"-list={ONE_FUNCTION}", f"-peek={ONE_FUNCTION}",
                 "-tree", "-dot", "-dot -call_tree", "-tags", "-traces", "-raw", "-comments", "-callgrind", "-proto",
                 "-topproto"]
# pprof lacks these reports. Each stands beside the nearest that it has, where -http is its flame graph.
OWN_REPORTS = {"-top -packages": "-top", "-top -format=json": "-top", "-top -own": "-top", "-summary": "-top",
               "-breakdown=route": "-top", "-tree -call_tree": "-tree", "-folded": "-raw", "-flame": "-http",
               "-flamegraph": "-http", "-html": "-http"}
SHAPE_REPORTS = ["-top", "-dot", "-tags", "-folded", "-flamegraph"]
SHELL_SCRIPT = f"top\ntop -cum\ntop 20 pkg1\npeek {ONE_FUNCTION}\ntags\nlines=1\ntop\ntree 20\n".encode()
# The server's views, and pprof's nearest. The call graph is left out, because its time is Graphviz's.
TOP_PAGE = "top?f=pkg{}"
WEB_VIEWS = {"flame graph": ("flame?f=pkg{}", "flamegraph?f=pkg{}"), "top": (TOP_PAGE, TOP_PAGE),
             "peek": ("calls?p=Type{}[)]", "peek?f=Type{}[)]"), "source": ("source?p=Type{}[)]", "source?f=Type{}[)]"),
             "search": ("search?q=pkg{}", TOP_PAGE), "tags": ("tags?f=pkg{}", TOP_PAGE),
             "summary": ("summary?f=pkg{}", TOP_PAGE), "breakdown": ("breakdown?p=route&f=pkg{}", TOP_PAGE)}
FIRST_PICTURE = (b"", b"? keys")
PARSE_JSON = "JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8'))"


@dataclass(frozen=True)
class Peer:
    name: str
    job: Job
    slow: bool = False  # it takes many seconds, and runs only on request


@dataclass(frozen=True)
class Row:
    name: str
    input: str
    ours: Job
    peers: list[Peer]


tool = functools.cache(find_tool)


def peer(program: str, *arguments: str | Input, name: str = "", slow: bool = False, stdin: bytes = b"") -> list[Peer]:
    """A list of one peer, or of none if it is not installed."""
    path = tool(program)
    return [Peer(name or program, Process((path, *arguments), stdin), slow)] if path else []


def pprof_server(*arguments: str | Input, paths: tuple[str, ...], slow: bool, from_start: bool = False) -> list[Peer]:
    path, name = tool("pprof"), f"pprof's /{paths[0].split('/')[-1].partition('?')[0]}"
    return [Peer(name, Request((path, *arguments), paths, from_start), slow)] if path else []


def refocused(view: str) -> tuple[str, ...]:
    """Each request differs, so that no server answers from memory."""
    return tuple(f"/ui/{view.format(number)}" for number in (1, 2, 3))


def nearest_in_pprof(flags: str, profile: Input, slow: bool) -> list[Peer]:
    nearest = OWN_REPORTS.get(flags, flags)
    if nearest == "-http":
        return pprof_server(profile, paths=("/ui/flamegraph",), slow=slow, from_start=True)
    name = "pprof" if nearest == flags else f"pprof {nearest}"
    return peer("pprof", *nearest.split(), profile, name=name, slow=slow and nearest != "-top")


def flame_graph_tools(folded: Input, slow: bool) -> list[Peer]:
    return peer("inferno-flamegraph", folded) or peer("flamegraph.pl", folded, slow=slow)


def collapsing_tools(text: Input, slow: bool) -> list[Peer]:
    return peer("inferno-collapse-perf", text) or peer("stackcollapse-perf.pl", text, slow=slow)


def json_parse(text: Input) -> list[Peer]:
    """Any tool in JavaScript has to do at least this."""
    return peer("node", "--max-old-space-size=8192", "-e", PARSE_JSON, text, name="JSON.parse")


class Rows:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.cprof = inputs, str(inputs.build / "cprof")

    def ours(self, flags: str, *sources: str | Input) -> Process:
        return Process((self.cprof, *flags.split(), *sources))

    def reports(self, label: str, profile: Input, reports: list[str], slow: bool) -> Iterator[Row]:
        for flags in reports:
            yield Row(flags, label, self.ours(flags, profile), nearest_in_pprof(flags, profile, slow))

    def comparisons(self, size: str, slow: bool) -> Iterator[Row]:
        new, old = self.inputs.generated(size), self.inputs.generated(size, 1)
        diff = ("-diff_base", old, new)
        peers = peer("pprof", "-top", *diff, name="pprof -diff_base", slow=slow)
        yield Row("-top -diff_base", size, self.ours("-top", *diff), peers)
        yield Row("-compare", size, self.ours("-compare", old, new), peers)
        yield Row("server, compare", size, Request((self.cprof, *diff), refocused("api/compare?f=pkg{}")),
                  pprof_server(*diff, paths=refocused(TOP_PAGE), slow=slow))

    def front_ends(self, size: str, slow: bool) -> Iterator[Row]:
        profile = self.inputs.generated(size)
        yield Row("-top -watch, a round", size, Process(self.ours("-top -watch=1ms -rounds=5", profile).command, rounds=5),
                  nearest_in_pprof("-top", profile, slow))
        yield Row("shell, 7 reports", size, Process((self.cprof, profile), SHELL_SCRIPT),
                  peer("pprof", profile, stdin=SHELL_SCRIPT, slow=slow))
        terminal, first_page = (self.cprof, "-tui", profile), nearest_in_pprof("-flame", profile, slow)
        yield Row("terminal, first picture", size, Picture(terminal, (FIRST_PICTURE,)), first_page)
        yield Row("terminal, top", size, Picture(terminal, (FIRST_PICTURE, (b"2", b"callee"))),
                  pprof_server(profile, paths=refocused(TOP_PAGE), slow=slow))
        yield Row("server, first flame graph", size, Request((self.cprof, profile), ("/ui/api/flame",), True), first_page)
        for name, (ours, theirs) in WEB_VIEWS.items():
            yield Row(f"server, {name}", size, Request((self.cprof, profile), refocused(f"api/{ours}")),
                      pprof_server(profile, paths=refocused(theirs), slow=slow))

    def formats(self, size: str, slow: bool) -> Iterator[Row]:
        def row(flags: str, kind: str, peers: list[Peer]) -> Row:
            return Row(f"{flags} of {kind}", size, self.ours(flags, file(kind)), peers)

        file = functools.partial(self.inputs.converted, size)
        for kind in ("plain", "zstd", "lz4"):
            yield row("-top", kind, peer("pprof", "-top", file("plain"), name="pprof, of plain", slow=slow))
        for kind in ("heap text", "gperftools", "contention text", "thread text", "Java heap text"):
            yield row("-top", kind, peer("pprof", "-top", file(kind), slow=slow and kind not in ("heap text", "gperftools")))
        yield row("-top", "jemalloc", peer("jeprof", "--text", self.cprof, file("jemalloc"), slow=size != "tiny"))
        for flags, kind in ("-top", "folded"), ("-flamegraph", "folded"), ("-flamegraph", "folded diff"):
            yield row(flags, kind, flame_graph_tools(file(kind), slow))
        for flags in "-top", "-folded":
            yield row(flags, "perf script", collapsing_tools(file("perf script"), slow))
        for kind in ("V8", "V8 heap", "speedscope", "trace events"):
            yield row("-top", kind, json_parse(file(kind)))

    def sizes(self) -> Iterator[Row]:
        for size in SIZES:
            slow = size == "10x"
            yield from self.reports(size, self.inputs.generated(size), [*PPROF_REPORTS, *OWN_REPORTS], slow)
            yield from self.comparisons(size, slow)
            yield from self.front_ends(size, slow)
            yield from self.formats(size, slow)

    def shapes(self) -> Iterator[Row]:
        for name in SHAPES:
            yield from self.reports(name, self.inputs.generated(name), SHAPE_REPORTS, name != "deep")

    def series(self) -> Iterator[Row]:
        """pprof takes no folder, so a shell lists the files for it."""
        def pprof(name: str, script: str, *folders: Input) -> list[Peer]:
            return peer("sh", "-c", script, tool("pprof"), *folders, name=name) if tool("pprof") else []

        fleet = self.inputs.series("fleet", FLEET_SHAPE, range(10_000))
        for flags in ("-top", "-proto", "-trend", "-breakdown=source"):
            yield Row(flags, "10,000 files", self.ours(flags, fleet), pprof("pprof -proto", 'exec "$0" -proto "$1"/*', fleet))
        old, new = (self.inputs.series(side, (3000, 5000, 16, 40), range(first, first + 40))
                    for side, first in (("old", 0), ("new", 40)))
        peers = pprof("pprof -diff_base", 'exec "$0" -top $(printf -- "-diff_base=%s " "$1"/*) "$2"/*', old, new)
        yield Row("-top -diff_base", "40 runs a side", self.ours("-top -diff_base", old, new), peers)
        yield Row("-compare", "40 runs a side", self.ours("-compare", old, new), peers)

    def recordings(self) -> Iterator[Row]:
        def row(flags: str, label: str, file: Input, peers: list[Peer]) -> Row:
            return Row(flags, label, self.ours(flags, file), peers)

        inputs = self.inputs
        for unwinding in ("fp", "dwarf"):
            data, label = inputs.perf_data(unwinding), f"perf.data, {unwinding}"
            readers = (peer("samply", "import", "--save-only", "-o", "samply.json", data)
                       + peer("perf", "report", "--stdio", "--no-inline", "-g", "none", "-i", data, name="perf report"))
            for flags in ("-top", "-flamegraph", "-top -time=2s:5s", "-trend"):
                yield row(flags, label, data, readers)
        data = inputs.perf_data("fp")
        annotate = peer("perf", "annotate", "--stdio", "-s", "sort_words", "-i", data, name="perf annotate")
        for flags in ("-list=sort_words", "-disasm=sort_words", "-weblist=sort_words -output=list.html"):
            yield Row(flags.split()[0], "perf.data, fp", self.ours(flags, data), annotate)
        for view in ("timeline", "trend"):
            paths = tuple(f"/ui/api/{view}?f={name}" for name in ("parse", "check", "plan"))
            yield Row(f"server, {view}", "perf.data, fp", Request((self.cprof, data), paths), [])
        yield row("-folded", "perf script", inputs.perf_script(), collapsing_tools(inputs.perf_script(), False))
        yield row("-top -sample_index=sync", "Go trace", inputs.go("trace"),
                  peer("trace", "-pprof=sync", inputs.go("trace"), name="go tool trace"))
        yield row("-top", "goroutine dump", inputs.go("dump"), peer("panicparse", "-rebase=false", "-parse=false", inputs.go("dump")))
        for kind in ("goroutine", "heap"):
            yield row("-top", f"Go {kind} text", inputs.go(kind), peer("pprof", "-top", inputs.go(kind)))
        yield row("-top", "JFR", inputs.jfr(), peer("jfr", "print", "--events", "ExecutionSample", inputs.jfr(), name="jfr print"))
        for kind, label in ("cpu", "Node.js CPU"), ("heap", "Node.js heap"), ("trace", "Node.js trace"):
            yield row("-top", label, inputs.node(kind), json_parse(inputs.node(kind)))

    def own(self, profiles: list[Path]) -> Iterator[Row]:
        general = [flags for flags in (*PPROF_REPORTS, *OWN_REPORTS) if not re.search("pkg|method|route", flags)]
        for path in profiles:
            yield from self.reports(path.name, Input(path.resolve(strict=True), Path.touch), general, False)
