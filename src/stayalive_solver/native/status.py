"""Every status that a kernel returns. No two share a value, so one can be passed up through any caller."""

FAILED, PROVED, UNDECIDED = range(3)
"""Of a search for a proof. A failure shows nothing, unless the search tried everything."""

TOO_HARD, NO_ROOM, PAUSED = range(3, 6)
"""Why a search was cut short. `Builder.resume` calls it again after the last two.

Compiled code cannot allocate. So a search that needs more of the arena fills in a request, and returns
NO_ROOM. It returns PAUSED when it meets a limit, or when another thread is waiting to make room.
"""

GOING = 6
"""Of a distance search that has not been cut short."""

PLANNED, NEEDS_HEADERS, NEEDS_TODO, TOO_BIG, TOO_DEAR, STOPPED = range(7, 13)
"""Of the plan for a table. It is too big for the memory, or too dear for the nodes that are left."""

BUILT, GIVEN_UP, PAST_HORIZON = range(13, 16)
"""Of the building of a table. Past the horizon, a win is too far off for a byte to count."""

LOST, SAFE = range(16, 18)
"""Of a safety game: the others have LOST where the target can force a win, and are SAFE where it cannot."""
