"""Runs the ```console blocks of the README and the docs, each page in an empty folder.

The folder holds a copy of examples/. A block may use `shatterkit ...` (with `> FILE`), `echo $?`
and `cat FILE`, which creates the file from the lines shown if it does not exist. Shown output is
compared, with `...` for anything; a command that shows none only has to succeed.
"""

import contextlib
import doctest
import io
import re
import shlex
import shutil
from pathlib import Path

import pytest

from proofs_checks.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```console\n(.*?)^```", re.DOTALL | re.MULTILINE)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]


def examples(text):
    for block in BLOCK.findall(text):
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, _, shown = example.partition("\n")
            yield shlex.split(command, comments=True), shown.rstrip("\n")


def shatterkit(arguments):
    """What the terminal would show, and the exit code."""
    screen = out = io.StringIO()
    target = None
    if arguments[-2:-1] == [">"]:
        *arguments, _, target = arguments
        out = io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(screen):
        code = main(arguments)
    if target:
        Path(target).write_text(out.getvalue(), "utf-8")
    return screen.getvalue(), code


def check(text):
    code = 0
    for (program, *arguments), shown in examples(text):
        if program == "shatterkit":
            output, code = shatterkit(arguments)
            assert shown or code in (0, 1, 3), output
        elif program == "cat":
            if not (path := Path(*arguments)).exists():
                path.write_text(shown + "\n", "utf-8")
            output = path.read_text("utf-8")
        else:
            assert [program, *arguments] == ["echo", "$?"], "use a ```sh block for this command"
            output = str(int(code))
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        matches = not shown or doctest.OutputChecker().check_output(shown, output, flags)
        assert matches, f"$ {program} {shlex.join(arguments)}\n{output}\nThe page shows:\n{shown}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_print_what_the_page_shows(page, tmp_path, monkeypatch):
    if "examples/" in page.read_text("utf-8"):
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    check(page.read_text("utf-8"))


@pytest.mark.parametrize(
    "example", ["$ shatterkit vc cube:n=2\n...\nvc = 3\n...", "$ shatterkit vc"]
)
def test_a_wrong_example_fails(example):
    with pytest.raises(AssertionError):
        check(f"```console\n{example}\n```")
