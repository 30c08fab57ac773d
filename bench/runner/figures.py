"""Measurements, their medians and the ratios between contestants."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from .workloads import Workload

Sample = dict[str, float]

PEERS = ("bare", "streams", "python", "tuples")

# By suite: what is divided, and by whose.
RATIOS = {
    "backlog": [
        ("events_per_cpu_s", "streams"),
        ("events_per_cpu_s_with_broker", "streams"),
        ("events_per_cpu_s", "bare"),
        ("events_per_cpu_s", "strict"),
        ("peak_mb", "streams"),
    ],
    "steady": [("p99_ms", "streams"), ("peak_mb", "streams"), ("private_mb", "streams")],
    "files": [
        ("events_per_cpu_s", "python"),
        ("events_per_cpu_s", "tuples"),
        ("wall_ms", "strict"),
    ],
}


@dataclass
class Heat:
    """One workload, with the samples of each contestant."""

    workload: str
    about: str
    suite: str
    events: int
    samples: dict[str, list[Sample]] = field(default_factory=dict)

    def values(self, contestant: str, metric: str) -> list[float]:
        return [sample[metric] for sample in self.samples[contestant]]

    def median(self, contestant: str, metric: str) -> float:
        return statistics.median(self.values(contestant, metric))

    def ratios(self, contestant: str) -> Iterator[tuple[str, str, float]]:
        """The metric, the other contestant, and this one's median over the other's."""
        for metric, other in RATIOS[self.suite]:
            if other in self.samples and contestant not in (other, *PEERS):
                yield metric, other, self.median(contestant, metric) / self.median(other, metric)

    def to_json(self) -> str:
        medians = {
            name: {metric: self.median(name, metric) for metric in samples[0]}
            for name, samples in self.samples.items()
        }
        ratios = {
            name: {f"{metric}/{other}": ratio for metric, other, ratio in self.ratios(name)}
            for name in self.samples
        }
        return json.dumps(vars(self) | {"medians": medians, "ratios": ratios})

    @classmethod
    def from_json(cls, line: str) -> Self:
        saved = json.loads(line)
        return cls(*(saved[name] for name in cls.__dataclass_fields__))

    @classmethod
    def of(cls, workload: Workload, entrants: list[str]) -> Self:
        samples: dict[str, list[Sample]] = {name: [] for name in entrants}
        return cls(workload.name, workload.about, workload.suite, workload.events, samples)
