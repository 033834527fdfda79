"""What can be timed: a whole process, a server's answer, and a picture on a terminal."""

import contextlib
import fcntl
import http.client
import os
import re
import select
import signal
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from inputs import Input

PATIENCE = 300  # seconds


class Failure(Exception):
    """A job did not do its work."""


class Cost(NamedTuple):
    seconds: float
    peak: int  # bytes


class Meter:
    """Starts commands under timed.c, in a scratch folder."""

    def __init__(self, build: Path, scratch: Path) -> None:
        self.timed, self.scratch = build / "tests/bench/timed", scratch

    @contextlib.contextmanager
    def started(self, command: list[str], **streams: object) -> Iterator[subprocess.Popen]:
        with subprocess.Popen([self.timed, "cost", *command], cwd=self.scratch, start_new_session=True, **streams) as child:
            try:
                yield child
            finally:
                if child.poll() is None:
                    os.killpg(child.pid, signal.SIGTERM)

    def last_cost(self) -> Cost:
        seconds, peak = (self.scratch / "cost").read_text().split()
        return Cost(float(seconds), int(peak))


@dataclass(frozen=True)
class Job:
    """Equal jobs do the same work, so one timing serves for all of them."""
    command: tuple[str | Input, ...]

    def words(self) -> list[str]:
        return [os.fspath(word) for word in self.command]

    def failure(self, cause: str) -> Failure:
        return Failure(f"{' '.join(self.words())} failed: {' '.join(cause.split())[-200:]}")

    def run(self, meter: Meter) -> Cost:
        raise NotImplementedError


@dataclass(frozen=True)
class Process(Job):
    """The time of a whole process, or of one of its rounds."""
    stdin: bytes = b""
    rounds: int = 1

    def run(self, meter: Meter) -> Cost:
        with tempfile.TemporaryFile() as errors:
            with meter.started(self.words(), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=errors) as child:
                child.communicate(self.stdin)
            if child.returncode:
                errors.seek(0)
                raise self.failure(errors.read().decode(errors="replace"))
        seconds, peak = meter.last_cost()
        return Cost(seconds / self.rounds, peak)


def connect(port: int) -> http.client.HTTPConnection:
    """pprof prints its address a moment before it listens."""
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    for _ in range(10_000):
        with contextlib.suppress(ConnectionRefusedError):
            connection.connect()
            break
        time.sleep(0.001)
    return connection


@dataclass(frozen=True)
class Request(Job):
    """The median time to serve one of `paths` once the server is up, or else the time since its start."""
    paths: tuple[str, ...]
    from_start: bool = False

    def run(self, meter: Meter) -> Cost:
        program, *arguments = self.words()
        times, launch = [], time.perf_counter()
        with meter.started([program, "-http=127.0.0.1:", "-no_browser", *arguments],
                           stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
            address = next((found for line in server.stdout if (found := re.search(rb"127.0.0.1:(\d+)", line))), None)
            if not address:
                raise self.failure("it serves nothing")
            with contextlib.closing(connect(int(address[1]))) as connection:
                for path in self.paths:
                    start = launch if self.from_start else time.perf_counter()
                    connection.request("GET", path)
                    response = connection.getresponse()
                    body = response.read()
                    times.append(time.perf_counter() - start)
                    if response.status != 200:
                        raise self.failure(f"{path}: {body.decode(errors='replace')}")
        return Cost(statistics.median(times), meter.last_cost().peak)


@dataclass(frozen=True)
class Picture(Job):
    """The time until a terminal shows the text of the last step, from that step's keys or else from the start."""
    steps: tuple[tuple[bytes, bytes], ...]  # the keys to press, and the text to wait for

    def run(self, meter: Meter) -> Cost:
        command = self.words()
        ours, theirs = os.openpty()
        environment = os.environ | {"TERM": "xterm-256color"}
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        start = time.perf_counter()
        with open(ours, "r+b", buffering=0) as terminal, \
                meter.started(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment):
            os.close(theirs)
            for keys, text in self.steps:
                start, shown = time.perf_counter() if keys else start, b""
                terminal.write(keys)
                with contextlib.suppress(OSError):
                    while text not in shown and select.select([terminal], [], [], PATIENCE)[0] and (more := terminal.read(1 << 16)):
                        shown += more
                if text not in shown:
                    raise self.failure(shown.decode(errors="replace"))
            seconds = time.perf_counter() - start
        return Cost(seconds, meter.last_cost().peak)
