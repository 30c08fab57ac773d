"""The Fix Bank's two homes."""

import json
import resource
import subprocess

import pytest
from harness import DATA, needs_data
from serving import TOKEN, Served

REAL_BANK = DATA / "fix-bank" / "celor-fixes.json"
SIGNATURE = {
    "failed_oracles": ["policy", "security"],
    "error_codes": ["NO_TAG", "ROOT"],
    "context": {},
}
TEMPLATE = {"ops": [{"op": "Scale", "args": {"replicas": {"$hole": "replicas"}}}]}


def forbidden(value):
    return {"type": "forbidden_value", "data": {"hole": "replicas", "value": value}}


def entry(**members):
    base = {"signature": SIGNATURE, "template": TEMPLATE, "hole_space": {"replicas": [3, 4]}}
    return json.dumps(base | members)


def document(*entries):
    return json.dumps({"version": "1.0", "entries": [json.loads(text) for text in entries]})


@pytest.fixture(params=["file", "postgres"])
def bank(request):
    """The program, whose default bank is in one home or the other."""
    return request.getfixturevalue("faultline" if request.param == "file" else "stored")


def exported(program, *words):
    return json.loads(program.run("bank", "export", *words).stdout)["entries"]


@needs_data
def test_a_real_bank_comes_back_byte_for_byte_and_each_entry_is_found(bank):
    for _ in range(2):
        bank.run("bank", "import", REAL_BANK)
        assert bank.run("bank", "export").stdout == REAL_BANK.read_text() + "\n"
    entries = json.loads(REAL_BANK.read_text())["entries"]
    assert len(entries) == 26
    for wanted in entries:
        assert bank.json("bank", "lookup", json.dumps(wanted["signature"])) == [wanted]


def test_unknown_members_and_numbers_survive(bank):
    text = entry(hole_space={"replicas": [0.1, 1e100, 2**62, "é"]}, reviewed={"by": None})
    bank.run("bank", "import", "-", input=document(text))
    assert exported(bank) == [json.loads(text)]
    assert " 0.1,\n" in bank.run("bank", "export").stdout


def test_matching_needs_the_container_but_not_order_app_or_env(bank):
    bank.run("bank", "add", entry(signature=SIGNATURE | {"context": {"container": "web"}}))

    def found(**members):
        return len(bank.json("bank", "lookup", json.dumps(SIGNATURE | members)))

    web = {"container": "web", "app": "other", "env": "other"}
    assert found(context=web, error_codes=["ROOT", "NO_TAG", "ROOT"]) == 1
    assert found(context=web, error_codes=["ROOT"]) == 0
    assert found(context=web, failed_oracles=["policy"]) == 0
    assert found(context={"container": "api"}) == 0
    assert found() == 0


def test_reuse_counts_and_merges(bank):
    bank.run("bank", "add", "--project", "a", entry(learned_constraints=[forbidden(1)]))
    again = entry(learned_constraints=[forbidden(2), forbidden(1)], hole_space={"replicas": [5]})
    bank.run("bank", "add", "--project", "b", again)
    [merged] = bank.json("bank", "add", "--project", "b", "--failure", entry())
    assert exported(bank) == [merged]
    assert merged["learned_constraints"] == [forbidden(1), forbidden(2)]
    assert merged["hole_space"] == {"replicas": [3, 4, 5]}
    usage = merged["metadata"]
    assert (usage["success_count"], usage["failure_count"]) == (2, 1)
    assert usage["created_at"] < usage["last_used"]
    counts = {name: use["failure_count"] for name, use in usage["projects"].items()}
    assert counts == {"a": 0, "b": 1}


def test_values_that_failed_neither_become_the_winner_nor_lift_a_constraint(bank):
    won = entry(successful_assignment={"replicas": 3}, learned_constraints=[forbidden(4)])
    bank.run("bank", "add", won)
    [after] = bank.json("bank", "add", "--failure", entry(successful_assignment={"replicas": 4}))
    assert after["successful_assignment"] == {"replicas": 3}
    assert after["learned_constraints"] == [forbidden(4)]


def test_the_project_is_named_after_the_git_remote(faultline):
    folder = faultline.home / "clone" / "src"
    folder.mkdir(parents=True)
    for words in (["init", "-q"], ["remote", "add", "origin", "https://example.com/team/shop.git"]):
        subprocess.run(["git", *words], cwd=folder.parent, check=True)
    [added] = faultline.json("bank", "add", entry(), cwd=folder)
    assert list(added["metadata"]["projects"]) == ["shop"]


def test_one_signature_keeps_each_template_the_most_successful_first(bank):
    other = entry(template={"ops": [{"op": "Restart"}]})
    for text in (entry(), other, other):
        bank.run("bank", "add", text)
    found = bank.json("bank", "lookup", entry())
    assert [hit["template"]["ops"][0]["op"] for hit in found] == ["Restart", "Scale"]
    assert "Scale(replicas=?replicas)" in bank.run("bank", "lookup", entry()).stdout


def test_twenty_writers_lose_no_update(bank):
    writers = [
        bank.start("bank", "add", "--project", f"p{n}", entry(learned_constraints=[forbidden(n)]))
        for n in range(20)
    ]
    for writer in writers:
        writer.finish()
    [merged] = exported(bank)
    assert merged["metadata"]["success_count"] == len(merged["metadata"]["projects"]) == 20
    assert sorted(c["data"]["value"] for c in merged["learned_constraints"]) == list(range(20))


def test_an_entry_of_one_project_stays_there(bank):
    bank.run("bank", "add", "--project", "a", entry(signature=SIGNATURE | {"project": "a"}))
    assert len(bank.json("bank", "lookup", "--project", "a", entry())) == 1
    claim = json.dumps(SIGNATURE | {"project": "a"})
    assert bank.json("bank", "lookup", "--project", "b", claim) == []
    assert exported(bank, "--project", "b") == []
    assert len(exported(bank, "--project", "a")) == len(exported(bank, "--all-projects")) == 1


def test_a_project_that_opts_out_keeps_what_it_banked_before_and_after(stored):
    def seen_by(project):
        return stored.json("bank", "lookup", "--project", project, entry())

    stored.run("bank", "add", "--project", "a", entry())
    assert len(seen_by("b")) == 1
    stored.run("learnings", "sharing", "a", "off")
    stored.run("bank", "add", "--project", "a", entry(learned_constraints=[forbidden(1)]))
    assert seen_by("b") == exported(stored, "--project", "b") == []
    assert [hit["learned_constraints"] for hit in seen_by("a")] == [[forbidden(1)]]


def test_a_project_that_opts_out_keeps_what_it_imported_before_and_after(stored):
    def constraints_seen_by(project):
        found = stored.json("bank", "lookup", "--project", project, entry())
        return [hit["learned_constraints"] for hit in found]

    def bring(project, value):
        text = document(entry(learned_constraints=[forbidden(value)]))
        stored.run("bank", "import", "--project", project, "-", input=text)

    bring("a", 1)
    assert constraints_seen_by("b") == [[forbidden(1)]]
    stored.run("learnings", "sharing", "a", "off")
    assert (constraints_seen_by("a"), constraints_seen_by("b")) == ([[forbidden(1)]], [])
    assert "left out 1" in stored.run("bank", "export", "--project", "b").stderr
    bring("b", 1)
    bring("a", 2)
    assert constraints_seen_by("b") == [[forbidden(1)]]
    assert constraints_seen_by("a") == [[forbidden(2)]]


def test_lookup_has_an_entrys_outcomes_projects_and_universality(bank):
    for project in "abcc":
        bank.run("bank", "add", "--project", project, entry())
    bank.run("bank", "add", "--project", "d", "--failure", entry())
    bank.run("bank", "import", "-", input=bank.run("bank", "export").stdout)
    [hit] = bank.json("lookup", "--project", "a", "policy, security failed: no tag, root")
    assert (hit["source"], hit["match_type"], hit["universality"]) == ("bank", "exact", 1)
    assert (hit["success_count"], hit["failure_count"], hit["project_count"]) == (4, 1, 3)
    assert "Scale(replicas=?replicas)" in hit["fix"]
    assert bank.json("bank", "lookup", json.dumps(hit["action"])) == exported(bank)
    others = bank.json("lookup", "--project", "a", "policy, security failed: open port")
    assert [other for other in others if other["match_type"] != "rag"] == []


def test_lookup_does_not_offer_a_fix_that_destroys_work_or_is_anothers(bank):
    bank.run("bank", "add", "--project", "a", entry(template={"run": "git reset --hard HEAD"}))
    bank.run("bank", "add", "--project", "b", entry(signature=SIGNATURE | {"project": "b"}))
    message = "policy, security failed: no tag, root"
    assert bank.json("lookup", "--all", "--project", "a", message) == []
    assert len(bank.json("lookup", "--project", "b", message)) == 1


def test_the_bank_is_served_over_http(stored):
    served = Served(stored)
    added = {"entry": json.loads(entry()), "project": "a"}
    private = entry(signature=SIGNATURE | {"project": "b"}, template={"ops": []})
    imported = {"bank": json.loads(document(private)), "project": "b"}
    served.ask("/api/bank/add", added, status=401)
    served.ask("/api/bank/import", imported, status=401)
    served.ask("/api/bank/add", {"entry": {}, "project": "a"}, token=TOKEN, status=400)
    shared = served.ask("/api/bank/add", added, token=TOKEN)
    assert served.ask("/api/bank/import", imported, token=TOKEN) == {"merged": 1}
    assert served.ask("/api/bank/lookup", {"signature": SIGNATURE}) == {"entries": [shared]}
    assert served.ask("/api/bank/export")["entries"] == [shared]
    assert served.ask("/api/bank/export?project=b")["entries"] == [shared, json.loads(private)]
    served.process.stop()


def test_an_import_with_one_bad_entry_adds_none(bank):
    short = {"type": "forbidden_tuple", "data": {"holes": ["a", "b"], "values": [1]}}
    text = document(entry(), entry(learned_constraints=[short]))
    refusal = bank.run("bank", "import", "-", input=text, status=1).stderr
    assert "entry 2: a forbidden tuple has 2 holes and 1 values" in refusal
    assert exported(bank) == []


def test_an_entry_with_a_secret_is_refused_without_showing_it(bank):
    token = "ghp_" + "a1B2" * 9
    done = bank.run("bank", "add", entry(hole_space={"replicas": [token]}), status=1)
    assert "hole_space holds what looks like a secret" in done.stderr and token not in done.stderr
    assert exported(bank) == []


HOLE = {"$hole": "v"}


def with_hole(args, values, hole="v", **members):
    template = {"ops": [{"op": "Set", "args": args}]}
    space = {hole: values, "variable": ["REGION", "DB_PASSWORD"]}
    return entry(template=template, hole_space=space, **members)


@pytest.mark.parametrize(
    ("args", "hole", "secret"),
    [
        ({"text": {"$hole": "password"}}, "password", "hunter2xyz"),
        ({"name": "DB_PASSWORD", "value": HOLE}, "v", "correct horse battery"),
        ({"key": "SECRET_KEY", "scope": "web", "value": HOLE}, "v", "hunter2xyz"),
        ({"name": {"$hole": "variable"}, "value": HOLE}, "v", "hunter2xyz"),
        ({"api_key": HOLE}, "v", "hunter2xyz"),
        ({"token": {"value": [HOLE]}}, "v", "hunter2xyz"),
        ({"command": ["login", "--password", HOLE]}, "v", "hunter2xyz"),
        ({"command": ["redis-cli", "-h", "cache", "-a", HOLE]}, "v", "hunter2xyz"),
    ],
)
def test_a_holes_value_is_judged_by_the_holes_name_and_place(faultline, args, hole, secret):
    banned = {"type": "forbidden_value", "data": {"hole": hole, "value": secret}}
    for member, value in {
        "hole_space": {hole: ["${NAME}", secret], "variable": ["DB_PASSWORD"]},
        "successful_assignment": {hole: secret},
        "learned_constraints": [banned],
    }.items():
        text = json.dumps(json.loads(with_hole(args, ["${NAME}"], hole)) | {member: value})
        for words in (("add", text), ("import", document(text))):
            refusal = faultline.run("bank", *words, status=1).stderr
            assert f"{member} holds what looks like a secret" in refusal and secret not in refusal
    assert exported(faultline) == []


def test_names_of_secrets_and_settings_about_them_are_banked(faultline):
    ordinary = [
        with_hole({"name": "DB_PASSWORD", "value": HOLE}, ["${DB_PASSWORD}", "{{ vault.db }}", ""]),
        with_hole({"password": HOLE}, [{"secretKeyRef": {"name": "db-v2"}}, None]),
        with_hole({"secretName": {"$hole": "secret"}}, ["db-credentials"], "secret"),
        with_hole({"name": "DB_PASSWORD_FILE", "value": HOLE}, ["/run/secrets/db1"]),
        with_hole({"name": "TOKEN_MODE", "value": HOLE}, ["bearer", "basic"]),
        with_hole({"name": "PASSWORD_ROUNDS", "value": HOLE}, [100000]),
        with_hole({"name": "DB_PASSWORD", "from": HOLE}, ["vault-eu1"]),
        with_hole({"key": "image", "value": HOLE}, ["nginx:1.25.3"]),
        with_hole({"command": ["login", "--password", "$PASSWORD", HOLE]}, ["registry2"]),
    ]
    faultline.run("bank", "import", document(*ordinary))
    assert len(exported(faultline)) == len(ordinary)


@pytest.mark.parametrize(
    ("damaged", "reason"),
    [
        (document(entry())[:-9], "line 1"),
        ('{"entries": [\n<<<<<<< HEAD\n]}', "line 2"),
        ('{"entries": [], "entries": []}', "duplicate"),
        ('{"version": "2.0", "entries": []}', "no Fix Bank"),
        ("null", "no Fix Bank"),
        ('{"entries": [{"template": {}}]}', "entry 1"),
        pytest.param("[" * 100_000, "depth", id="deep"),
    ],
)
def test_a_damaged_file_is_refused_and_kept(faultline, damaged, reason):
    path = faultline.home / "bank.json"
    path.write_text(damaged)
    assert reason in faultline.run("bank", "add", "--bank", path, entry(), status=1).stderr
    assert path.read_text() == damaged


def test_an_endless_file_is_refused_at_the_limit(faultline):
    done = faultline.run("bank", "import", "/dev/zero", status=1, timeout=20)
    assert "limit of 64 MiB" in done.stderr


def test_a_write_that_fails_halfway_leaves_the_file_whole(faultline):
    faultline.run("bank", "add", entry())
    path = faultline.home / ".celor-fixes.json"
    before = path.read_bytes()
    done = faultline.run(
        "bank",
        "add",
        entry(hole_space={"replicas": list(range(1000))}),
        status=None,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert done.returncode != 0 and path.read_bytes() == before


def test_a_linked_file_saved_on_windows_is_updated_in_place(faultline):
    target, link = faultline.home / "team.json", faultline.home / ".celor-fixes.json"
    target.write_bytes(b"\xef\xbb\xbf" + document(entry()).encode() + b"\r\n")
    target.chmod(0o600)
    link.symlink_to(target)
    faultline.run("bank", "add", entry())
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o600
    assert json.loads(target.read_text())["entries"][0]["metadata"]["success_count"] == 1
    assert {path.name for path in faultline.home.iterdir()} == {target.name, link.name}
