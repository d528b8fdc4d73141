"""A real set, on the page at a phone's width."""

import json
import random
from itertools import product

from stayalive_solver import BlindGame, Board, Looks, Position
from stayalive_solver.notation.words import write_setting
from tests.game.test_observations import holes, nine_looks
from tests.helpers import SMALL
from tests.web.browsing import browser, expect, needs_browser, page, phone

__all__ = ["browser", "page", "phone"]
pytestmark = needs_browser

SECRET = Board(("xoxo", "oxxo"), ("xoox", "ooxo"))


def cell(page, row, column):
    return page.locator(f'#toy [data-cell="r{row}c{column}"]')


def handle(page, move):
    return page.locator(f'#toy [data-handle="{move}"]')


def ready(page):
    expect(page.locator("#looks")).to_have_attribute("aria-busy", "false")


def notches_shown(page, board):
    ready(page)
    return [
        [1 + int(handle(page, f"{layer}{line + 1}+").get_attribute("data-out")) for line in range(lines)]
        for layer, lines in (("r", board.height), ("c", board.width))
    ]


def copy_holes(page, cells, open_cells):
    for at in cells:
        if (cell(page, *at).get_attribute("data-mark") == "o") != (at in open_cells):
            cell(page, *at).click()


def all_cells(board):
    return product(range(1, board.height + 1), range(1, board.width + 1))


def press(page, route):
    with page.expect_response(f"**/api/{route}"):
        page.click("#toy-next")


def test_a_whole_game_of_three_on_a_secret_board(phone, tmp_path):
    # Every cell of this board can open, so the game comes to an end.
    strips = ("oxooxoo", "ooxoxox", "xooxxoo", "oxxooxo", "xoxoooo", "ooxxoox", "oxoxooo", "xxoooxo")
    board, generator = Board(strips[:5], strips[3:]), random.Random(1)
    real = Position.new(board, players=3, marbles=2, seed=3)
    phone.visit(SMALL)
    phone.click("#open-table")
    for layer, wanted, now in zip("rc", real.notches, notches_shown(phone, board), strict=True):
        for line, (notch, at) in enumerate(zip(wanted, now, strict=True), 1):
            for _ in range(abs(notch - at)):
                handle(phone, f"{layer}{line}{'+' if notch > at else '-'}").click()
    ready(phone)
    copy_holes(phone, all_cells(board), real.open_cells)
    phone.select_option("#looks [name=players]", "3")
    phone.fill("#looks [name=marbles]", "2")
    phone.check("#looks [name=placing]")
    press(phone, "table")
    plies, filled_in = 0, 0
    while not real.is_over:
        assert plies < 150
        expect(phone.locator("#toy-task")).to_contain_text(f"player {real.turn} to")
        # Player 1 follows the advice. The others know the holes, and drop what they can.
        move = max(real.legal_moves(), key=lambda move: len(real.drops(move)) + generator.random())
        if real.turn == 1:
            advised = phone.locator("#toy .advised")
            move = advised.get_attribute("data-handle") or advised.get_attribute("data-cell")
        real, move, plies = real.play(move), str(move), plies + 1
        if move[-1] in "+-":
            handle(phone, move).click()
            line = [at for at in all_cells(board) if at["rc".index(move[0])] == int(move[1])]
            asked = [at for at in line if "asked" in cell(phone, *at).get_attribute("class")]
            copy_holes(phone, asked, real.open_cells)
            filled_in += len(line) - len(asked)
            expect(phone.locator("#toy-next")).to_be_in_viewport(ratio=1)
            press(phone, "table")
        else:
            phone.locator(f'#toy [data-cell="{move}"]').click()
        if plies == 8:
            expect(phone.locator("#toy-task")).to_contain_text(f"player {real.turn} to")
            phone.click("#looks [name=rotate]")
            phone.reload()
            expect(cell(phone, 1, 1)).to_have_css("grid-area", "2 / 6")
    expect(phone.locator("#toy-task")).to_contain_text(f"player {real.winner} has won")
    assert filled_in and phone.locator("#looks").evaluate(
        "dialog => dialog.scrollWidth <= dialog.clientWidth"
    )
    with phone.expect_download() as download:
        phone.click("#looks [name=record]")
    game = BlindGame.load(download.value.path())
    assert (game.winner, game.marbles, len(game.moves)) == (real.winner, real.marbles, plies)

    known = phone.inner_text("#toy-knowledge")
    phone.click("#looks [name=again]")
    assert write_setting(notches_shown(phone, board)) == write_setting(real.notches)
    expect(phone.locator("#toy-knowledge")).to_have_text(known)
    expect(phone.locator('#toy [data-mark="o"]')).to_have_count(len(real.open_cells))


def small_set(page):
    page.visit(SMALL)
    page.click("#open-looks")
    page.click("#looks summary")
    for name, value in (("rows", 2), ("columns", 2), ("name", "<b>attic</b>")):
        page.fill(f"#looks [name={name}]", str(value))
    expect(page.locator("#toy [data-cell]")).to_have_count(4)


def settle(page):
    for _ in range(20):
        notches = notches_shown(page, SECRET)
        if "settled" in page.inner_text("#toy-knowledge"):
            return
        copy_holes(page, all_cells(SECRET), holes(SECRET, notches))
        looks = page.locator("#toy-looks button").count()
        page.click("#toy-next")
        expect(page.locator("#toy-looks button")).to_have_count(looks + 1)
    raise AssertionError("the looks never settled the set")


def test_chosen_looks_settle_a_set_and_a_slip_loses_nothing(phone):
    small_set(phone)
    settle(phone)
    looks = phone.locator("#toy-looks button").count()
    cell(phone, 1, 1).click()
    phone.click("#toy-next")
    expect(phone.locator("#toy-problem")).to_contain_text("the looks contradict each other: r")
    expect(phone.locator("#toy-looks button")).to_have_count(looks)
    with phone.expect_download() as download:
        phone.click("#looks [name=save]")
    assert nine_looks(Board.load(download.value.path())) == nine_looks(SECRET)
    phone.click("#looks [name=analyse]")
    phone.fill("#new [name=marbles]", "1")
    phone.click("#new .primary")
    expect(phone.locator("#heading")).to_contain_text("board <b>attic</b>")
    phone.click("#open-new")
    own = phone.locator("#new [name=board] option", has_text="attic")
    for count in (0, 1):
        phone.click("#forget")
        expect(own).to_have_count(count)


def test_a_board_file_opens_and_a_marbles_risk_is_shown(phone, tmp_path):
    Looks(3, 3, name="loft").add("132/211", "..o/o../...").save(tmp_path / "loft.toml")
    small_set(phone)
    phone.set_input_files("#looks [name=file]", tmp_path / "loft.toml")
    expect(phone.locator("#looks [name=name]")).to_have_value("loft")
    phone.click("#toy-looking")
    ready(phone)
    for player, at in ((1, (2, 2)), (2, (3, 3))):
        phone.click(f'#toy-tools [data-tool="{player}"]')
        cell(phone, *at).click()
    press(phone, "table")
    expect(phone.locator("#toy-note")).to_contain_text("an estimate")
    phone.locator('#toy [data-handle^="c3"]:enabled').first.click()
    expect(cell(phone, 3, 3).locator("small")).to_contain_text("%")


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
    expect(page.locator("#toy-looks button")).to_have_text(["11/11", "11/22", "11/33", "22/11"])
    assert notches_shown(page, SECRET) == [[2, 2], [2, 2]]
    expect(page.locator('#toy [data-mark="o"]')).to_have_count(len(seen[4]))
    settle(page)
