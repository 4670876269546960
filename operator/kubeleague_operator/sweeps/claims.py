"""Assigns a Sweep's trials to PersistentVolumeClaims."""

import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence

from kubernetes.utils.quantity import parse_quantity

from kubeleague.spec.base import GROUP
from kubeleague.spec.resources.status import RunStatus
from kubeleague.spec.resources.trials import Trial
from kubeleague.spec.sections.placement import VolumeSpec
from kubeleague_operator.children.claim import (
    build_claim,
    claim_patches,
    managed_volume,
    may_use_claim,
)
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.reconciling.conditions import is_finished
from kubeleague_operator.reconciling.context import Patch
from kubeleague_operator.resources import Json

# Lists a claim's trials, so that a Sweep that is deleted and applied again finds their stores.
_TRIALS_ANNOTATION = f"{GROUP}/trials"
_CLAIM_LABEL = "kubeleague-claim"
# A tournament reads all stores at once, and the reader pods of a claim must fit on one node.
_MAX_TRIALS_WITH_A_TOURNAMENT = 8


class SharedClaims:
    """The PersistentVolumeClaims that hold the stores of a Sweep's trials, and the changes to them.

    A claim has one running trial at a time, so that parallel trials may be on different nodes. When
    that trial has finished, the claim takes another if it has room.
    """

    def __init__(
        self,
        owner: Owner,
        claims: Sequence[Json],
        leagues: Mapping[str, RunStatus],
        *,
        delete_with_owner: bool,
        has_tournament: bool,
    ) -> None:
        """`claims` may include claims that belong to single Leagues."""
        self._owner, self._leagues = owner, leagues
        self._delete_with_owner, self._has_tournament = delete_with_owner, has_tournament
        self._names = {claim["metadata"]["name"] for claim in claims}
        self._claims = [copy.deepcopy(claim) for claim in claims if may_use_claim(owner, claim)]
        self._busy = {name for name, status in leagues.items() if not is_finished(status)}
        self._largest = max((status.store_bytes or 0 for status in leagues.values()), default=0)
        self.creates: list[Json] = []
        self.patches: list[Patch] = []

    def update(self, size: str) -> None:
        """Plans the patches that follow an edit of `store.retain` or of the volume's size."""
        for claim in self._claims:
            patches = claim_patches(self._owner, claim, size, self._delete_with_owner)
            self.patches += [Patch(claim, pointer, value) for pointer, value in patches.items()]

    def place(self, trial: Trial) -> Json:
        """Picks a claim and returns the spec of the trial's League. An unshared claim is kept."""
        volume = managed_volume(trial.spec.store)
        own_claim = Owner("League", self._owner.namespace, trial.name, "").claim_name
        if volume is None or own_claim in self._names:
            return trial.fields
        self._busy.add(trial.name)
        holders = (claim for claim in self._claims if trial.name in _trials_on(claim))
        claim = next(holders, None) or self._add(trial.name, volume)
        return _on_claim(trial.fields, claim["metadata"]["name"])

    def _add(self, trial: str, volume: VolumeSpec) -> Json:
        claim = next((c for c in self._claims if self._can_take_trial(c, volume)), None)
        is_new = claim is None
        if claim is None:
            claim = build_claim(self._owner, volume, self._delete_with_owner)
            claim["metadata"]["name"] = next(self._free_names())
            self._names.add(claim["metadata"]["name"])
            self._claims.append(claim)
            self.creates.append(claim)
        listed = ",".join([*_trials_on(claim), trial])
        claim["metadata"].setdefault("annotations", {})[_TRIALS_ANNOTATION] = listed
        if not is_new:
            pointer = f"/metadata/annotations/{_TRIALS_ANNOTATION.replace('/', '~1')}"
            self.patches.append(Patch(claim, pointer, listed))
        return claim

    def _can_take_trial(self, claim: Json, volume: VolumeSpec) -> bool:
        """A trial needs an idle claim that is half free, with room for twice the largest store."""
        trials, spec = _trials_on(claim), claim["spec"]
        is_crowded = self._has_tournament and len(trials) >= _MAX_TRIALS_WITH_A_TOURNAMENT
        is_other_class = volume.storage_class_name not in (None, spec.get("storageClassName"))
        if is_crowded or is_other_class or not self._busy.isdisjoint(trials):
            return False
        size = float(parse_quantity(spec["resources"]["requests"]["storage"]))  # type: ignore[no-untyped-call]
        used = sum(self._bytes_of(trial, if_unknown=self._largest or size) for trial in trials)
        return size - used >= max(size / 2, 2 * self._largest)

    def _bytes_of(self, trial: str, if_unknown: float) -> float:
        status = self._leagues.get(trial)
        if status and (status.store_bytes is not None or not status.steps):
            return status.store_bytes or 0
        return if_unknown

    def _free_names(self) -> Iterator[str]:
        names = (f"{self._owner.claim_name}-{number}" for number in itertools.count(1))
        return (name for name in names if name not in self._names)


def _trials_on(claim: Json) -> list[str]:
    listed: str = claim["metadata"].get("annotations", {}).get(_TRIALS_ANNOTATION, "")
    return listed.split(",") if listed else []


def _on_claim(fields: Json, claim: str) -> Json:
    """Makes the spec use `claim`. All its pods get one node, since the claim is ReadWriteOnce."""
    fields = copy.deepcopy(fields) | {"store": {"volume": {"claimName": claim}}}
    template = _ensure_dict(fields, "coordinator", "podTemplate")
    _ensure_dict(template, "metadata", "labels")[_CLAIM_LABEL] = claim
    affinity = _ensure_dict(template, "spec", "affinity", "podAffinity")
    key, selector = "requiredDuringSchedulingIgnoredDuringExecution", {_CLAIM_LABEL: claim}
    term = {"labelSelector": {"matchLabels": selector}, "topologyKey": "kubernetes.io/hostname"}
    affinity[key] = [*(affinity.get(key) or []), term]
    return fields


def _ensure_dict(fields: Json, *path: str) -> Json:
    for key in path:
        if not isinstance(fields.get(key), dict):
            fields[key] = {}
        fields = fields[key]
    return fields
