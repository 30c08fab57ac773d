"""`init` and `run`: what goes in through Kafka comes out on the topic and in Postgres."""

import json
import lzma
import subprocess

import pytest
from confluent_kafka.admin import ConfigResource
from harness import DATA, needs_data, outcomes
from streams import eventually, failure, failures, header, invented, session_of

FAMILIES = 5


@pytest.fixture(params=["invented", pytest.param("real", marks=needs_data)])
def calls(request):
    if request.param == "invented":
        return invented(6000)
    return lzma.decompress((DATA / "real" / "events.jsonl.xz").read_bytes()).splitlines()


def kcat(stream, lines):
    keyed = b"".join(session_of(line) + b"\t" + line + b"\n" for line in lines)
    command = ["kcat", "-P", "-b", stream.brokers, "-t", stream.input, "-K", "\t"]
    subprocess.run([*command, "-X", "enable.idempotence=true"], input=keyed, check=True)
    stream.sent += lines


def test_the_stream_equals_analyze(new_stream, calls):
    stream = new_stream.init(6)
    kcat(stream, calls)
    stream.drain()
    assert len({result["family"] for result in stream.check()}) == FAMILIES


def test_two_workers_equal_analyze(new_stream, calls):
    stream = new_stream.init(6)
    stream.await_sharing(stream.worker(), stream.worker())
    kcat(stream, calls)
    stream.await_published()
    stream.check()


def test_a_worker_killed_in_mid_stream_changes_nothing(new_stream, calls):
    stream = new_stream.init(6)
    worker = stream.worker()
    third = len(calls) // 3
    kcat(stream, calls[:third])
    eventually(stream.offset_sum)
    kcat(stream, calls[third : 2 * third])
    worker.kill()
    kcat(stream, calls[2 * third :])
    stream.drain()
    stream.check()


@pytest.mark.parametrize(
    "options",
    [
        ("--strict", "--min-confidence", 0),
        ("--window", "1h", "--max-results", 3, "--max-evidence", 2, "--min-sessions", 3),
    ],
    ids=["strict", "windows"],
)
def test_settings_mean_what_they_do_in_analyze_and_outlast_a_restart(stream, options):
    calls = invented(3000)
    stream.send(calls[:1500])
    stream.drain(*options)
    stream.send(calls[1500:])
    stream.drain()
    stream.check(*options)


def test_a_late_event_revises_its_own_window(stream):
    stream.send(failures(2, "a", timestamp="2026-03-01T09:10:00Z"))
    stream.send(failures(2, "b", timestamp="2026-03-01T11:10:00Z"))
    stream.drain("--window", "1h")
    stream.send([failure("late", timestamp="2026-03-01T09:59:59Z")])
    stream.drain()
    counts = {r["window_start"][11:16]: r["occurrences"] for r in stream.check("--window", "1h")}
    assert counts == {"09:00": 3, "11:00": 2}


def test_a_time_that_was_never_set_has_a_window_that_postgres_can_show(stream):
    stream.send(failures(2, timestamp="0001-01-01T00:00:00Z"))
    stream.drain("--window", "1w")
    starts = {result["window_start"] for result in stream.check("--window", "1w")}
    assert starts == {"0001-01-01T00:00:00.000Z"}
    assert stream.value("SELECT extract(year FROM window_start) FROM tool_failure_patterns") == 1


def test_universality_grows_with_projects_up_to_three(stream):
    stream.worker()
    scores = []
    for project in "abcd":
        stream.send(failures(2, project, project_id=project))
        stream.await_published()
        scores.append(stream.value("SELECT universality_score FROM tool_failure_patterns"))
    assert scores == pytest.approx([1 / 3, 2 / 3, 1, 1], abs=1e-4)


def test_the_failure_that_makes_a_pattern_qualify_needs_no_more_input(stream):
    stream.worker()
    stream.send([failure("first")])
    stream.await_published()
    assert stream.published() == {}
    stream.send([failure("second")])
    [line] = eventually(stream.published).values()
    assert json.loads(line)["evidence_session_ids"] == ["first", "second"]


def test_a_result_that_stops_qualifying_gets_a_tombstone(stream):
    stream.send(failures(2))
    stream.drain()
    [key] = stream.published()
    stream.send(failures(4, "other", error_type="refused"))
    stream.drain()
    values = [m.value() for m in stream.read(stream.results) if m.key().decode() == key]
    assert [value is None for value in values] == [False, True]
    assert stream.sql("SELECT detail, reported FROM tool_failure_patterns ORDER BY detail") == [
        ("refused", True),
        ("timeout", False),
    ]
    stream.check()


def test_a_restart_publishes_nothing_again(stream):
    stream.send(failures(3))
    stream.drain()
    before = len(stream.read(stream.results))
    stream.drain()
    assert len(stream.read(stream.results)) == before > 0


def test_sigterm_commits_what_was_read_and_gives_everything_up(stream):
    worker = stream.worker()
    stream.send(invented(3000))
    eventually(stream.offset_sum)
    worker.stop()
    status = stream.status()
    read = sum(partition["records"] for partition in status["partitions"])
    assert f"stopping after {read} records" in worker.log
    assert (status["workers"], status["reporter"]) == (0, None)
    stream.drain()
    stream.check()


def test_a_first_run_can_start_at_the_end(stream):
    stream.send(failures(5, "old"), counted=False)
    stream.drain("--from", "latest")
    stream.send(failures(2))
    assert "--from matters only to a first run" in stream.drain("--from", "earliest").stderr
    stream.check()


def test_an_unreadable_record_becomes_one_dead_letter_and_its_neighbours_count(stream):
    bad = [b'{"session_id": "s", "tool_na', b'{"tool_name": "Edit"}', b"\xff\xfe", b"[1]"]
    stream.send([failure("before")], partition=1)
    stream.send(bad, counted=False, partition=1, key=b"\x00raw key")
    stream.send([failure("after")], partition=1)
    stream.drain()
    stream.drain()
    stream.check()
    letters = stream.read(stream.dead_letters)
    assert [(m.key(), m.value()) for m in letters] == [(b"\x00raw key", value) for value in bad]
    for offset, letter in enumerate(letters, 1):
        place = [header(letter, f"__connect.errors.{n}") for n in ("topic", "partition", "offset")]
        assert place == [stream.input, "1", str(offset)]
    assert "session_id" in header(letters[1], "__connect.errors.exception.message")


def test_init_leaves_an_existing_input_topic_and_other_tables_alone(new_stream):
    stream = new_stream
    stream.create_topic(stream.input, 2, **{"retention.ms": "12345678"})
    stream.sql(f"CREATE SCHEMA {stream.name}; CREATE TABLE orders AS SELECT 7 AS id")
    for _ in range(2):
        stream.init(5)

    def setting(topic, name):
        [config] = outcomes(stream.admin.describe_configs([ConfigResource("topic", topic)]))
        return config[name].value

    assert [stream.partition_count(topic) for topic in stream.topics()] == [5, 5, 2]
    assert setting(stream.input, "retention.ms") == "12345678"
    assert setting(stream.results, "cleanup.policy") == "compact"
    assert int(setting(stream.dead_letters, "retention.ms")) > 0
    assert stream.sql("SELECT * FROM orders") == [(7,)]


def test_init_changes_nothing_where_a_table_of_someone_else_has_one_of_its_names(new_stream):
    new_stream.sql(f"CREATE SCHEMA {new_stream.name}; CREATE TABLE results AS SELECT 7 AS id")
    assert "nothing was changed" in new_stream.run("init", status=1).stderr
    tables = "SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()"
    assert new_stream.sql(tables) == [("results",)]
    assert new_stream.sql("SELECT * FROM results") == [(7,)]


def test_run_before_init_says_what_to_do(new_stream):
    assert "run `faultline init`" in new_stream.drain(status=1).stderr
    new_stream.run("init", "--database-only")
    assert f"topic {new_stream.input} does not exist" in new_stream.drain(status=1).stderr


def test_flags_that_contradict_the_generation_are_refused(stream):
    stream.drain("--min-sessions", 3)
    stream.drain("--min-sessions", 3)
    for flag, *value in [
        ("--strict",),
        ("--min-sessions", 2),
        ("--window", "1d"),
        ("--session-ttl", "1h"),
        ("--input-topic", stream.dead_letters),
    ]:
        refusal = stream.drain(flag, *value, status=1).stderr
        assert f"{flag} contradicts generation 1" in refusal and "faultline replay" in refusal
    assert f"serves env '{stream.name}'" in stream.drain("--env", "other", status=1).stderr


@pytest.mark.parametrize(
    "setting",
    [
        "enable.auto.commit=true",
        "auto.offset.reset=earliest",
        "topic.auto.offset.reset=latest",
        "isolation.level=read_uncommitted",
        "enable.idempotence=false",
        "acks=1",
        "group.id=mine",
        "transactional.id=mine",
        "partition.assignment.strategy=cooperative-sticky",
    ],
)
def test_a_kafka_setting_that_would_break_a_guarantee_is_refused(new_stream, setting):
    path = new_stream.home / "kafka.conf"
    path.write_text(f"# ours\n{setting}\n")
    refusal = f"{setting.split('=')[0]} cannot be changed"
    assert refusal in new_stream.drain("-X", setting, status=2).stderr
    assert "kafka.conf:2: " in new_stream.drain("-F", path, status=2).stderr
