"""Text that could change a game or its result is obeyed or refused, and a hidden board stays hidden."""

import pytest

from stayalive_solver import (
    BlindGame,
    Game,
    Position,
    Solution,
    StayAliveError,
    analyse,
    best_move,
    explain,
    match,
    render_svg,
    render_text,
    review,
    solve,
)
from tests.helpers import SMALL, run

EMPTY = ".../.../... 221/312 1 -,- 1,1"
LOST = ".1./.../.2. 111/112 1 moves c2+"


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (f'# [Rules "first-slide-2"]\n{EMPTY}', "first-slide-2"),
        (f'{EMPTY} moves r1c2\n# [Variant "Snake"]', "snake"),
        (f'{{[house_rules "first slide 2 and snake"]}} {EMPTY}', "snake+first-slide-2"),
        (f'# [Event "snake night"] [Players "2"] [Marbles "1"] [Board "4"]\n{EMPTY}', "standard"),
    ],
)
def test_a_tag_that_names_rules_is_obeyed(text, rules):
    assert Position.parse(text).rules == Game.parse(str(Game.parse(text))).end.rules == rules


@pytest.mark.parametrize(
    "tag",
    [
        '[Rules "player 2 slides first"]',
        '[FirstSlide "2"]',
        '[Board "travel"]',
        '[Turn "2"]',
        '[Marbles "2"]',
        '[Players "3"]',
    ],
)
def test_a_tag_that_says_otherwise_is_refused(tag):
    with pytest.raises(StayAliveError):
        Position.parse(f"# {tag}\n{EMPTY}")


def test_no_record_is_written_that_its_tags_contradict():
    with pytest.raises(StayAliveError, match="contradicts"):
        Game(EMPTY).with_tags({"Rules": "snake"})


def test_the_moves_outrank_what_is_said_of_the_result():
    stale = f'{LOST}\n# [Ending "stand-off"]'
    assert Game.parse(stale).ending is None and review(stale).to_dict()["ending"] is None
    assert Game.parse(f"{LOST} 0-1").end.winner == 2 and not Game.parse(f"{SMALL} moves r2- 1-0").end.is_over
    for result in ("1-0", "1/2-1/2", "½-½"):
        for read, text in (
            (Game.parse, LOST),
            (Position.parse, LOST),
            (BlindGame.parse, f"board unknown {LOST}:o.."),
        ):
            with pytest.raises(StayAliveError, match="contradicts the moves"):
                read(f"{text} {result}")


@pytest.mark.parametrize(
    "note", ["look: 50/50 from here", "answered 12/10 by Bo", "  indented\n\tagain", "slots: xxx/o"]
)
def test_a_note_is_never_taken_for_anything_else(note):
    for game in (Game(SMALL, "r2-"), BlindGame.of(SMALL).play("r1+", "...")):
        noted = game.annotate(0, comment=note).annotate(1, comment=note)
        assert type(game).parse(str(noted)).comments == {0: note, 1: note}


def test_a_note_in_braces_may_have_several_lines():
    game = Game.parse(f"{SMALL} moves r2- {{the best,\nby far\nr1+ is not}} r1+ {{a\nslip}}")
    assert game.comments == {1: "the best,\nby far\nr1+ is not", 2: "a\nslip"}


def test_an_unfinished_hidden_record_is_a_blind_game_to_all_that_advises_or_draws(tmp_path):
    real = Game(Position.new("random", seed=1, marbles=1, placed=True))
    real = real.play(real.end.legal_moves()[0]).with_tags({"Hidden": "yes"})
    text, move, path = str(real), real.end.legal_moves()[0], tmp_path / "game.txt"
    assert not best_move(text, nodes=10**5).proved and analyse(text).solution.outcome == "unknown"
    assert (
        isinstance(explain(text, move).position, BlindGame)
        and review(text, seconds=0.05).moves[0].really is None
    )
    assert "board unknown" in render_text(text) and "board unknown" in render_svg(text)
    for leak in (lambda: solve(text), lambda: render_svg(text, patterns=True)):
        with pytest.raises(StayAliveError):
            leak()
    real.save(path)
    commands = (
        ["best", path, "--json"],
        ["show", path, "--json"],
        ["review", path, "--json"],
        ["play", "--resume", path],
    )
    for command in (*commands, ["show", path, "--values", "--seconds", 0.1, "--svg", "-"]):
        said = run(*command).stdout
        assert (
            said
            and real.start.board.rows[0] not in said
            and '"proved": true' not in said
            and "wins in" not in said
        )
    assert review(str(real.with_tags({"Ending": "undecided"})), seconds=0.2).moves[0].really.proved


@pytest.mark.parametrize("hidden", [False, True])
def test_one_policy_plays_both_games(hidden):
    def greedy(position):
        def gain(move):
            assert position.drops(move).keys() == {
                cell for cell, risk in position.risks(move).items() if risk == 1
            }
            return sum(
                risk * (-1) ** (position.marbles[cell] == position.turn)
                for cell, risk in position.risks(move).items()
            )

        return max(position.legal_moves(), key=gain)

    assert (
        match([greedy, "random"], board="random", hidden=hidden, games=20, ply_cap=80).scores[0].share > 0.7
    )


def test_explanations_name_the_players_and_never_argue_for_the_blunder(tmp_path):
    said = explain(".1.2./..21./11..2/....2/..... 21122/13312 1", "c4+")
    instead = said.position.play(said.better)
    assert "would drop player 1's" not in said.describe().partition("After")[2] and instead.alive == (1, 2)
    moves = "r3c1 r2c2 r1c3 r1c5 r5c3 r5c2 r1c1 r4c5 c5+ r1+ r2- c1- c2+"
    game = Game("...../...../...../...../..... 13213/21331 1 -,- 4,4", moves)
    game.with_tags({"Name1": "Ann", "Name2": "Bo"}).save(tmp_path / "game.txt")
    text = run("review", tmp_path / "game.txt", "--seconds", 0.3).stdout
    assert (
        "Ann" in text
        and "player 1" not in text
        and "fell" in text
        and "is not possible: that cell" not in text
    )
    assert max(map(len, text.splitlines())) <= 100


def test_two_blind_slides_seldom_get_the_same_reason():
    game = BlindGame.of(Position.new("random", seed=2, placed=True))
    reasons = [explain(game, move).describe() for move in game.legal_moves()]
    assert len(set(reasons)) > 0.7 * len(reasons) and "No marble can fall." not in reasons


def test_small_comforts():
    assert (
        str(Solution(Position.parse(EMPTY), "win", 1, plies_between=(19, 19))) == "player 1 wins in 19 plies"
    )
    assert "fortress's pattern: r" in run("show", Position.new("random-7x7", seed=3), "--fortresses").stdout


def test_one_word_after_rules_is_a_rule_unless_it_is_a_number():
    for word in ("1/2/z", "4,x", "2nd-slides"):
        with pytest.raises(StayAliveError, match="rules"):
            Game.parse(f"board mini\nrules {word}\n{SMALL}")
    assert Game.parse(f"Rules 2005\n{SMALL}").comments == {0: "Rules 2005"}
