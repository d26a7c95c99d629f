"""Whether a difference between two methods is more than the seeds' noise."""

import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from ahirl.studies.summary import Curves
from ahirl_core.arrays import Floats

SIGNIFICANT = 0.05
EXACT = 13  # pairs, up to which every pattern of signs is tried


class Verdict(NamedTuple):
    """A two-sided p-value. There is none with so few seeds that no result could be significant."""

    p: float | None

    @property
    def significant(self) -> bool:
        """Whether the difference is beyond noise."""
        return self.p is not None and self.p < SIGNIFICANT

    def __str__(self) -> str:
        if self.p is None:
            return "too few seeds to test"
        return f"{'beyond' if self.significant else 'within'} noise, p = {self.p:.2g}"


def paired(a: Floats, b: Floats) -> Verdict:
    """Wilcoxon's signed-rank test, whose least p-value is 2 / 2^n. It needs six pairs."""
    if 2 / 2 ** len(a) >= SIGNIFICANT:
        return Verdict(None)
    differences = np.round(a - b, 9)  # so that equal shares of the episodes tie
    differences = differences[differences != 0]
    if not 1 < len(differences) <= EXACT:
        return Verdict(float(stats.wilcoxon(differences).pvalue) if len(differences) else 1.0)
    # With ties SciPy's own also tries every sign, but a hundred times as slowly.
    ranks = np.sign(differences) * stats.rankdata(np.abs(differences))
    test = stats.permutation_test([ranks], np.sum, permutation_type="samples")
    return Verdict(float(test.pvalue))


def unpaired(a: Floats, b: Floats) -> Verdict:
    """Mann and Whitney's test, whose least p-value is 2 / (n + m choose n)."""
    if 2 / math.comb(len(a) + len(b), len(a)) >= SIGNIFICANT:
        return Verdict(None)
    return Verdict(float(stats.mannwhitneyu(a, b).pvalue))


def between(first: Curves, second: Curves, a: Floats, b: Floats) -> Verdict:
    """Test two methods' values, one for each run. Runs pair up if they share distinct seeds."""
    shared = first.seeds == second.seeds and len(set(first.seeds)) == len(a)
    return paired(a, b) if shared else unpaired(a, b)
