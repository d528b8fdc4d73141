"""Stay Alive as a PettingZoo AEC environment."""

import random
from typing import Any, ClassVar

import numpy as np

from ..errors import StayAliveError, missing_extra, quoted
from ..game.board import BoardLike
from ..game.conversion import state_of
from ..game.packing import Marbles
from ..game.position import Position
from ..game.referee import shown_by
from ..runtime.limits import PLY_CAP, generator_of
from ..views.terminal import render_text
from ._episodes import Options, final_returns

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ImportError:
    raise ImportError(missing_extra("pettingzoo", "the PettingZoo adapter")) from None

__all__ = ["StayAliveEnv", "env", "raw_env"]


class StayAliveEnv(AECEnv):
    """Agents are `player_1` and on. Actions are `board.action` numbers. `position` is the game so far.

    The options are those of `Position.new`, and a `position` takes their place. A game is cut off at
    `ply_cap`. With `hidden`, observations come from `seen`, which is the `BlindGame` that the agents have
    seen. With `own_view`, each agent sees its own planes first, as `Batch.observe` shows the mover's.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "stay_alive_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(
        self,
        *,
        board: BoardLike | None = None,
        players: int = 2,
        marbles: Marbles | None = None,
        rules: str = "standard",
        notches: str | None = None,
        ply_cap: int = PLY_CAP,
        placed: bool = False,
        position: Position | str | None = None,
        own_view: bool = False,
        hidden: bool = False,
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise StayAliveError(f"unknown render_mode {quoted(render_mode)}: the known ones are ansi, human")
        self._options = Options.checked(
            board, players, marbles, rules, notches, ply_cap, placed, position, hidden
        )
        self._own_view = own_view
        self._generator, self._plies, self._starters = random.Random(), 0, 0
        self.render_mode, self.position = render_mode, self._options.start(0)
        self.seen = self._options.seen(self.position)
        self.possible_agents = [f"player_{player}" for player in range(1, self._options.players + 1)]
        actions, shape = self._options.board.actions, self.position.to_array().shape
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, shape, np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> Any:
        """The planes, and a mask of the legal actions."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        """The board's action numbers."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """`options={"position": ...}` starts there. Other options are passed over, as PettingZoo requires."""
        start = self._options.given((options or {}).get("position"))
        if seed is not None:
            self._generator = generator_of(seed)
        self.position, self._plies = start or self._options.start(self._generator.getrandbits(31)), 0
        self.seen = self._options.seen(self.position)
        self.agents = [self.possible_agents[player - 1] for player in self.position.alive]
        self._starters = len(self.agents)  # A player who is out from the start is no agent, and pays nothing.
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self._mover
        self._skip_agent_selection = None

    @property
    def _mover(self) -> str:
        return self.possible_agents[self.position.turn - 1]

    def observe(self, agent: str) -> dict[str, Any]:
        """The planes of `to_array`, and a mask that is empty unless it is the agent's turn."""
        board = self._options.board
        mask = np.zeros(board.actions, np.int8)
        if agent == self._mover and self._plies < self._options.ply_cap:
            mask.put(self.position.legal_actions(), 1)
        first = self.possible_agents.index(agent) + 1 if self._own_view else 1
        return {"observation": (self.seen or self.position).to_array(first=first), "action_mask": mask}

    def step(self, action: int | None) -> None:
        """Make the selected agent's move. An illegal one raises IllegalMoveError, and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        alive, self.position = state_of(self.position).alive, self.position.play(action)  # type: ignore[arg-type]
        self.seen = self.seen and shown_by(self.seen, self.position.board.move(action or 0), self.position)
        self._plies += 1
        self._cumulative_rewards[agent], self.agent_selection = 0.0, self._mover
        # Otherwise every reward is still 0: the step of each agent that fell has cleared them.
        if state_of(self.position).alive != alive or self._plies >= self._options.ply_cap:
            self._pay()
            self._accumulate_rewards()
            self._deads_step_first()
        if self.render_mode == "human":
            self.render()

    def _pay(self) -> None:
        """A player is paid on falling, and the rest when the game ends or is cut off."""
        position, is_capped = self.position, self._plies >= self._options.ply_cap
        returns = final_returns(position, self._starters)
        for agent in self.agents:
            seat = self.possible_agents.index(agent)
            self.terminations[agent] = position.is_over or seat + 1 not in position.alive
            self.truncations[agent] = is_capped and not self.terminations[agent]
            self.rewards[agent] = returns[seat] if self.terminations[agent] or is_capped else 0.0

    def render(self) -> str | None:
        """Print the board as the agents see it, or in the mode `ansi` return it."""
        if self.render_mode == "human":
            print(render_text(self.seen or self.position))
        return render_text(self.seen or self.position) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """It holds nothing that needs closing."""


raw_env = StayAliveEnv


def env(**options: Any) -> StayAliveEnv:
    """The environment, wrapped so that calls out of order are caught. It takes `StayAliveEnv`'s options."""
    return OrderEnforcingWrapper(StayAliveEnv(**options))
