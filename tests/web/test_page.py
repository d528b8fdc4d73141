"""The page, end to end, in real Chromium."""

import re

import pytest

from stayalive_solver import Game, Position
from tests.helpers import HARD_START, SMALL, stalled_game
from tests.web.browsing import browser, expect, handle, hold, moves, needs_browser, page, values, wait_for
from tests.web.conftest import NAME

pytestmark = needs_browser
__all__ = ["browser", "page"]  # fixtures


def test_click_a_handle_step_back_and_forward(page):
    page.visit(SMALL)
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 7 plies")
    expect(values(page)).to_have_count(8)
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
    expect(values(page)).to_have_count(8)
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
    expect(values(page)).to_have_count(8)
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
    expect(values(page).locator(".pill:not(.unknown)")).to_have_count(0)
    with page.expect_event("requestfailed", lambda request: request.url.endswith("analyse")):
        page.click("#open-paste")
        page.fill("#paste textarea", "nonsense")
        page.click("#paste .primary")
        expect(page.locator("#paste .problem")).to_contain_text("at 'nonsense'")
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
    expect(moves(page)).to_have_count(3)
    expect(page.locator("#verdict")).to_have_text("Hints are off.")
    expect(values(page)).to_have_count(0)


def test_a_new_game_under_house_rules_keeps_them_in_its_link_and_its_dialog(page):
    page.visit(SMALL)
    page.click("#open-new")
    page.select_option("#new [name=board]", "mini")
    page.get_by_label("Order of placing").select_option("snake")
    page.get_by_label("First to slide").select_option("player 2")
    page.fill("#new [name=marbles]", "1,2,2")
    page.click("#new .primary")
    expect(page.locator("#new .problem")).to_contain_text("3 hands, but 2 are playing")
    page.fill("#new [name=marbles]", "1, 2")
    page.click("#new .primary")
    expect(page.locator("#status-text")).to_contain_text("in hand: 1, 2")
    page.reload()
    expect(page.locator("#heading")).to_have_text("board mini, snake+first-slide-2 rules.")
    page.click("#open-new")
    expect(page.get_by_label("Order of placing")).to_have_value("snake")
    expect(page.get_by_label("First to slide")).to_have_value("first-slide-2")


def test_the_editor_follows_the_order_of_play(page):
    page.visit("rules snake+first-slide-2 .../.../... 132/211 1 -,- 2,2")
    expect(page.locator("#status-text")).to_contain_text("to place")
    page.click("#open-editor")
    steps = (
        (1, "r1c2", "2 to place"),
        (2, "r2c3", "2 to place"),
        (2, "r3c1", "1 to place"),
        (1, "r1c3", "2 to slide"),
    )
    for owner, cell, status in steps:
        page.get_by_label(f"Add marbles of player {owner}").check()
        page.locator(f'#editor [data-cell="{cell}"]').click()
        expect(page.locator("#draft-status")).to_contain_text(f"player {status}")
        expect(page.get_by_label(f"Player {status[0]} is to move")).to_be_checked()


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
    expect(moves(page)).to_have_count(2)
    page.click("#review")
    expect(page.locator("#comments")).to_contain_text("1. r1+? throws away a win: r2- keeps it")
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


def test_a_standoff_is_named_and_can_end_the_game(page):
    page.visit(" ".join(str(stalled_game()).split()))
    expect(page.locator("#standoff")).to_contain_text("nobody can force a win: this is a stand-off")
    expect(page.locator("#verdict")).to_have_text(re.compile(r"open.*; chances \d+% / \d+% / \d+%"))
    expect(page.locator("#best .pill").first).to_have_text(re.compile(r"open, \d+% / \d+% / \d+%"))
    page.click("#standoff-end")
    expect(page.locator("#verdict")).to_contain_text("shared by player 1, player 2, and player 3")


def test_engines_alone_stop_at_a_standoff_until_told_to_play_on(page):
    page.visit(" ".join(str(stalled_game()).split()))
    expect(page.locator("#standoff")).to_be_visible()
    for player in (3, 2, 1):
        page.get_by_label(f"Player {player}", exact=True).select_option("easy")
    expect(page.locator("#engine-text")).to_have_text("The engines stop here.")
    expect(moves(page)).to_have_count(15)
    page.click("#standoff-on")
    expect(moves(page).nth(15)).to_be_visible()


@pytest.mark.parametrize(("width", "height"), [(320, 640), (390, 720)])
def test_it_fits_a_phone(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.visit(Position.new("classic", players=4, seed=1, placed=True))
    page.get_by_label("Name of player 1").fill("W" * 40)
    page.get_by_label("Player 4", exact=True).select_option("medium")
    expect(values(page).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.get_by_label("Player 4", exact=True).evaluate("list => list.scrollWidth <= list.clientWidth")
    for name in ("new", "editor", "paste", "looks"):
        page.click(f"#open-{name}")
        dialog = page.locator("dialog[open]")
        expect(dialog.locator(".picture svg" if name in ("editor", "looks") else "form")).to_be_visible()
        assert dialog.evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
        if name == "looks":
            expect(page.locator("#look-keep")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Escape")


def test_variations_and_undo_never_lose_a_game(page):
    page.visit(f"{SMALL} moves r2- r1+ c2+")
    expect(moves(page)).to_have_count(3)
    page.click("#first")
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 7 plies")
    page.fill("#typed", "row 3 left")
    page.press("#typed", "Enter")
    expect(page.locator("#moves .variation [aria-current=true]")).to_contain_text("r3+")
    expect(moves(page)).to_have_count(4)
    with page.expect_download() as download:
        page.click("#download")
    assert Game.load(download.value.path()).tags["Variation1"] == "r3+"
    page.click("#promote")
    expect(page.locator("#moves .variation button")).to_have_count(3)
    page.locator("#moves .variation button").nth(1).click()
    page.click("#delete")
    expect(moves(page)).to_have_count(1)
    page.click("#open-new")
    page.click("#new .primary")
    expect(moves(page)).to_have_count(0)
    page.reload()
    page.click("#undo")
    expect(moves(page)).to_have_count(1)
    page.click("#undo")
    expect(moves(page)).to_have_count(4)
    page.click("#redo")
    expect(moves(page)).to_have_count(1)
    page.click("#redo")
    expect(page.locator("#status-text")).to_contain_text("to place")
    expect(page.locator("#redo")).to_be_disabled()


def test_a_link_is_opened_on_top_of_the_last_game_and_can_be_pasted(page, server):
    page.visit(f"{SMALL} moves r2- r1+")
    expect(moves(page)).to_have_count(2)
    expect(page).to_have_url(re.compile("r2-"))
    link, other = page.url, page.context.new_page()
    other.goto(f"{server.url}#game={SMALL}&ply=0")
    expect(other.locator("#verdict")).to_have_text("player 1 wins in 7 plies")
    other.click("#undo")
    expect(moves(other)).to_have_count(2)
    for text, count in ((f"{SMALL} moves r1+ # mine", 1), (link, 2)):
        other.click("#open-paste")
        other.keyboard.type(text)
        other.click("#paste .primary")
        expect(moves(other)).to_have_count(count)


def test_a_game_of_four_against_slow_engines_with_a_reload(page):
    page.visit(Position.new(players=4, marbles=2, seed=1))
    page.uncheck("#hints")
    page.get_by_label("Name of player 2").fill(NAME)
    for player in (2, 3, 4):
        page.get_by_label(f"Player {player}", exact=True).select_option("easy")
    held = hold(page, "move")
    page.locator("#board [data-move]").first.click()
    expect(page.locator("#verdict")).to_have_text(f"{NAME} is thinking…")
    page.locator("#board [data-move]").first.click()
    expect(page.locator("#message")).to_contain_text("who is thinking")
    expect(moves(page)).to_have_count(1)
    wait_for(page, lambda: held)
    page.unroute("**/api/move")
    page.reload()
    expect(moves(page)).to_have_count(4)
    expect(page.locator("#verdict")).to_have_text("Hints are off.")
    expect(page.get_by_label("Name of player 2")).to_have_value(NAME)

    first = moves(page).first.inner_text()[-4:]
    page.click("#first")
    handle(page, first).click()
    expect(page.locator("#moves [aria-current=true] small")).to_have_text(
        "4."
    )  # the engines have replied again


def test_an_engine_that_is_seated_or_pasted_waits_to_be_let_go(page):
    page.visit(SMALL)
    asked = hold(page, "move")
    page.get_by_label("Player 1", exact=True).focus()
    for _ in range(3):
        page.keyboard.press("ArrowDown")
    page.click("#open-paste")
    page.fill("#paste textarea", f'{SMALL} moves r2- r1+\n# [Seat1 "auto"]')
    page.click("#paste .primary")
    expect(moves(page)).to_have_count(2)
    expect(page.locator("#verdict")).to_contain_text("player 1 wins")
    assert not asked
    page.unroute("**/api/move")
    page.click("#engine-go")
    expect(moves(page)).to_have_count(3)


@pytest.mark.parametrize("route", ["choices", "load", "view", "standoff", "move", "analyse", "review"])
def test_after_any_failed_request_retry_goes_on(page, route):
    failures = []

    def fail_once(request):
        failures.append(route)
        return request.abort() if len(failures) == 1 else request.continue_()

    def succeed(condition):
        wait_for(page, lambda: condition() or (page.is_visible("#retry") and page.click("#retry")))

    page.route(f"**/api/{route}", fail_once)
    page.visit(SMALL)
    succeed(lambda: values(page).count() == 8 and not page.is_visible("#retry"))
    page.get_by_label("Player 2", exact=True).select_option("medium")
    handle(page, "r1+").click()
    succeed(lambda: moves(page).count() == 2)
    page.click("#review")
    succeed(lambda: "throws away a win" in page.inner_text("#comments"))
    assert len(failures) > 1
    expect(page.locator("#failure")).to_be_hidden()


def test_a_failed_move_leaves_the_handles_alive(page):
    page.visit(SMALL)
    expect(values(page)).to_have_count(8)
    page.route("**/api/view", lambda request: request.fulfill(status=500, body="oops"), times=1)
    handle(page, "r1+").click()
    expect(page.locator("#failure")).to_contain_text("status 500")
    handle(page, "r2-").click()
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 6 plies")
    expect(page.locator("#failure")).to_be_hidden()


def test_a_wait_is_called_what_it_is(page):
    held = hold(page, "analyse")
    with page.expect_response("**/api/status"):
        page.visit(SMALL)
    expect(page.locator("#message")).to_be_empty()
    held.pop().fulfill(status=429, json={"error": "busy"})
    expect(page.locator("#message")).to_contain_text("The server is busy")
    page.route("**/api/status", lambda request: request.fulfill(json={"is_compiling": True}))
    expect(page.locator("#message")).to_contain_text("Compiling")


def test_it_thinks_longer_and_reviews_on_when_asked(page):
    asked = []

    def briefly(request):
        asked.append(fields := request.request.post_data_json)
        request.continue_(post_data=fields | ({"seconds": 1} if "seconds" in fields else {"unsettled": 60}))

    page.route(re.compile("api/(analyse|review)"), briefly)
    page.visit(f"{HARD_START} moves r6c7")
    page.click("#think")
    wait_for(page, lambda: len(asked) > 3)
    assert [fields["seconds"] for fields in asked[:4]] == [1, 5, 20, 30]
    page.uncheck("#hints")
    page.click("#review")
    expect(page.locator("#unsettled")).to_have_text("Not settled in the time: move 1.")
    page.get_by_text("Go on reviewing").click()
    wait_for(page, lambda: asked[-1].get("unsettled") == 1)


def test_it_coaches(page):
    page.visit(f"{SMALL} moves r1+")
    expect(page.locator("#best button")).to_have_count(3)
    expect(page.locator("#last-move")).to_contain_text("player 1 played r1+.")
    expect(page.locator("#board .last")).to_have_count(1)
    expect(page.locator("#chances")).to_have_attribute("aria-label", "player 1: 0%, player 2: 100%")
    page.check("#threats")
    expect(page.locator("#board .threatened")).not_to_have_count(0)
    page.click("#review")
    expect(page.locator("#comments")).to_contain_text("Player 2 punishes it with")
    expect(page.locator("#plot polyline")).to_have_count(2)
    page.visit(Position.new(seed=1))
    expect(page.locator("#verdict")).to_contain_text("player 1 wins (book)")


def test_the_move_list_follows_the_game(page):
    game = Game(Position.new("classic", players=4, seed=1, placed=True))
    for _ in range(60):
        game = game.play(next(move for move in game.end.legal_moves() if not game.end.drops(move)))
    page.visit(" ".join(str(game).split()))
    page.uncheck("#hints")
    is_in_list = (
        "move => Math.abs(move.getBoundingClientRect().top - moves.getBoundingClientRect().top - 70) < 72"
    )
    expect(moves(page)).to_have_count(60)
    assert moves(page).last.evaluate(is_in_list) and not moves(page).first.evaluate(is_in_list)


def test_set_up_keeps_a_start_and_refuses_an_empty_board(page):
    page.visit(".../.../... 122/211 1 -,- 2,2")
    page.click("#open-editor")
    page.click("#editor .primary")
    expect(page.locator("#undo")).to_be_enabled()
    expect(page.locator("#status-text")).to_have_text("player 1 to place (in hand: 2, 2)")
    page.visit(f"{SMALL} moves r2-")
    expect(moves(page)).to_have_count(1)
    page.click("#open-editor")
    expect(page.get_by_label("Player 2 is to move")).to_be_checked()
    page.click("#editor [name=clear]")
    expect(page.get_by_label("Player 1 moved last")).to_have_value("")
    page.click("#editor .primary")
    expect(page.locator("#editor .problem")).to_contain_text("at least two players")
