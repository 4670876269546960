"""Reads a Minari dataset, one episode at a time."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from kubeleague.data.recorded.decisions import Decisions, discounted_returns
from kubeleague.errors import InputError, needing_extra
from kubeleague.games.interface import Tree
from kubeleague.games.spaces import join


def read_minari(
    dataset_id: str, root: Path | None, mask_key: str, discount: float
) -> Iterator[Decisions]:
    """Without a `root`, the dataset is in Minari's own folder. It is never downloaded."""
    with needing_extra("minari"):
        import minari
    try:
        dataset = (
            minari.MinariDataset(root / dataset_id / "data")
            if root
            else minari.load_dataset(dataset_id)
        )
        for number, episode in enumerate(dataset.iterate_episodes()):
            arrays = _by_path("observations", episode.observations)
            arrays |= _by_path("actions", episode.actions)
            if mask_key in (episode.infos or {}):
                arrays |= _by_path("masks", episode.infos[mask_key])
            # An episode ends with an observation in which nothing was decided.
            arrays = {name: values[: len(episode)] for name, values in arrays.items()}
            arrays["returns"] = discounted_returns(episode.rewards, discount)
            arrays["matches"] = np.full(len(episode), number)
            yield Decisions(f"{dataset_id}, episode {episode.id}", arrays)
    except FileNotFoundError:
        remedy = f"run `minari download {dataset_id}`"
        raise InputError(f"there is no Minari dataset {dataset_id} here; {remedy}") from None
    except (ImportError, OSError, ValueError) as error:
        raise InputError(f"cannot read the Minari dataset {dataset_id}: {error}") from None


def _by_path(name: str, value: Any) -> Tree:
    if not isinstance(value, Mapping | tuple):
        return {name: np.asarray(value)}
    parts = value.items() if isinstance(value, Mapping) else enumerate(value)
    return {p: a for key, part in parts for p, a in _by_path(join(name, key), part).items()}
