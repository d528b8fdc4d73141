"""Stay Alive as an OpenSpiel game, and our engines as its bots. Importing this registers `stay_alive`."""

import random
import re
from typing import Any

import numpy as np

from ..errors import IllegalMoveError, StayAliveError, missing_extra
from ..game.board import BoardLike
from ..game.packing import Marbles
from ..game.position import Position
from ..game.setup import notch_weights
from ..notation.words import read_marbles, write_setting
from ..runtime.limits import PLY_CAP, check_budget, check_engine, check_seed, whole_number
from ..solver.api import Solver
from ._episodes import Options, final_returns

try:
    import pyspiel
except ImportError:
    raise ImportError(missing_extra("openspiel", "the OpenSpiel adapter")) from None

__all__ = ["EngineBot", "StayAliveGame", "StayAliveState", "load_game"]

NO_SEED = -1
_SETTING = "setting the sliders:"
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
}


def _game_type(has_chance: bool) -> Any:
    kinds = pyspiel.GameType
    return kinds(
        short_name="stay_alive",
        long_name="Stay Alive",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC if has_chance else kinds.ChanceMode.DETERMINISTIC,
        information=kinds.Information.PERFECT_INFORMATION,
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
) -> Any:
    """The game, from plain values. Chance sets the sliders unless `notches`, `seed` or `position` does.

    With `placed`, chance or the seed places the marbles too. With `own_view`, each player sees their own
    planes first.
    """
    options = Options.checked(board, players, marbles, rules, notches, ply_cap, placed, position)
    parameters = {
        "board": str(options.board).replace(",", "-"),  # OpenSpiel's own syntax takes the comma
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
        )
        if position or seed != NO_SEED:
            self.start: Position | None = options.start(seed)
        else:
            self.start = options.start(notches=notches) if notches else None
        self._placements = sum(options.hands) * (options.placed and seed == NO_SEED)
        info = pyspiel.GameInfo(
            num_distinct_actions=self.options.board.actions,
            max_chance_outcomes=options.board.actions if self._placements else 0 if self.start else 3,
            num_players=self.options.players,
            min_utility=-1.0,
            max_utility=self.options.players - 1.0,
            utility_sum=0.0,
            max_game_length=self.options.ply_cap,
        )
        super().__init__(_game_type(self.start is None or self._placements > 0), info, params or {})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)  # OpenSpiel's own would skip `__init__`

    def new_initial_state(self, text: str | None = None) -> "StayAliveState":
        """`text` is a state's string, or any position of this game."""
        state = StayAliveState(self)
        if text is not None:
            state._read(text, self.options)
        return state

    def max_chance_nodes_in_history(self) -> int:
        return self._placements + (0 if self.start else self.options.board.height + self.options.board.width)

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        # Asked for the default kind, OpenSpiel passes the parameters in its place.
        return _Observer(self.options.start(0).to_array().shape, kind, self._own_view)


class StayAliveState(pyspiel.State):
    """`position` is None until chance has set every slider: the rows first, a notch at a time.

    Where chance places the marbles, its actions are then those of the placements.
    """

    def __init__(self, game: StayAliveGame) -> None:
        super().__init__(game)
        self.position: Position | None = game.start
        self._notches: tuple[int, ...] = ()
        self._origin = ""  # The position that it was made from, which its history does not hold.
        self._own_view = game._own_view
        self._plies_left, self._placements = game.options.ply_cap, game._placements

    def _read(self, text: str, options: Options) -> None:
        if setting := re.fullmatch(rf"{_SETTING} ?([1-3]*)", text.strip()):
            if self.position is not None:
                raise StayAliveError("in this game, chance does not set the sliders")
            for notch in setting[1]:
                self.apply_action(int(notch) - 1)
            return
        self.position = Position.parse(text, board=options.board, rules=options.rules)
        if self.position.players != options.players:
            raise StayAliveError(f"the position must have the game's {options.players} players")
        left = re.search(r"# (\d{1,10}) pl(?:y|ies) left|# ended at the ply cap", text)
        self._plies_left = min(options.ply_cap, int(left[1] or 0)) if left else options.ply_cap
        self._placements = sum(self.position.hand) if self._placements else 0
        self._origin = f"{self}\n"

    def current_player(self) -> int:
        if self.position is None or self._placements:
            return _CHANCE
        return _TERMINAL if self.is_terminal() else self.position.turn - 1

    def is_chance_node(self) -> bool:
        return self.position is None or self._placements > 0

    def legal_actions(self, player: int | None = None) -> list[int]:
        """OpenSpiel's own would call back into Python several times."""
        if self.position is None or self.current_player() < 0 or player is not None:
            return super().legal_actions(*(() if player is None else (player,)))
        return self.position.legal_actions()

    def observation_tensor(self, player: int | None = None) -> list[float]:
        """OpenSpiel's own would call back into Python several times."""
        mover = self.current_player()
        if self.position is None or mover < 0 or player not in (None, mover):
            return super().observation_tensor(*(() if player is None else (player,)))
        return self.position.to_array(first=mover + 1 if self._own_view else 1).ravel().tolist()

    def is_terminal(self) -> bool:
        return self.position is not None and (self.position.is_over or self._plies_left <= 0)

    def returns(self) -> list[float]:
        return (
            final_returns(self.position, self.position.players)
            if self.position and self.is_terminal()
            else [0.0] * self.num_players()
        )

    def chance_outcomes(self) -> list[tuple[int, float]]:
        if self.position is not None:
            actions = self.position.legal_actions()
            return [(action, 1 / len(actions)) for action in actions]
        options = self.get_game().options
        weights = notch_weights(options.board, sum(options.hands), self._notches)
        return [(notch, weight / sum(weights)) for notch, weight in enumerate(weights) if weight]

    def _legal_actions(self, player: int) -> list[int]:
        assert self.position is not None
        return self.position.legal_actions()

    def _apply_action(self, action: int) -> None:
        if self.position is not None:
            if self._plies_left <= 0:
                raise IllegalMoveError("the game has ended at the ply cap")
            self.position = self.position.play(action)
            self._plies_left, self._placements = (
                self._plies_left - (not self._placements),
                max(0, self._placements - 1),
            )
            return
        options = self.get_game().options
        if whole_number("a chance action", action, 0, 2) not in dict(self.chance_outcomes()):
            raise IllegalMoveError(f"chance action {action} is impossible here: the marbles would not fit")
        self._notches += (int(action) + 1,)
        if len(self._notches) == options.board.height + options.board.width:
            height = options.board.height
            self.position = options.start(
                notches=write_setting((self._notches[:height], self._notches[height:]))
            )

    def _action_to_string(self, player: int, action: int) -> str:
        board = self.get_game().options.board
        return f"notch {action + 1}" if player == _CHANCE and action < 3 else str(board.move(action))

    def __str__(self) -> str:
        if self.position is None:
            return f"{_SETTING} {''.join(map(str, self._notches))}"
        if self.position.is_over:
            return str(self.position)
        left = f"{self._plies_left} {'ply' if self._plies_left == 1 else 'plies'} left"
        return f"{self.position} # {left if self._plies_left > 0 else 'ended at the ply cap'}"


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
            planes[...] = (
                state.position.to_array(first=player + 1 if self._own_view else 1) if state.position else 0
            )

    def string_from(self, state: StayAliveState, player: int) -> str:
        if not self._is_public:
            return ""  # Nothing is private to a player.
        return state._origin + state.history_str() if self._recalls else str(state)


class EngineBot(pyspiel.Bot):
    """One of our engines, for any seat. The budget is `seconds` or `nodes`, as in `best_move`."""

    def __init__(
        self,
        engine: str = "auto",
        *,
        seconds: float | None = None,
        nodes: int | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        self._engine, self._solver, self._generator = (
            check_engine(engine),
            Solver(),
            random.Random(check_seed(seed)),
        )
        self._seconds, self._nodes = check_budget(seconds, nodes, 1.0)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), vars(self)  # OpenSpiel's own bots cannot be pickled.

    def restart_at(self, state: StayAliveState) -> None:
        """It keeps no game of its own, so there is nothing to restart."""

    def step(self, state: StayAliveState) -> int:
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
            state.position, engine=self._engine, seconds=self._seconds, nodes=self._nodes, seed=seed
        )
        return state.position.board.action(found.move)


pyspiel.register_game(_game_type(has_chance=True), StayAliveGame)
