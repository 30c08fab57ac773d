"""The Claude Code hook, from a payload on standard input to the topic and to the agent."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import pytest
from confluent_kafka import Consumer, KafkaError, TopicPartition
from harness import wait_for
from local_server import LocalServer
from serving import TOKEN, Served

MISSING = "Exit code 1\nModuleNotFoundError: No module named 'yaml'"
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def payload(tool="Bash", error=None, **fields):
    event = {
        "session_id": "s1",
        "cwd": "/work/shop",
        "hook_event_name": "PostToolUseFailure" if error else "PostToolUse",
        "tool_name": tool,
        "tool_input": {"command": "python app.py"},
        "tool_use_id": uuid.uuid4().hex,
    }
    return json.dumps(event | ({"error": error} if error else {}) | fields)


def publishers(spool):
    """The ids of the running processes that log to this spool."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "fd" / "2").readlink() == spool / "publisher.log":
                found.append(int(process.name))
    return found


@pytest.fixture
def spool(faultline):
    folder = faultline.home / "spool"
    faultline.env.pop("CLAUDE_PROJECT_DIR", None)
    faultline.env |= {"FAULTLINE_SPOOL": str(folder), "FAULTLINE_ADVICE_TIMEOUT": "30s"}
    yield folder
    for pid in publishers(folder):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    for log in folder.glob("publisher.log"):
        assert "Sanitizer" not in log.read_text() and "runtime error:" not in log.read_text()


@pytest.fixture
def nobody():
    """An address of ours that refuses connections."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unheard.getsockname()[1]}"


@pytest.fixture
def offline(faultline, spool, nobody):
    """The program with Kafka away, so that calls stay in the spool."""
    faultline.env["KAFKA_BOOTSTRAP_SERVERS"] = nobody
    return faultline


def spooled(spool):
    text = "".join(file.read_text() for file in sorted(spool.glob("*.jsonl")))
    return [json.loads(line) for line in text.split("\n") if line]


def published(faultline, spool):
    """The keys and events on the input topic, once the spool is empty."""
    wait_for(lambda: not list(spool.glob("*.jsonl")), what="an empty spool")
    topic = f"{faultline.name}.onex.evt.omniclaude.tool-executed.v1"
    settings = {"group.id": "test", "enable.partition.eof": True, "enable.auto.commit": False}
    consumer = Consumer(
        {"bootstrap.servers": faultline.brokers, "fetch.wait.max.ms": 20, **settings}
    )
    consumer.assign([TopicPartition(topic, partition, 0) for partition in range(3)])
    records, ended = [], set()
    while len(ended) < 3:
        message = consumer.poll(30)
        if message.error():
            assert message.error().code() == KafkaError._PARTITION_EOF
            ended.add(message.partition())
        else:
            records.append((message.key().decode(), json.loads(message.value())))
    consumer.close()
    return records


def advice(done):
    output = json.loads(done.stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == "PostToolUseFailure"
    return output["additionalContext"]


def git(folder, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *words], check=True, capture_output=True)


def test_the_front_program_loads_no_service_library(faultline):
    libraries = subprocess.check_output(["ldd", faultline.binary], text=True)
    assert "libglib" in libraries
    assert not re.findall(r"lib(?:rdkafka|pq|curl|microhttpd|git2|gio)\b", libraries)


def test_a_call_is_stamped_with_its_time_project_root_and_system(offline, spool, tmp_path):
    main, linked = tmp_path / "main", tmp_path / "linked"
    (main / "src").mkdir(parents=True)
    git(main, "init")
    git(main, "remote", "add", "origin", "https://me:hunter2@example.com/team/shop.git")
    git(main, "commit", "--allow-empty", "-m", "Start")
    git(main, "worktree", "add", linked)
    before = time.time()
    for folder in (main / "src", linked):
        done = offline.run("hook", input=payload(cwd=str(folder)), env={"PATH": ""})
        assert (done.stdout, done.stderr) == ("", "")
    offline.run("hook", input=payload(cwd="/elsewhere"), env={"CLAUDE_PROJECT_DIR": str(main)})
    offline.run("hook", "--project", "named", input=payload(cwd=str(main), tool_use_id=None))
    events = spooled(spool)
    assert [event["project_id"] for event in events] == ["shop", "shop", "shop", "named"]
    assert [Path(event["project_root"]) for event in events] == [main, linked, main, main]
    for event in events:
        assert event["os"] == "linux" and event["success"] and event["tool_execution_id"]
        assert before - 1 < datetime.fromisoformat(event["timestamp"]).timestamp() <= time.time()
    assert "hunter2" not in json.dumps(events)
    assert not any(path.stat().st_mode & 0o077 for path in [spool, *spool.iterdir()])


def test_no_secret_and_no_file_content_reaches_the_spool_or_the_topic(streaming, spool, nobody):
    written = {"file_path": "/work/shop/notes.txt", "content": "PRIVATE-CONTENT"}
    edited = {"file_path": "/work/shop/a.py", "old_string": "PRIVATE-OLD", "new_string": "PRIVATE"}
    calls = [
        payload("Write", tool_input=written, tool_response=written),
        payload("Read", tool_input={"file_path": "a.py"}, tool_response={"file": "PRIVATE-READ"}),
        payload("Edit", "String to replace not found in file.\nString: PRIVATE", tool_input=edited),
        payload(tool_input={"command": "cat > notes.txt <<'EOF'\nPRIVATE-LINES\nEOF"}),
        payload(error=f"bad token {SECRET}", tool_input={"command": f"deploy --token {SECRET}"}),
    ]
    for call in calls:
        streaming.run("hook", "-b", nobody, "--db", "", input=call)
    waiting = spooled(spool)
    streaming.run("hook-publish")
    assert published(streaming, spool) == [("s1", event) for event in waiting]
    assert [event["tool_name"] for event in waiting] == ["Write", "Read", "Edit", "Bash", "Bash"]
    assert waiting[0]["tool_parameters"] == {"file_path": "/work/shop/notes.txt", "content": None}
    kept = json.dumps(waiting) + "".join(file.read_text() for file in spool.iterdir())
    assert "PRIVATE" not in kept and SECRET[4:] not in kept


def test_concurrent_hooks_in_an_outage_start_one_publisher_and_lose_nothing(
    streaming, spool, nobody
):
    def call(number, *words):
        streaming.run("hook", *words, input=payload(tool_use_id=f"c{number}"))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: call(number, "-b", nobody), range(24)))
        assert len(publishers(spool)) == 1
        with (spool / "waiting.jsonl").open("a") as file:
            file.write('{"session_id": "cut short by a full d')
        list(pool.map(call, range(24, 48)))
    ids = [event["tool_execution_id"] for _, event in published(streaming, spool)]
    assert sorted(ids) == sorted(f"c{number}" for number in range(48))
    assert len(publishers(spool)) == 2


def test_an_idle_publisher_leaves_and_the_next_call_starts_another(streaming, spool):
    for count in (1, 2):
        streaming.run("hook", input=payload(), env={"FAULTLINE_HOOK_LINGER": "1ms"})
        wait_for(lambda: not publishers(spool))
        assert len(published(streaming, spool)) == count
        assert "Sanitizer" not in (spool / "publisher.log").read_text()


def test_a_full_spool_keeps_what_it_has_and_says_so(offline, spool):
    spool.mkdir(mode=0o700)
    with (spool / "waiting.jsonl").open("wb") as file:
        file.truncate(64 << 20)
    assert "is full" in offline.run("hook", input=payload()).stderr
    assert (spool / "waiting.jsonl").stat().st_size == 64 << 20


def test_a_failure_gets_the_best_fix_from_postgres_or_a_server(stored, offline):
    served = Served(stored, host="0.0.0.0")
    served.record(MISSING, "pip install pyyaml", tool="Bash", command="python app.py")
    remote = {"FAULTLINE_SERVER": served.url, "FAULTLINE_TOKEN": TOKEN, "FAULTLINE_DB_URL": ""}
    for env in ({}, remote):
        for cwd in ("/work/shop", "/work/blog"):
            done = stored.run("hook", input=payload(error=MISSING, cwd=cwd), env=env)
            assert advice(done).endswith("worked 1 of 1 times: pip install pyyaml")
        for call in (
            payload(error="Segmentation fault"),
            payload(error=MISSING, is_interrupt=True),
        ):
            assert stored.run("hook", input=call, env=env).stdout == ""
    refused = stored.run(
        "hook", input=payload(error=MISSING), env=remote | {"FAULTLINE_TOKEN": "x"}
    )
    assert refused.stdout == "" and "401" in refused.stderr


def test_advice_for_a_similar_error_names_that_error(stored, offline):
    def ask():
        return stored.run("hook", input=payload(error=MISSING.replace("yaml", "numpy")))

    stored.run("record", "--project", "a", "--fix", "pip install pyyaml", "--success", MISSING)
    stored.run("record", "--project", "a", "--fix", "uv lock", "--success", "--private", MISSING)
    assert ask().stdout == ""
    stored.run("record", "--project", "a", "--fix", "uv sync", "--success", MISSING)
    assert advice(ask()) == (
        "faultline: for the similar error \"ModuleNotFoundError: No module named 'yaml'\", "
        "a known fix worked 1 of 1 times: uv sync"
    )


class OddServer(LocalServer):
    """Gives `reply`, or with None never answers."""

    reply = None

    def answer(self, request, body):
        if self.reply is None:
            self.closing.wait()
        return 200, self.reply, {}


def test_the_text_of_a_similar_error_stays_between_its_quotes(offline):
    result = {"match_type": "rag", "signature": 'a",\nb\x1b', "fix": "Wait", "success_count": 1}
    with OddServer() as server:
        server.reply = {"results": [result]}
        done = offline.run(
            "hook", "--server", f"http://{server.address}", input=payload(error=MISSING)
        )
    assert 'error "a\\", b ", a known fix' in advice(done)


def test_a_server_that_hangs_or_babbles_gives_no_advice(offline, spool):
    with OddServer() as server:
        words = ["hook", "--server", f"http://{server.address}"]
        for server.reply in (b"<html>", {"results": [7, {"fix": 7}]}):
            assert offline.run(*words, input=payload(error=MISSING)).stdout == ""
        server.reply = None
        del offline.env["FAULTLINE_ADVICE_TIMEOUT"]
        done = offline.run(*words, input=payload(error=MISSING))
        assert (done.stdout, done.stderr) == ("", "")
    assert len(spooled(spool)) == 3


def test_it_exits_0_and_prints_nothing_whatever_the_input(offline, spool):
    other_hook = payload(hook_event_name="PreToolUse")
    for text in [
        b"",
        b"\xff\x00",
        b"{",
        b"[]",
        b"{}",
        b"[" * 100_000,
        other_hook,
        b" " * (65 << 20),
    ]:
        assert offline.run("hook", input=text).stdout == ""
    assert spooled(spool) == []
    offline.run("hook", input=payload(error="half a pair \ud83d and a \x00"))
    assert spooled(spool)[0]["error_message"].startswith("half a pair \ufffd")


def test_it_exits_0_and_says_why_whatever_the_settings(offline, nobody, tmp_path):
    (tmp_path / "bad.conf").write_text("no equals sign\n")
    for words, reason in [
        (["--no-such-flag"], "no-such-flag"),
        (["--config", "bad.conf"], "bad.conf:1"),
        (["--config", "absent.conf"], "absent.conf"),
        (["--spool", "bad.conf"], "spool"),
        (["--server", "nonsense"], "URL"),
        (["--db", f"postgresql://{nobody}/x"], "Postgres"),
        (["--server", f"http://{nobody}", "--advice-timeout", "soon"], "advice-timeout"),
    ]:
        done = offline.run("hook", *words, input=payload(error=MISSING))
        assert done.stdout == "" and reason in done.stderr


def test_it_leaves_when_its_input_never_ends(offline):
    with subprocess.Popen([offline.binary, "hook"], stdin=subprocess.PIPE, env=offline.env) as hook:
        assert hook.wait(30) == 0


def test_the_printed_settings_run_the_hook_and_hold_no_password(offline, spool):
    secrets = {"FAULTLINE_DB_URL": "password=hunter2", "FAULTLINE_SERVER": "http://me:hunter2@x"}
    text = offline.run("hook", "--print-settings", "--project", "it's; mine", env=secrets).stdout
    hooks = json.loads(text)["hooks"]
    assert "hunter2" not in text and set(hooks) == {"PostToolUse", "PostToolUseFailure"}
    command = hooks["PostToolUse"][0]["hooks"][0]["command"]
    bare = {"HOME": str(offline.home)}
    subprocess.run(command, shell=True, input=payload(), text=True, env=bare, check=True)
    assert [event["project_id"] for event in spooled(spool)] == ["it's; mine"]
