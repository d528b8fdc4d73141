"""The weights by which the outcome search chooses what to try. They never change a value.

The evaluation is fitted to who wins. These are tuned to what costs the search least, which is not the same:
a slide that drops a marble leads to smaller tables, even where a quiet one wins as surely.
"""

import numpy as np

from ..native.jit import Array
from .outcome_search import WEIGHTS

# From `python -m benchmarks.tune search_weights`. The rows are those of `outcome_search._features`, where our
# side is the attacker. The first two columns score a slide, in a search for a win and in a holding search.
# The other two guess whether a table with only some of our marbles is enough, in the same two searches.
BY_FEATURE = {
    "ours: marbles": (454, 353, 428, 360),
    "ours: one slide from falling": (-148, -196, -232, -222),
    "ours: two slides of one slider from it": (-56, -78, -110, -93),
    "ours: one slide of each slider from it": (-105, -116, -152, -116),
    "ours: cornered": (-18, 38, -28, -12),
    "ours: exposed": (-42, -7, -21, -32),
    "ours: any can fall now": (-8, -10, -96, -60),
    "ours: any is safe for a slide": (70, 86, 159, 84),
    "ours: more than one": (106, 87, 104, 90),
    "ours: any lasts": (238, 297, 262, 252),
    "ours: only a threatened fortress": (67, 62, 50, 22),
    "ours: sheltered": (146, 83, 97, 69),
    "theirs: marbles": (-474, -288, -378, -307),
    "theirs: one slide from falling": (280, 220, 98, 148),
    "theirs: two slides of one slider from it": (76, 24, 170, 34),
    "theirs: one slide of each slider from it": (138, 98, 124, 124),
    "theirs: cornered": (10, -4, 33, 22),
    "theirs: exposed": (46, 18, -1, -22),
    "theirs: any can fall now": (32, 36, 48, 63),
    "theirs: any is safe for a slide": (-56, -32, -62, -67),
    "theirs: more than one": (-12, -89, -148, -35),
    "theirs: any lasts": (-242, -106, -266, -66),
    "theirs: only a threatened fortress": (-261, -182, -333, -272),
    "theirs: sheltered": (-172, -68, 22, -100),
    "ours: can fall now": (-8, 24, -54, -48),
    "theirs: can fall now": (-24, -33, -18, 10),
    "always": (-148, -56, -48, -32),
    "it drops ours": (26, 37, 40, -40),
    "it drops theirs": (108, 136, 6, -17),
}

SEARCH_WEIGHTS = np.zeros(1, WEIGHTS)[0]


def set_search_weights(rows: Array) -> None:
    """The rows are laid out like `BY_FEATURE`. It writes in place, since solvers keep the record."""
    SEARCH_WEIGHTS["slides"], SEARCH_WEIGHTS["tables"] = rows.T.reshape(2, 2, -1)


set_search_weights(np.array(list(BY_FEATURE.values())))
