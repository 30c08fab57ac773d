"""Latency, CPU and memory at a steady rate, and then CPU with no input."""

import hashlib
import json
import random
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from confluent_kafka import Producer

from .figures import Heat, Sample
from .lab import PARTITIONS, Lab
from .peer import Peer, start_peer
from .process import (
    BenchError,
    background,
    cpu_seconds,
    failure,
    peak_mb,
    reset_peak,
    run,
    say,
    status_mb,
)
from .results import MAX_EVIDENCE, PATIENCE_S, ResultTopic
from .worker import deployment
from .workloads import STEADY_RATE, Workload

SETTLE_S = 5  # after the first result, before anything counts
IDLE_S = 10
PROBES_PER_S = 50
PROBE_PATIENCE_S = 30
WARM_UP_EVENTS = 500_000
PROBE_PATTERN = hashlib.sha256(b"recurring_failure|Probe|Probed").hexdigest()[:16]
HIGHEST_PROBE = 99_999_999


class Prober:
    """Sends failures of one pattern, each in a new session, and times their way into its result.

    Session ids count down, and a result lists the smallest, so it names the newest probes in it.
    """

    def __init__(self, brokers: str, input_topic: str, results: ResultTopic) -> None:
        self._producer = Producer(
            {
                "bootstrap.servers": brokers,
                "linger.ms": 0,
                "partitioner": "murmur2_random",
                "socket.nagle.disable": True,
            }
        )
        self._topic, self._results = input_topic, results
        self._random = random.Random(1)
        self._count = 0
        self._sent: dict[str, float] = {}
        self.latencies_ms: list[float] = []

    def probe_for(self, seconds: float, *, timed: bool) -> None:
        """Probes come at random moments, so that they keep no step with the commits."""
        due = time.monotonic()
        end = due + seconds
        while (now := time.monotonic()) < end:
            if now >= due:
                self._send(timed)
                due += self._random.expovariate(PROBES_PER_S)
            self._receive(max(due - now, 0.001))

    def await_start(self) -> None:
        """Probes until the contestant has published a result."""
        deadline = time.monotonic() + PATIENCE_S
        while PROBE_PATTERN not in self._results.latest:
            if time.monotonic() > deadline:
                raise BenchError(f"no probe showed in a result within {PATIENCE_S} s")
            self.probe_for(0.5, timed=False)

    def await_all(self) -> None:
        deadline = time.monotonic() + PROBE_PATIENCE_S
        while self._sent:
            if time.monotonic() > deadline:
                raise BenchError(f"{len(self._sent)} probes took over {PROBE_PATIENCE_S} s")
            self._receive(0.1)
        self._producer.flush(PROBE_PATIENCE_S)

    def _send(self, timed: bool) -> None:
        self._count += 1
        session = f"probe-{HIGHEST_PROBE - self._count}"
        event = {"session_id": session, "execution_index": 0, "tool_name": "Probe"}
        value = json.dumps(event | {"success": False, "error_type": "Probed"})
        if timed:
            self._sent[session] = time.monotonic()
        self._producer.produce(self._topic, value.encode(), session.encode())
        self._producer.poll(0)

    def _receive(self, timeout_s: float) -> None:
        if self._results.poll(timeout_s) != PROBE_PATTERN:
            return
        now = time.monotonic()
        evidence = json.loads(self._results.latest[PROBE_PATTERN])["evidence_session_ids"]
        full = len(evidence) == MAX_EVIDENCE
        for session in [it for it in self._sent if it in evidence or full and it > evidence[-1]]:
            self.latencies_ms.append((now - self._sent.pop(session)) * 1000)


class Meter:
    """The share of one core that a contestant and Postgres have used since it was made."""

    def __init__(self, lab: Lab, pid: int, with_postgres: bool) -> None:
        self._lab, self._pid, self._with_postgres = lab, pid, with_postgres
        self._start, self._cpu_s = time.monotonic(), self._read()

    def _read(self) -> float:
        postgres_s = self._lab.services.postgres_cpu() if self._with_postgres else 0
        return cpu_seconds(self._pid) + postgres_s

    def percent(self) -> float:
        return 100 * (self._read() - self._cpu_s) / (time.monotonic() - self._start)


@contextmanager
def contestant(lab: Lab, peer: Peer | None, topic: str) -> Iterator[tuple[int, str]]:
    """Runs the peer, or else faultline, and yields the process id and the result topic."""
    if peer:
        reset_peak(peer.process.pid)
        with peer.application("steady", topic, 0.6) as output:
            yield peer.process.pid, output
        return
    log = lab.scratch / "worker.log"
    with deployment(lab, "strict", topic) as it, background(it.command, log) as worker:
        try:
            yield worker.pid, it.result_topic
        finally:
            if worker.poll() is not None:
                raise failure(it.command, log.read_text())


@contextmanager
def load(lab: Lab, workload: Workload, topic: str) -> Iterator[None]:
    """The steady input, for as long as the block lasts."""
    endless = replace(workload, events=2**62)
    command = lab.generator(endless, "--topic", topic, "--rate", STEADY_RATE)
    log = lab.scratch / "generator.log"
    with background(command, log) as generator:
        yield
        if generator.poll() is not None:
            raise failure(command, log.read_text())


def take_turn(lab: Lab, workload: Workload, peer: Peer | None) -> Sample:
    services = lab.services
    with (
        services.namespace() as name,
        contestant(lab, peer, services.create_topic(name, PARTITIONS)) as (pid, output),
    ):
        with load(lab, workload, name), ResultTopic(services.brokers, output, 10) as results:
            prober = Prober(services.brokers, name, results)
            prober.await_start()
            prober.probe_for(SETTLE_S, timed=False)
            meter = Meter(lab, pid, with_postgres=not peer)
            prober.probe_for(max(workload.events / STEADY_RATE, 1), timed=True)
            busy, private_mb = meter.percent(), status_mb(pid, "RssAnon")
            prober.await_all()
        time.sleep(SETTLE_S)  # the last commits
        meter = Meter(lab, pid, with_postgres=not peer)
        time.sleep(IDLE_S)
        percentiles = statistics.quantiles(prober.latencies_ms, n=100, method="inclusive")
        return {
            "p99_ms": percentiles[98],
            "p50_ms": percentiles[49],
            "cpu_percent": busy,
            "idle_cpu_percent": meter.percent(),
            "peak_mb": peak_mb(pid),
            "private_mb": private_mb,
        }


def warm_up(lab: Lab, workload: Workload, peer: Peer) -> None:
    """A backlog compiles the per-event code, and a turn that does not count the rest."""
    backlog = replace(workload, events=WARM_UP_EVENTS)
    with lab.services.namespace() as name:
        run(*lab.generator(backlog, "--topic", lab.services.create_topic(name, PARTITIONS)))
        replace(peer, workload=backlog).drain(name, tuning="steady")
    take_turn(lab, replace(workload, events=0), peer)


def run_heat(lab: Lab, workload: Workload) -> Heat:
    entrants = lab.entrants("strict", "streams")
    heat = Heat.of(workload, entrants)
    with ExitStack() as stack:
        peers = {}
        if "streams" in entrants:
            peers["streams"] = stack.enter_context(start_peer(lab, workload))
            say(f"{workload.name}: warming the JVM")
            warm_up(lab, workload, peers["streams"])
        for entrant in lab.turns(entrants):
            say(f"{workload.name}: {entrant}")
            heat.samples[entrant].append(take_turn(lab, workload, peers.get(entrant)))
    return heat
