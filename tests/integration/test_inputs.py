"""Every shape of input, and input that is damaged."""

import contextlib
import gzip
import json
import os
import pty
import resource
import subprocess
import tarfile
from collections import Counter

import pytest
import shapes
from calls import EVERYTHING, analyze, bad, counts, sessions
from harness import DATA, jsonl, needs_data, wait_for
from shapes import story, tell, transcript


def events(faultline, records):
    return faultline.json("events", "-", input=jsonl(records))


def without(calls, *fields):
    return [{key: value for key, value in call.items() if key not in fields} for call in calls]


@pytest.mark.parametrize(
    "shape,cannot_carry",
    [
        (shapes.hook_event, ()),
        (shapes.transcript, ()),
        (shapes.hook_payload, ("timestamp",)),
        (shapes.stream_json, ("timestamp", "duration_ms")),
        (shapes.flat, ("error_message", "project_root")),
        (shapes.typed, ("error_message", "project_root")),
        (shapes.enveloped, ("error_message", "project_root")),
    ],
)
def test_one_story_gives_the_same_results_in_each_shape(faultline, shape, cannot_carry):
    expected = analyze(faultline, without(story(), *cannot_carry), *EVERYTHING)
    assert len({result["family"] for result in expected}) == 5
    assert analyze(faultline, tell(story(), shape), *EVERYTHING) == expected
    assert analyze(faultline, events(faultline, tell(story(), shape)), *EVERYTHING) == expected


def test_a_hook_s_input_replaces_other_parameters_whole(faultline):
    hook = {"session_id": "s", "tool_name": "Write", "hook_event_name": "PostToolUse"}
    hook["tool_parameters"] = json.dumps({"file_path": "/a/b.py"})
    both = hook | {"tool_input": json.dumps({"content": "private " * 99, "path": "/c.py"})}
    assert [call["tool_parameters"] for call in events(faultline, [hook, both])] == [
        {"file_path": "/a/b.py"},
        {"content": None, "path": "/c.py"},
    ]


def test_hook_events_count_once_when_swapped_and_repeated(faultline):
    def swapped(call):
        start, end, _ = shapes.hook_event(call)
        return [end, start, end, start]

    expected = analyze(faultline, story(), *EVERYTHING)
    assert analyze(faultline, tell(story(), swapped), *EVERYTHING) == expected
    assert analyze(faultline, events(faultline, tell(story(), swapped)), *EVERYTHING) == expected


def test_a_hook_failure_counts_even_if_its_start_never_comes(faultline):
    ends = tell(story(), lambda call: shapes.hook_event(call)[1:])
    assert counts(analyze(faultline, ends), "recurring_failure")["Edit", "file_not_read"] == 3
    assert len(events(faultline, ends)) == 15


def test_failures_from_three_workspaces_are_universal(faultline):
    calls = [call for name in "abc" for call in story(1, f"/w/{name}", name)]
    results = analyze(faultline, tell(calls, shapes.hook_event))
    assert {(r["universality_score"], tuple(r["project_ids"])) for r in results} == {
        (1, ("a", "b", "c"))
    }


def test_mirrors_succeed_unless_interrupted_and_name_the_topic_with_failures(faultline):
    mirror = {"hook_source": "post_tool_use", "session_id": "s", "tool_name": "Read"}
    stamped = mirror | {
        "hook_fired_at": "2026-03-01T09:00:00Z",
        "emitted_at": "2026-03-04T09:00:00Z",
    }
    hidden = "sha256:" + "1" * 64
    redacted = stamped | {
        "hook_fired_at": hidden,
        "working_directory": hidden,
        "agent_id": {"type": "str", "length": 3},
    }
    records = [mirror | {"interrupted": True}, stamped, stamped, redacted]
    read = events(faultline, records)
    assert [call["outcome"] for call in read] == ["declined", "success", "success", "success"]
    assert read[1]["timestamp"] == "2026-03-01T09:00:00.000Z"
    assert set(read[3]) == {"session_id", "tool_name", "success", "outcome"}
    done = faultline.run("analyze", "-", input=jsonl(records))
    assert done.stdout.startswith("3 calls") and "hook-event.v1" in done.stderr


@needs_data
def test_each_wire_shape_is_understood(faultline):
    read = faultline.json("events", DATA / "wire-shapes.jsonl")
    assert [(call["tool_name"], call["outcome"]) for call in read] == [
        ("Edit", "failure"),
        ("Edit", "success"),
        ("Bash", "success"),
        ("Read", "success"),
        ("Bash", "success"),
        ("Bash", "failure"),
    ]
    assert read[-1]["tool_parameters"] == {"command": "make pears"}


@needs_data
def test_real_transcripts_give_the_known_counts(faultline):
    with tarfile.open(DATA / "real/transcripts.tar.xz") as archive:
        archive.extractall(faultline.home / "real")
    read = faultline.json("events", "real")
    assert Counter(call["outcome"] for call in read) == {
        "success": 3679,
        "failure": 175,
        "declined": 42,
    }
    assert len({call["session_id"] for call in read}) == 70


def test_transcript_calls_come_in_the_order_of_their_results(faultline):
    a, b, c, d, _ = (transcript(call) for call in story(1))
    read = events(faultline, [a[0], b[0], d[0], c[1], b[1], c[0], a[1]])
    assert [(call["tool_execution_id"][-1], call["execution_index"]) for call in read] == [
        ("2", 0),
        ("1", 1),
        ("0", 2),
    ]


def test_sub_agents_are_sequences_of_their_own(faultline):
    def progress(line):
        data = {"type": "agent_progress", "agentId": "inner", "message": line}
        return {"type": "progress", "sessionId": "s0", "data": data}

    def chain(call, name, parent):
        use, result = transcript(call, isSidechain=True)
        return [
            use | {"uuid": name, "parentUuid": parent},
            result | {"uuid": name + "!", "parentUuid": name},
        ]

    a, b, c, d, e = story(1)
    lines = transcript(a) + [progress(line) for line in transcript(b | {"project_root": "/moved"})]
    read = events(
        faultline, lines + chain(c, "x", None) + chain(d, "y", None) + chain(e, "z", "x!")
    )
    main, inner, first, second, first_again = (call.get("agent_id") for call in read)
    assert (main, inner) == (None, "inner") and second != first == first_again
    assert {call["project_root"] for call in read} == {shapes.ROOT}


def test_a_call_marked_as_not_run_is_declined_in_any_words(faultline):
    def marked(number, message='Ask about "toolDenialKind" first', **mark):
        call = story(1)[0] | {"tool_execution_id": f"t{number}", "success": False}
        use, result = transcript(call | {"error_message": message})
        return [use, result | mark]

    def note(call_id):
        return [{"id": call_id, "non_execution_kind": "automode-blocked"}]

    lines = [
        *marked(0, toolDenialKind="permission-rule"),
        *marked(1, toolDenialKind="user-rejected"),
        *marked(2, toolDenialKind="cancelled"),
        *marked(3, tool_result_meta=note("t3")),
        *marked(4, tool_result_meta=note("another")),
        *marked(5, toolUseResult={"toolDenialKind": "user-rejected"}),
        *marked(6, "PreToolUse:Bash hook error: use pnpm", toolDenialKind="permission-rule"),
    ]
    read = events(faultline, lines)
    assert [(call["outcome"], call["error_type"]) for call in read] == [
        ("declined", "not_permitted"),
        ("declined", "user_rejected"),
        ("declined", "interrupted"),
        ("declined", "not_permitted"),
        ("failure", "unknown"),
        ("failure", "unknown"),
        ("declined", "hook_blocked"),
    ]
    assert faultline.json("events", "-", input=jsonl(lines).replace("\n", " ")) == read


@pytest.mark.parametrize(
    "parameters,end,duration",
    [
        ({"command": "make"}, "09:10:05", 605_000),
        ({"command": "make"}, "10:00:00", None),
        ({"prompt": "explore"}, "10:00:00", 3_600_000),
    ],
)
def test_a_wait_for_approval_is_not_a_command_s_duration(faultline, parameters, end, duration):
    use, result = transcript(story(1)[0] | {"tool_parameters": parameters})
    lines = [
        use | {"timestamp": "2026-03-01T09:00:00Z"},
        result | {"timestamp": f"2026-03-01T{end}Z"},
    ]
    assert events(faultline, lines)[0].get("duration_ms") == duration


def test_a_line_written_after_a_crash_s_run_of_nul_counts(faultline):
    use, result = transcript(story(1)[0])
    (faultline.home / "a.jsonl").write_text(jsonl([use]) + "\0" * 5000 + jsonl([result]))
    assert len(faultline.json("events", "a.jsonl")) == 1


def test_a_folder_counts_a_forked_history_once_and_passes_over_other_files(faultline):
    folder = faultline.home / "projects"
    (folder / "deep").mkdir(parents=True)
    lines = tell(story(1), transcript)
    (folder / "a.JSONL").write_text(jsonl(lines[:4]) + '{"type":"user","mess')
    (folder / "deep/b.jsonl.gz").write_bytes(
        gzip.compress(jsonl(x | {"sessionId": "fork"} for x in lines).encode())
    )
    (folder / "empty.jsonl").touch()
    (folder / "notes.md").write_text("no JSON")
    (folder / "deep/loop").symlink_to(folder)
    read = faultline.json("events", folder, folder / "a.JSONL")
    assert [call["session_id"] for call in read] == ["s0"] * 2 + ["fork"] * 3


def test_files_as_people_save_them_give_the_same_results(faultline):
    clean = jsonl(story())
    expected = faultline.lines("analyze", "-", "--json", input=clean)
    saved = [
        "\ufeff" + clean.replace("\n", "\r\n\r\n"),
        clean.replace("\n", "\r"),
        clean.replace("}\n{", "}{", 3).rstrip(),
        clean.replace("session_id", "Session_ID").replace("false", '"FALSE"').replace("true", "1"),
        clean.replace("2026-03-01T", "2026/03/01 ")
        .replace('Z"', ' UTC"')
        .replace("1000", '"1000.0"'),
    ]
    for text in saved:
        assert faultline.lines("analyze", "-", "--json", input=text) == expected


@pytest.mark.parametrize(
    "field,expected",
    [
        (rb'"error_type":"a\u0000b"', "a\ufffdb"),
        (rb'"error_type":"a\\u0000b"', "a\\u0000b"),
        (rb'"error_type":"a\ud83d \ud83d\ude00\ude00"', "a\ufffd \U0001f600\ufffd"),
        (b'"error_type":"a\xff\x00\tb"', "a\ufffd\ufffd\tb"),
        (b'"duration_ms":1' + b"0" * 400 + b',"x":[1e999,NaN,-Infinity]', "unknown"),
        (b'"timestamp":"9999-12-31T23:59:59-12:00"', "unknown"),
        (b'"timestamp":-1e30,"tool_parameters":[],"error_message":{}', "unknown"),
    ],
)
def test_odd_values_are_ordinary(faultline, field, expected):
    line = b'{"session_id":"s","tool_name":"Read","success":false,' + field + b"}\n"
    (result,) = faultline.json("analyze", "-", *EVERYTHING, input=line)
    assert (result["detail"], result["time_lost_ms"], result["last_seen"]) == (expected, 0, None)


def test_an_ambiguous_date_is_named_and_not_guessed(faultline):
    done = faultline.run(
        "events", "-", input=jsonl(sessions(1, bad("Read", timestamp="01/02/2026")))
    )
    assert "timestamp" not in done.stdout and "-:1: the timestamp is ambiguous" in done.stderr


@pytest.mark.parametrize(
    "line,reason",
    [
        ("not json", "not valid JSON"),
        ("[1]", "not an object"),
        ('{"tool_name":"Read"}', "no session_id"),
        ('{"session_id":"s","tool_name":"Read","success":"maybe"}', "neither true nor false"),
        ('{"session_id":"s","tool_name":"Read","execution_index":-1}', "execution_index"),
        ('{"session_id":"' + "s" * 1025 + '","tool_name":"Read"}', "limit of 1024 bytes"),
        ('{"a":' * 100_000 + "1" + "}" * 100_000, "limit of 1024 levels"),
        ('{"type":"note"}' * 400_000, "limit of 250000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_reported_and_its_neighbours_count(faultline, line, reason):
    first, second = sessions(2, bad("Read"))
    (faultline.home / "in.jsonl").write_text(f"{json.dumps(first)}\n{line}\n{json.dumps(second)}\n")
    done = faultline.run("analyze", "in.jsonl", "--json", status=3)
    assert json.loads(done.stdout)["occurrences"] == 2
    assert "in.jsonl:2: " in done.stderr and reason in done.stderr


def test_a_half_written_event_is_skipped(faultline):
    done = faultline.run(
        "analyze", "-", "--json", input=jsonl(sessions(3, bad("Read")))[:-9], status=3
    )
    assert json.loads(done.stdout)["occurrences"] == 2 and "-:3:" in done.stderr


@pytest.mark.parametrize(
    "name,content,cause",
    [
        ("a.jsonl", jsonl(story()).encode("utf-16"), "UTF-16"),
        ("a.json", json.dumps(story(), indent=2).encode(), "JSON array"),
        ("a.json", json.dumps(story()[0], indent=2).encode(), "spread over lines"),
        ("a.jsonl.gz", gzip.compress(jsonl(story()).encode())[:-20], "cut short"),
    ],
    ids=["utf-16", "array", "indented", "cut"],
)
def test_a_file_that_is_not_json_lines_is_refused_once_with_the_cause(
    faultline, name, content, cause
):
    (faultline.home / name).write_bytes(content)
    complaints = faultline.run("analyze", name, status=3).stderr
    assert cause in complaints and "skipped 1 " in complaints


def test_a_line_past_the_size_limit_is_refused_in_bounded_memory(faultline):
    first, second = sessions(2, bad("Read"))
    with (faultline.home / "big.jsonl").open("wb") as file:
        file.write(jsonl([first]).encode())
        file.seek(1 << 30)
        file.write(b"\n" + jsonl([second]).encode())
    process = faultline.start("analyze", "big.jsonl", env={"ASAN_OPTIONS": "quarantine_size_mb=1"})
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (20, 20))
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 3 and usage.ru_maxrss < 500_000
    assert "big.jsonl:2: the record is larger than the limit of 64 MiB" in process.log
    assert "2 calls in 2 sessions" in process.log


def test_a_terminal_gets_a_progress_bar(faultline):
    reader, terminal = pty.openpty()
    os.set_blocking(reader, False)
    (faultline.home / "later.jsonl").write_text(jsonl(story()))
    command = [faultline.binary, "analyze", "-", "later.jsonl"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": terminal}
    with subprocess.Popen(command, cwd=faultline.home, env=faultline.env, **pipes) as process:

        def feed_and_look():
            os.write(process.stdin.fileno(), jsonl(story(1)).encode())
            with contextlib.suppress(BlockingIOError):
                return b"Reading" in os.read(reader, 4096)

        wait_for(feed_and_look)
    assert process.returncode == 0


def test_a_file_in_another_format_does_not_drown_the_problems_of_the_next(faultline):
    (faultline.home / "a.jsonl").write_text('{"title": "other"}\n' * 500)
    (faultline.home / "b.jsonl").write_text("{broken\n")
    log = faultline.run("analyze", ".", status=3).stderr
    assert log.count("a.jsonl:") == 10 and "b.jsonl:1:" in log and "skipped 501" in log
