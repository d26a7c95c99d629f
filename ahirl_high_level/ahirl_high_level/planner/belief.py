"""The posterior over hypotheses, kept as particles (sequential Monte Carlo, Chopin 2002)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logsumexp

from ahirl_core.arrays import Floats, Ints

PARTICLES = 384
MOVES = 10


@dataclass(frozen=True, kw_only=True, eq=False)
class Belief:
    """The target is a Gaussian prior times the likelihood of the clicks seen since."""

    particles: Floats
    log_weights: Floats  # normalised
    prior_mean: Floats
    prior_factor: Floats  # Cholesky factor of the covariance
    log_odds: Floats  # that clicks follow any cost at all, against chance; one value

    @classmethod
    def standard(cls, rng: np.random.Generator, size: int) -> Belief:
        """Start from the standard normal."""
        empty = cls(
            particles=np.zeros((PARTICLES, 0)),
            log_weights=np.full(PARTICLES, -np.log(PARTICLES)),
            prior_mean=np.zeros(0),
            prior_factor=np.zeros((0, 0)),
            log_odds=np.zeros(1),
        )
        return empty.widened(rng, size)

    @property
    def weights(self) -> Floats:
        """Each particle's share."""
        return np.exp(self.log_weights)

    @property
    def trust(self) -> float:
        """The chance that the clicks follow a cost."""
        return float(expit(self.log_odds[0]))

    def estimate(self) -> Floats:
        """Return the posterior mean, in which clicks at random leave no trace."""
        return np.asarray(self.trust * (self.weights @ self.particles))

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        """Draw hypotheses."""
        return self.particles[_systematic(rng, self.weights, count)]

    def widened(self, rng: np.random.Generator, extra: int) -> Belief:
        """Add dimensions that no click has touched."""
        size = len(self.prior_mean)
        half = rng.standard_normal((PARTICLES // 2, extra))  # mirrored, so the mean is exactly 0
        factor = np.eye(size + extra)
        factor[:size, :size] = self.prior_factor
        return replace(
            self,
            particles=np.hstack([self.particles, np.vstack([half, -half])]),
            prior_mean=np.append(self.prior_mean, np.zeros(extra)),
            prior_factor=factor,
        )

    def reweighted(self, log_likelihood: Floats) -> Belief:
        """Apply Bayes' rule."""
        log_weights = self.log_weights + log_likelihood
        gain = logsumexp(log_weights)
        return replace(self, log_weights=log_weights - gain, log_odds=self.log_odds + gain)

    @property
    def thin(self) -> bool:
        """Whether a few particles carry most of the weight."""
        return bool(1 / (self.weights**2).sum() < 0.6 * PARTICLES)

    def rejuvenated(
        self, rng: np.random.Generator, likelihood: Callable[[Floats], Floats]
    ) -> Belief:
        """Resample, then spread the copies with Metropolis-Hastings moves."""
        particles = self.draw(rng, PARTICLES)
        whiten_prior = np.linalg.inv(self.prior_factor).T
        log_likelihood = likelihood(particles)
        for _ in range(MOVES):
            # A Crank-Nicolson step leaves the particles' own Gaussian unchanged.
            mean, factor = _gaussian(particles)
            whiten = np.linalg.inv(factor).T
            stride = rng.uniform(0.2, 1.0, (PARTICLES, 1))
            noise = rng.standard_normal(particles.shape) @ factor.T
            moved = mean + np.sqrt(1 - stride**2) * (particles - mean) + stride * noise
            both = np.stack([particles, moved])
            correction = (((both - mean) @ whiten) ** 2).sum(axis=2) / 2
            correction -= (((both - self.prior_mean) @ whiten_prior) ** 2).sum(axis=2) / 2
            moved_likelihood = likelihood(moved)
            gain = moved_likelihood + correction[1] - log_likelihood - correction[0]
            taken = gain > np.log(rng.random(PARTICLES))
            particles = np.where(taken[:, None], moved, particles)
            log_likelihood = np.where(taken, moved_likelihood, log_likelihood)
        return replace(
            self, particles=particles, log_weights=np.full(PARTICLES, -np.log(PARTICLES))
        )

    def summarised(self) -> Belief:
        """Make the posterior the prior, so that the clicks behind it need not be scored again."""
        mean, factor = _gaussian(self.particles, self.weights)
        return replace(self, prior_mean=mean, prior_factor=factor)


def _gaussian(particles: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Fit a Gaussian, a little wider than the particles so that it never collapses."""
    covariance = np.cov(particles.T, aweights=weights)
    covariance += np.diag(0.05 * np.diag(covariance) + 1e-3)
    return np.average(particles, axis=0, weights=weights), np.linalg.cholesky(covariance)


def _systematic(rng: np.random.Generator, weights: Floats, count: int) -> Ints:
    marks = (np.arange(count) + rng.random()) / count
    return np.minimum(np.searchsorted(np.cumsum(weights), marks), len(weights) - 1)
