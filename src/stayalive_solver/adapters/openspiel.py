"""Stay Alive as an OpenSpiel game, and our engines as its bots. Importing this registers `stay_alive`."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import IllegalMoveError, StayAliveError, missing_extra, quoted
from ..game.blind import BlindGame
from ..game.board import Board, BoardLike, toy_strips
from ..game.packing import Marbles
from ..game.position import Position
from ..game.record import Game
from ..game.referee import as_played, as_seen, shown_by
from ..game.setup import notch_weights, with_room
from ..game.steps import marked_fields
from ..knowledge.facts import MARKS
from ..knowledge.priors import TOY_LIKE
from ..knowledge.sampling import patterns_of_strips, sample_strips
from ..notation.words import read_marbles, write_setting
from ..runtime.limits import PLY_CAP, EngineName, check_budget, check_engine, generator_of, whole_number
from ..solver.api import Solver
from ._episodes import Options, final_returns

try:
    import pyspiel
except ImportError:
    raise ImportError(missing_extra("openspiel", "the OpenSpiel adapter")) from None

__all__ = ["EngineBot", "StayAliveGame", "StayAliveState", "load_game"]

NO_SEED = -1
_DRAWS = 8
_SETTING, _DEALING = "setting the sliders:", "dealing the strips:"
_CHANCE, _TERMINAL = pyspiel.PlayerId.CHANCE, pyspiel.PlayerId.TERMINAL
_DEFAULTS: dict[str, Any] = {
    "board": "",
    "players": 2,
    "marbles": 0,
    "hands": "",  # Unequal ones, such as "3;4". A parameter has one type, so `marbles` cannot hold them.
    "rules": "standard",
    "notches": "",
    "seed": NO_SEED,
    "ply_cap": PLY_CAP,
    "placed": False,
    "position": "",
    "own_view": False,
    "hidden": False,
}


def _game_type(has_chance: bool, hidden: bool = False) -> Any:
    kinds = pyspiel.GameType
    information = kinds.Information.IMPERFECT_INFORMATION if hidden else kinds.Information.PERFECT_INFORMATION
    return kinds(
        short_name="stay_alive",
        long_name="Stay Alive",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if has_chance else kinds.ChanceMode.DETERMINISTIC,
        information=information,
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=4,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


def load_game(
    *,
    board: BoardLike | None = None,
    players: int = 2,
    marbles: Marbles | None = None,
    rules: str = "standard",
    notches: str | None = None,
    seed: int | None = None,
    ply_cap: int = PLY_CAP,
    placed: bool = False,
    position: Position | str | None = None,
    own_view: bool = False,
    hidden: bool = False,
) -> Any:
    """The game, from plain values. Chance sets the sliders unless `notches`, `seed` or `position` does.

    With `placed`, chance or the seed places the marbles too. With `own_view`, each player sees their own
    planes first. On the board `random`, chance deals the strips too. With `hidden`, no player sees them, and
    the board is `random` unless you name one. Only a set that chance deals makes the information imperfect.
    """
    options = Options.checked(board, players, marbles, rules, notches, ply_cap, placed, position, hidden)
    parameters = {
        "board": options.random_set
        or str(options.board).replace(",", "-"),  # OpenSpiel's syntax takes the comma.
        "players": options.players,
        "marbles": options.marbles,
        "hands": "" if options.marbles else ";".join(map(str, options.hands)),
        "rules": options.rules,
        "notches": write_setting(options.start().notches) if notches else "",
        "seed": NO_SEED if seed is None else whole_number("seed", seed, 0, 2**31 - 1),
        "ply_cap": whole_number("ply_cap", ply_cap, most=2**31 - 1),
        "placed": options.placed,
        "position": str(options.position or "").replace(",", ";"),
        "own_view": bool(own_view),
        "hidden": bool(hidden),
    }
    return pyspiel.load_game("stay_alive", parameters)


class StayAliveGame(pyspiel.Game):
    """Actions are `board.action` numbers, and the observation is `position.to_array()`."""

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        given = _DEFAULTS | (params or {})
        board = given["board"] if given["board"].strip("xo-/") else given["board"].replace("-", ",")
        if given["hands"] and given["marbles"]:
            raise StayAliveError("give marbles or hands, not both")
        marbles = read_marbles(given["hands"]) if given["hands"] else given["marbles"] or None
        notches, seed = given["notches"] or None, given["seed"]
        position, self._own_view = given["position"].replace(";", ",") or None, given["own_view"]
        self.options = options = Options.checked(
            board or None,
            given["players"],
            marbles,
            given["rules"],
            notches,
            given["ply_cap"],
            given["placed"],
            position,
            given["hidden"],
        )
        if position or seed != NO_SEED:
            self.start: Position | None = options.start(seed)
        else:
            self.start = options.start(notches=notches) if notches else None
        self._placements = sum(options.hands) * (options.placed and seed == NO_SEED)
        self._strips = (
            options.board.height + options.board.width if options.random_set and not self.start else 0
        )
        outcomes = [
            0 if self.start else 3,
            options.board.actions if self._placements else 0,
            len(toy_strips(options.board.width)) if self._strips else 0,
        ]
        info = pyspiel.GameInfo(
            num_distinct_actions=self.options.board.actions,
            max_chance_outcomes=max(outcomes),
            num_players=self.options.players,
            min_utility=-1.0,
            max_utility=self.options.players - 1.0,
            utility_sum=0.0,
            max_game_length=self.options.ply_cap,
        )
        super().__init__(
            _game_type(self.start is None or self._placements > 0, options.hidden and self._strips > 0),
            info,
            params or {},
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)  # OpenSpiel's own would skip `__init__`

    def new_initial_state(self, text: str | None = None) -> "StayAliveState":
        """`text` is a state's string, or any position of this game."""
        state = StayAliveState(self)
        if text is not None:
            state._read(text, self.options)
        return state

    def max_chance_nodes_in_history(self) -> int:
        """One for each strip that chance deals, each slider that it sets, and each marble that it places."""
        sliders = 0 if self.start else self.options.board.height + self.options.board.width
        return self._strips + sliders + self._placements

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        """What OpenSpiel reads observations and information states from."""
        # Asked for the default kind, OpenSpiel passes the parameters in its place.
        return _Observer(self.options.start(0).to_array().shape, kind, self._own_view)


class StayAliveState(pyspiel.State):
    """`position` is None until chance has set every slider: the rows first, a notch at a time.

    Before that, chance deals the strips of a random set. Where it places the marbles, its actions are those
    of the placements. In a hidden game, `seen` is the `BlindGame` that the players have seen.
    """

    def __init__(self, game: StayAliveGame) -> None:
        super().__init__(game)
        self.position: Position | None = game.start
        self.seen = game.options.seen(game.start) if game.start else None
        self._strips: tuple[str, ...] = ()
        self._notches: tuple[int, ...] = ()
        self._origin = ""  # The position that it was made from, which its history does not hold.
        self._own_view = game._own_view
        self._plies_left, self._placements = game.options.ply_cap, game._placements

    def _read(self, text: str, options: Options) -> None:
        if setting := re.fullmatch(
            rf"(?:{_DEALING} ?([xo,]*) ?)?(?:{_SETTING} ?([1-3]*))?", text.strip() or "?"
        ):
            if self.position is not None:
                raise StayAliveError("in this game, chance does not set the sliders")
            for strip in filter(None, (setting[1] or "").split(",")):
                if not self._is_dealing or strip not in toy_strips(options.board.width):
                    raise StayAliveError(f"chance cannot deal the strip {quoted(strip)} here")
                self.apply_action(toy_strips(options.board.width).index(strip))
            for notch in setting[2] or "":
                self.apply_action(int(notch) - 1)
            return
        board = None if options.random_set else options.board
        game = Game.parse(text, board=board, rules=options.rules)
        self.position = game.end
        if not options.suits(self.position):
            raise StayAliveError(f"the position must have the game's {options.players} players, and its size")
        self.seen = as_seen(Game(game.start, game.moves)) if options.hidden else None
        left = re.search(r"# (\d{1,10}) pl(?:y|ies) left|# ended at the ply cap", text)
        self._plies_left = min(options.ply_cap, int(left[1] or 0)) if left else options.ply_cap
        self._placements = sum(self.position.hand) if self._placements else 0
        self._origin = f"{self}\n"

    @property
    def _is_dealing(self) -> bool:
        return self.position is None and len(self._strips) < self.get_game()._strips

    def _board(self) -> Board:
        board = self.get_game().options.board
        rows, columns = self._strips[: board.height], self._strips[board.height :]
        if not self._strips:
            return board
        return with_room(replace(board, rows=rows, columns=columns), sum(self.get_game().options.hands))

    def _planes(self, player: int) -> NDArray[np.float32]:
        assert self.position is not None
        return (self.seen or self.position).to_array(first=player + 1 if self._own_view else 1)

    def _as_seen(self, recalls: bool) -> str:
        """In a hidden game. All that the table has shown is a part of even an observation."""
        if self.seen is None:
            return "setting up"
        if recalls:
            return " ".join(str(self.seen).split())
        known = "".join(MARKS[self.seen._knowledge.marks])
        return f"{marked_fields(self.seen)} # {self._plies_left} left # {known}"

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "StayAliveState":
        """A state that looks the same to the players, on another set that chance could have dealt."""
        game = self.get_game()
        if self.seen is None or self.position is None or not game._strips:
            return self.clone()
        board = self._drawn_board(self.seen, self.position.board, int(sampler() * 2**53))
        if self._origin:
            return game.new_initial_state(self._text_on(board))
        strips = toy_strips(board.width)
        state = game.new_initial_state()
        for action in [*map(strips.index, board.rows + board.columns), *self.history()[game._strips :]]:
            state.apply_action(action)
        return state

    def _drawn_board(self, seen: BlindGame, true: Board, seed: int) -> Board:
        """Nearly every draw is toy-like. If none is, the state was read with another kind of set."""
        for strips in sample_strips(seen._knowledge, _DRAWS, seed, TOY_LIKE).tolist():
            rows, columns = patterns_of_strips(strips, true.height, true.width)
            if set(rows + columns) <= set(toy_strips(true.width)):
                return replace(true, rows=rows, columns=columns)
        return seen.looks.boards(1, seed)[0] if self._origin else true

    def current_player(self) -> int:
        """The seat to move, from 0, or OpenSpiel's number for chance or for a finished game."""
        if self.position is None or self._placements:
            return _CHANCE
        return _TERMINAL if self.is_terminal() else self.position.turn - 1

    def is_chance_node(self) -> bool:
        """Whether chance is to move."""
        return self.position is None or self._placements > 0

    def legal_actions(self, player: int | None = None) -> list[int]:
        """The legal action numbers. OpenSpiel's own method would call back into Python several times."""
        if self.position is None or self.current_player() < 0 or player is not None:
            return super().legal_actions(*(() if player is None else (player,)))
        return self.position.legal_actions()

    def observation_tensor(self, player: int | None = None) -> list[float]:
        """The planes, flattened. OpenSpiel's own method would call back into Python several times."""
        mover = self.current_player()
        if self.position is None or mover < 0 or player not in (None, mover):
            return super().observation_tensor(*(() if player is None else (player,)))
        return self._planes(mover).ravel().tolist()

    def is_terminal(self) -> bool:
        """Whether the game is over, or has reached the ply cap."""
        return self.position is not None and (self.position.is_over or self._plies_left <= 0)

    def returns(self) -> list[float]:
        """Each player who is out pays 1, to the winner or to those still in."""
        return (
            final_returns(self.position, self.position.players)
            if self.position and self.is_terminal()
            else [0.0] * self.num_players()
        )

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Chance's actions, each with its probability."""
        if self._is_dealing:
            strips = len(toy_strips(self.get_game().options.board.width))
            return [(action, 1 / strips) for action in range(strips)]
        if self.position is not None:
            actions = self.position.legal_actions()
            return [(action, 1 / len(actions)) for action in actions]
        options = self.get_game().options
        weights = notch_weights(self._board(), sum(options.hands), self._notches)
        return [(notch, weight / sum(weights)) for notch, weight in enumerate(weights) if weight]

    def _legal_actions(self, player: int) -> list[int]:
        assert self.position is not None
        return self.position.legal_actions()

    def _apply_action(self, action: int) -> None:
        if self.position is not None:
            if self._plies_left <= 0:
                raise IllegalMoveError("the game has ended at the ply cap")
            self.position = self.position.play(action)
            self.seen = self.seen and shown_by(self.seen, self.position.board.move(action), self.position)
            self._plies_left, self._placements = (
                self._plies_left - (not self._placements),
                max(0, self._placements - 1),
            )
            return
        options = self.get_game().options
        if self._is_dealing:
            strips = toy_strips(options.board.width)
            self._strips += (strips[whole_number("a chance action", action, 0, len(strips) - 1)],)
            return
        if whole_number("a chance action", action, 0, 2) not in dict(self.chance_outcomes()):
            raise IllegalMoveError(f"chance action {action} is impossible here: the marbles would not fit")
        self._notches += (int(action) + 1,)
        if len(self._notches) == options.board.height + options.board.width:
            height = options.board.height
            self.position = options.start(
                notches=write_setting((self._notches[:height], self._notches[height:])), board=self._board()
            )
            self.seen = options.seen(self.position)

    def _action_to_string(self, player: int, action: int) -> str:
        board = self.get_game().options.board
        if player == _CHANCE and self._is_dealing:
            return f"strip {toy_strips(board.width)[action]}"
        return f"notch {action + 1}" if player == _CHANCE and action < 3 else str(board.move(action))

    def __str__(self) -> str:
        if self.position is None:
            dealt = f"{_DEALING} {','.join(self._strips)} " if self.get_game()._strips else ""
            return dealt if self._is_dealing else f"{dealt}{_SETTING} {''.join(map(str, self._notches))}"
        return self._text_on(self.position.board)

    def _text_on(self, board: Board) -> str:
        """A hidden game has its moves too, since they say what was seen."""
        assert self.position is not None
        text = str(self.position)
        if self.seen and (real := as_played(self.seen, board)):
            text = " ".join([str(real.start), *["moves"] * bool(real.moves), *map(str, real.moves)])
        if self.position.is_over:
            return text
        left = f"{self._plies_left} {'ply' if self._plies_left == 1 else 'plies'} left"
        return f"{text} # {left if self._plies_left > 0 else 'ended at the ply cap'}"


class _Observer:
    def __init__(self, shape: tuple[int, ...], kind: Any, own_view: bool) -> None:
        self._recalls = getattr(kind, "perfect_recall", False)
        self._is_public = getattr(kind, "public_info", True)
        self._own_view = own_view
        has_planes = self._is_public and not self._recalls
        self.tensor = np.zeros(np.prod(shape), np.float32) if has_planes else None
        self.dict = {} if self.tensor is None else {"observation": self.tensor.reshape(shape)}

    def set_from(self, state: StayAliveState, player: int) -> None:
        for planes in self.dict.values():
            planes[...] = state._planes(player) if state.position else 0

    def string_from(self, state: StayAliveState, player: int) -> str:
        if not self._is_public:
            return ""  # Nothing is private to a player.
        if state.get_game().options.hidden:
            return state._as_seen(self._recalls)
        return state._origin + state.history_str() if self._recalls else str(state)


class EngineBot(pyspiel.Bot):
    """One of our engines, for any seat. The budget is `seconds` or `nodes`, as in `best_move`."""

    def __init__(
        self,
        engine: EngineName = "auto",
        *,
        seconds: float | None = None,
        nodes: int | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self._engine, self._solver, self._generator = (
            check_engine(engine),
            Solver(),
            generator_of(seed),
        )
        self._seconds, self._nodes = check_budget(seconds, nodes, 1.0)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), vars(self)  # OpenSpiel's own bots cannot be pickled.

    def restart_at(self, state: StayAliveState) -> None:
        """It keeps no game of its own, so there is nothing to restart."""

    def step(self, state: StayAliveState) -> int:
        """The engine's action. In a hidden game, it uses only what the players have seen."""
        if not isinstance(state, StayAliveState):
            raise StayAliveError(
                "EngineBot plays only stay_alive itself: a game that wraps it hides the position, "
                "and may change who wins"
            )
        if state.position is None or state.is_chance_node():
            raise StayAliveError(
                "chance is to move: the sliders are not all set, or the marbles not all placed"
            )
        seed = self._generator.getrandbits(31)
        found = self._solver.best_move(
            state.seen or state.position,
            engine=self._engine,
            seconds=self._seconds,
            nodes=self._nodes,
            seed=seed,
        )
        return state.position.board.action(found.move)


pyspiel.register_game(_game_type(has_chance=True), StayAliveGame)
