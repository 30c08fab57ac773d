"""Where hunks go, and when they are refused."""

import json
import subprocess
import sys
from itertools import product

import pytest
from harness import ROOT
from patching import Folder, diff, source

OLD = source("load", "parse", "store")


def fix(text):
    return text.replace("parse_extra(state, 1)", "parse_extra(state, 2)")


PATCH = diff("a.c", OLD, fix(OLD))

DRIFTS = {
    "exact": OLD,
    "offset": source("open") + OLD,
    "reduced_context": OLD.replace("trace_parse(state, total)", "log_debug(total)"),
    "word_merge": OLD.replace("total += parse", "sum += parse"),
}


@pytest.mark.parametrize("method", DRIFTS)
def test_a_drifted_hunk_is_applied_once(faultline, method):
    folder = Folder(faultline, {"a.c": DRIFTS[method]})
    assert folder.apply(PATCH) == {"a.c": [method]}
    assert folder.apply(PATCH) == {"a.c": ["already_applied"]}
    folder.holds({"a.c": fix(DRIFTS[method])})


def test_each_file_and_hunk_is_reported(faultline):
    folder = Folder(faultline, {"a.c": DRIFTS["offset"]})
    words = ("patch", "-C", folder.path, "-")
    assert faultline.lines(*words, "--dry-run", input=PATCH) == [
        "modify a.c: offset",
        "  hunk 1: offset at line 20",
    ]
    hunks = [{"hunk": 1, "method": "offset", "line": 20, "reason": None}]
    assert faultline.json(*words, input=PATCH) == [
        {"patch": 1, "path": "a.c", "old_path": "a.c", "action": "modify", "method": "offset"}
        | {"reason": None, "written": True, "hunks": hunks}
    ]


@pytest.mark.parametrize("drift", ["", "// a note\n"])
def test_two_equal_places_are_refused(faultline, drift):
    twin = source("parse").replace("    release", drift + "    release")
    folder = Folder(faultline, {"a.c": "\n" + twin + source("load") + twin})
    assert "about equally well" in folder.refuse(PATCH)


def test_the_heading_tells_a_drifted_function_from_its_intact_twin(faultline):
    body = "{\n" + "".join(f"    step_{word}(job);\n" for word in "abcdefgh") + "}\n"
    old = "void first(Job *job)\n" + body + "void second(Job *job)\n" + body
    new = old.removesuffix(body) + body.replace("step_e", "leap_e")
    upstream = Folder(faultline, {}, "upstream")
    upstream.commit({"a.c": old})
    upstream.commit({"a.c": new})

    def drift(text):
        head, tail = text.split("void second")
        return "\n" + head + "void second" + tail.replace("step_c(job)", "step_c(job, 0)")

    folder = Folder(faultline, {"a.c": drift(old)})
    folder.apply(upstream.git("show"))
    folder.holds({"a.c": drift(new)})


def test_the_base_in_git_settles_what_the_hunk_alone_cannot(faultline):
    body = "".join(f"    step_{word}(job);\n" for word in "abcdefgh")
    old = f"  # first\n{body}  # second\n{body}"
    new = f"  # first\n{body}  # second\n{body.replace('step_e', 'leap_e')}"
    repository = Folder(faultline, {}, "repository")
    repository.commit({"a": old})
    repository.commit({"a": new})
    patch = repository.git("show")
    repository.write({"a": "\n" + old})
    Folder(faultline, {"a": "\n" + old}).refuse(patch)
    assert repository.apply(patch) == {"a": ["three_way"]}
    repository.holds({"a": "\n" + new})


def add_check(text, indent="    "):
    line = f"{indent}release_parse(state);\n"
    return text.replace(line, f"{indent}check(parse_limit);\n{line}")


REFUSALS = {
    "change the same words": (fix(OLD), OLD.replace("(state, 1)", "(state, 3)")),
    "could go before line 15 or before line 16": (
        add_check(OLD),
        OLD.replace("    release_parse", "    unlock(state);\n    release_parse"),
    ),
    "an earlier patch may be missing": (
        add_check(OLD),
        OLD.replace("    total += parse_extra(state, 1);\n", ""),
    ),
    "use trace_parse, which this file does not have": (
        OLD.replace("parse_extra(state, 1)", "trace_parse(state, 1)"),
        OLD.replace("trace_parse", "log_parse"),
    ),
    "too little of it": (fix(OLD), "something else\n"),
}


@pytest.mark.parametrize("reason", REFUSALS)
def test_a_doubtful_hunk_is_refused_with_its_reason_and_no_file_changes(faultline, reason):
    new, drifted = REFUSALS[reason]
    folder = Folder(faultline, {"a.c": drifted, "b.c": OLD})
    assert reason in folder.refuse(diff("b.c", OLD, fix(OLD)) + diff("a.c", OLD, new))


@pytest.mark.parametrize(
    "base, ours, theirs",
    [("1.2.3", "1.4.3", "1.2.5"), ("b, c, d", "a, b, c, d", "b, c, d, a")],
)
def test_a_word_merge_invents_no_version_and_doubles_no_name(faultline, base, ours, theirs):
    def text(value):
        return OLD.replace("parse_extra(state, 1)", f"parse_extra({value})")

    folder = Folder(faultline, {"a.c": text(ours)})
    assert "same words" in folder.refuse(diff("a.c", text(base), text(theirs)))


def test_new_lines_take_the_indentation_of_the_file(faultline):
    folder = Folder(faultline, {"a.c": OLD.replace("    ", "\t")})
    folder.apply(diff("a.c", OLD, add_check(OLD)))
    folder.holds({"a.c": add_check(OLD).replace("    ", "\t")})


def test_a_sorted_list_stays_sorted(faultline):
    def imports(names):
        return "".join(f"import {name}\n" for name in sorted(["abc", "json", "sys", *names]))

    folder = Folder(faultline, {"a.py": imports(["math", "re"])})
    folder.apply(diff("a.py", imports([]), imports(["os"])))
    folder.holds({"a.py": imports(["math", "os", "re"])})


def test_new_lines_that_begin_like_their_context_are_not_added_twice(faultline):
    patch = "--- a/a\n+++ b/a\n@@ -1,2 +1,4 @@\n one\n+[test]\n+two\n [test]\n"
    folder = Folder(faultline, {"a": "one\n[test]\nthree\n"})
    folder.apply(patch)
    assert folder.apply(patch) == {"a": ["already_applied"]}
    folder.holds({"a": "one\n[test]\ntwo\n[test]\nthree\n"})


def test_a_half_applied_patch_is_completed(faultline):
    new = fix(OLD).replace("release_store", "free_store")
    folder = Folder(faultline, {"a.c": fix(OLD)})
    assert folder.apply(diff("a.c", OLD, new)) == {"a.c": ["already_applied", "exact"]}
    folder.holds({"a.c": new})


def test_the_benchmark_tells_equal_from_different_from_refused(faultline):
    cases = {"equal": (OLD, fix(OLD)), "differs": (OLD, OLD), "refused": ("x\n", "y\n")}
    for name, (pre, post) in cases.items():
        Folder(faultline, {"patch.diff": PATCH, "pre/a.c": pre, "post/a.c": post}, name)
    options = ["--alone", "--json", "--faultline", faultline.binary]
    command = [sys.executable, ROOT / "bench/patches/score.py", *options, faultline.home]
    row = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert row["cases"] == {str(faultline.home / name): name for name in cases}
    assert row["twice"] == [str(faultline.home / "differs")]


def test_a_hunk_whose_function_is_gone_does_not_go_to_a_like_one(faultline):
    patch = PATCH.replace(" @@\n", " @@ int parse(struct parse_state *state)\n")
    like = source("parse").replace("int parse(", "int reparse(").replace("trace_", "log_")
    assert "not in the function that it names" in Folder(faultline, {"a.c": like}).refuse(patch)


STYLES = {
    "function": ("", "def {name}():\n", "    ", "\n\n"),
    "method": ("class Client:\n", "    def {name}(self):\n", "        ", "\n"),
    "braces": ("", "int {name}(void)\n{{\n", "\t", "}\n\n"),
}


def siblings(style, *functions):
    """Functions that differ only in (name, timeout, verify), and in their retries if given."""
    text, opening, indent, closing = STYLES[style]
    for name, timeout, verify, *retries in functions:
        body = ["s = Session()", f"s.retries = {retries[0] if retries else 3}"]
        body += [f"s.timeout = {timeout}", f"s.verify = {verify}", "s.open()", "s.login()"]
        lines = "".join(f"{indent}{line}\n" for line in [*body, "return s"])
        text += opening.format(name=name) + lines + closing
    return text


def verify_upload(style, heading=None, context=3):
    old, new = (siblings(style, ("upload", 30, v), ("download", 30, True)) for v in (False, True))
    heading = old.partition("\n")[0] if heading is None else heading
    return diff("c", old, new, context).replace(" @@\n", f" @@ {heading}\n")


@pytest.mark.parametrize("style", ["function", "braces"])
@pytest.mark.parametrize("download", [False, True])
@pytest.mark.parametrize("upload", [False, True])
def test_a_hunk_stays_in_its_function_beside_a_better_fit(faultline, style, upload, download):
    def text(verify):
        return siblings(style, ("upload", 60, verify), ("download", 30, download))

    folder = Folder(faultline, {"c": text(upload)})
    [record] = faultline.json("patch", "-C", folder.path, "-", input=verify_upload(style))
    assert record["method"] == ("already_applied" if upload else "reduced_context")
    assert record["hunks"][0]["line"] == text(upload).partition("s = Session")[0].count("\n") + 1
    folder.holds({"c": text(True)})


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("heading", [None, ""])
@pytest.mark.parametrize("context", [3, 5])
def test_a_sibling_is_neither_changed_nor_taken_for_the_change(faultline, style, heading, context):
    patch = verify_upload(style, heading, context)
    folder = Folder(faultline, {})
    both = (False, True)
    for top, retries, upload, download in product(("", "# a\n# b\n"), (3, 5), both, both):
        before, after = (
            top + siblings(style, ("upload", 60, verify, retries), ("download", 30, download))
            for verify in (upload, True)
        )
        folder.write({"c": before})
        done = faultline.run("patch", "-C", folder.path, "-", input=patch, status=None)
        folder.holds({"c": {0: after, 1: before}[done.returncode]})


def test_a_function_that_lost_a_third_of_the_hunk_still_keeps_it_from_a_sibling(faultline):
    text = siblings("function", ("upload", 60, False, 5), ("download", 30, False))
    text = text.replace("s.timeout = 60", "wait(long)").replace("s.retries = 5", "try_often()")
    assert "near line 2:" in Folder(faultline, {"c": text}).refuse(verify_upload("function", ""))


def test_new_lines_that_are_elsewhere_do_not_pass_for_a_hunk_that_is_still_to_apply(faultline):
    new_lines = "".join(f"    step_{word}(job);\n" for word in "abcdefgh")
    old = "    open_job(job);\n    run_job(job);\n    close_job(job);\n"
    patch = diff("a.c", old, old.replace("    run_job(job);\n", new_lines))
    folder = Folder(
        faultline, {"a.c": f"    open_job(other);\n{new_lines}    close_job(other);\n{old}"}
    )
    assert "seems to belong at line 11" in folder.refuse(patch)


def test_a_sibling_at_the_stated_line_does_not_get_the_hunk(faultline):
    def text(verify):
        return siblings("function", ("download", 30, False), ("upload", 30, verify))

    folder = Folder(faultline, {"c": text(False)})
    assert folder.apply(verify_upload("function")) == {"c": ["offset"]}
    folder.holds({"c": text(True)})


def test_a_whole_hunk_at_its_stated_line_applies_though_its_heading_is_elsewhere(faultline):
    folder = Folder(faultline, {"a.c": OLD})
    patch = PATCH.replace(" @@\n", " @@ int store(struct store_state *state)\n")
    assert folder.apply(patch) == {"a.c": ["exact"]}


def test_a_heading_does_not_name_a_function_whose_name_is_longer(faultline):
    def text(verify):
        functions = siblings("function", ("upload_all", 30, False), ("upload", 30, verify))
        return functions.replace("def ", "sub ").replace("():", "")

    folder = Folder(faultline, {"c": text(False)})
    folder.apply(verify_upload("function", "sub upload"))
    folder.holds({"c": text(True)})


def test_a_hunk_that_holds_its_functions_first_line_does_not_go_under_another(faultline):
    text = siblings("method", ("download", 30, False), ("upload", 60, False, 5))
    refusal = Folder(faultline, {"c": text}).refuse(verify_upload("method", context=4))
    assert "most like line 2, but seems to belong at line 11" in refusal
