"""A heat as text."""

from .figures import Heat

NAMES = {
    "bare": "bare consume loop",
    "strict": "faultline --strict",
    "default": "faultline",
    "parallel": "--strict, all cores",
    "streams": "Kafka Streams",
    "python": "Python extractor",
    "tuples": "the same, on tuples",
}

# The heading and the number format of each metric.
COLUMNS = {
    "events_per_cpu_s": ("events/CPU-s", ",.0f"),
    "events_per_cpu_s_with_broker": ("with broker", ",.0f"),
    "events_per_s": ("events/s", ",.0f"),
    "own_cpu_s": ("own CPU s", ".2f"),
    "postgres_cpu_s": ("Postgres", ".2f"),
    "broker_cpu_s": ("broker", ".2f"),
    "peak_mb": ("peak MB", ",.0f"),
    "private_mb": ("private MB", ",.0f"),
    "wall_ms": ("wall ms", ",.1f"),
    "p99_ms": ("p99 ms", ".0f"),
    "p50_ms": ("p50 ms", ".0f"),
    "cpu_percent": ("CPU %", ".1f"),
    "idle_cpu_percent": ("idle CPU %", ".1f"),
}


def row(heat: Heat, contestant: str, metrics: list[str]) -> list[str]:
    """The medians, with the spread of the first: its range as a share of its median."""
    lead, *rest = (format(heat.median(contestant, it), COLUMNS[it][1]) for it in metrics)
    values = heat.values(contestant, metrics[0])
    spread = (max(values) - min(values)) / heat.median(contestant, metrics[0])
    return [NAMES[contestant], lead, f"{spread:.0%}" if len(values) > 1 else "-", *rest]


def align(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for first, *rest in rows
    ]


def ratio_lines(heat: Heat, contestant: str) -> list[str]:
    against: dict[str, list[str]] = {}
    for metric, other, ratio in heat.ratios(contestant):
        against.setdefault(other, []).append(f"{COLUMNS[metric][0]} {ratio:.2f}x")
    return [f"{NAMES[contestant]} / {NAMES[it]}: {', '.join(against[it])}" for it in against]


def render(heat: Heat) -> str:
    samples = next(iter(heat.samples.values()))
    metrics = list(samples[0])
    lead, *rest = (COLUMNS[metric][0] for metric in metrics)
    lines = align([["", lead, "spread", *rest], *(row(heat, it, metrics) for it in heat.samples)])
    lines += [line for contestant in heat.samples for line in ratio_lines(heat, contestant)]
    title = f"{heat.workload}: {heat.about}; {heat.events:,} events, median of {len(samples)}"
    return "\n  ".join([title, *lines]) + "\n"
