"""CMA-ES over a player's networks, and its saved form."""

import math
import warnings
from functools import reduce
from typing import Any

import numpy as np
import torch

from kubeleague.algorithms.cmaes.genome import genome_of, set_genome
from kubeleague.algorithms.interface import Metrics, State
from kubeleague.errors import InputError
from kubeleague.games.interface import Array
from kubeleague.networks.weights import Networks
from kubeleague.spec.algorithms.cmaes import CmaesSpec

_SIGMA, _SIGMA_WHEN_TRAINED = 1.0, 0.02
_FULL_BY_DEFAULT, _MAX_GENES_IN_FULL = 1000, 3000
# The library keeps several copies of a generation, in doubles.
_MAX_GENES_IN_A_GENERATION = 2**24
# The saved fields, and the library's attribute for each. The keys are part of the store's format.
_FIELDS = {
    "mean": "mean",
    "sigma": "sigma",
    "generations": "countiter",
    "candidates": "countevals",
    "sigma_path": "adapt_sigma.ps",
    "covariance_path": "pc",
    "scales_path": "pc2",
    "scales": "sigma_vec.scaling",
}
# Candidates are drawn with the last decomposition, which the library renews only now and then.
_FIELDS_IF_FULL = {
    "covariance": "sm.C",
    "eigenvectors": "sm.B",
    "axis_lengths": "sm.D",
    "covariance_updates": "sm.count_tell",
    "decomposed_at": "sm.last_update",
}


def check_genome(genes: int, spec: CmaesSpec, path: str) -> None:
    """Refuses what would not fit in memory. `path` is the player's place in the manifest."""
    if spec.covariance == "full" and genes > _MAX_GENES_IN_FULL:
        problem = f"takes at most {_MAX_GENES_IN_FULL:,} weights, but the model has {genes:,}"
        raise InputError(f"{path}.cmaes.covariance: `full` {problem}")
    if genes * spec.population_size > _MAX_GENES_IN_A_GENERATION:
        raise InputError(
            f"{path}.cmaes.populationSize: times the model's {genes:,} weights, it may be at most "
            f"{_MAX_GENES_IN_A_GENERATION:,}; shrink either, or use ppo"
        )


class CmaesStrategy:
    """The search distribution, kept by the `cma` library. The player's networks hold its mean."""

    def __init__(
        self, networks: Networks, spec: CmaesSpec, random: np.random.Generator, *, from_zero: bool
    ) -> None:
        with warnings.catch_warnings(action="ignore"):  # cma warns if matplotlib is missing.
            import cma

        self._networks, self._random = networks, random
        self._best: tuple[float, Array] | None = None
        set_genome(networks, mean := genome_of(networks) * (not from_zero))
        usual = "full" if len(mean) <= _FULL_BY_DEFAULT else "diagonal"
        self._form = [spec.covariance or usual, spec.population_size]
        self._fields = _FIELDS | (_FIELDS_IF_FULL if self._form[0] == "full" else {})
        options = {
            "popsize": spec.population_size,
            "CMA_diagonal": self._form[0] == "diagonal",
            # Mirroring and the other rule for sigma reuse old candidates, which are not saved.
            "AdaptSigma": cma.sigma_adaptation.CMAAdaptSigmaCSA,
            "CMA_mirrors": 0,
            "randn": lambda *shape: random.standard_normal(shape),
            "seed": math.nan,
            "verbose": -9,
        }
        sigma = spec.sigma or (_SIGMA if from_zero else _SIGMA_WHEN_TRAINED)
        self._strategy = cma.CMAEvolutionStrategy(mean.astype(float), sigma, options)
        self.state_before_asking = self._state()
        """The state to save, so that an unfinished generation is drawn again after a restart."""

    def ask(self) -> Array:
        """Draws a generation, of shape [candidates, genes]."""
        self._asked = self._strategy.ask()
        return np.array(self._asked, np.float32)

    def tell(self, scores: Array) -> Metrics:
        """Updates the distribution by the scores for the last `ask`, and returns metrics."""
        if self._best is None or scores.max() >= self._best[0]:
            self._best = float(scores.max()), np.array(self._asked[scores.argmax()])
        with warnings.catch_warnings(action="ignore"):
            self._strategy.tell(self._asked, (-scores).tolist())
        set_genome(self._networks, self._strategy.mean)
        self.state_before_asking = self._state()
        return {
            "cmaes_score_mean": float(scores.mean()),
            "cmaes_score_best": float(scores.max()),
            "cmaes_sigma": float(self._strategy.stds.mean()),
        }

    def best_weights(self) -> bytes | None:
        if self._best is None:
            return None
        set_genome(self._networks, self._best[1])
        try:
            return self._networks.to_bytes()
        finally:
            set_genome(self._networks, self._strategy.mean)

    def restore(self, state: State) -> None:
        """After an edit of the population size or covariance, only mean and spread are kept."""
        tensors, metadata = state.tensors, state.metadata
        if "best" in tensors:
            self._best = metadata["best"], tensors["best"].numpy()
        if metadata["form"] != self._form or not tensors.get("generations"):
            self._strategy.sigma = self._strategy.sigma0 = metadata["spread"]
        else:
            # The library sets itself up only in its first generation.
            candidates = self._strategy.ask()
            self._strategy.tell(candidates, list(range(len(candidates))))
            for name, path in self._fields.items():
                value = tensors[name].numpy().copy()
                setattr(*self._place(path), value if value.ndim else value.item())
            scales = self._strategy.sigma_vec
            scales.scaling = np.asarray(scales.scaling)
            scales.is_identity = bool((scales.scaling == 1).all())
        self._random.bit_generator.state = metadata["random"]
        self.state_before_asking = self._state()

    def _state(self) -> State:
        """The state to save. Before the first generation, the library has no fields to save yet."""
        fields = self._fields if self._strategy.countiter else {}
        tensors = {
            name: torch.from_numpy(np.array(getattr(*self._place(path))))
            for name, path in fields.items()
        }
        metadata: dict[str, Any] = {"form": self._form, "random": self._random.bit_generator.state}
        metadata["spread"] = self._strategy.stds.mean()
        if self._best:
            metadata["best"], tensors["best"] = self._best[0], torch.from_numpy(self._best[1])
        return State(tensors, metadata)

    def _place(self, path: str) -> tuple[Any, str]:
        *parts, attribute = path.split(".")
        return reduce(getattr, parts, self._strategy), attribute
