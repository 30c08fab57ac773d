"""`replay` and `generations`."""

import signal
import time
from datetime import UTC, datetime

import psycopg
import pytest
from chaos import Load
from streams import eventually, failure, failures, invented

EVERYTHING = ("replay", "--from", "earliest")
ACCEPTED = ("--promote", "--accept-loss")


def live(stream):
    return {generation["id"]: generation["live"] for generation in stream.json("generations")}


def test_a_replay_of_everything_equals_the_live_results(stream):
    stream.send(invented(3000))
    stream.send([b"unreadable"], counted=False)
    stream.drain()
    before = len(stream.read(stream.results)), stream.rows("results"), stream.learned()
    assert stream.json(*EVERYTHING) == []
    assert live(stream) == {1: True, 2: False}
    stream.run("generations", "promote", 2)
    assert live(stream) == {1: False, 2: True}
    assert (len(stream.read(stream.results)), stream.rows("results"), stream.learned()) == before
    assert len(stream.read(stream.dead_letters)) == 1
    stream.check()


@pytest.mark.parametrize("by", ["offsets", "times"])
def test_a_replay_of_the_middle_equals_analyze_of_that_part(stream, by):
    calls, places = invented(3000), []
    for part in range(3):
        second = int(time.time()) - 3600 * (3 - part)
        places.append(
            datetime.fromtimestamp(second, UTC).isoformat()
            if by == "times"
            else ",".join(f"{number}:{end}" for number, end in enumerate(stream.ends()))
        )
        stream.send(calls[1000 * part :][:1000], timestamp=second * 1000)
    stream.drain()
    replay = ("replay", "--from", places[1], "--to", places[2], "--promote")
    refusal = stream.run(*replay, status=1).stderr
    assert "are left out" in refusal and "--accept-loss" in refusal
    assert live(stream) == {1: True, 2: False}
    stream.run(*replay, "--accept-loss")
    stream.check(expected=stream.expected(events=calls[1000:2000]))


def test_a_replay_shows_what_would_change_and_changes_nothing(stream):
    stream.send(failures(3, "a") + failures(2, "b", error_type="refused"))
    stream.drain()
    changes = stream.json(*EVERYTHING, "--min-confidence", 0.1, "--max-evidence", 2)
    assert {c["after"]["detail"]: c["change"] for c in changes} == {
        "timeout": "changed",
        "refused": "added",
    }
    table = stream.run(*EVERYTHING, "--min-sessions", 4).stdout
    assert "removed" in table and "differs from the live one in 1 results" in table
    stream.check()


def test_a_pattern_joins_to_its_errors_after_a_replay_that_only_renames_those(stream):
    stream.send(failures(2, error_message="flux capacitor overloaded badly"))
    stream.drain()
    before = stream.value("SELECT fingerprints FROM tool_failure_patterns")
    (stream.home / "rules.conf").write_text("[flux]\nline = flux capacitor overloaded\n")
    stream.run(*EVERYTHING, "--error-rules", stream.home / "rules.conf", "--promote")
    after = stream.value("SELECT fingerprints FROM tool_failure_patterns")
    assert before != after == [stream.value("SELECT fingerprint FROM error_patterns")]


def test_an_interrupted_replay_goes_on_where_it_was(stream):
    calls = invented(3000)
    stream.send(calls[:1500] + failures(10))
    stream.drain()
    with psycopg.connect(stream.database_url) as holder:
        holder.execute(f"LOCK TABLE {stream.name}.tallies IN SHARE MODE")
        replay = stream.start(*EVERYTHING, "--strict")
        waiting = (
            "SELECT count(*) FROM pg_locks WHERE relation = 'tallies'::regclass AND NOT granted"
        )
        eventually(lambda: stream.value(waiting), "the replay's first commit")
        replay.send_signal(signal.SIGINT)
    replay.finish(status=1)
    assert "interrupted" in replay.log
    assert stream.value("SELECT sum(records) FROM partitions WHERE generation = 2") > 0
    stream.send(calls[1500:])
    assert "going on with generation 2" in stream.run(*EVERYTHING, "--strict", "--promote").stderr
    stream.check("--strict")


def test_promotion_and_rollback_under_load_lose_nothing(stream):
    workers = stream.worker(), stream.worker()
    stream.await_sharing(*workers)
    other = ("--window", "1d", "--min-sessions", 3)
    with Load(stream) as load:
        eventually(stream.occurrences)
        stream.run(*EVERYTHING, *other, "--promote")
        stream.await_sharing(*workers)
    stream.await_published()
    stream.check(*other)
    with Load(stream, seed=2) as more:
        stream.run("generations", "promote", 1)
        stream.await_sharing(*workers)
    stream.await_published()
    stream.check()
    assert len(stream.read(stream.dead_letters)) == len(load.unreadable + more.unreadable)


def test_only_a_generation_that_is_not_live_can_be_dropped(stream):
    stream.send(failures(4))
    stream.drain()
    stream.run(*EVERYTHING, "--strict", "--promote")
    assert "promote another first" in stream.run("generations", "drop", 2, status=1).stderr
    stream.run("generations", "drop", 1)
    for table in ("partitions", "checkpoints", "tallies"):
        assert stream.sql(f"SELECT DISTINCT generation FROM {table}") == [(2,)]
    assert "no generation 1" in stream.run("generations", "promote", 1, status=1).stderr
    stream.check("--strict")


def test_history_that_retention_removed_is_not_lost_unasked(stream):
    stream.send(failures(9, "old", error_type="refused"), counted=False)
    stream.drain()
    stream.expire_input()
    stream.send(failures(3))
    assert "retention has removed" in stream.run(*EVERYTHING).stderr
    assert "--accept-loss" in stream.run("generations", "promote", 2, status=1).stderr
    assert stream.occurrences() == {"refused": 9}
    stream.run("generations", "promote", 2, "--accept-loss")
    stream.check()


@pytest.mark.parametrize("count", [2, 7], ids=["shorter", "longer"])
def test_what_a_recreated_topic_held_is_not_lost_unasked(new_stream, count):
    stream = new_stream.init(1)
    stream.send(failures(4, "old", error_type="refused"))
    stream.drain()
    stream.run(*EVERYTHING)
    stream.recreate_input()
    stream.send(failures(count))
    assert "the topic was recreated" in stream.run(*EVERYTHING, "--promote", status=1).stderr
    stream.run(*EVERYTHING, *ACCEPTED)
    stream.drain()
    stream.check()


def test_workers_follow_a_promotion_to_another_topic(stream):
    stream.worker()
    stream.send(failures(4, error_type="refused"), counted=False)
    stream.await_published()
    stream.input, stream.partitions = f"{stream.name}.other", 2
    stream.create_topic(stream.input, 2)
    stream.send(failures(3))
    stream.run(*EVERYTHING, "--input-topic", stream.input, *ACCEPTED)
    stream.send(failures(3, "later"))
    stream.await_published()
    stream.check()


def test_recorded_outcomes_survive_a_promotion(stream):
    message = "ModuleNotFoundError: No module named 'pears'"
    stream.send([failure(name, None, error_message=message) for name in "ab"])
    stream.drain()
    stream.run("record", "--project", "orchard", "--fix", "Install pears", "--success", message)
    stream.run("replay", "--from", "latest", *ACCEPTED)
    assert stream.published() == {} and stream.rows("learned_errors") == []
    [found] = stream.json("lookup", "--project", "orchard", message)
    assert (found["fix"], found["success_count"]) == ("Install pears", 1)


def test_a_place_that_the_topic_does_not_have_is_refused(stream):
    stream.send(failures(3), partition=0)
    for places, status, reason in [
        (("--from", "yesterday"), 2, "is no place in a topic"),
        (("--from", "9:0"), 2, "no partition 9"),
        (("--from", "0:4"), 1, "has offsets 0 to 3"),
        (("--from", "0:2", "--to", "0:1"), 2, "--to comes before --from"),
    ]:
        assert reason in stream.run("replay", *places, status=status).stderr
    assert live(stream) == {}
