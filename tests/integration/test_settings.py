"""Flags, then the environment, then the config file."""

import re

import pytest
from calls import bad, sessions
from harness import jsonl

EVENTS = jsonl(sessions(3, bad("Read", project_root="/src/b/web")))


def test_a_flag_beats_the_environment_which_beats_the_file(faultline):
    folder = faultline.home / ".config/faultline"
    folder.mkdir(parents=True)
    text = "\ufeff# ours\r\nMax_Evidence = 1\r\n\r\nproject-map = /a=a; /src/b=b\r\nenv = x\r\n"
    (folder / "faultline.conf").write_text(text)

    def evidence(*flags, **env):
        (result,) = faultline.json("analyze", "-", *flags, input=EVENTS, env=env)
        assert result["project_ids"] == ["b"]
        return len(result["evidence_session_ids"])

    assert evidence() == evidence(FAULTLINE_MAX_EVIDENCE="") == 1
    assert evidence(FAULTLINE_MAX_EVIDENCE="2") == 2
    assert evidence("--max-evidence", 3, FAULTLINE_MAX_EVIDENCE="2") == 3


@pytest.mark.parametrize(
    "flags,advice",
    [
        (("--min-confidence", "60%"), "from 0 to 1"),
        (("--min-sessions", "0"), "whole number from 1"),
        (("--window", "hourly"), "such as 90s"),
        (("--since", "01/02/2026"), "use a date"),
        (("--project-map", "/src"), "write it as"),
    ],
)
def test_a_bad_value_is_a_usage_error_with_advice(faultline, flags, advice):
    assert advice in faultline.run("analyze", "-", *flags, status=2).stderr


def test_options_may_come_before_a_subcommand(faultline):
    (faultline.home / "add").write_text('{"version": "1.0", "entries": []}')
    usual = faultline.run("bank", "export", "--bank", "add").stdout
    assert "entries" in usual and faultline.run("bank", "--bank", "add", "export").stdout == usual


def test_a_misspelt_setting_is_named_and_no_real_one_is_taken_for_one(faultline):
    manual = faultline.run("manual", "--markdown").stdout
    names = set(re.findall(r"`--([\w-]+)[^\n]*\[\$", manual))
    commands = re.findall(r"^### faultline((?: [a-z-]+)+)", manual, re.MULTILINE)
    assert len(names) > 20 and len(commands) > 20
    values = dict.fromkeys(names, "") | {"log-format": "text"}
    config = faultline.home / "all.conf"
    config.write_text("".join(f"{name} = {value}\n" for name, value in values.items()))
    for command in commands:
        assert faultline.run(*command.split(), "--help", "--config", config).stderr == ""
    config.write_text("Min_Sesions = 9\n")
    assert "did you mean min-sessions" in faultline.run("analyze", "-", "--config", config).stderr
