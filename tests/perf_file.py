"""Writes perf.data, for what cannot be recorded on demand. `perf report` reads these files."""

import struct
from pathlib import Path

IP, TID, TIME, READ, CHAIN, ID, PERIOD, BRANCHES, REGISTERS, STACK = (1 << n for n in (0, 1, 2, 4, 5, 6, 8, 11, 12, 13))
KERNEL, USER = 1, 2
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
STAMPS_ALL = 1 << 18


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def padded(text, unit=8):
    data = str(text).encode()
    return data + bytes(unit - len(data) % unit)


def string(text):
    return struct.pack("<I", len(padded(text, 64))) + padded(text, 64)


def record(kind, body=b"", flags=0):
    return struct.pack("<IHH", kind, flags, 8 + len(body)) + body


class PerfFile:
    """Event n has the id n + 1. Records are written in the order of the calls, whatever their time."""

    def __init__(self, *events, fields=0, registers=0, branches=0, machine="x86_64"):
        self.events = events or ("cycles",)
        self.fields = IP | TID | TIME | ID | PERIOD | CHAIN | fields
        self.registers, self.branches, self.machine = registers, branches, machine
        self.records, self.build_ids = [], []

    def add(self, kind, body=b"", flags=0):
        self.records.append(record(kind, body, flags))
        return self

    def stamped(self, kind, body, flags, pid, time):
        return self.add(kind, body + struct.pack("<ii", pid, pid) + words(time, 1), flags)

    def mmap(self, path, start, size, offset=0, pid=7, time=1, build_id=""):
        mode = KERNEL if pid < 0 else USER
        if build_id:
            body = struct.pack("<i20sI", -1, bytes.fromhex(build_id), len(build_id) // 2)
            self.build_ids.append(record(67, body + padded(str(path).removesuffix("_text"), 64), mode | 1 << 15))
        return self.stamped(1, struct.pack("<ii", pid, pid) + words(start, size, offset) + padded(path), mode, pid, time)

    def name(self, command, pid=7, tid=None, time=1, is_exec=False):
        return self.stamped(3, struct.pack("<ii", pid, tid or pid) + padded(command), is_exec << 13, pid, time)

    def fork(self, pid, parent, tid=None, time=1):
        return self.stamped(7, struct.pack("<4iQ", pid, parent, tid or pid, parent, time), 0, pid, time)

    def end_round(self):
        return self.add(68)

    def sample(self, *chain, pid=7, tid=None, time=10, period=1, event=0, ip=None, registers=(), stack=b""):
        """`chain` has the leaf first. It is the user's unless it starts with a context."""
        chain = (IN_USER, *chain) if chain and chain[0] < IN_USER else chain
        body = words(ip or chain[1]) + struct.pack("<ii", pid, tid or pid) + words(time, event + 1, period, len(chain), *chain)
        if self.fields & BRANCHES:
            body += words(1, 0x10, 0x20, 0)
        if self.fields & REGISTERS:
            body += words(2, *registers)
        if self.fields & STACK:
            body += words(len(stack)) + stack + words(len(stack))
        return self.add(9, body, KERNEL if chain[:1] == (IN_KERNEL,) else USER)

    def attribute(self, n):
        return struct.pack("<II5Q24x2QI36x", 0, 128, n, 1, self.fields, 0, STAMPS_ALL, self.branches, self.registers, 256)

    def features(self):
        names = b"".join(self.attribute(n) + struct.pack("<I", 1) + string(name) + words(n + 1)
                         for n, name in enumerate(self.events))
        return {2: b"".join(self.build_ids), 6: string(self.machine), 12: struct.pack("<II", len(self.events), 128) + names}

    def encode(self):
        count, data, features = len(self.events), b"".join(self.records), self.features()
        attributes = b"".join(self.attribute(n) + words(104 + 8 * n, 8) for n in range(count))
        start = 104 + 8 * count + len(attributes)
        at, sections = start + len(data) + 16 * len(features), b""
        for body in features.values():
            sections += words(at, len(body))
            at += len(body)
        header = words(104, 144, 104 + 8 * count, len(attributes), start, len(data), 0, 0, sum(1 << n for n in features), 0, 0, 0)
        return b"PERFILE2" + header + words(*range(1, count + 1)) + attributes + data + sections + b"".join(features.values())

    def encode_for_pipe(self):
        attributes = [record(64, self.attribute(n) + words(n + 1)) for n in range(len(self.events))]
        features = [record(80, words(n) + body) for n, body in self.features().items() if n != 2]
        return b"".join([b"PERFILE2", words(16), *attributes, *features, *self.build_ids, *self.records])

    def save(self, path="perf.data"):
        Path(path).write_bytes(self.encode())
        return path
