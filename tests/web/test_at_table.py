"""A real set, on the page at a phone's width."""

import json
import random
import re
from contextlib import ExitStack
from itertools import product

import pytest

from benchmarks.people import Follower, line_of, plays_alike
from stayalive_solver import BlindGame, Board, Game, Looks, Position
from stayalive_solver.game.referee import as_seen
from tests.helpers import ROOT, SMALL, serving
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


def holes(board, notches):
    return Position.build(board=board, notches=notches, marbles={}, players=2).open_cells


def stored_sets(server):
    return {path.name: path.read_text() for path in sorted(server.sets.glob("*.toml"))}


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
    page.click("#open-toy")
    page.select_option("#new [name=players]", str(real.players))
    page.fill("#new [name=marbles]", ",".join(map(str, real.hand)))
    if rules:
        page.select_option("#new [name=slider]", rules)
    page.click("#new .primary")
    copy_toy(page, real)


def ready(page):
    expect(page.locator("#board")).to_have_attribute("aria-busy", "false")


def tap_holes(page, reached, move):
    """Make the slide's line show what the toy does."""
    expect(page.locator("#toy-next")).to_have_text("Confirm")
    expect(page.locator("#board svg > title")).to_contain_text(f"{move.slider[1]} shows")
    for at, mark in enumerate(line_of(reached, move), 1):
        target = cell("#board", (move.slider[1], at) if move.slider[0] == "r" else (at, move.slider[1]))
        if bool(page.locator(target).get_attribute("data-open")) != (mark == "o"):
            tap(page, target)
    expect(page.locator("#toy-next")).to_be_in_viewport(ratio=1)
    tap(page, "#toy-next")


def enter(page, real, move, tapped=None):
    """Returns the real position after the move. `tapped` is a wrong handle."""
    reached, count = real.play(move), moves(page).count()
    ready(page)
    if move.cell:
        tap(page, cell("#board", move.cell))
    else:
        tap(page, f'#board [data-handle="{tapped or move}"]')
        tap_holes(page, reached, move)
    expect(moves(page)).to_have_count(count + 1)
    ready(page)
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
    expect(phone.locator("#editor")).to_be_hidden()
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

    tap(phone, "#toy-next")
    tap(phone, "#new .primary")
    expect(phone.locator("#editor [data-open]")).to_have_count(len(real.open_cells))
    assert notches_shown(phone, "#editor", real.board) == list(map(list, real.notches))


def test_a_slip_is_asked_about_and_its_mend_can_be_undone(phone):
    phone.visit(
        "board unknown .1./..2/2.. 132/212 1 moves r3+:... r1+:o.. r2-:... r3-:... r1-:... r2+:... r1+:..."
    )
    question = phone.locator(
        "#suspect-list button", has_text="After move 2, was row 1, column 1 closed, and not open?"
    )
    expect(question).to_be_visible()
    expect(phone.locator('#board [data-cell=r1c1] [data-part="suspect"]')).to_be_visible()
    expect(phone.locator("#best button")).to_have_count(3)
    question.dblclick()
    expect(phone.locator("#suspects")).to_be_hidden()
    game = downloaded(phone)
    assert len(game.moves) == 7 and "r1+:... r2-" in str(game) and not game.looks.suspects
    tap(phone, "#undo")
    expect(question).to_be_visible()
    assert downloaded(phone) == game.correct(2, "o..")


def test_a_handle_a_placement_and_the_start_are_corrected_with_the_rest_kept(phone):
    real = Game(
        Position.new(Board.random(seed=3, like_a_toy=True), marbles=1, notches="22222/22222"),
        "r3c4 r2c5 c2+ r1- r3+ c3-",
    )
    truth = as_seen(real)
    phone.visit(str(truth.correct(5, move="r3-").correct(1, move="r1c1").correct(0, notches="22222/22221")))
    tap(phone, "#moves li:nth-child(5) button")
    ready(phone)
    tap(phone, '#board [data-handle="c1+"]')
    expect(phone.locator("#message")).to_contain_text("earlier move")
    tap(phone, "#toy-other")
    expect(phone.locator("#toy-task")).to_contain_text("Move 5, r3-")
    tap(phone, '#board [data-handle="r3+"]')
    expect(phone.locator("#toy-task")).to_contain_text("Move 5, r3+")
    tap(phone, "#toy-next")
    expect(phone.locator("#moves [aria-current=true]")).to_contain_text("c3-")
    tap(phone, "#moves li:nth-child(1) button")
    tap(phone, "#toy-other")
    tap(phone, cell("#board", (3, 4)))
    expect(moves(phone).first).to_contain_text("r3c4")
    tap(phone, "#open-editor")
    tap(phone, '#editor [data-handle="c5+"]')
    tap(phone, "#editor .primary")
    expect(phone.locator("#editor")).to_be_hidden()
    assert downloaded(phone) == truth


def test_an_engine_chooses_its_slide_and_a_slide_can_be_corrected(phone):
    phone.visit(".1o/o.2/2.1 132/211 1 moves r1+:...")
    tap(phone, "#toy-other")
    tap(phone, cell("#board", (1, 1)))
    tap(phone, "#toy-next")
    expect(phone.locator(cell("#board", (1, 1)))).to_have_attribute("data-open", "True")
    expect(phone.locator("#toy-next")).to_have_text("Take the advice")
    phone.get_by_label("Player 2", exact=True).select_option("easy")
    tap(phone, "#engine-go")
    expect(phone.locator("#toy-task")).to_contain_text("make it on the toy")
    tap(phone, "#toy-next")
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


def test_a_set_is_confirmed_in_spite_of_a_slip_and_looking_changes_nothing(phone, server):
    small_set(phone)
    confirm(phone, slip_at=1)
    [path] = server.sets.glob("*.toml")
    assert plays_alike(Board.load(path), SECRET)
    with phone.expect_download() as download:
        tap(phone, "#sets [name=save]")
    before = stored_sets(server)
    assert download.value.path().read_text() == before[path.name]
    tap(phone, "#sets summary")
    for look in (1, 2):
        tap(phone, f"#set-entries li:nth-child({look}) button:first-child")
    tap(phone, "#look-clear")
    assert stored_sets(server) == before
    expect(phone.locator("#sets")).to_have_attribute("aria-busy", "false")
    phone.locator("#look-suspects button", has_text="In look 2, was row 1, column 2").click()
    expect(phone.locator("#look-suspects")).to_be_hidden()
    tap(phone, "#sets [name=undo]")
    expect(phone.locator("#look-suspects")).to_be_visible()
    assert stored_sets(server) == before
    expect(phone.locator("#look-keep")).to_have_text("Play on it on the screen")
    tap(phone, "#look-keep")
    phone.fill("#new [name=marbles]", "1")
    phone.click("#new .primary")
    expect(phone.locator("#heading")).to_contain_text("board <b>attic</b>")
    phone.click("#open-looks")
    tap(phone, "#set-entries li:last-child button:last-child")
    expect(phone.locator("#look-knowledge")).to_contain_text("not confirmed")
    tap(phone, "#sets [data-close]")
    phone.click("#open-new")
    expect(phone.locator("#new optgroup:first-child option", has_text="attic")).to_have_count(0)


def test_files_open_under_their_names_and_a_removed_set_comes_back(phone, server, tmp_path):
    phone.visit(SMALL)
    phone.click("#open-looks")
    expect(phone.locator("#sets [data-cell]")).to_have_count(25)
    assert not stored_sets(server)
    for name in ("loft", "cellar"):
        Looks(3, 3).add("132/211", "..o/o../...").save(tmp_path / f"{name}.toml")
        phone.set_input_files("#sets [name=file]", tmp_path / f"{name}.toml")
        expect(phone.locator("#sets [name=set] option:checked")).to_have_text(f"{name} (3×3)")
    before = stored_sets(server)
    tap(phone, "#set-remove")
    phone.select_option("#sets [name=set]", label="loft (3×3)")
    phone.reload()
    phone.select_option("#sets [name=set]", label="cellar (3×3, removed)")
    assert len(stored_sets(server)) == 1
    tap(phone, "#set-remove")
    wait_for(phone, lambda: stored_sets(server) == before)
    (tmp_path / "long.txt").write_text(f"{SMALL} moves r1+ # {'so ' * 30_000}\nr2-")
    phone.set_input_files("#sets [name=file]", tmp_path / "long.txt")
    expect(moves(phone)).to_have_count(2)
    phone.click("#open-looks")
    phone.set_input_files("#sets [name=file]", ROOT / "tests/released/0.3.0/blind.txt")
    expect(moves(phone)).to_have_count(1)
    assert downloaded(phone) == BlindGame.load(ROOT / "tests/released/0.3.0/blind.txt")


def join(tab, server):
    """As a phone that has never seen this server does."""
    tab.goto(server.url)
    tab.click("#open-toy")
    tab.click("#new [name=resume]")
    tab.uncheck("#hints")


def slip_and_mend(tab, real, move, generator):
    """The handle is tapped the wrong way. The person mends that, and may undo the mend and redo it."""
    reached = enter(tab, real, move, tapped=f"{move.slider}{'+-'[move.step == 1]}")
    tap(tab, "#toy-other")
    expect(tab.locator("#toy-task")).to_contain_text("really was")
    tap(tab, f'#board [data-handle="{move}"]')
    expect(tab.locator("#toy-task")).to_contain_text(f", {move}:")
    tap_holes(tab, reached, move)
    for button in [None, *["#undo", "#redo"] * generator.randrange(2)]:
        button and tap(tab, button)
        expect(moves(tab).last).to_contain_text(str(move)[:2] + "+-"[(move.step == 1) == (button == "#undo")])
    return reached


@pytest.mark.parametrize("seed", range(2))
def test_random_taps_mistakes_reloads_tabs_and_restarts_never_lose_an_answer(phone, server, seed):
    generator, game = random.Random(seed), Game(Position.new("random", marbles=2, seed=seed + 5))
    start_at_table(phone, game.end)
    phone.locator("#editor .primary").dblclick()
    expect(phone.locator("#toy-task")).not_to_be_empty()
    ready(phone)
    tabs = [phone, phone.context.new_page()]
    join(tabs[1], server)
    actions = ["move"] * 6 + ["slip", "reload", "undo", "redo", "look", "half"] * 2
    with ExitStack() as servers:
        for action in generator.sample([*actions, *["move"] * 6, "restart"], len(actions) + 7):
            tab, real = generator.choice(tabs), game.end
            tab.bring_to_front()
            expect(moves(tab)).to_have_count(len(game.moves))
            ready(tab)
            tab.evaluate("scrollTo(0, 0)")
            move = generator.choice([each for each in real.legal_moves() if not real.play(each).is_over])
            is_in_the_middle = sum(each.slider == move.slider for each in real.legal_moves()) == 2
            if action == "slip" and move.slider and is_in_the_middle and not real.drops(move):
                slip_and_mend(tab, real, move, generator)
                game = game.play(move)
            elif action in ("move", "slip", "undo", "redo"):
                enter(tab, real, move)
                if action in ("undo", "redo"):
                    tab.click("#undo")
                    expect(moves(tab)).to_have_count(len(game.moves))
                    action == "redo" and tab.click("#redo")
                game = game if action == "undo" else game.play(move)
            elif action == "reload":
                tab.reload()
            elif action == "restart":
                servers.close()
                restarted = servers.enter_context(serving(server.sets))
                for each in tabs:
                    join(each, restarted)
            elif action == "look" and game.moves:
                for button in ("#first", "#last", "#open-looks", "#sets [data-close]"):
                    tap(tab, button)
            elif action == "half" and move.slider:
                tab.locator(f'#board [data-handle="{move}"]').dblclick()
                expect(tab.locator("#toy-next")).to_have_text("Confirm")
                tab.reload()
                expect(tab.locator("#toy-other")).to_have_text("Cancel")
                tap(tab, "#toy-other")
            expect(moves(tab)).to_have_count(len(game.moves))
            ready(tab)
            for other in tabs:
                expect(moves(other)).to_have_text([re.compile(re.escape(str(each))) for each in game.moves])
        for tab in tabs:
            tab.bring_to_front()
            assert downloaded(tab) == as_seen(game)
    [path] = server.sets.glob("*.toml")
    assert len(Looks.load(path)) == 1 and Looks.load(path).unknown == as_seen(game).looks.unknown


def test_a_failed_write_and_a_blocked_storage_are_said_at_once(phone, server):
    phone.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    phone.visit(".1o/o.2/2.1 132/211 1")
    expect(phone.locator("#storage-failure")).to_be_visible()
    ready(phone)
    [path] = server.sets.glob("*.toml")
    phone.route(
        "**/api/change", lambda route: route.fulfill(status=400, json={"error": "cannot write: no space"})
    )
    phone.locator('#board [data-handle="r1+"]').dispatch_event("click")
    expect(phone.locator("#toy-next")).to_have_text("Confirm")
    phone.locator("#toy-next").dispatch_event("click")
    expect(phone.locator("#failure")).to_contain_text("no space")
    phone.unroute("**/api/change")
    phone.click("#retry")
    wait_for(phone, lambda: "r1+:..." in path.read_text())


def test_a_slide_can_be_entered_under_the_notice_of_a_stand_off(phone):
    person = Follower(Position.new("random", seed=1, placed=True), None, None, 1)
    while len(person.game.moves) < 16:
        person.slide()
    phone.visit(str(person.game))
    expect(phone.locator("#standoff")).to_be_visible()
    enter(phone, person.real, person.real.legal_moves()[0])


def test_the_sets_of_0_4_0_move_to_the_server_whole_and_once(phone, server):
    stored = json.loads((ROOT / "tests/released/0.4.0/page.json").read_text())
    phone.add_init_script(
        f"if (!localStorage.length) Object.assign(localStorage, {json.dumps(stored['storage'])})"
    )
    for _ in range(2):
        phone.goto(f"{server.url}icon.svg")
        phone.goto(server.url)
        expect(moves(phone)).to_have_count(2)
        ready(phone)
    [looks] = map(Looks.load, server.sets.glob("*.toml"))
    assert (looks.name, len(looks)) == ("attic", 2) and looks.to_toml().count("look = ") == 1
    assert downloaded(phone) == BlindGame.parse(stored["record"])
    phone.click("#open-looks")
    expect(phone.locator("#sets [data-open]")).to_have_count(1)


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


def test_the_set_the_game_and_the_link_of_0_5_0_open_whole(phone, server):
    stored = json.loads((ROOT / "tests/released/0.5.0/page.json").read_text())
    for name, text in stored["sets"].items():
        (server.sets / name).write_text(text)
    phone.add_init_script(
        f"if (!localStorage.length) Object.assign(localStorage, {json.dumps(stored['storage'])})"
    )
    for link in ("", stored["link"]):
        phone.goto(f"{server.url}icon.svg")
        phone.goto(server.url + link)
        expect(moves(phone)).to_have_count(9)
        ready(phone)
        assert downloaded(phone) == BlindGame.parse(stored["record"])
    assert stored_sets(server) == stored["sets"]
