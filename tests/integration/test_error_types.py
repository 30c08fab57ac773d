"""Error types, declined calls and users' rules, as `faultline events` shows them."""

import lzma
import re
import subprocess
import sys

import pytest
from harness import DATA, ROOT, jsonl, needs_data


def failure(message):
    return {"session_id": "s", "tool_name": "Bash", "success": False, "error_message": message}


def test_the_manuals_example_rules_work(faultline, tmp_path):
    example = re.search(r"```ini\n(.*?)```", (ROOT / "docs/errors.md").read_text(), re.S)[1]
    (tmp_path / "rules.conf").write_text(example)
    messages = [
        "Exit code 1\npending migration: add_users",
        "Migration add_users has not been applied",
        "Blocked by company policy",
        "No module named 'yaml'",
    ]
    first, second, blocked, built_in = faultline.json(
        "events", "-", "--error-rules", "rules.conf", input=jsonl(map(failure, messages))
    )
    assert first["error_type"] == "migration_pending"
    assert first["fingerprint"] == second["fingerprint"]
    assert blocked["outcome"] == "declined"
    assert built_in["error_type"] == "missing_module"


FAILING_TESTS = """
import pytest
def test_skipped():
    pytest.importorskip("absent_module")
def test_add():
    formula = "source text"
    assert 1 + 1 == 3, len("source text")
"""
HANDLED = """
try: import absent_module
except ImportError: {}["a"]  # source text
"""
TASK_GROUP = """
import asyncio
async def task():
    raise ValueError("bad")  # source text
async def main():
    async with asyncio.TaskGroup() as group:  # source text
        group.create_task(task())
asyncio.run(main())
"""


@pytest.mark.parametrize(
    ("options", "source", "error_type"),
    [
        ("-m pytest -q -ra", FAILING_TESTS, "test_failure"),
        ("-m pytest -ra --tb=short", FAILING_TESTS, "test_failure"),
        ("-m pytest -q", f"def test_a(): exec({HANDLED!r})", "key_error"),
        ("", HANDLED, "key_error"),
        ("", TASK_GROUP, "exception"),
    ],
    ids=["pytest", "short", "handled in pytest", "handled", "group"],
)
def test_pythons_own_output_gives_its_cause_and_loses_its_source(
    faultline, tmp_path, options, source, error_type
):
    (tmp_path / "test_a.py").write_text(source)
    command = [sys.executable, *options.split(), "test_a.py"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    message = f"Exit code {run.returncode}\n{run.stdout}{run.stderr}"
    (event,) = faultline.json("events", "-", input=jsonl([failure(message)]))
    assert event["error_type"] == error_type
    assert "source text" in message
    assert "source text" not in event["error_message"]


@needs_data
def test_real_errors_are_declined_or_named(faultline):
    with lzma.open(DATA / "real/events.jsonl.xz") as file:
        flagged = b"".join(line for line in file if b'"success":false' in line)
    events = faultline.json("events", "-", input=flagged)
    declined = [event for event in events if event["outcome"] == "declined"]
    types = [event["error_type"] for event in events if event["outcome"] == "failure"]
    unnamed = [name for name in types if re.fullmatch(r"unknown|exit_-?\d+", name)]
    assert len(events) == 1664
    assert abs(len(declined) - 409) <= 0.03 * 409
    assert len(unnamed) <= 0.12 * len(types)
