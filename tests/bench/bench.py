"""Times cprof beside its fastest peer: every report, input format and front end, on inputs of several sizes.

Each figure is a median of wall times, the programs taking turns. A peer is found on the PATH, or by a variable
of its name in capitals: PPROF, GO, PERF, SAMPLY, JFR, NODE, JEPROF, PANICPARSE, INFERNO_FLAMEGRAPH or FLAMEGRAPH_PL,
INFERNO_COLLAPSE_PERF or STACKCOLLAPSE_PERF_PL. Without its peer a row times only cprof, and without its recorder
(cc and perf, go, java, node) it is left out.
"""

import argparse
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import table
from inputs import Input, Inputs, Unavailable
from jobs import Cost, Failure, Job, Meter
from rows import Row, Rows

MOST_TURNS = 30


def typical(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak for cost in costs))


def size_of(job: Job) -> int:
    """The bytes of its inputs."""
    paths = [Path(word) for word in job.command if isinstance(word, Input)]
    return sum(file.stat().st_size for path in paths for file in (path.iterdir() if path.is_dir() else [path]))


class Bench:
    def __init__(self, meter: Meter, budget: float, peers: str) -> None:
        self.meter, self.budget, self.peers = meter, budget, peers
        self.peer_costs: dict[Job, list[Cost]] = {}  # empty for one that failed
        self.failed = False

    def peer_cost(self, job: Job) -> list[Cost]:
        if job not in self.peer_costs:
            try:
                self.peer_costs[job] = [job.run(self.meter)]
            except Failure as cause:
                print(cause, file=sys.stderr)
                self.peer_costs[job] = []
        return self.peer_costs[job]

    def measure(self, row: Row) -> table.Result:
        """Takes turns until the budget is spent. A peer that needs more than that runs once for all of its rows."""
        row.ours.run(self.meter)  # This only brings the input into memory.
        wanted = [peer for peer in row.peers if self.peers == "all" or (self.peers == "quick" and not peer.slow)]
        peers = [peer for peer in wanted if self.peer_cost(peer.job)]
        peer = min(peers, key=lambda peer: typical(self.peer_costs[peer.job]), default=None)
        theirs = self.peer_costs[peer.job] if peer else []
        ours, start = [], time.perf_counter()
        while not ours or (time.perf_counter() - start < self.budget and len(ours) < 3 * MOST_TURNS):
            ours += [row.ours.run(self.meter) for _ in range(3)]
            if peer and len(theirs) < MOST_TURNS and sum(cost.seconds for cost in theirs) < 2 * self.budget:
                theirs.append(peer.job.run(self.meter))
        return table.Result(row.name, row.input, size_of(row.ours), typical(ours),
                            peer.name if peer else "", typical(theirs) if peer else None)

    def results(self, rows: Iterable[Row]) -> Iterator[table.Result]:
        """Prints each as it comes. A recorder may be missing, but cprof must not fail."""
        for row in rows:
            try:
                result = self.measure(row)
            except (Unavailable, Failure) as cause:
                print(f"{row.name}, {row.input}: {cause}", file=sys.stderr)
                self.failed |= isinstance(cause, Failure)
            else:
                print(table.line(result), flush=True)
                yield result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("profiles", nargs="*", type=Path, help="your own profiles, to time as well")
    parser.add_argument("--build", type=Path, required=True, help="the build directory")
    parser.add_argument("--only", default="", help="a pattern for the rows to run, as 'NAME INPUT'")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other inputs of the same shapes")
    parser.add_argument("--budget", type=float, default=0.5, help="seconds to spend repeating each row")
    parser.add_argument("--peers", choices=("none", "quick", "all"), default="quick",
                        help="all adds those that take many seconds, such as pprof for each report of a million samples")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="also write the tables to this file as Markdown")
    options = parser.parse_args()
    build = options.build.resolve()
    rows = Rows(Inputs(build, options.seed))
    sections = ((table.listing, rows.own(options.profiles)), (table.grid, rows.sizes()), (table.grid, rows.shapes()),
                (table.listing, rows.series()), (table.listing, rows.recordings()))
    tables = []
    print(table.HEADING)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Meter(build, Path(scratch)), options.budget, options.peers)
        for layout, section in sections:
            chosen = (row for row in section if re.search(options.only, f"{row.name} {row.input}"))
            if results := list(bench.results(chosen)):
                tables.append(layout(results))
    if options.markdown:
        options.markdown.write_text("\n".join(tables))
    return int(bench.failed)


if __name__ == "__main__":
    sys.exit(main())
