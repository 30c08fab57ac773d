"""lookup, record and learnings against Postgres."""

import uuid

import psycopg
import pytest
from local_server import LocalServer

YAML = "ModuleNotFoundError: No module named 'yaml'"
LIKE_YAML = "ModuleNotFoundError: No module named 'yaml.loader'"
TRACEBACK = f"""Exit code 1
Traceback (most recent call last):
  File "/home/ann/shop/app.py", line 3, in <module>
    import yaml
{YAML}
"""
INSTALL = "pip install pyyaml"
DAY = "2026-03-01T00:00:00Z"


def record(faultline, project, *words, fix=INSTALL, worked=True, message=YAML):
    outcome = "--success" if worked else "--failure"
    return faultline.json("record", "--project", project, "--fix", fix, outcome, message, *words)[0]


def lookup(faultline, project, *words, message=YAML):
    return faultline.json("lookup", "--project", project, message, *words)


def tiers(faultline, project, *words, **options):
    return [(r["match_type"], r["fix"]) for r in lookup(faultline, project, *words, **options)]


def test_a_fix_proven_once_is_offered_elsewhere_but_below_that_project_s_own(stored):
    record(stored, "a", message=TRACEBACK)
    [own], [other] = lookup(stored, "a"), lookup(stored, "b")
    assert (own["match_type"], own["score"]) == ("exact", 0.9)
    assert (other["match_type"], other["score"]) == ("cross_project", 0.8824)
    assert "another project" in other["explanation"]
    assert lookup(stored, "b", "--language", "go") == []
    assert lookup(stored, "b", "--language", "go", message=LIKE_YAML) == []

    record(stored, "b", fix="uv sync")
    record(stored, "b", fix="uv sync", worked=False)
    assert tiers(stored, "b") == [("exact", "uv sync"), ("cross_project", INSTALL)]
    shown = stored.run("lookup", "--project", "b", "-", input=TRACEBACK).stdout
    assert shown.index("uv sync") < shown.index(INSTALL)


def test_only_successes_add_universality(stored):
    def pattern():
        return stored.sql("SELECT project_ids, universality_score FROM error_patterns")[0]

    assert record(stored, "x", worked=False)["lifecycle"] == "draft"
    assert pattern() == ([], 0)
    assert lookup(stored, "x", "--all") == []
    for project in "aab":
        record(stored, project)
    assert pattern() == (["a", "b"], pytest.approx(2 / 3))
    for project in "cdd":
        stored.sql("SELECT add_project_to_pattern(fingerprint, %s) FROM error_patterns", project)
    assert pattern() == (["a", "b", "c", "d"], 1)


def test_the_score_has_the_documented_parts(stored):
    context = ["--at", DAY, "--phase", "Review", "--os", "macOS", "--runtime-version", "3.12"]
    fingerprint = record(stored, "a", *context)["fingerprint"]

    def scored(project, days, language, *tags):
        return stored.sql(
            "SELECT recency, context_overlap, relevance_score, offered FROM lookup_patterns_scored"
            "(%s, %s, %s, %s, %s::timestamptz + %s * interval '1 day')",
            *(fingerprint, project, language, list(tags), DAY, days),
        )[0]

    recency = [scored("a", days, None)[0] for days in (6, 7, 29, 30, 89, 90)]
    assert recency == [1, 0.8, 0.8, 0.5, 0.5, 0.2]
    assert scored("b", 0, None) == (1, 0.5, 0.7353, False)
    assert scored("b", 7, "python") == (0.8, 1, 0.8588, True)
    assert scored("b", 30, "python") == (0.5, 1, 0.8235, False)
    assert (
        scored("a", 0, "python", "cat:import", "phase:plan", "os:darwin", "runtime:3.9")[1] == 0.75
    )
    assert scored("a", 0, "python", "os:linux")[1] == 0.8

    for project in "bc":
        record(stored, project, "--at", DAY, "--os", "linux")
    assert scored("a", 0, "python", "os:linux")[1] == scored("a", 0, "python", "os:darwin")[1] == 1
    [evergreen] = lookup(stored, "d", "--at", "2036-01-01")
    assert (evergreen["recency"], evergreen["score"]) == (0.2, 0.9059)


def test_an_error_seen_in_another_language_does_not_carry_the_fix_there(stored):
    record(stored, "a")
    record(stored, "b", "--language", "go", fix="go get", worked=False)
    assert lookup(stored, "b", "--language", "golang") == []


def test_similar_text_finds_a_proven_fix(stored):
    record(stored, "a")
    [found] = lookup(stored, "b", message=LIKE_YAML)
    assert (found["match_type"], found["fix"], found["signature"]) == ("rag", INSTALL, YAML)
    parts = 0.7 * found["similarity"] + 0.2 * found["confidence"] + 0.1 * found["context_overlap"]
    assert found["score"] == pytest.approx(parts, abs=2e-4)
    assert lookup(stored, "b", message="fatal: not a git repository") == []
    record(stored, "b", worked=False, message=LIKE_YAML)
    assert lookup(stored, "b", message=LIKE_YAML) == []


@pytest.mark.parametrize(
    ("wording", "name", "particular", "general"),
    [
        (
            "ModuleNotFoundError: No module named '{}'",
            "cv2",
            ["pip install opencv-python", "uv add --dev opencv-python", "Vendor CV2."],
            ["uv sync", "pip install -r requirements.txt", "Install the dependencies"],
        ),
        (
            "Error: Cannot find module '{}'",
            "@acme/ui",
            ["npm i -D @acme/design", "pnpm --filter @acme/ui build"],
            ["Run `npm install <package>`", "npm install && npm run build"],
        ),
        ("bash: {}: command not found", "g++", ["apt install -y gcc", "Link g++"], ["mise trust"]),
    ],
)
def test_a_fix_for_one_name_is_not_offered_for_another(stored, wording, name, particular, general):
    for fix in particular + general:
        record(stored, "a", fix=fix, message=wording.format(name))
    for project in "ab":
        found = tiers(stored, project, "--limit", "9", message=wording.format("numpy"))
        assert sorted(found) == [("rag", fix) for fix in sorted(general)]


@pytest.mark.parametrize("fix", ["git checkout HEAD src/app.py", "Run “rm -rf build”"])
def test_a_fix_that_destroys_work_is_refused_in_any_wording(stored, fix):
    done = stored.run("record", "--project", "a", "--fix", fix, "--success", YAML, status=1)
    assert "was not recorded" in done.stderr and lookup(stored, "a", "--all") == []


def test_an_error_with_no_context_is_similar_to_itself(stored):
    message = "widget quota exceeded for tenant 42"
    record(stored, "a", message=message)
    assert tiers(stored, "a", message=message) == [("exact", INSTALL)]
    [other] = lookup(stored, "b", message=message)
    assert (other["match_type"], other["fix"], other["similarity"]) == ("rag", INSTALL, 1)
    for project in "cd":
        record(stored, project, message=message)
    assert tiers(stored, "b", message=message) == [("cross_project", INSTALL)]


def test_outputs_that_state_no_cause_are_not_similar(stored):
    record(stored, "a", message="Exit code 1\nalpha\nbeta")
    assert lookup(stored, "a", message="Exit code 1\ngamma\ndelta") == []


@pytest.mark.parametrize(
    "message",
    [
        "Exit code 1",
        "Exit code 1\nalpha\nbeta",
        "Exit code 1\n/srv/data: 12",
        "Exit code 2\nmake: *** [Makefile:3: all] Error 1",
        "Command failed with exit code 1",
    ],
)
def test_what_is_known_of_a_failure_with_no_cause_stays_in_its_project(stored, message):
    python = "--language", "python"
    for project in "abc":
        record(stored, project, "--cause", f"commit in {project}", *python, message=message)
    own = lookup(stored, "a", *python, message=message)
    assert [(r["match_type"], r.get("cause")) for r in own] == [
        ("exact", None),
        ("causality", "commit in a"),
    ]
    for asked in (message, "Exit code 3", "Command failed with exit code 1 in the linker"):
        assert lookup(stored, "d", *python, message=asked) == []
    [withheld] = lookup(stored, "d", "--all", *python, message=message)
    assert not withheld["offered"] and "states no cause" in withheld["explanation"]


def test_quarantined_retired_and_unshared_entries_appear_in_no_tier(stored):
    receipt = record(stored, "a", "--cause", "commit 3f2a91c")
    error, learning = receipt["fingerprint"], receipt["learning_id"][:23]

    def seen_from(project):
        results = lookup(stored, project, "--all") + lookup(stored, project, message=LIKE_YAML)
        return [result["match_type"] for result in results]

    assert seen_from("b") == ["cross_project", "causality", "rag"]
    assert "check its spelling" in stored.run("learnings", "sharing", "A", "off").stderr
    assert stored.run("learnings", "sharing", "a", "off").stderr == ""
    assert (seen_from("b"), seen_from("a")) == ([], ["exact", "causality", "rag"])
    stored.run("learnings", "sharing", "a", "on")
    stored.run("learnings", "quarantine", error, "--reason", "two errors in one")
    assert seen_from("b") == seen_from("a") == []
    stored.run("learnings", "release", error)
    stored.run("learnings", "pin", learning, "deprecated")
    assert seen_from("b") == ["causality"]
    stored.run("learnings", "unpin", learning)
    assert seen_from("b") == ["cross_project", "causality", "rag"]


def test_private_evidence_is_in_no_other_project_s_counts(stored):
    record(stored, "a")
    record(stored, "b", "--private", "--cause", "commit 3f2a91c")
    [other] = lookup(stored, "c")
    assert (other["success_count"], other["project_count"], other["universality"]) == (1, 1, 0.3333)
    own, cause = lookup(stored, "b")
    assert (own["success_count"], cause["cause"]) == (2, "commit 3f2a91c")


def test_a_learning_moves_through_its_lifecycle_on_evidence(stored):
    assert [record(stored, p)["lifecycle"] for p in "aaaab"] == ["active"] * 4 + ["automated"]
    record(stored, "a", fix="reboot")
    failing = [record(stored, "a", fix="reboot", worked=False)["lifecycle"] for _ in range(3)]
    assert failing == ["active", "draft", "deprecated"]
    assert tiers(stored, "a", "--all") == [("exact", INSTALL)]
    [retired] = stored.json("learnings", "--lifecycle", "deprecated")
    assert (retired["fix"], retired["failure_count"]) == ("reboot", 3)
    assert "5 of 5" in stored.run("learnings").stdout


def test_a_key_makes_a_report_count_once(stored):
    words = ["record", "--project", "a", "--fix", INSTALL, "--key", "run-7", YAML]
    for process in [stored.start(*words, "--success") for _ in range(4)]:
        process.finish()
    again = record(stored, "a", "--key", "run-7")
    assert (again["recorded"], again["success_count"]) == (False, 1)
    assert "different report" in stored.run(*words, "--failure", status=1).stderr
    assert record(stored, "b", "--key", "run-7")["success_count"] == 2


def test_a_bad_report_is_refused_with_its_reason_and_stores_nothing(stored):
    def refusal(*words, status=1, **options):
        return stored.run("record", "--project", "a", *words, status=status, **options).stderr

    assert "forced push" in refusal("--success", "--fix", "git push -f", "rejected")
    assert "4000 bytes" in refusal("--success", "--fix", "x" * 4001, YAML)
    assert "1048576 bytes" in refusal("--success", "--fix", "x", "-", input="e" * 3_000_000)
    assert "empty" in refusal("--success", "--fix", "x", " ")
    assert "--success or --failure" in refusal("--fix", "x", YAML, status=2)
    assert stored.sql("SELECT count(*) FROM error_patterns") == [(0,)]


def test_recorded_text_is_scrubbed_and_stays_text(stored):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    fix = f'export GH_TOKEN={token}\n\x1b[2J\'); DROP; {{"x", {uuid.uuid4().hex * 100}'
    record(stored, 'a"{,}', "--cause", f"leak {token}", "--phase", "a\nlang:go", fix=fix)
    shown = stored.run("lookup", "--project", 'a"{,}', YAML).stdout
    assert "'); DROP; {" in shown and "\x1b" not in shown
    assert token not in str(stored.sql("SELECT * FROM recorded_fixes, recorded_causes"))
    assert stored.sql("SELECT context -> 'language' FROM error_patterns") == [(["python"],)]


def test_a_role_that_cannot_create_extensions_loses_only_similar_text(connected):
    name, server = connected.name, connected.database_url
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{name}'")
        admin.execute(f"CREATE DATABASE {name}")
    database = psycopg.conninfo.make_conninfo(server, dbname=name)
    limited = psycopg.conninfo.make_conninfo(database, user=name, password=name)
    connected.env["FAULTLINE_DB_URL"] = limited
    try:
        with psycopg.connect(database, autocommit=True) as admin:
            admin.execute(f"CREATE SCHEMA {name} AUTHORIZATION {name}")
            assert "CREATE EXTENSION pg_trgm" in connected.run("init", "--database-only").stderr
            record(connected, "a")
            assert tiers(connected, "b") == [("cross_project", INSTALL)]
            assert tiers(connected, "b", message=LIKE_YAML) == []

            admin.execute('CREATE SCHEMA "Add Ons"; CREATE EXTENSION pg_trgm SCHEMA "Add Ons"')
            admin.execute(f'GRANT USAGE ON SCHEMA "Add Ons" TO {name}')
            assert tiers(connected, "b", message=LIKE_YAML) == [("rag", INSTALL)]
            assert "pg_trgm" not in connected.run("init", "--database-only").stderr
            scored = f"{name}.error_patterns, {name}.lookup_patterns_scored(fingerprint, 'a')"
            assert admin.execute(f"SELECT fix FROM {scored}").fetchall() == [(INSTALL,)]
    finally:
        with psycopg.connect(server, autocommit=True) as admin:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
            admin.execute(f"DROP ROLE {name}")


def test_trigrams_still_serve_when_embeddings_cannot(stored):
    record(stored, "a")
    with LocalServer() as absent:
        absent.answer = lambda *_: (404, {}, {})
        url = f"http://{absent.address}/v1"
        done = stored.run("lookup", "--embeddings-url", url, LIKE_YAML)
    assert INSTALL in done.stdout and "searching without embeddings" in done.stderr
