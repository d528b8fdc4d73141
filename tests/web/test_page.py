"""The page, end to end, in real Chromium."""

import os
import re
import shutil
from urllib.parse import urlencode

import pytest

from stayalive_solver import Board, Game, Position
from tests.game.test_observations import nine_looks
from tests.helpers import HARD_START, SMALL, stalled_game
from tests.web.conftest import NAME

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
if os.environ.get("STAYALIVE_NEEDS_BROWSER"):
    import playwright.sync_api

    assert CHROMIUM, "the browser tests may not be skipped here, and no Chromium is on PATH"
else:
    playwright = pytest.importorskip("playwright")
    pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="no Chromium on PATH")
expect = playwright.sync_api.expect
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_api.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])


@pytest.fixture
def page(browser, server):
    context = browser.new_context(
        viewport={"width": 1280, "height": 800}, permissions=["clipboard-read", "clipboard-write"]
    )
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("request", lambda request: server.url.rstrip("/") in request.url or faults.append(request.url))
    page.visit = lambda game: page.goto(f"{server.url}#{urlencode({'game': game})}")
    yield page
    context.close()
    assert not faults


def handle(page, move):
    return page.locator(f'#board [data-move="{move}"]')


def test_click_a_handle_step_back_and_forward(page):
    page.visit(SMALL)
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 7 plies")
    expect(page.locator("#values button")).to_have_count(8)
    expect(page.locator("#line")).to_contain_text("Best line: r2-")
    handle(page, "r2-").click()
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 6 plies")
    page.locator('#board [data-handle="r2+"]').click()
    expect(page.locator("#message")).to_contain_text("rule 6")
    page.click("#back")
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 7 plies")
    page.click("#forward")
    expect(page.locator("#status-text")).to_have_text("player 2 to slide")


def test_marbles_are_marked_and_then_fall(page):
    position = Position.parse(SMALL)
    move = next(move for move in position.legal_moves() if position.drops(move))
    page.visit(SMALL)
    expect(page.locator("#values button")).to_have_count(8)
    handle(page, move).hover()
    expect(page.locator("#board .doomed")).to_have_count(len(position.drops(move)))
    page.evaluate(
        "new MutationObserver(() => window.fell ||= !!document.querySelector('.falling'))"
        ".observe(document.body, {childList: true, subtree: true})"
    )
    handle(page, move).click()
    expect(page.locator("#board [data-marble]")).to_have_count(len(position.play(move).marbles))
    assert page.evaluate("window.fell")


def test_the_keyboard_alone(page):
    page.visit(SMALL)
    expect(page.locator("#values button")).to_have_count(8)
    while not page.evaluate("document.activeElement.dataset.handle === 'r2-'"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 6 plies")
    page.keyboard.press("b")
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 5 plies")
    page.keyboard.press("Home")
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 7 plies")


def test_estimates_are_apart_and_a_stale_answer_is_dropped(page):
    page.visit(HARD_START)
    expect(page.locator("#verdict")).to_contain_text("not proved")
    expect(page.locator("#values .pill:not(.unknown)")).to_have_count(0)
    with page.expect_event("requestfailed", lambda request: request.url.endswith("analyse")):
        page.click("#open-paste")
        page.fill("#paste textarea", "nonsense")
        page.click("#paste .primary")
        expect(page.locator("#paste .problem")).to_contain_text("lacks its notches")
        page.fill("#paste textarea", f"{SMALL}\nmoves\n1. r2-")
        page.click("#paste .primary")
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 6 plies")


def test_a_new_game_against_engines_with_hints_off(page, server):
    page.goto(server.url)
    expect(page.locator("#heading")).to_contain_text(NAME)
    page.uncheck("#hints")
    page.click("#open-new")
    page.select_option("#new [name=board]", "mini")
    page.select_option("#new [name=players]", "3")
    page.select_option("#new [name=rules]", "round-lock")
    page.click("#new .primary")
    expect(page.locator("#heading")).to_have_text("board mini, round-lock rules.")
    page.get_by_label("Player 2", exact=True).select_option("easy")
    page.get_by_label("Player 3", exact=True).select_option("medium")
    page.locator("#board [data-move]").first.click()
    expect(page.locator("#moves li")).to_have_count(3)
    expect(page.locator("#verdict")).to_have_text("Hints are off.")
    expect(page.locator("#values button")).to_have_count(0)


def test_set_up_a_position_by_clicking(page):
    page.visit(".../.../... 122/211 1 -,- 2,2")
    expect(page.locator("#status-text")).to_contain_text("to place")
    page.click("#open-editor")
    page.locator('#editor [data-handle="r2+"]').click()
    for owner, cells in ((1, ("r1c2", "r1c3")), (2, ("r2c3", "r3c1", "r3c3"))):
        page.get_by_label(f"Add marbles of player {owner}").check()
        for cell in cells:
            page.locator(f'#editor [data-cell="{cell}"]').click()
    expect(page.locator("#editor .problem")).to_contain_text("r3c3 is on an open cell")
    page.locator('#editor [data-cell="r3c3"]').click()
    page.click("#editor .primary")
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 7 plies")


def test_review_download_and_link(page):
    page.visit(f"{SMALL} moves r1+ r2-")
    expect(page.locator("#moves li")).to_have_count(2)
    page.click("#review")
    expect(page.locator("#comments")).to_contain_text("1. r1+ throws away a win: r2- keeps it")
    with page.expect_download() as download:
        page.click("#download")
    assert Game.load(download.value.path()) == Game(SMALL, ["r1+", "r2-"])
    page.click("#back")
    expect(page.locator("#status-text")).to_have_text("player 2 to slide")
    page.click("#copy")
    expect(page.locator("#message")).to_contain_text("copied")
    other = page.context.new_page()
    other.goto(page.evaluate("navigator.clipboard.readText()"))
    expect(other.locator("#moves li")).to_have_count(2)
    expect(other.locator("#moves [aria-current=true]")).to_contain_text("r1+")


def test_the_nine_looks_give_a_board_file(page):
    board = Board(("xoxo", "oxxo"), ("xoox", "ooxo"))
    page.visit(SMALL)
    expect(page.locator("#values button")).to_have_count(8)
    page.click("#open-looks")
    for side in ("rows", "columns", "marbles"):
        page.fill(f"#looks [name={side}]", "1" if side == "marbles" else "2")
    expect(page.locator("#looks [data-cell]")).to_have_count(4)
    expect(page.locator("#instruction")).to_contain_text("row's strip all the way to the right")
    for step, grid in enumerate(nine_looks(board).values(), 1):
        page.get_by_label(f"Look {step}", exact=True).click()
        expect(page.locator("#instruction")).to_contain_text(f"Look {step} of 9")
        for cell in (f"r{r + 1}c{c + 1}" for r in (0, 1) for c in (0, 1) if grid[r][c] == "o"):
            page.locator(f'#looks [data-cell="{cell}"]').click()
    slip = page.locator('#looks [data-cell="r1c1"]')
    slip.click()
    page.click("#looks [name=finish]")
    expect(page.locator("#looks .problem")).to_contain_text("contradict")
    expect(page.locator("#look-steps .conflict")).not_to_have_count(0)
    slip.click()
    page.click("#looks [name=finish]")
    with page.expect_download() as download:
        page.click("#found [name=save]")
    assert nine_looks(Board.load(download.value.path())) == nine_looks(board)
    page.click("#found .primary")
    page.click("#new .primary")
    expect(page.locator("#heading")).to_have_text(re.compile("board my set"))


def test_a_standoff_is_named_and_can_end_the_game(page):
    page.visit(" ".join(str(stalled_game()).split()))
    expect(page.locator("#standoff")).to_contain_text("nobody can force a win: this is a stand-off")
    expect(page.locator("#verdict")).to_have_text(re.compile(r"open.*; chances \d+% / \d+% / \d+%"))
    expect(page.locator("#values .pill").first).to_have_text(re.compile(r"open, \d+% / \d+% / \d+%"))
    page.click("#standoff-end")
    expect(page.locator("#verdict")).to_contain_text("shared by players 1, 2, and 3")


def test_engines_alone_stop_at_a_standoff_until_told_to_play_on(page):
    page.visit(" ".join(str(stalled_game()).split()))
    expect(page.locator("#standoff")).to_be_visible()
    for player in (3, 2, 1):
        page.get_by_label(f"Player {player}", exact=True).select_option("easy")
    expect(page.locator("#verdict")).to_have_text("The engines stop here.")
    expect(page.locator("#moves li")).to_have_count(15)
    page.click("#standoff-on")
    expect(page.locator("#moves li").nth(15)).to_be_visible()


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.visit(Position.new("classic", players=4, seed=1, placed=True))
    expect(page.locator("#values button").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for name in ("new", "editor", "paste", "looks"):
        page.click(f"#open-{name}")
        expect(page.locator(f"dialog#{name}")).to_be_visible()
        assert page.evaluate(
            f"(dialog => dialog.scrollWidth <= dialog.clientWidth)(document.querySelector('dialog#{name}'))"
        )
        page.keyboard.press("Escape")
