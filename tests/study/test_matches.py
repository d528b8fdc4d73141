"""What a match says of its engines is true as often as it claims."""

import csv
import json
import random
import statistics

import pytest

from stayalive_solver import Game, StayAliveError, match, review
from stayalive_solver.study import intervals
from tests.helpers import run

LAWS = {
    "the start decides": ([0, 1], [0.3, 0.7]),
    "pairs are mostly level": ([0, 0.5, 1], [0.01, 0.95, 0.04]),
    "all results": ([0, 0.25, 0.5, 0.75, 1], [0.1, 0.2, 0.3, 0.2, 0.2]),
    "one side wins": ([0.5, 1], [0.06, 0.94]),
}


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("starts", [10, 100])
def test_intervals_cover(law, starts):
    generator, truth = random.Random(1), statistics.fmean(*LAWS[law])
    found = [intervals.of_mean(generator.choices(*LAWS[law], k=starts)) for _ in range(2000)]
    assert sum(low <= truth <= high for low, high in found) >= 0.935 * len(found)


def test_a_seats_interval_rests_on_its_starts():
    def first_move(position):
        return position.legal_moves()[0]

    options = {"board": "mini", "placed": True, "ply_cap": 12, "workers": 1}
    truth = match([first_move] * 2, games=4000, seed=1000, **options).by_seat[0].share
    results = [match([first_move] * 2, games=40, seed=seed, **options) for seed in range(150)]
    assert sum(low <= truth <= high for low, high in (each.by_seat[0].interval for each in results)) >= 138
    assert match([first_move] * 2, games=200, **options).scores[0].interval == pytest.approx(
        (0.5, 0.5), abs=0.03
    )


@pytest.mark.parametrize("level", [0.1, 0.5, 0.9])
@pytest.mark.parametrize(("lead", "error"), [(0, "accepted"), (20, "rejected")])
def test_the_sequential_test_errs_no_more_than_it_says(level, lead, error):
    """`level` is the share of the starts whose two games are shared out evenly."""
    generator, verdicts = random.Random(1), []
    edge = intervals.share_of(lead) - 0.5
    weights = [(1 - level) / 2 - edge, level, (1 - level) / 2 + edge]
    for _ in range(500):
        test = intervals.SequentialTest(0, 20)
        while not test.verdict:
            test.add(generator.choices((0, 0.5, 1), weights)[0])
        verdicts.append(test.verdict)
    assert verdicts.count(error) <= 33  # A true rate of 5% passes this 19 times in 20.


def test_a_match_stops_once_the_lead_is_shown():
    options = {"board": "mini", "games": 2000, "nodes": 500, "sprt": (0, 50), "ply_cap": 40}
    won, lost = match(["auto", "random"], **options), match(["random", "auto"], **options)
    assert (won.sprt, lost.sprt) == ("accepted", "rejected") and len(won.games) < 200
    assert 50 < won.elo[1] < won.elo[0] <= won.elo[2] and not won.scores[0].unfinished
    assert won.games == match(["auto", "random"], workers=1, **options).games
    assert (
        match(["random"] * 2, games=4, sprt=(0, 20)).sprt is None
        and match(["random"] * 3, games=3).elo is None
    )
    for sprt, engines in (((20, 0), 2), ("0,20", 2), ((0, float("nan")), 2), ((0, 20), 3)):
        with pytest.raises(StayAliveError, match="sprt"):
            match(["random"] * engines, sprt=sprt)


def test_the_command_takes_a_function_and_writes_rows(tmp_path):
    (tmp_path / "mine.py").write_text(
        "def first(position):\n    return position.legal_moves()[0]\nfirst.__name__ = '=1'"
    )
    options = "--board", "mini", "--games", 6, "--sprt", "0,20", "--out", "rows.csv", "--json"
    result = json.loads(run("match", "mine:first", "random", *options, cwd=tmp_path).stdout)
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    points = [
        float(row[f"points_{seat}"]) for row in rows for seat in (1, 2) if row[f"player_{seat}"] == "'=1"
    ]
    assert len(points) == 6 and sum(points) == result["scores"][0]["points"] and len(result["elo"]) == 3
    assert all(str(Game(row["position"], row["moves"]).end.winner or "") == row["winner"] for row in rows)
    for engine in ("mine:last", "yours:first", "mine:__doc__"):
        done = run("match", engine, "random", cwd=tmp_path)
        assert done.returncode == 2 and engine in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("seconds", [0.02, 0.05, 0.2])
def test_review_holds_no_proof_against_an_estimate(seconds):
    moves = "r3c1 r2c2 r1c3 r1c5 r5c3 r5c2 r1c1 r4c5 c5+ r1+ r2- c1- c2+"
    judged = review(
        f"...../...../...../...../..... 13213/21331 1 -,- 4,4 moves {moves}", seconds=seconds
    ).moves
    assert not judged[0].is_mistake
    assert not any(move.is_mistake for move in judged if move.before.proved and not move.after.proved)
