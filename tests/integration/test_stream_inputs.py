"""Real producers' shapes, bad bytes and secrets, through Kafka."""

import json
import random
import re
import string

import pytest
import shapes
from calls import EVERYTHING, bad, ok, sessions, shell
from harness import jsonl
from streams import failure, failures, header, invented


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def test_values_that_json_or_postgres_choke_on_count_like_any_other(stream):
    long = noise(6000).encode()
    fields = [
        rb'"error_type":"a\u0000b","project_id":"\u0000","error_message":"Error: \u0000"',
        rb'"error_type":"a\\u0000b","project_id":"{\"},NULL\\"',
        rb'"error_type":"a\ud83d \ude00","tool_parameters":{"file_path":"\ud800/x.\udc00"}',
        b'"error_type":"a\xff\x00\tb","error_message":"\xc3("',
        b'"duration_ms":1' + b"0" * 400 + b',"x":[1e999,NaN]',
        b'"duration_ms":9223372036854775807,"execution_index":4611686018427387903',
        *(
            b'"timestamp":' + time
            for time in (
                b'"9999-12-31T23:59:59.9999Z"',
                b'"9999-12-31T23:59:59-12:00"',
                b'"0000-01-01T00:00:00Z"',
                b'"0001-01-01T00:00:00+14:00"',
                b"-1e30",
                b"1e18",
            )
        ),
        b'"error_type":"%s","project_id":"%s","error_message":"%s"' % (long, long, long),
        b'"tool_parameters":{"file_path":"%s/a.%s","%s":1},"os":"%s"' % ((long,) * 4),
    ]
    lines = [
        b'{"session_id":"%s%d","tool_name":"Read","success":%s,%s}' % (name, n, success, field)
        for n, field in enumerate(fields)
        for name in (b"a", rb"b\u0000")
        for success in (b"false", b"true")
    ]
    stream.send(lines)
    stream.send([b"\xef\xbb\xbf" + json.dumps(failure("saved")).encode() + b"\r\n"], counted=False)
    stream.sent.append(json.dumps(failure("saved")).encode())
    stream.drain(*EVERYTHING)
    stream.check(*EVERYTHING)
    assert stream.status()["failures"] == 2 * len(fields) + 1
    stream.run("replay", "--from", "earliest", "--window", "1h", "--promote")
    stream.check(*EVERYTHING, "--window", "1h")
    assert stream.read(stream.dead_letters) == []


def test_patterns_that_differ_only_in_where_a_bar_is_have_their_own_ids(stream):
    stream.send(failures(2, tool_name="Edit|Write", error_type="x"))
    stream.send(failures(2, "t", tool_name="Edit", error_type="Write|x"))
    stream.drain()
    assert len({result["pattern_id"] for result in stream.check()}) == 2


def test_long_steps_and_extreme_times_do_not_poison_what_is_learned(stream):
    times = ["9999-12-31T23:59:59.9999Z", "0001-01-01T00:00:00Z", "1970-01-01T00:00:01Z"]
    error = f"Error: {' '.join(noise(n, string.ascii_lowercase) for n in range(3, 120))}"
    steps = [ok(noise(1000 + n)) for n in range(4)] + [shell(f"{noise(3000)} {noise(3001)}")]
    calls = [
        call
        for n, time in enumerate(times)
        for call in sessions(
            2,
            *(shell("make", error), *steps, shell("make")),
            *(bad("Edit", "a.py", error_message=error), *steps[n:], ok("Edit", "a.py")),
            prefix=time,
            timestamp=time,
            project_id=noise(4000),
            workflow_phase=noise(4001),
        )
    ]
    stream.send(calls)
    stream.drain()
    stream.check()
    assert stream.rows("learned_errors")


def test_a_record_past_a_limit_or_cut_short_is_a_dead_letter_that_says_so(new_stream):
    stream = new_stream
    stream.create_topic(stream.input, 1, **{"max.message.bytes": "100000000"})
    stream.init(1)
    refused = {
        b'{"a":' * 100_000 + b"1" + b"}" * 100_000: "limit of 1024 levels",
        json.dumps(failure("s" * 1025)).encode(): "limit of 1024 bytes",
        json.dumps(failure("cut")).encode()[:-9]: "not valid JSON",
        json.dumps(failure("huge", padding="x" * (70 << 20))).encode(): "64 MiB; only its start",
    }
    stream.send([failure("before")])
    stream.send(refused, counted=False)
    stream.send([failure("after")])
    stream.drain()
    stream.check()
    letters = stream.read(stream.dead_letters)
    for letter, (value, reason) in zip(letters, refused.items(), strict=True):
        assert reason in header(letter, "__connect.errors.exception.message")
        kept = value[: 256 << 10] if "64 MiB" in reason else value
        assert letter.value() == kept


def test_a_record_with_no_value_stops_nothing(stream):
    stream.send([failure("before")], partition=0)
    stream.send([None, b""], counted=False, partition=0, key=b"gone")
    stream.send([failure("after")], partition=0)
    stream.drain()
    stream.check()
    assert [letter.value() for letter in stream.read(stream.dead_letters)] == [None, b""]


# They are put together here, so that no scanner takes this file for a leak.
SECRETS = {
    noise(40): "key sk-ant-api03-{} was refused",
    noise(36): "remote: ghp_{}",
    noise(16, string.ascii_uppercase): "AKIA{} is not authorised",
    noise(50): "xoxb-{}",
    noise(43): "eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.{}",
    noise(32): "Authorization: Bearer {}",
    noise(28): "Authorization: Basic {}",
    noise(14): "postgresql://app:{}@db.example/shop",
    noise(15): '{{"password": "{}"}}',
    noise(17): "DB_PASSWORD={} make",
    noise(64): "-----BEGIN PRIVATE" + " KEY-----\n{}\n-----END PRIVATE KEY-----",
}
CONTENT = "the text of a written file"


def secret_story():
    calls = []
    for number, call in enumerate(shapes.story(len(SECRETS) - 1) * len(SECRETS)):
        secret, context = list(SECRETS.items())[number * 7 // 5 % len(SECRETS)]
        text = context.format(secret)
        parameters = dict(call["tool_parameters"], content=CONTENT)
        if "command" in parameters:
            parameters["command"] = f"make '{text}'"
        else:
            parameters["file_path"] = f"/tmp/ghp_{noise(36)}/a.py"
        error = call["error_message"] and f"Error: {text}"
        planted = {"tool_parameters": parameters, "error_message": error}
        calls.append(call | planted | {"tool_execution_id": f"call{number}"})
    return calls


def everything_kept(stream):
    tables = stream.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    rows = "".join(row for (table,) in tables for row in stream.rows(table))
    blobs = [bytes.fromhex(digits) for digits in re.findall(r"\\x((?:[0-9a-f]{2})+)", rows)]
    assert blobs
    return rows + repr(blobs + [message.value() for message in stream.read(stream.results)])


def leaked(text):
    return [secret for secret in (*SECRETS, CONTENT) if secret.lower()[:12] in text.lower()]


@pytest.mark.parametrize("rules", [(), ("--strict",)], ids=["default", "strict"])
def test_no_secret_is_in_a_result_a_table_or_the_log(stream, rules):
    calls = secret_story()
    assert len(leaked(jsonl(calls))) == len(SECRETS) + 1
    stream.send(calls)
    stream.send([shapes.hook_event(c | {"session_id": "half"})[0] for c in calls])
    stream.send([json.dumps(call).encode()[:-1] for call in calls[::5]], counted=False)
    stream.send([call | {"success": f"ghp_{noise(36)}"} for call in calls[:1]], counted=False)
    log = stream.drain(*rules, *EVERYTHING, "--verbose").stderr
    kept = everything_kept(stream)
    assert "[REDACTED]" in kept
    assert leaked(kept + log) == []


def test_emit_sends_no_secret_and_no_file_content(stream):
    calls = secret_story()
    stream.emit(calls + shapes.tell(calls, shapes.transcript))
    sent = repr([message.value() for message in stream.read(stream.input)])
    assert "[REDACTED]" in sent and leaked(sent) == []


def test_emitting_files_twice_counts_nothing_twice(stream):
    folder = stream.home / "projects"
    folder.mkdir()
    (folder / "events.jsonl").write_bytes(b"\n".join(invented(1500)))
    (folder / "plain.jsonl").write_text(jsonl(failures(3) * 2))
    (folder / "transcript.jsonl").write_text(
        jsonl(shapes.tell(shapes.story(prefix="t"), shapes.transcript))
    )
    for _ in range(2):
        stream.run("emit", folder)
        stream.drain()
        stream.check(expected=stream.lines("analyze", "--json", folder))


def test_the_halves_of_a_hook_event_meet_across_a_restart(stream):
    records = shapes.tell(shapes.story(), shapes.hook_event)
    for step in range(0, len(records), len(records) // 3):
        stream.send(records[step : step + 1])
    stream.drain(*EVERYTHING)
    assert stream.published() == {}
    stream.send([record for number, record in enumerate(records) if number % (len(records) // 3)])
    stream.drain()
    stream.check(expected=stream.expected(*EVERYTHING, events=shapes.story()))


def test_a_worker_that_sees_only_successes_by_design_names_the_topic_with_failures(stream):
    mirror = {"hook_source": "post_tool_use", "session_id": "s", "tool_name": "Read"}
    stream.send([mirror] * 3)
    assert stream.drain().stderr.count("onex.evt.omniclaude.hook-event.v1") == 1
    stream.send([failure("s"), mirror])
    assert "hook-event" not in stream.drain().stderr


def test_a_file_written_by_a_here_document_is_kept_nowhere(stream):
    commands = ["cat > a <<'EOF'\nPRIVATE\nEOF\nmake", "tee b <<END\nPRIVATE"]
    calls = sessions(3, *(shell(it, error) for it in commands for error in ("Exit code 2", None)))
    stream.emit(calls)
    stream.drain(*EVERYTHING)
    stream.check(expected=stream.expected(*EVERYTHING, events=calls))
    kept = everything_kept(stream) + repr([it.value() for it in stream.read(stream.input)])
    assert "[text " in kept and "PRIVATE" not in kept
