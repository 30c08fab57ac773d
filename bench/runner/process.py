"""Running programs, and reading what they cost."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[object]


class BenchError(Exception):
    """Something that makes the figures void."""


def say(message: str) -> None:
    print(f"bench: {message}", file=sys.stderr, flush=True)


def words(command: Command) -> list[str]:
    return [str(word) for word in command]


def failure(command: Command, output: str) -> BenchError:
    return BenchError(f"{shlex.join(words(command))} failed:\n{output[-4000:]}")


def run(*command: object) -> str:
    """Returns the standard output of a command that must succeed."""
    done = subprocess.run(words(command), capture_output=True, text=True, check=False)
    if done.returncode:
        raise failure(command, done.stdout + done.stderr)
    return done.stdout


@contextmanager
def background(command: Command, log: Path) -> Iterator[subprocess.Popen[str]]:
    """A process with its standard error in `log`, killed with its children if it outlasts us."""
    with (
        log.open("w") as errors,
        subprocess.Popen(
            words(command),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_mb: float
    output: str = ""


def measure(command: Command, copies: int = 1) -> Usage:
    """Runs copies of a command side by side to their end, and adds up their CPU and memory.

    GNU time reads the peak, because a direct child would start from that of this process.
    """
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        files = [(Path(folder, f"{n}.peak"), Path(folder, f"{n}.log")) for n in range(copies)]
        start = time.monotonic()
        children = [
            stack.enter_context(background(["time", "-f%M", "-o", peak, *command], log))
            for peak, log in files
        ]
        cpu_s, output = 0.0, ""
        for child, (_, log) in zip(children, files, strict=True):
            assert child.stdout
            output += child.stdout.read()
            _, status, usage = os.wait4(child.pid, 0)
            if status:
                raise failure(command, log.read_text())
            cpu_s += usage.ru_utime + usage.ru_stime
        wall_s = time.monotonic() - start
        return Usage(wall_s, cpu_s, sum(int(peak.read_text()) for peak, _ in files) / 1024, output)


def family(pid: int) -> list[int]:
    """A process and its children."""
    return [pid, *map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split())]


def _seconds(stat: str, fields: int) -> float:
    """Adds up user and system time, and with 4 fields those of the reaped children."""
    return sum(map(int, stat.rpartition(")")[2].split()[11:][:fields])) / os.sysconf("SC_CLK_TCK")


def cpu_seconds(pid: int) -> float:
    """Of a running process and the children that it has reaped. A JVM's compilers are left out,
    because in a long run they fall silent."""
    total = _seconds(Path(f"/proc/{pid}/stat").read_text(), 4)
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with suppress(FileNotFoundError, ProcessLookupError):
            stat = (thread / "stat").read_text()
            total -= _seconds(stat, 2) if " CompilerThre" in stat else 0
    return total


def family_cpu_seconds(pid: int) -> float:
    """Reads again if a child ended meanwhile, which would count it twice or not at all."""
    while True:
        members = family(pid)
        with suppress(FileNotFoundError, ProcessLookupError):
            total = sum(map(cpu_seconds, members))
            if family(pid) == members:
                return total


def status_mb(pid: int, field: str) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) / 1024


def peak_mb(pid: int) -> float:
    return status_mb(pid, "VmHWM")


def reset_peak(pid: int) -> None:
    Path(f"/proc/{pid}/clear_refs").write_text("5")
