"""The linear algebra of the Bradley-Terry fit: Newton steps, and the covariance of the result.

scipy is imported only for a large pool, because it is slow to import.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kubeleague.league.results import Array

# Inverting a matrix costs the cube of its size, so a large pool gets cheaper methods.
_MAX_GROUPS, _MAX_PLAYERS_FOR_EXACT_COVARIANCE = 128, 1200
# With this many samples, the width of an interval has a standard error of 3%.
_COVARIANCE_SAMPLES = 512
_STEP_TOLERANCE = 1e-2


@dataclass(frozen=True)
class Covariance:
    """The covariance of the fitted values, as the product of `factor` and its transpose."""

    factor: Array

    @cached_property
    def _variances(self) -> Array:
        return np.asarray(np.einsum("ij,ij->i", self.factor, self.factor))

    def of_differences(self, weights: Array) -> Array:
        """The variance of each value's distance from the weighted sum of all values."""
        row = self.factor @ (weights @ self.factor)
        return np.asarray(self._variances - 2 * row + weights @ row).clip(min=0)


@dataclass(frozen=True)
class _GroupedInverse:
    """An approximate inverse of the Hessian, in which players of similar strength share a row. It
    is exact if each group has one member."""

    groups: Array
    of_groups: Array
    curvatures: Array
    """The Hessian's diagonal."""

    def times(self, vector: Array) -> Array:
        sums = np.bincount(self.groups, vector)
        shared = self.of_groups @ sums - sums / np.bincount(self.groups, self.curvatures)
        return np.asarray(shared[self.groups] + vector / self.curvatures)

    def diagonal(self) -> Array:
        shared = self.of_groups.diagonal() - 1 / np.bincount(self.groups, self.curvatures)
        return np.asarray(shared[self.groups] + 1 / self.curvatures)


@dataclass(frozen=True)
class Hessian:
    """The curvature of the negative log-posterior, kept as a weight for each pair's results.

    The fitted values are the players' strengths and, last, the advantage of the first side.
    """

    terms: Array
    """[pairs, 3]: the indices of the values that each pair's results depend on."""

    signs: Array
    """[3]: the sign with which each of the three terms enters the first player's lead."""

    weights: Array
    prior: Array
    """The prior's precision for each value."""

    @cached_property
    def diagonal(self) -> Array:
        return sum_by_term(self.terms, self.signs**2, self.weights, len(self.prior)) + self.prior

    def newton_step(self, slope: Array, values: Array) -> tuple[Array, Array]:
        """The step, and a rough variance of each value."""
        players = len(values) - 1
        side = min(players, _MAX_GROUPS)
        groups = np.append(values[:players].argsort().argsort() * side // max(1, players), side)
        inverse = _GroupedInverse(groups, np.linalg.inv(self._summed(groups)), self.diagonal)
        if players <= _MAX_GROUPS:
            return inverse.times(slope), inverse.diagonal()
        from scipy.sparse.linalg import LinearOperator, cg

        shape = len(slope), len(slope)
        hessian, guess = (LinearOperator(shape, times) for times in (self._times, inverse.times))
        return cg(hessian, slope, rtol=_STEP_TOLERANCE, M=guess)[0], inverse.diagonal()

    def covariance(self) -> Covariance:
        """The inverse of the Hessian. For a large pool it is an unbiased estimate."""
        if len(self.prior) - 1 > _MAX_PLAYERS_FOR_EXACT_COVARIANCE:
            return Covariance(self._posterior_samples() / np.sqrt(_COVARIANCE_SAMPLES))
        matrix = self._summed(np.arange(len(self.prior)))
        return Covariance(np.linalg.inv(np.linalg.cholesky(matrix)).T)

    def _posterior_samples(self) -> Array:
        """[values, samples]: if z has the covariance H, then the solution of Hx = z has H⁻¹."""
        from scipy import sparse
        from scipy.sparse.linalg import splu

        pairs, size = len(self.terms), len(self.prior)
        entries = np.outer(np.sqrt(self.weights), self.signs).ravel()
        places = self.terms.ravel(), np.arange(pairs).repeat(3)
        results = sparse.coo_array((entries, places), shape=(size, pairs))
        root = sparse.hstack([results, sparse.diags_array(np.sqrt(self.prior))], format="csr")
        # The matrix is positive definite, so it needs no pivoting, which would make it less sparse.
        factors = splu((root @ root.T).tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        random = np.random.default_rng(0)  # The same results always give the same intervals.
        noise = [root @ random.standard_normal(pairs + size) for _ in range(_COVARIANCE_SAMPLES)]
        return np.asarray(factors.solve(np.transpose(noise)))

    def _summed(self, groups: Array) -> Array:
        """The dense Hessian, with the rows and the columns of each group added up."""
        size, members = groups[-1] + 1, groups[self.terms]
        cells = members[:, :, None] * size + members[:, None, :]
        entries = self.weights[:, None, None] * np.outer(self.signs, self.signs)
        matrix = np.bincount(cells.ravel(), entries.ravel(), size**2).reshape(size, size)
        return np.asarray(matrix + np.diag(np.bincount(groups, self.prior)))

    def _times(self, vector: Array) -> Array:
        leads = self.weights * (vector[self.terms] @ self.signs)
        summed = sum_by_term(self.terms, self.signs, leads, len(vector))
        return np.asarray(summed + self.prior * vector)


def sum_by_term(terms: Array, signs: Array, by_pair: Array, size: int) -> Array:
    """For each of `size` values, the signed sum of `by_pair` over the pairs that depend on it."""
    return np.bincount(terms.ravel(), np.outer(by_pair, signs).ravel(), size)
