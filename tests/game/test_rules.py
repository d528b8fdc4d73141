"""A test for each sentence of docs/rules.md."""

import pytest

from stayalive_solver import Board, IllegalMoveError, ImpossiblePositionError, Position, solve

SOLID = "board xxxxx,xxxxx,xxxxx/xxxxx,xxxxx,xxxxx "
# Only row 1 opens, from the right: one cell at notch 1, two at notch 2 and three at notch 3.
TRAPDOOR = "board xxxooo,xxxxxx/oooo,oooo,oooo,oooo "


def at(text):
    return Position.parse(text)


def moves(position):
    return [str(move) for move in position.legal_moves()]


def test_a_strip_is_two_slots_longer_than_its_line():
    board = Board.random(rows=2, columns=5, seed=0)
    assert {len(pattern) for pattern in board.rows} == {7}
    assert {len(pattern) for pattern in board.columns} == {4}


@pytest.mark.parametrize(("notch", "column"), [(1, 3), (2, 2), (3, 1)])
def test_a_higher_notch_moves_a_row_left(notch, column):
    assert at(f"board xxoxx/ooo,ooo,ooo ... {notch}/111 1 -,- 1,1").open_cells == {(1, column)}


@pytest.mark.parametrize(("notch", "row"), [(1, 3), (2, 2), (3, 1)])
def test_a_higher_notch_moves_a_column_up(notch, row):
    assert at(f"board ooo,ooo,ooo/xxoxx ././. 111/{notch} 1 -,- 1,1").open_cells == {(row, 1)}


def test_a_cell_is_open_only_where_both_sliders_show_a_hole():
    assert at("board ooxxxx/oxx,xxx,oxx,xxx .... 1/1111 1 -,- 1,1").open_cells == {(1, 1)}


@pytest.mark.parametrize(("name", "side", "marbles"), [("travel", 5, 4), ("classic", 7, 5), ("mini", 3, 2)])
def test_the_built_in_boards(name, side, marbles):
    start = Position.new(name, seed=0)
    assert (start.board.height, start.board.width, start.hand) == (side, side, (marbles, marbles))


def test_the_defaults_are_travel_and_the_standard_rules():
    assert (Position.new().board.name, Position.new().rules) == ("travel", "standard")


@pytest.mark.parametrize("players", [1, 5])
def test_1_two_to_four_play(players):
    with pytest.raises(ImpossiblePositionError, match="from 2 to 4"):
        Position.new(players=players)


def test_1_the_sliders_are_random_with_16_closed_cells_for_four():
    starts = [Position.new(players=4, seed=seed) for seed in range(100)]
    assert len({start.notches for start in starts}) > 90
    assert min(len(start.legal_moves()) for start in starts) == 16


def test_1_every_marble_needs_a_closed_cell():
    with pytest.raises(ImpossiblePositionError, match="closed cell"):
        at("board xxoxx/ooo,ooo,ooo ... 1/111 1 -,- 2,2")


def test_2_player_1_starts_and_play_goes_round():
    position, turns = Position.new(players=4, seed=0), []
    for _ in range(6):
        turns.append(position.turn)
        position = position.play(position.legal_moves()[0])
    assert turns == [1, 2, 3, 4, 1, 2]


def test_3_a_marble_goes_on_a_free_closed_cell():
    assert moves(at("board xxoxx/ooo,ooo,ooo ... 1/111 1 -,- 1,1 moves r1c1")) == ["r1c2"]


def test_3_no_slider_moves_while_placing():
    with pytest.raises(IllegalMoveError, match="rule 3"):
        at(SOLID + "1../.../... 222/222 2 -,- 0,1 moves r1+")


def test_3_player_1_slides_first():
    position = Position.new(players=3, seed=0, placed=True)
    assert (position.turn, position.hand) == (1, (0, 0, 0))


def test_4_a_turn_is_one_notch_of_one_slider_and_never_a_pass():
    position = at(SOLID + "12./.../... 123/111 1")
    assert moves(position) == ["r1+", "r2-", "r2+", "r3-", "c1+", "c2+", "c3+"]
    assert position.play("r1+").notches == ((2, 2, 3), (1, 1, 1))


def test_5_every_marble_on_an_opened_cell_falls():
    assert at(TRAPDOOR + "12../12.. 21/1111 1 moves r1+").marbles == {(1, 1): 1, (2, 1): 1, (2, 2): 2}
    assert at(TRAPDOOR + ".1../12.. 21/1111 1 moves r1+").marbles == {(2, 1): 1, (2, 2): 2}


def test_6_the_previous_movers_slider_is_locked():
    assert at(SOLID + "123/.../... 222/222 1 moves r1+ c2-").locked == ("c2",)


def test_6_holds_when_that_move_put_them_out():
    position = at(TRAPDOOR + "..1./23.. 11/1111 1 moves r1+")
    assert (position.alive, position.locked) == ((2, 3), ("r1",))


def test_7_no_third_turn_running_with_two_in():
    with pytest.raises(IllegalMoveError, match="rule 7"):
        at(SOLID + "12./.../... 222/222 1 moves r1+ c1+ r1- c2+ r1+")


def test_7_has_no_force_with_three_in():
    assert "r1+" in moves(at(SOLID + "123/.../... 222/222 1 r1*,c1,c2"))


def test_7_counts_the_turns_taken_with_three_in():
    position = at(TRAPDOOR + "..3./12.. 11/2222 1 moves c1+ c2+ c3+ c1- c2- r1+")
    assert (position.alive, position.locked) == ((1, 2), ("r1", "c1"))


def test_8_a_player_with_no_marble_is_skipped():
    assert at(SOLID + "1.3/.../... 222/222 1 moves r1+").turn == 3


def test_8_a_marble_in_hand_keeps_a_player_in():
    assert at(SOLID + "1../.../... 222/222 2 -,- 0,1").alive == (1, 2)


def test_9_the_last_player_with_a_marble_wins():
    assert at(TRAPDOOR + "..1./2... 11/1111 1 moves r1+").winner == 2


def test_10_dropping_all_that_is_left_wins():
    for mover in (1, 2):
        end = at(f"board xoxox/ooo,ooo,ooo 1.2 1/111 {mover} moves r1+")
        assert (end.marbles, end.winner) == ({}, mover)


def test_11_endless_play_is_a_draw():
    assert solve(SOLID + "12./.../... 222/222 1").outcome == "draw"


def test_11_repetition_ends_nothing():
    assert not at(SOLID + "12./.../... 222/222 1 moves " + "r1+ c1+ r2+ c2+ r1- c1- r2- c2- " * 50).is_over


def test_round_lock_locks_every_opponents_last_slider():
    assert at(SOLID + "rules round-lock 123/.../... 222/222 1 moves r1+ c2-").locked == ("r1", "c2")


def test_round_lock_is_the_same_game_for_two():
    text = ".11/..2/2.. 132/211 1 r1*,c1"
    assert solve(text).moves == solve("rules round-lock " + text).moves


def test_a_position_remembers_each_last_slider_and_a_repeat():
    assert at(SOLID + "12./.../... 222/222 1 moves r1+ c1+ r1-").last == ("r1*", "c1")


def test_a_fallen_players_entry_is_cleared_when_the_turn_passes_over_them():
    position = at(TRAPDOOR + "..1./23.. 11/2222 1 moves r1+ c1+")
    assert (position.last[0], position.play("c2+").last[0]) == ("r1", None)


def test_the_end_clears_nothing_and_leaves_the_turn():
    position = at(TRAPDOOR + "..1./2... 11/1111 1 -,c1 moves r1+")
    assert (position.turn, position.last) == (1, ("r1", "c1"))
