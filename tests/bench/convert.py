"""Writes the stacks of a generated profile in the other formats, piece by piece."""

import functools
import json
import os
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

Stacks = Iterable[tuple[list[str], int]]  # the names from the root, and a count
MEMORY_MAP = "00400000-10000000 r-xp 00000000 00:00 0 /srv/service\n"
# The formats that hold a tree take a hundred bytes for each branch. Deeper stacks would outgrow Node's strings.
TREE_DEPTH = 8


def stacks_of(folded: Path) -> Stacks:
    with folded.open() as lines:
        for line in lines:
            stack, _, value = line.rpartition(" ")
            yield stack.split(";"), int(value)


@functools.cache
def address_of(name: str) -> int:
    return 0x400000 + 256 * int(name.rpartition("method")[2])


def addresses(stack: list[str]) -> str:
    return " ".join(map(hex, map(address_of, reversed(stack))))


def folded_diff(stacks: Stacks) -> Iterator[str]:
    for number, (stack, count) in enumerate(stacks):
        yield f"{';'.join(stack)} {count} {(count + number) % 5}\n"


def perf_script(stacks: Stacks) -> Iterator[str]:
    for stack, count in stacks:
        frames = "".join(f"\t{address_of(name):x} {name}+0x10 (/srv/service)\n" for name in reversed(stack))
        yield f"service 77/78 [001] 5.000001: {count} cpu-clock:\n{frames}\n"


def heap_text(stacks: Stacks) -> Iterator[str]:
    yield "heap profile: 1: 1 [1: 1] @ heap_v2/524288\n"
    yield from (f"{n}: {n * 512} [{n}: {n * 512}] @ {addresses(stack)}\n" for stack, n in stacks)


def contention_text(stacks: Stacks) -> Iterator[str]:
    yield "--- contention:\ncycles/second=2000000000\n"
    yield from (f"{n * 9000} {n} @ {addresses(stack)}\n" for stack, n in stacks)


def thread_text(stacks: Stacks) -> Iterator[str]:
    yield "--- threadz 1 ---\n"
    for number, (stack, _) in enumerate(stacks):
        yield f"--- Thread {number:x} (name: worker/{number}) stack: ---\n  PC: {addresses(stack)}\n"
    yield f"--- Memory map: ---\n{MEMORY_MAP}"


def java_heap_text(stacks: Stacks) -> Iterator[str]:
    yield "--- heapz 1 ---\nformat = java\nresolution = bytes\n"
    names: set[str] = set()
    for stack, n in stacks:
        names.update(stack)
        yield f"{n * 512} {n} @ {addresses(stack)}\n"
    yield from (f"{address_of(name):#x} {name} (Service.java:1)\n" for name in sorted(names))


def jemalloc(stacks: Stacks) -> Iterator[str]:
    yield "heap_v2/524288\n  t*: 1: 1 [0: 0]\n"
    yield from (f"@ {addresses(stack)}\n  t*: {n}: {n * 512} [0: 0]\n" for stack, n in stacks)
    yield f"\nMAPPED_LIBRARIES:\n{MEMORY_MAP}"


def gperftools(stacks: Stacks) -> Iterator[bytes]:
    yield struct.pack("<5Q", 0, 3, 0, 10000, 0)
    for stack, count in stacks:
        yield struct.pack(f"<{len(stack) + 2}Q", count, len(stack), *map(address_of, reversed(stack)))
    yield struct.pack("<3Q", 0, 1, 0)


def call_tree(stacks: Stacks) -> tuple[list[tuple[str, dict[str, int]]], list[int]]:
    """Each node's name and children, and the node of each sample. Nodes are numbered from 1."""
    nodes: list[tuple[str, dict[str, int]]] = [("(root)", {})]
    samples = []
    for stack, _ in stacks:
        at = 1
        for name in stack[:TREE_DEPTH]:
            at = nodes[at - 1][1].setdefault(name, len(nodes) + 1)
            if at > len(nodes):
                nodes.append((name, {}))
        samples.append(at)
    return nodes, samples


def call_frame(name: str) -> str:
    return f'"callFrame":{{"functionName":"{name}","url":"a.js","lineNumber":1}}'


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def v8_cpu(stacks: Stacks) -> Iterator[str]:
    nodes, samples = call_tree(stacks)
    yield '{"nodes":['
    for number, (name, children) in enumerate(nodes, 1):
        yield f'{"," * (number > 1)}{{"id":{number},{call_frame(name)},"children":{compact([*children.values()])}}}'
    yield f'],"startTime":0,"endTime":{1000 * len(samples)},"samples":{compact(samples)},'
    yield f'"timeDeltas":{compact([1000] * len(samples))}}}'


def v8_heap(stacks: Stacks) -> Iterator[str]:
    def node(number: int) -> str:
        name, children = nodes[number - 1]
        return (f'{{{call_frame(name)},"selfSize":{512 * (number in holders)},"id":{number},'
                f'"children":[{",".join(map(node, children.values()))}]}}')

    nodes, samples = call_tree(stacks)
    holders = set(samples)
    yield f'{{"head":{node(1)},"samples":['
    yield ",".join(f'{{"size":512,"nodeId":{number},"ordinal":{order}}}' for order, number in enumerate(samples))
    yield "]}"


def speedscope(stacks: Stacks) -> Iterator[str]:
    frames: dict[str, int] = {}
    weights: list[int] = []
    yield '{"profiles":[{"type":"sampled","name":"main","unit":"milliseconds","startValue":0,"samples":['
    for stack, count in stacks:
        yield "," * bool(weights) + compact([frames.setdefault(name, len(frames)) for name in stack])
        weights.append(count)
    yield f'],"weights":{compact(weights)}}}],"shared":{compact({"frames": [{"name": name} for name in frames]})}}}'


def trace_events(stacks: Stacks) -> Iterator[str]:
    """A call lasts for as long as one stack after another has it."""
    calls: list[tuple[str, int]] = []
    time = 0

    def end_calls(depth: int) -> Iterator[str]:
        while len(calls) > depth:
            name, start = calls.pop()
            yield f',\n{{"pid":1,"tid":1,"ph":"X","ts":{start},"dur":{time - start},"name":"{name}"}}'

    yield '{"traceEvents":[{"pid":1,"tid":1,"ph":"M","name":"thread_name","args":{"name":"main"}}'
    for stack, count in stacks:
        shared = len(os.path.commonprefix([[name for name, _ in calls], stack]))
        yield from end_calls(shared)
        calls += [(name, time) for name in stack[shared:TREE_DEPTH]]
        time += count
    yield from end_calls(0)
    yield "]}"


FORMATS = {"folded diff": folded_diff, "perf script": perf_script, "heap text": heap_text,
           "contention text": contention_text, "thread text": thread_text, "Java heap text": java_heap_text,
           "jemalloc": jemalloc, "gperftools": gperftools, "V8": v8_cpu, "V8 heap": v8_heap, "speedscope": speedscope,
           "trace events": trace_events}
