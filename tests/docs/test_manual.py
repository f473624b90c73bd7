"""Runs the manual: every Python block, and every `$ mklgui` line of a console block."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from mklgui.cli import COMMANDS, main

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def exit_status(arguments):
    try:
        main(arguments)
    except SystemExit as ending:
        return ending.code
    return 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=name_of
)
def test_the_snippets_and_commands_run(page, tmp_path, monkeypatch, qapp):
    shutil.copytree(ROOT / "resources", tmp_path / "resources")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for language, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(text, name_of(page), "exec"), namespace)
        for command in re.findall(r"^\$ mklgui (.*)", text.replace("\\\n", " "), re.MULTILINE):
            assert not exit_status(shlex.split(command.split(" > ")[0], comments=True)), command


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_names_every_command():
    reference = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    assert [name for name in COMMANDS if f"mklgui {name}" not in reference] == []
