"""The benchmark's results as lines of text, and as Markdown."""

from collections.abc import Iterable
from dataclasses import dataclass

from jobs import Cost

COLUMNS = ("", "input", "input MB", "cprof ms", "MB", "peer", "peer ms", "MB", "ratio")
LAYOUT = "{:30} {:18} {:>8} {:>9} {:>6}  {:22} {:>8} {:>6} {:>7}"
HEADING = LAYOUT.format(*COLUMNS)


@dataclass(frozen=True)
class Result:
    name: str
    input: str
    size: int  # of the input, in bytes
    ours: Cost
    peer: str
    theirs: Cost | None


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}"


def figures(cost: Cost) -> tuple[str, str]:
    return figure(cost.seconds * 1e3), figure(cost.peak / 2**20)


def ratio(result: Result) -> str:
    return f"{figure(result.theirs.seconds / result.ours.seconds)}x" if result.theirs else ""


def cells(result: Result) -> tuple[str, ...]:
    """All columns but the first."""
    theirs = figures(result.theirs) if result.theirs else ("", "")
    return result.input, figure(result.size / 2**20), *figures(result.ours), result.peer, *theirs, ratio(result)


def line(result: Result) -> str:
    return LAYOUT.format(result.name, *cells(result)).rstrip()


def markdown(heading: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """The first cell of each row is its name, in which the flags are set as code."""
    def named(name: str, *rest: str) -> tuple[str, ...]:
        flags, comma, remark = name.replace(" of ", "` of ").partition(",")
        return f"`{flags}{'`' * ('`' not in flags)}{comma}{remark}" if name[0] == "-" else name.capitalize(), *rest

    heading = list(heading)
    rule = ["---" if title in ("", "input", "peer") else "--:" for title in heading]
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, rule, *(named(*row) for row in rows)))


def listing(results: list[Result]) -> str:
    """One row for each result."""
    return markdown(COLUMNS, ((result.name, *cells(result)) for result in results))


def grid(results: list[Result]) -> str:
    """One row for each name, and one column for each input."""
    def cell(result: Result | None) -> str:
        if not result:
            return ""
        return "{} ms, {} MB".format(*figures(result.ours)) + (f" ({ratio(result)})" if result.theirs else "")

    inputs = list(dict.fromkeys(result.input for result in results))
    rows: dict[str, dict[str, Result]] = {}
    for result in results:
        rows.setdefault(result.name, {})[result.input] = result
    return markdown(("", "peer", *inputs),
                    ((name, max(result.peer for result in row.values()), *(cell(row.get(column)) for column in inputs))
                     for name, row in rows.items()))
