"""The examples in the README and the docs run, and print what they show."""

import doctest
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import stayalive_solver
from stayalive_solver.cli import stayalive
from tests.helpers import PATIENCE, ROOT, confirm_in_the_terminal, posix_only

TOY = stayalive_solver.Board.random(seed=7, like_a_toy=True)
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    """Each with its language, in the page's order."""
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def run_python(block, names):
    examples = doctest.DocTestParser().get_doctest(block, names, "the page", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples, clear_globs=False)
    assert results.attempted and not results.failed
    names.update(examples.globs)


def run_shell(block):
    """A line of three dots stands for any lines, and an example that shows no output need only succeed."""
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, shown = example.partition("\n")
        done = subprocess.run(command, shell=True, env=env, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 0, (command, done.stderr)
        pattern = "".join(
            r"(.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.strip().splitlines()
        )
        assert not pattern or re.fullmatch(pattern, done.stdout), (command, done.stdout)


@posix_only
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run_in_order_and_in_one_folder(page, tmp_path, monkeypatch):
    """In the tutorial, so do the steps that need a toy."""
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in blocks(page):
        if language == "pycon":
            run_python(block, names)
        elif language == "console":
            run_shell(block)
        elif page.name == "tutorial.md" and "--confirm" in block:
            confirm_in_the_terminal(TOY, *block.split()[1:])
        elif page.name == "tutorial.md":
            run_shell(f"$ {block}")
    assert page.name != "tutorial.md" or stayalive_solver.Board.load("my-set.toml") == TOY


@pytest.mark.parametrize("name", stayalive_solver.__all__)
def test_a_public_name_has_docstrings_whose_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(stayalive_solver, name)
    assert public.__doc__ and not public.__doc__.startswith(f"{name}(")
    for member, value in inspect.getmembers(public) if inspect.isclass(public) else ():
        function = getattr(value, "fget", None) or getattr(value, "func", value)
        if not member.startswith("_") and str(getattr(function, "__module__", "")).startswith(
            "stayalive_solver"
        ):
            assert function.__doc__, member
    names = {each: getattr(stayalive_solver, each) for each in stayalive_solver.__all__}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for examples in doctest.DocTestFinder().find(public, name, extraglobs=names):
        assert not runner.run(examples).failed


def test_links_lead_to_files():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 20
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_links_lead_to_headings():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = [
        (page.parent / (file or page.name), anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 20
    assert [(page.name, anchor) for page, anchor in links if anchor not in anchors(page)] == []


def test_every_public_name_and_flag_is_documented():
    library, commands = (
        (ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("library.md", "commands.md")
    )
    assert [name for name in stayalive_solver.__all__ if not re.search(rf"\b{name}\b", library)] == []
    flags = {
        flag for command in stayalive.commands.values() for option in command.params for flag in option.opts
    }
    assert [flag for flag in flags if flag.startswith("--") and flag not in commands] == []
