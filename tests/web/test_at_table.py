"""A real set, on the page at a phone's width."""

import json
import random
from itertools import product

import pytest

from stayalive_solver import BlindGame, Board, Looks, Position
from stayalive_solver.game.referee import shown_by
from tests.game.test_observations import holes, nine_looks
from tests.helpers import ROOT, SMALL
from tests.web.browsing import browser, expect, moves, needs_browser, page, phone, wait_for

__all__ = ["browser", "page", "phone"]
pytestmark = needs_browser

SECRET = Board(("xoxo", "oxxo"), ("xoox", "ooxo"))


def tap(page, selector):
    """As a person's taps are, two on one spot are far enough apart not to be a double tap."""
    target = page.locator(selector)
    expect(target).to_be_enabled()
    box = target.evaluate(
        "(part) => (part.scrollIntoView({block: 'nearest'}), part.getBoundingClientRect().toJSON())"
    )
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    if max(abs(new - old) for new, old in zip(spot, getattr(page, "spot", (-99, -99)), strict=True)) < 30:
        page.wait_for_timeout(360)
    target.click()
    page.spot = spot


def cell(where, at):
    return f'{where} [data-cell="r{at[0]}c{at[1]}"]'


def notches_shown(page, where, board):
    def notch(slider):
        return 1 + int(page.locator(f'{where} [data-handle="{slider}+"]').get_attribute("data-out"))

    return [
        [notch(f"{layer}{at + 1}") for at in range(lines)]
        for layer, lines in (("r", board.height), ("c", board.width))
    ]


def stored_toys(page):
    stored = page.evaluate("({...localStorage})")
    return [json.loads(stored[key])["value"] for key in sorted(stored) if ".toys." in key]


def copy_toy(page, real):
    for layer, wanted, now in zip(
        "rc", real.notches, notches_shown(page, "#editor", real.board), strict=True
    ):
        for line, (notch, at) in enumerate(zip(wanted, now, strict=True), 1):
            for _ in range(abs(notch - at)):
                tap(page, f'#editor [data-handle="{layer}{line}{"+" if notch > at else "-"}"]')
    wait_for(page, lambda: notches_shown(page, "#editor", real.board) == list(map(list, real.notches)))
    for at in real.open_cells:
        if not page.locator(cell("#editor", at)).get_attribute("data-open"):
            tap(page, cell("#editor", at))


def start_at_table(page, real, rules=None):
    page.visit(SMALL)
    page.click("#open-table")
    page.select_option("#new [name=players]", str(real.players))
    page.fill("#new [name=marbles]", ",".join(map(str, real.hand)))
    if rules:
        page.select_option("#new [name=slider]", rules)
    page.click("#new .primary")
    copy_toy(page, real)


def ready(page):
    expect(page.locator("#board")).to_have_attribute("aria-busy", "false")


def enter(page, real, move):
    """Returns the real position after the move."""
    reached, count = real.play(move), moves(page).count()
    ready(page)
    if move.cell:
        tap(page, cell("#board", move.cell))
    else:
        tap(page, f'#board [data-handle="{move}"]')
        expect(page.locator("#table-next")).to_have_text("Confirm")
        expect(page.locator(f'#board [data-handle="{move.slider}+"]')).to_have_attribute(
            "data-out", str(reached.notches[move.slider[0] == "c"][int(move.slider[1]) - 1] - 1)
        )
        for at in reached.open_cells:
            if not page.locator(cell("#board", at)).get_attribute("data-open"):
                tap(page, cell("#board", at))
        expect(page.locator("#table-next")).to_be_in_viewport(ratio=1)
        tap(page, "#table-next")
    expect(moves(page)).to_have_count(count + 1)
    return reached


def downloaded(page):
    with page.expect_download() as download:
        tap(page, "#download")
    return BlindGame.load(download.value.path())


def test_a_whole_game_under_a_house_rule(phone):
    generator = random.Random(1)
    real = Position.new("random", players=3, marbles=(1, 2, 2), rules="first-slide-2", seed=3)
    start_at_table(phone, real, "first-slide-2")
    phone.reload()
    expect(phone.locator("#editor [data-open]")).to_have_count(len(real.open_cells))
    for field in ("tbody tr:last-child", ".primary"):
        expect(phone.locator(f"#editor {field}")).to_be_in_viewport(ratio=1)
    tap(phone, "#editor .primary")
    phone.get_by_label("Name of player 2").fill("bo")
    while not real.is_over:
        expect(phone.locator("#status-text")).to_contain_text(
            "bo to" if real.turn == 2 else f"player {real.turn} to"
        )
        phone.evaluate("scrollTo(0, 0)")
        real = enter(
            phone, real, max(real.legal_moves(), key=lambda move: len(real.drops(move)) + generator.random())
        )
        if moves(phone).count() == 7:
            tap(phone, "#set-turn")
            phone.reload()
            expect(moves(phone)).to_have_count(7)
    game = downloaded(phone)
    assert (game.winner, game.marbles, game.rules, game.names[1]) == (
        real.winner,
        real.marbles,
        real.rules,
        "bo",
    )
    assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth")

    tap(phone, "#table-next")
    tap(phone, "#new .primary")
    expect(phone.locator("#editor [data-open]")).to_have_count(len(real.open_cells))
    assert notches_shown(phone, "#editor", real.board) == list(map(list, real.notches))


def test_a_slip_is_pointed_at_and_one_tap_mends_it(phone):
    phone.visit(
        "board unknown .1./..2/2.. 132/212 1 moves r3+:... r1+:o.. r2-:... r3-:... r1-:... r2+:... r1+:..."
    )
    expect(phone.locator("#suspect-list button").first).to_contain_text(
        "slide 2, row 1, column 1 (said to be open)"
    )
    expect(phone.locator("#moves .suspect")).to_have_count(2)
    expect(phone.locator('#board [data-cell=r1c1] [data-part="suspect"]')).to_be_visible()
    expect(phone.locator("#best button")).to_have_count(3)
    phone.locator("#suspect-list button").first.dblclick()
    expect(phone.locator("#suspects")).to_be_hidden()
    game = downloaded(phone)
    assert len(game.moves) == 7 and "r1+:... r2-" in str(game) and not game.looks.suspects


def test_an_engine_chooses_its_slide_and_a_slide_can_be_corrected(phone):
    phone.visit(".1o/o.2/2.1 132/211 1 moves r1+:...")
    tap(phone, "#table-other")
    tap(phone, cell("#board", (1, 1)))
    tap(phone, "#table-next")
    expect(phone.locator(cell("#board", (1, 1)))).to_have_attribute("data-open", "True")
    expect(phone.locator("#table-next")).to_have_text("Take the advice")
    phone.get_by_label("Player 2", exact=True).select_option("easy")
    tap(phone, "#engine-go")
    expect(phone.locator("#table-task")).to_contain_text("make it on the toy")
    tap(phone, "#table-next")
    expect(moves(phone)).to_have_count(2)
    assert "r1+:o.." in str(downloaded(phone))
    tap(phone, "#review")
    expect(phone.locator("#summary")).to_contain_text("estimate")


def small_set(page):
    page.visit(SMALL)
    page.click("#open-looks")
    for name in ("rows", "columns"):
        page.fill(f"#sets [name={name}]", "2")
    tap(page, "#sets [name=another]")
    expect(page.locator("#sets [data-cell]")).to_have_count(4)
    page.fill("#sets [name=name]", "<b>attic</b>")


def confirm(page, slip_at=None):
    for look in range(30):
        expect(page.locator("#sets")).to_have_attribute("aria-busy", "false")
        if "is confirmed" in page.inner_text("#look-knowledge"):
            return
        assert "exact" not in page.inner_text("#look-knowledge")
        wanted = set(holes(SECRET, notches_shown(page, "#sets", SECRET))) ^ (
            {(1, 2)} if look == slip_at else set()
        )
        for at in product((1, 2), repeat=2):
            if bool(page.locator(cell("#sets", at)).get_attribute("data-open")) != (at in wanted):
                tap(page, cell("#sets", at))
        count = page.locator("#set-entries li").count()
        for _ in range(1 if wanted else 2):
            tap(page, "#look-keep")
        expect(page.locator("#set-entries li")).to_have_count(count + 1)
    raise AssertionError("the looks never confirmed the set")


def test_a_set_is_confirmed_in_spite_of_a_slip_and_looking_changes_nothing(phone):
    small_set(phone)
    confirm(phone, slip_at=1)
    with phone.expect_download() as download:
        tap(phone, "#sets [name=save]")
    assert nine_looks(Board.load(download.value.path())) == nine_looks(SECRET)
    before = stored_toys(phone)
    tap(phone, "#sets summary")
    for look in (1, 2):
        tap(phone, f"#set-entries li:nth-child({look}) button:first-child")
    assert stored_toys(phone) == before
    tap(phone, '#look-suspects [data-suspect="r1c2"]')
    expect(phone.locator("#look-suspects")).to_be_hidden()
    tap(phone, "#sets [name=screen]")
    phone.fill("#new [name=marbles]", "1")
    phone.click("#new .primary")
    expect(phone.locator("#heading")).to_contain_text("board <b>attic</b>")
    phone.click("#open-new")
    for count in (0, 1):
        phone.click("#forget")
        expect(phone.locator("#new optgroup:first-child option", has_text="attic")).to_have_count(count)


def test_files_open_under_their_names_and_a_set_can_be_removed(phone, tmp_path):
    small_set(phone)
    for name in ("loft", "cellar"):
        Looks(3, 3).add("132/211", "..o/o../...").save(tmp_path / f"{name}.toml")
        phone.set_input_files("#sets [name=file]", tmp_path / f"{name}.toml")
        expect(phone.locator("#sets [name=set] option:checked")).to_have_text(f"{name} (3×3)")
    tap(phone, "#set-remove")
    phone.select_option("#sets [name=set]", label="loft (3×3)")
    expect(phone.locator("#sets [name=set] option")).to_have_count(3)
    phone.go_back()
    expect(phone.locator("#sets")).to_be_hidden()
    phone.click("#open-looks")
    phone.set_input_files("#sets [name=file]", ROOT / "tests/released/0.3.0/blind.txt")
    expect(moves(phone)).to_have_count(1)
    assert downloaded(phone) == BlindGame.load(ROOT / "tests/released/0.3.0/blind.txt")


@pytest.mark.parametrize("seed", range(2))
def test_random_taps_reloads_and_a_second_tab_never_lose_an_answer(phone, server, seed):
    generator, game = random.Random(seed), [Position.new("random", marbles=2, seed=seed + 5)]
    start_at_table(phone, game[0])
    phone.locator("#editor .primary").dblclick()
    expect(phone.locator("#table-task")).not_to_be_empty()
    phone.uncheck("#hints")
    tabs, played = [phone, phone.context.new_page()], []
    tabs[1].goto(server.url)
    for _ in range(30):
        tab, action = (
            generator.choice(tabs),
            generator.choice(["move"] * 5 + ["reload", "undo", "redo", "look", "half"]),
        )
        tab.bring_to_front()
        expect(moves(tab)).to_have_count(len(played))
        tab.evaluate("scrollTo(0, 0)")
        move = generator.choice([each for each in game[-1].legal_moves() if not game[-1].play(each).is_over])
        if action == "move":
            game.append(enter(tab, game[-1], move))
            played.append(move)
        elif action == "reload":
            tab.reload()
        elif action in ("undo", "redo") and played:
            tab.click("#undo")
            expect(moves(tab)).to_have_count(len(played) - 1)
            tab.click("#redo") if action == "redo" else (game.pop(), played.pop())
        elif action == "look" and played:
            for button in ("#first", "#last", "#open-looks", "#sets [data-close]"):
                tap(tab, button)
        elif action == "half" and move.slider:
            ready(tab)
            tab.locator(f'#board [data-handle="{move}"]').dblclick()
            expect(tab.locator("#table-next")).to_have_text("Confirm")
            tab.reload()
            expect(tab.locator("#table-other")).to_have_text("Cancel")
            tap(tab, "#table-other")
    seen = BlindGame.of(game[0])
    for move, reached in zip(played, game[1:], strict=True):
        seen = shown_by(seen, move, reached)
    for tab in tabs:
        tab.bring_to_front()
        expect(moves(tab)).to_have_count(len(played))
        assert downloaded(tab) == seen
    assert [len(toy["entries"]) for toy in stored_toys(phone)] == [1]


def test_the_sets_and_the_games_of_0_3_0_open_whole(phone):
    stored = json.loads((ROOT / "tests/released/0.3.0/page.json").read_text())
    phone.add_init_script(
        f"if (!localStorage.length) Object.assign(localStorage, {json.dumps(stored['storage'])})"
    )
    phone.visit(SMALL)
    phone.click("#open-looks")
    expect(phone.locator("#sets [name=name]")).to_have_value("attic")
    tap(phone, "#sets summary")
    tap(phone, "#set-entries li:last-child button:first-child")
    expect(moves(phone)).to_have_count(2)
    assert downloaded(phone) == BlindGame.parse(stored["record"])


def test_the_nine_looks_of_an_earlier_release_go_on(page):
    seen = [
        [f"r{row}c{column}" for row, column in holes(SECRET, ([across] * 2, [down] * 2))]
        for across, down in product((1, 2, 3), repeat=2)
    ]
    old = {"rows": 2, "columns": 2, "name": "attic", "marbles": 1, "step": 4, "visited": [0, 1, 2, 3, 4]}
    old |= {"holes": seen[:5] + [[]] * 4, "cleared": None, "board": None, "isOpen": False}
    page.add_init_script(
        f"localStorage['stayalive.looks'] = {json.dumps(json.dumps({'format': 1, 'value': old}))}"
    )
    page.visit(SMALL)
    page.click("#open-looks")
    expect(page.locator("#set-entries li")).to_have_count(4)
    assert notches_shown(page, "#sets", SECRET) == [[2, 2], [2, 2]]
    expect(page.locator("#sets [data-open]")).to_have_count(len(seen[4]))
    confirm(page)
