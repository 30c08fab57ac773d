"""Fixes that are learned from calls, in files and from the stream."""

import random
import re

import pytest
from harness import DATA, jsonl, needs_data

NOT_READ = "File has not been read yet. Read it first before writing to it."
REJECTED = "Exit code 1\n ! [rejected]        main -> main (fetch first)"
NO_EXPRESS = "Exit code 1\nError: Cannot find module 'express'"
TOO_LARGE = "File content (31000 tokens) exceeds maximum allowed tokens (25000)."


def shell(command, error=None, **more):
    return "Bash", {"command": command, **more}, error


def file(tool, error=None, path="/acme/src/a.py", **more):
    return tool, {"file_path": path, **more}, error


def session(name, project, *calls):
    return [
        {
            "session_id": name,
            "project_id": project,
            "execution_index": index,
            "timestamp": f"2026-03-01T00:00:{index:02}Z",
            "tool_name": tool,
            "tool_parameters": parameters,
            "success": error is None,
            "error_message": error,
        }
        for index, (tool, parameters, error) in enumerate(calls)
    ]


def around(command, error, *steps, again=None):
    return shell(command, error), *steps, shell(command, again)


def learned(faultline, *episodes):
    """The best fix of each episode, or None. Each fails in a way of its own."""
    found = []
    for calls in episodes:
        events = jsonl(session("s", "a", *calls))
        text = faultline.run("analyze", "-", "--markdown", "--all", input=events)
        found.append(next(iter(re.findall(r"`: (.*) \(worked 1 of 1", text.stdout)), None))
    return found


def test_the_telling_steps_before_a_retry_are_its_fix(faultline):
    elsewhere = file("Read", path="/acme/b.py")
    assert learned(
        faultline,
        (file("Edit", NOT_READ), elsewhere, file("Read"), shell("npm ci"), file("Edit")),
        (file("Read", TOO_LARGE), file("Grep"), file("Read", offset=1, limit=9)),
        around("node a", NO_EXPRESS, elsewhere, shell("cd /acme && npm i @acme/private")),
        around("node a", NO_EXPRESS, file("Edit", path="/acme/package.json"), shell("npm install")),
        around("curl acme.test", "Exit code 7\ncurl: (7) Connection refused"),
        around("node a", NO_EXPRESS, shell("npm ci --help"), shell("npm i --global acme")),
        (file("Edit", NOT_READ), shell("npm ci --acme"), file("Read"), file("Edit")),
    ) == [
        "Read the same file",
        "Retry with `offset` and `limit`",
        "Run `npm i <package>`",
        "Edit `package.json`, then run `npm install`",
        "Try the same call again",
        "Run `npm i -g <package>`",
        "Read the same file",
    ]


def test_a_retry_shows_a_fix_within_ten_calls(faultline):
    near, far = (
        around("node a", NO_EXPRESS, shell("npm ci"), *[shell("pwd")] * idle) for idle in (8, 9)
    )
    assert learned(faultline, near, far) == ["Run `npm ci`", None]


def test_nothing_is_learned_from_harm_or_from_steps_that_cannot_be_told(faultline):
    episodes = [
        around("git push", REJECTED, shell("git push --force")),
        around("git push", REJECTED, shell("git fetch"), shell("git push -f origin main")),
        around("git push -f", REJECTED, shell("git fetch")),
        around("node a", NO_EXPRESS, shell("rm -rf node_modules", "Exit code 1"), shell("npm ci")),
        around("node a", NO_EXPRESS, shell("git checkout a.py")),
        around("node a", NO_EXPRESS, shell("git checkout HEAD a.py"), shell("npm ci")),
        around("node a", NO_EXPRESS, shell("npm install --dry-run")),
        around("node a", NO_EXPRESS, shell("npm install --acme"), shell("npm run build")),
        around("cargo build --release", NO_EXPRESS, shell("cargo build")),
        around("node a", NO_EXPRESS, shell("./acme-setup.sh")),
        around("node a", NO_EXPRESS, shell("npm ci", "Exit code 1")),
        around("node a", NO_EXPRESS),
        around("grep x a", "Exit code 1", shell("npm ci")),
        (file("Read", "File does not exist."), shell("ls"), file("Read")),
        (file("Edit", "The printer is on fire"), shell("cat b"), file("Edit")),
        (
            file("Edit", "The required parameter `old_string` is missing"),
            file("Read"),
            file("Edit", replace_all=False),
        ),
    ]
    assert learned(faultline, *episodes) == [None] * len(episodes)


def test_an_agent_is_told_only_of_fixes_that_worked_twice(faultline):
    cure = around("node a", NO_EXPRESS, shell("npm ci"))
    once, twice = (
        faultline.run("analyze", "-", "--markdown", input=jsonl(session("s", "a", *cure * times)))
        for times in (1, 2)
    )
    assert once.stdout == "" and "--all" in once.stderr
    assert "Run `npm ci` (worked 2 of 2 times)" in twice.stdout


@pytest.mark.parametrize(
    ("output", "states_cause"),
    [
        ("\nsome lines\nof a listing", False),
        ("\n ELIFECYCLE  Command failed with exit code 1.", False),
        ("\nerror: <unknown>", False),
        ("\nError: Cannot find module 'express'", True),
        ("\nerror: the codec failed", True),
    ],
)
def test_an_agent_is_told_nothing_of_an_error_that_states_no_cause(stored, output, states_cause):
    cure = around("node a", "Exit code 1" + output, shell("npm ci"))
    events = jsonl(session("s", "a", *cure * 2))
    assert "Run `npm ci`" in stored.run("analyze", "-", input=events).stdout
    assert bool(stored.run("analyze", "-", "--markdown", input=events).stdout) == states_cause
    words = ["--project", "a", "--fix", "Wait", "--success", "Exit code 1" + output]
    signature = stored.json("record", *words)[0]["signature"]
    assert stored.sql("SELECT states_cause(%s)", signature) == [(states_cause,)]


def test_an_error_s_text_stays_text_in_markdown(faultline):
    calls = around("x", "The required parameter `timeout` is missing", shell("npm ci"))
    events = jsonl(session("s", "a", *calls))
    assert (
        "- `` The required parameter `timeout` is missing ``: Run"
        in faultline.run("analyze", "-", "--markdown", "--all", input=events).stdout
    )
    assert "What fixed it" in faultline.run("analyze", "-", input=events).stdout


def test_the_stream_teaches_other_projects_and_a_replay_keeps_what_people_entered(streaming):
    def fixes(project, message=NO_EXPRESS):
        results = streaming.json("lookup", "--project", project, "--at", "2026-03-02", message)
        return [(r["match_type"], r["fix"], r.get("success_count")) for r in results]

    def stream(*sessions):
        events = [event for events in sessions for event in events] * 2
        random.Random(1).shuffle(events)
        streaming.run("emit", "-", input=jsonl(events))
        streaming.run("run", "--exit-at-end")

    cure = around("node a", NO_EXPRESS, shell("npm install"))
    pushes = [shell("git push", REJECTED), shell("git push --force"), shell("git push")]
    stream(session("1", "a", *cure, *pushes))
    assert fixes("b") == [("cross_project", "Run `npm install`", 1)]
    assert fixes("a", REJECTED) == []

    stream(
        *(session(f"2{p}", p, *cure, *pushes) for p in "abc"),
        session("3", "d", *around("node a", NO_EXPRESS, shell("npm install"), again=NO_EXPRESS)),
        session("4", "d", *around("node a", NO_EXPRESS, shell("git pull"))),
    )
    assert fixes("e") == [("cross_project", "Run `npm install`", 4)]
    assert fixes("e", REJECTED) == [("causality", "Run `npm install`", None)]
    assert fixes("e", NO_EXPRESS.replace("express", "expresso")) == [
        ("rag", "Run `npm install`", 4)
    ]
    row = "SELECT project_ids, failure_count FROM learnings WHERE title = 'Run `npm install`'"
    assert streaming.sql(row) == [(["a", "b", "c"], 1)]

    for project in "abc":
        streaming.run("learnings", "sharing", project, "off")
    assert fixes("e", REJECTED) == []
    streaming.run("record", "--project", "e", "--fix", "Use the VPN", "--success", REJECTED)
    everything = "SELECT * FROM learnings ORDER BY id"
    before = streaming.sql(everything)
    streaming.run("replay", "--from", "earliest", "--promote")
    streaming.run("run", "--exit-at-end")
    assert streaming.sql(everything) == before

    streaming.run("replay", "--from", "earliest", "--strict", "--promote")
    streaming.run("run", "--exit-at-end")
    assert streaming.sql("SELECT title FROM learnings") == [("Use the VPN",)]
    assert streaming.sql("SELECT count(DISTINCT fingerprint) FROM searchable_keys") == [(1,)]


@needs_data
def test_real_events_teach_the_same_fixes_on_any_number_of_threads(faultline):
    one, two = (
        faultline.run("analyze", DATA / "real/events.jsonl.xz", "--markdown", "--threads", n).stdout
        for n in (1, 2)
    )
    assert one == two
    assert "- `File has not been read yet`: Read the same file (worked 54 of 54 times)." in one
