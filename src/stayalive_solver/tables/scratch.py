"""One thread's working space for building tables."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from ..kernel.jit import (
    Array,
    Int32s,
    Int64s,
    Record,
    UInt8s,
    UInt32s,
)
from ..kernel.layout import SIDE, SLIDERS
from .entries import NODE_WORDS

MOST_LINKS = 2 * SLIDERS + 1
NODE_WORDS_A_SETTING = 2 * NODE_WORDS
BYTES_A_SETTING = 4 + 4 + 2 * 4 * MOST_LINKS + 2 + 8 + 8 + 4

PLAN = np.dtype(
    [
        ("listed", np.int64),  # how many unbuilt tables are in `todo`
        ("words", np.int64),  # the words that those without a place need
        ("largest", np.int64),  # the most settings in one of them
        ("nodes", np.int64),  # the nodes in all of them
        ("most_words", np.int64),
        ("nodes_left", np.int64),  # placing tables counts it down, and so does a search that asks for them
        ("nodes_at", np.int64),  # where in the arena this thread works nodes out, all 16 entries of each
        ("era", np.int64),  # the ledger's, when it was given that place
    ]
)


class Scratch(NamedTuple):
    """Nodes are numbered mover by mover, in the order of their settings."""

    nodes_at: int  # the plan's, while building
    settings: UInt32s
    merged: Int32s  # each setting's place among the merged ones
    links: UInt32s  # for each node and slide, the arena word that values it
    stale: UInt8s  # for each node, whether to work it out again; one more takes stray marks
    queue: Int64s
    dropped: Int64s
    ranks: UInt32s  # of the settings that have a second slide to link
    sliders: UInt8s  # the slider of each link
    children: Int32s  # by the marbles that a slide drops from its line, the table that it leads to


class Workspace(NamedTuple):
    plan: Annotated[Record, PLAN]
    todo: Int32s  # table numbers, the one that was asked for first
    scratch: Scratch


def make_scratch(settings: int, allocate: Callable[..., Array]) -> Scratch:
    """For tables of up to this many settings."""
    return Scratch(
        0,
        settings=allocate(settings, np.uint32),
        merged=allocate(settings, np.int32),
        links=allocate(2 * settings * MOST_LINKS, np.uint32),
        stale=allocate(2 * settings + 1, np.uint8),
        queue=allocate(settings + 1, np.int64),
        dropped=allocate(settings + 1, np.int64),
        ranks=allocate(settings + 1, np.uint32),
        sliders=np.empty(MOST_LINKS, np.uint8),
        children=np.empty(2**SIDE, np.int32),
    )
