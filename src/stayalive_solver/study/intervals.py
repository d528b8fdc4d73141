"""Confidence intervals, Elo, and the sequential test."""

import math
from collections.abc import Sequence

_Z_95 = 1.959964
_DOUBT = _Z_95**2 / 2
"""So many made-up observations of 0, and as many of 1, stand for the results that have not turned up yet."""
_ERROR = 0.05
LARGEST_LEAD = 1200.0
"""In Elo. It stands for a share of 0 or of 1."""
ACCEPTED, REJECTED = "accepted", "rejected"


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


def _doubting(count: float, total: float, squares: float) -> tuple[float, float]:
    """The mean and the variance, with the made-up observations."""
    mean = (total + _DOUBT) / (count + 2 * _DOUBT)
    return mean, (squares + _DOUBT) / (count + 2 * _DOUBT) - mean**2


def of_mean(shares: Sequence[float], distinct: int | None = None) -> tuple[float, float]:
    """The 95% interval of the mean of independent shares. For shares of 0 and 1 it is Agresti and Coull's.

    If only so many are `distinct`, the others count as repeats.
    """
    if not shares:
        return 0.0, 1.0
    count = distinct or len(shares)
    share = sum(shares) / len(shares)
    centre, variance = _doubting(count, count * share, count * sum(each**2 for each in shares) / len(shares))
    margin = _Z_95 * math.sqrt(variance / (count + 2 * _DOUBT))
    return max(0.0, min(share, centre - margin)), min(1.0, max(share, centre + margin))


def share_of(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def elo_of(share: float) -> float:
    share = min(share_of(LARGEST_LEAD), max(share_of(-LARGEST_LEAD), share))
    return round(400 * math.log10(share / (1 - share)), 9) + 0.0


class SequentialTest:
    """Wald's test of two leads in Elo against each other, with the variance taken from the observations."""

    def __init__(self, low: float, high: float) -> None:
        self._low, self._high = share_of(low), share_of(high)
        self._total = self._squares = 0.0
        self.count = 0
        self.verdict: str | None = None

    def add(self, share: float) -> None:
        self.count += 1
        self._total += share
        self._squares += share**2
        variance = _doubting(self.count, self._total, self._squares)[1]
        lead = self._total - self.count * (self._low + self._high) / 2
        log_ratio = lead * (self._high - self._low) / variance
        if abs(log_ratio) >= math.log(1 / _ERROR):
            self.verdict = ACCEPTED if log_ratio > 0 else REJECTED
