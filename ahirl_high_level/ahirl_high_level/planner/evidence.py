"""What a label says, reduced to a choice among a few routes, and how likely that choice is.

    P(label) = chance + sum over m of share[m] * sum over routes i of odds[i] softmax(score[m])[i]
    score[m, i] = -sharpness * SOFTENING[m] * (log cost[i] - margin[i])

The operator has one of the routes in mind, most likely the cheapest. `odds[i]` is how much
likelier than chance the label is if that is route i. The softer terms are a careless operator.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ahirl_core.arrays import Floats, Ints

SOFTENING = np.array([1.0, 0.25, 0.06])
BLOCK = 32  # hypotheses at a time: larger arrays take longer to allocate than to fill


class Option(NamedTuple):
    """One route of a choice."""

    places: Ints  # a move of the building's roadmap, or elsewhere -1 - a kind of place
    metres: Floats  # in each, times the hand-set cost
    odds: float = 0.0
    margin: float = 0.0  # in log cost, by which it should lose
    trodden: float = 0.0  # how far it is known to be a good route, from 0 to 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence:
    """One label's options, end to end."""

    number: int  # of the label
    sharpness: float
    shares: Floats  # of each softening, and then of chance
    weight: float = 1.0  # falls as later labels contradict it
    searched_at: int  # the number of the label with which its options were last renewed
    sizes: Ints  # each option's count of places
    places: Ints
    metres: Floats
    terms: Floats  # [option, odds or margin or trodden], flat

    @classmethod
    def of(
        cls, number: int, options: Sequence[Option], sharpness: float, shares: Sequence[float]
    ) -> Evidence:
        """Make a new label's evidence."""
        return cls(
            number=number,
            searched_at=number,
            sharpness=sharpness,
            shares=np.array(shares),
            **_joined(options),
        )

    @property
    def options(self) -> list[Option]:
        """The routes."""
        ends = np.cumsum(self.sizes).tolist()
        return [
            Option(self.places[start:end], self.metres[start:end], *terms)
            for start, end, terms in zip(
                [0, *ends], ends, self.terms.reshape(-1, 3).tolist(), strict=False
            )
        ]

    def with_options(self, options: Sequence[Option]) -> Evidence:
        """Return the evidence with other routes."""
        return replace(self, **_joined(options))


def _joined(options: Sequence[Option]) -> dict:
    return {
        "sizes": np.array([len(option.places) for option in options], np.int32),
        "places": np.concatenate([option.places for option in options], dtype=np.int32),
        "metres": np.concatenate([option.metres for option in options], dtype=np.float32),
        "terms": np.array([option[2:] for option in options], np.float32).ravel(),
    }


class Choices:
    """The likelihood of many labels at once, given the log cost of all their options."""

    def __init__(self, evidence: Sequence[Evidence]) -> None:
        counts = [len(each.sizes) for each in evidence]
        self._firsts = np.cumsum([0, *counts[:-1]])
        self.labels = np.repeat(np.arange(len(counts)), counts)  # each option's
        terms = np.concatenate([each.terms for each in evidence]).reshape(-1, 3)
        self._odds, self._margins, self.trodden = terms.T[..., None]
        self._sharpness = np.array([each.sharpness for each in evidence])[self.labels, None]
        self._shares = np.array([each.shares for each in evidence])
        self.weights = np.array([each.weight for each in evidence])

    def losses(self, log_costs: Floats) -> Floats:
        """Return -log P as [label, hypothesis], for log costs given as [option, hypothesis]."""
        blocks = (log_costs[:, n : n + BLOCK] for n in range(0, log_costs.shape[1], BLOCK))
        return -np.log(np.hstack([self._likelihood(each)[0] for each in blocks]))

    def losses_and_slopes(self, log_costs: Floats) -> tuple[Floats, Floats]:
        """Return each label's -log P, and its slope in the log cost of each of its options."""
        likelihood, parts = self._likelihood(log_costs[:, None])
        slopes = sum(
            softening * appeal * (share / total)[self.labels] * (self._odds - odds[self.labels])
            for softening, share, appeal, total, odds in parts
        )
        slopes = self._sharpness * slopes / likelihood[self.labels]
        return -np.log(likelihood[:, 0]), slopes[:, 0]

    def _likelihood(self, log_costs: Floats) -> tuple[Floats, list[tuple]]:
        scores = (self._sharpness * (self._margins - log_costs)).astype(log_costs.dtype)
        scores -= np.maximum.reduceat(scores, self._firsts)[self.labels]
        likelihood, parts = self._shares[:, -1:] + 1e-300, []
        for softening, share in zip(SOFTENING.tolist(), self._shares.T[..., None], strict=False):
            appeal = np.exp(np.maximum(softening * scores, -80))
            total = np.add.reduceat(appeal, self._firsts)
            odds = np.add.reduceat(appeal * self._odds, self._firsts) / total
            likelihood = likelihood + share * odds
            parts.append((softening, share, appeal, total, odds))
        return likelihood, parts
