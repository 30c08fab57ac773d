"""What a release stored must open in every later one.

A file in `stored/` has the checkpoints and tallies that its release wrote for BEFORE. Neither it
nor BEFORE ever changes; a new format adds a file.
"""

import json
from pathlib import Path

import pytest
import shapes
from calls import EVERYTHING, NOT_READ, bad, ok, sessions, shell

SETTINGS = (*EVERYTHING, "--session-ttl", "36500d", "--window", "1d")
WHEN = {"timestamp": "2026-03-01T09:15:02Z", "project_id": "shop"}
MISSING = "Exit code 1\nError: Cannot find module 'express'"

INDEXED = sessions(
    2,
    bad("Edit", "src/a.py", error_message=NOT_READ, duration_ms=40),
    ok("Read", "src/a.py"),
    ok("Edit", "src/a.py"),
    shell("node a", MISSING),
    shell("npm ci"),
    shell("node a"),
    **WHEN,
)
HALVES = [shapes.hook_event(call)[:2] for call in shapes.story(2, prefix="h")[::5]]

# Open retries, a gap in the indexes, a start without its outcome and an outcome without its start.
BEFORE = [*INDEXED[:5], INDEXED[6], INDEXED[8], HALVES[0][0], HALVES[1][1]]
AFTER = [*INDEXED, *HALVES[0], *HALVES[1]]


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.stem
)
def test_counting_goes_on_from_what_a_release_stored(new_stream, path):
    stream, stored = new_stream.init(1), json.loads(path.read_text())
    stream.drain(*SETTINGS)
    for body in map(bytes.fromhex, stored["checkpoints"]):
        stream.sql("INSERT INTO checkpoints (generation, partition, body) VALUES (1, 0, %s)", body)
    for body in map(bytes.fromhex, stored["tallies"]):
        stream.sql("INSERT INTO tallies (generation, body) VALUES (1, %s)", body)
    stream.send(AFTER)
    stream.drain()
    expected = stream.expected(*EVERYTHING, "--window", "1d", events=BEFORE + AFTER)
    assert len({result["family"] for result in stream.check(expected=expected)}) == 5
    assert stream.sql("SELECT title, success_count FROM learnings ORDER BY 1") == [
        ("Read the same file", 2),
        ("Run `npm ci`", 2),
    ]
