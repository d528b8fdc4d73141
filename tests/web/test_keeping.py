"""The page never loses work, never moves under the pointer, and works on a phone."""

import json
import re
from urllib.parse import parse_qs, urlencode

import pytest

from stayalive_solver import Game, Position, solve
from tests.game.test_records import RECORD
from tests.helpers import ROOT, SMALL, stalled_game
from tests.web.browsing import browser, expect, handle, moves, needs_browser, page, phone, values

pytestmark = needs_browser
__all__ = ["browser", "page", "phone"]  # fixtures


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    return Game.load(download.value.path())


def copied_link(page):
    page.click("#copy")
    expect(page.locator("#message")).to_contain_text("copied")
    return page.evaluate("navigator.clipboard.readText()")


def paste(page, text):
    page.click("#open-paste")
    page.fill("#paste textarea", text)
    page.click("#paste .primary")


def play(page, move):
    before = page.inner_text("#last-move")
    handle(page, move).click()
    expect(page.locator("#last-move")).not_to_have_text(before)


def test_a_record_passes_through_the_page_whole(page):
    page.visit(SMALL)
    paste(page, RECORD)
    expect(page.get_by_label("Name of player 1")).to_have_value('Ann "A" B')
    expect(moves(page).first).to_contain_text("r2-!")
    page.fill("#comment", "Typed <here>\nand here")
    expected = Game.parse(RECORD).annotate(3, comment="Typed <here>\nand here").with_tags({"Seat1": "human"})
    other = page.context.browser.new_page()
    other.goto(copied_link(page))
    expect(moves(other)).to_have_count(3)
    for game in (downloaded(page), downloaded(other)):
        assert (game, game.comments, game.marks, game.tags) == (
            expected,
            expected.comments,
            expected.marks,
            expected.tags,
        )
    other.close()


@pytest.mark.parametrize("is_same_game", [True, False])
def test_a_second_tab_never_destroys_the_first_ones_game(page, server, is_same_game):
    page.visit(f"{SMALL} moves r2- r1+ c2+")
    expect(moves(page)).to_have_count(3)
    page.click("#first")
    play(page, "r3+")
    link = copied_link(page) if is_same_game else f"{server.url}#game=.1./.../.2. 211/112 1 moves r3%2B"
    other, later = page.context.new_page(), page.context.new_page()
    other.goto(link)
    expect(other.locator("#last-move")).to_contain_text("played r3+")
    page.close(), other.close()
    later.goto(server.url)
    if not is_same_game:
        later.click("#open-games")
        later.locator("#game-list button", has_text="4 moves").click()
    expect(moves(later)).to_have_count(4)


def test_after_many_steps_the_link_and_a_reload_have_what_is_on_screen(page):
    page.visit(f"{SMALL} moves r2-")
    page.uncheck("#hints")
    expect(moves(page)).to_have_count(1)
    for key in ["ArrowLeft", "ArrowRight"] * 35:
        page.keyboard.press(key)
    expect(page.locator("#last-move")).to_contain_text("played r2-")
    play(page, "r1+")
    expect(moves(page)).to_have_count(2)
    assert "r1%2B" in copied_link(page)
    play(page, "c2+")
    page.reload()
    expect(page.locator("#last-move")).to_contain_text("played c2+")


@pytest.mark.parametrize("key", ["End", "ArrowRight"])
def test_a_reload_that_began_just_before_the_link_changed_keeps_the_game(page, key):
    page.visit(f"{SMALL} moves r2-")
    expect(moves(page)).to_have_count(1)
    page.keyboard.press("Home")
    page.wait_for_url(re.compile("ply=0"))
    overtaken = page.url
    page.keyboard.press(key)
    page.wait_for_url(re.compile("ply=1"))
    page.evaluate("(link) => history.replaceState(null, '', link)", overtaken)
    page.reload()
    expect(page.locator("#last-move")).to_contain_text("played r2-")


def test_what_an_earlier_release_stored_opens_whole(page, server):
    stored = json.loads((ROOT / "tests" / "released" / "0.2.1" / "page.json").read_text())
    page.add_init_script(
        f"if (!localStorage.length) Object.assign(localStorage, {json.dumps(stored['storage'])})"
    )
    page.goto(server.url)
    expect(moves(page)).to_have_count(3)
    expect(page.get_by_label("Name of player 1")).to_have_value("Ann")
    play(page, "r1+")
    page.goto(server.url + stored["link"])
    expect(page.locator("#last-move")).to_contain_text("player 1 played r3+")


def test_undo_takes_back_a_move_with_the_engines_reply(page):
    page.visit(SMALL)
    page.get_by_label("Player 2", exact=True).select_option("easy")
    play(page, "r2-")
    expect(moves(page)).to_have_count(2)
    page.click("#undo")
    expect(moves(page)).to_have_count(0)
    expect(page.locator("#verdict")).to_have_text("player 1 wins in 7 plies")
    page.click("#redo")
    expect(moves(page)).to_have_count(2)


def test_a_click_is_not_taken_for_a_waiting_engines_move(page):
    page.visit(SMALL)
    page.get_by_label("Player 1", exact=True).select_option("easy")
    expect(page.locator("#engine-go")).to_have_text("Let player 1 move")
    handle(page, "r1+").click()
    expect(page.locator("#message")).to_contain_text("an engine: let it move")
    expect(moves(page)).to_have_count(0)


def test_a_proof_is_carried_forward_when_the_server_is_too_busy_to_prove_it_again(page):
    """Twelve marbles each are beyond the server, so only the first answer, which is faked, has a proof."""
    start = Position.new("classic", marbles=12, seed=1)

    def prove_first(request):
        answer = request.fetch().json()
        answer["values"][0] |= {"outcome": "win", "winner": 1}
        request.fulfill(
            json=answer | {"verdict": "player 1 wins", "outcome": "win", "winner": 1, "is_complete": True}
        )

    page.route("**/api/analyse", prove_first, times=1)
    page.visit(start)
    expect(page.locator("#verdict")).to_have_text("player 1 wins")
    page.keyboard.press("b")
    expect(page.locator("#best .pill.loss")).to_have_count(3)
    expect(page.locator("#verdict")).to_have_text("player 1 wins")
    page.keyboard.press("b")
    expect(page.locator("#verdict")).to_have_text(
        "player 1 wins, but the move that does it is not proved yet"
    )
    expect(page.locator("#best .provisional")).to_have_count(3)
    page.keyboard.press("b")
    expect(page.locator("#message")).to_contain_text("not proved yet")
    expect(moves(page)).to_have_count(2)


def places(page):
    parts = "#board svg, #back, #forward, #standoff-end, #moves, #download, #seats, #review"
    # In one step, since a picture that is replaced after it was found has no place.
    boxes = f"[...document.querySelectorAll('{parts}')].map(each => each.getBoundingClientRect())"
    return page.evaluate(f"{boxes}.map(box => [box.x, box.y + scrollY])")


@pytest.mark.parametrize("width", [1280, 390])
def test_nothing_moves_and_an_ended_game_shows_it(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.visit(str(stalled_game()))
    expect(page.locator("#standoff")).to_be_visible()
    expect(values(page).first).to_be_visible()
    before = places(page)
    for _ in range(3):
        page.click("#back")
        expect(page.locator("#standoff")).to_be_hidden()
        assert [place for at, place in enumerate(places(page)) if at != 1] == before[:1] + before[2:]
    page.click("#last")
    page.dblclick("#standoff-end")
    expect(page.locator("#status-text")).to_have_text("The game has ended")
    assert places(page) == before
    page.locator("#board [data-move]").first.click()
    expect(page.locator("#message")).to_contain_text("has been ended")
    game = downloaded(page)
    assert (game.ending, len(game.moves)) == ("stand-off", 15)
    other = page.context.browser.new_page()
    other.goto(copied_link(page))
    expect(other.locator("#status-text")).to_have_text("The game has ended")
    other.close()


def test_on_a_phone_a_move_is_read_about_before_it_is_played(phone):
    phone.visit(SMALL)
    expect(phone.locator("#brief")).to_have_text("player 1 wins in 7 plies")
    expect(phone.locator("#brief")).to_be_in_viewport()
    handle(phone, "r1+").tap()
    expect(phone.locator("#preview-text")).to_contain_text("loses in 6")
    expect(phone.locator("#preview")).to_be_in_viewport(ratio=1)
    expect(moves(phone)).to_have_count(0)
    phone.tap("#preview-play")
    expect(moves(phone)).to_have_count(1)
    phone.get_by_label("Name of player 2").fill("W" * 40)
    phone.tap("#review")
    expect(phone.locator("#comments button")).to_contain_text("W" * 40)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 390
    phone.locator("#comments button").tap()
    expect(phone.locator("#board svg")).to_be_in_viewport(ratio=1)
    phone.tap("#copy")
    expect(phone.locator("#message")).to_be_in_viewport(ratio=1)


def test_with_hints_off_it_still_says_what_happened(page):
    page.visit(".1./.../.2. 111/112 1 moves c2+")
    page.uncheck("#hints")
    expect(page.locator("#last-move")).to_have_text(
        "player 1 played c2+. It drops r1c2 (player 1). Player 1 is out."
    )
    expect(page.get_by_text("B plays the best move")).to_be_hidden()
    page.click("#review")
    page.locator("#comments button").click()
    expect(page.locator("#board .mistake")).to_have_attribute("data-handle", "c2+")
    expect(page.locator("#board .better")).to_have_attribute(
        "data-handle", str(solve(".1./.../.2. 111/112 1").best)
    )


@pytest.mark.parametrize(
    ("placed", "added", "status"),
    [
        (0, 2, "player 1 to place (in hand: 3, 3)"),
        (2, 6, "player 1 to slide"),
        (2, 1, "player 2 to place (in hand: 2, 3)"),
    ],
)
def test_set_up_takes_each_marble_out_of_its_hand(page, placed, added, status):
    start = Position.new(seed=1)
    cells = [str(move) for move in start.legal_moves()]
    page.visit(str(Game(start, cells[:placed])))
    expect(page.locator("#status-text")).to_contain_text("to place")
    page.click("#open-editor")
    for number, cell in enumerate(cells[placed : placed + added]):
        page.get_by_label(f"Add marbles of player {number % 2 + 1}").check()
        page.locator(f'#editor [data-cell="{cell}"]').click()
    expect(page.locator("#draft-status")).to_contain_text(status)
    page.click("#editor .primary")
    expect(page.locator("#status-text")).to_have_text(status)


def test_a_link_is_read_without_its_scheme_and_a_bad_word_is_quoted_as_typed(page):
    page.visit(SMALL)
    paste(page, "127.0.0.1:8000/#" + urlencode({"game": f"{SMALL} moves r2-"}))
    expect(moves(page)).to_have_count(1)
    paste(page, f"Postion {SMALL}")
    expect(page.locator("#paste .problem")).to_contain_text("at 'Postion' in")


def test_a_game_keeps_its_players_whatever_another_tab_does(page, server):
    page.visit(SMALL)
    other = page.context.new_page()
    other.goto(f"{server.url}#{urlencode({'game': Game(SMALL).with_tags({'Name1': 'Ann', 'Name2': 'Bo'})})}")
    expect(other.get_by_label("Name of player 2")).to_have_value("Bo")
    page.get_by_label("Name of player 1").fill("Cy")
    page.get_by_label("Player 2", exact=True).select_option("easy")
    other.reload()
    expect(other.locator("#status-text")).to_contain_text("to slide")
    for game in (downloaded(other), Game.parse(parse_qs(copied_link(other).partition("#")[2])["game"][0])):
        assert (game.names, game.seats) == (("Ann", "Bo"), ("human", "human"))


def test_undo_and_redo_walk_one_history_of_moves_notes_and_games(page):
    page.visit(SMALL)
    play(page, "r2-")
    page.fill("#comment", '[Name1 "Zed"]')
    paste(page, ".1./.../.2. 211/112 1")
    expect(moves(page)).to_have_count(0)
    page.reload()
    for button, plies, comments in (
        ("#undo", 1, {1: '[Name1 "Zed"]'}),
        ("#undo", 1, {}),
        ("#undo", 0, {}),
        ("#redo", 1, {}),
        ("#redo", 1, {1: '[Name1 "Zed"]'}),
    ):
        page.click(button)
        game = downloaded(page)
        assert (game, game.comments, game.names) == (Game(SMALL, ["r2-"][:plies]), comments, (None, None))


def test_a_pasted_record_gets_no_names_but_its_own(page):
    page.visit(SMALL)
    page.get_by_label("Name of player 1").fill("Ann")
    paste(page, f"{SMALL} moves r2-")
    expect(moves(page)).to_have_count(1)
    assert downloaded(page).names == (None, None)


def test_a_hidden_game_against_an_engine_survives_a_reload_and_ends_in_its_review(page):
    page.visit(SMALL)
    page.click("#open-new")
    page.select_option("#new [name=board]", "travel")
    page.select_option("#new [name=opponent]", "easy")
    page.check("#new [name=secret]")
    page.fill("#new [name=marbles]", "1")
    page.click("#new .primary")
    expect(page.locator("#heading")).to_contain_text("holes hidden")
    page.check("#patterns")
    page.locator("#board [data-move]").first.click()
    expect(moves(page)).to_have_count(2)
    page.reload()
    expect(page.locator("#verdict")).to_contain_text("not proved")
    real = downloaded(page)
    assert real.tags["Hidden"] == "yes" and real.start.board.rows[0] not in copied_link(page) + page.content()
    expect(page.locator('#board [data-part="patterns"]')).to_have_count(0)
    lost = Game(Position.new("random", seed=3, marbles=1, placed=True))
    while not lost.end.is_over:
        lost = lost.play(solve(lost.end).moves[-1].move if lost.end.turn == 1 else solve(lost.end).best)
    paste(page, str(lost.take_back().with_tags({"Hidden": "yes"})))
    play(page, lost.moves[-1])
    expect(page.locator("#comments")).to_contain_text("on the real set")


def test_a_click_on_the_turn_that_is_set_already_fixes_it(page):
    page.visit(str(Position.new(seed=1)))
    page.click("#open-editor")
    page.get_by_label("Player 1 is to move").click()
    for player, move in zip("11122", Position.new(seed=1).legal_moves(), strict=False):
        page.get_by_label(f"Add marbles of player {player}").check()
        page.click(f'#editor [data-cell="{move}"]')
    expect(page.locator("#editor [data-marble]")).to_have_count(5)
    expect(page.get_by_label("Player 1 is to move")).to_be_checked()


def test_the_explanation_and_think_longer_are_inside_the_analysis_card(page):
    page.set_viewport_size({"width": 1920, "height": 1080})
    page.visit(str(Position.new("classic", marbles=12, seed=1)))
    expect(page.locator("#longer")).to_be_in_viewport(ratio=1)
    expect(page.locator("#why")).to_be_in_viewport(ratio=1)


def test_a_record_and_a_link_carry_the_whole_tree(page):
    page.visit(f"{SMALL} moves r2- # main\nr1+")
    expect(moves(page)).to_have_count(2)
    page.click("#first")
    play(page, "r1+")
    page.fill("#comment", 'a "side" line\nof two')
    play(page, "c3+")
    page.click("#back")
    listed, game = page.inner_text("#moves"), downloaded(page)
    assert (game, game.comments) == (Game(SMALL, "r2- r1+"), {1: "main"})
    other = page.context.browser.new_page()
    other.goto(copied_link(page))
    expect(other.locator("#comment")).to_have_value('a "side" line\nof two')
    assert other.inner_text("#moves") == listed
    paste(other, str(game))
    expect(other.locator("#last-move")).to_contain_text("Player 2 played r1+", ignore_case=True)
    assert other.inner_text("#moves") == listed and str(downloaded(other)) == str(game)
    other.close()


def test_a_chosen_turn_stays_while_marbles_are_set_up(page):
    page.visit(str(Position.new("mini", notches="132/211")))
    page.click("#open-editor")
    page.get_by_label("Player 2 is to move").check()
    page.get_by_label("Add marbles of player 2").check()
    page.click('#editor [data-cell="r1c2"]')
    expect(page.locator("#draft-status")).to_contain_text("player 2 to place (in hand: 2, 1)")


@pytest.mark.parametrize("hints", [True, False])
def test_a_win_by_dropping_all_names_its_rule(page, hints):
    page.visit("board xoxox/xoo,xxx,xoo 1.2 1/212 2")
    page.set_checked("#hints", hints)
    page.fill("#typed", "r1+")
    page.keyboard.press("Enter")
    expect(page.locator("#last-move")).to_contain_text("rule 10")
    expect(page.locator("#last-move")).not_to_contain_text("is out")
