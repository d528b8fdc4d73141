"""Confidence intervals."""

import math

_Z_95 = 1.959964


def wilson(points: float, trials: int) -> tuple[float, float]:
    """The 95% Wilson interval of a share. With points between 0 and 1 a trial, it errs on the wide side."""
    if not trials:
        return 0.0, 1.0
    share, spread = points / trials, _Z_95**2 / trials
    centre = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))


def allowing_for(unknown: int, points: float, known: int) -> tuple[float, float]:
    """A share's 95% interval, whichever way the `unknown` trials would have gone.

    What finishes within a limit is no random sample, so the trials that did not finish cannot be left out.
    """
    trials = known + unknown
    return wilson(points, trials)[0], wilson(points + unknown, trials)[1]
