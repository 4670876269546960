"""The `imitation` section of a player."""

from typing import ClassVar, Self

from pydantic import Field, model_validator

from kubeleague.spec.algorithms.base import AlgorithmSettings, Traits
from kubeleague.spec.base import Count, FieldError, ShortText
from kubeleague.spec.redaction import Location
from kubeleague.spec.sections.scripts import PlayerOrScript, is_script, split_search

MINARI = "minari:"
NEEDS_DATA = "this goes with `data`, and not with a teacher"
FIELDS_OF_DATA = ("players", "secret_name", "claim_name")

_TRAITS = Traits(
    supports_memory=False,
    supports_population=False,
    # A player with no other algorithm needs no training matches once its clone is made.
    schedules_matches=True,
    advice={"divergence": "lower imitation.learningRate"},
    metrics={
        "held_out_accuracy": "While cloning: the share of held-out decisions in which the "
        "likeliest discrete action is the recorded one.",
        "held_out_loss": "While cloning: the policy's loss on held-out decisions.",
    },
    charts={
        "held_out_accuracy": "Accuracy on held-out matches",
        "held_out_loss": "Loss on held-out matches",
    },
)


class ImitationSpec(AlgorithmSettings):
    """Trains the player to copy recorded play or a teacher. The result is its *clone*. If the
    player also has an algorithm, such as `ppo: {}`, that algorithm continues from the clone."""

    section: ClassVar[str] = "imitation"
    traits: ClassVar[Traits] = _TRAITS

    data: Location | None = None
    """Recorded play: an `.npz` file, a replay's `.json` file, a folder or a pattern of such files,
    or `minari:ID`. A path is relative to the manifest, or is a bucket's URL."""

    teacher: PlayerOrScript | None = None
    """Instead of `data`: the player to copy, in the positions that the learner itself reaches. It
    is a script such as `mcts:100`, a frozen player from `players`, or a snapshot."""

    samples: Count | None = None
    """When cloning ends: after this many rows of the data, which is repeated as often as needed, or
    this many of the teacher's decisions. Default: 1,000,000 rows but at least the whole data once,
    or 100,000 decisions."""

    players: list[ShortText] | None = Field(None, min_length=1, max_length=64)
    """For replay files: the players whose moves are copied, such as `human`. Default: all."""

    held_out: float = Field(0.1, ge=0, le=0.5)
    """The share of the matches that is not trained on, to measure the clone."""

    learning_rate: float = Field(2e-3, gt=0)
    """Adam's step size. It falls to 0 by the end of cloning."""

    minibatch_size: int = Field(256, ge=1, le=2**20)
    """The samples in one gradient step."""

    kl_weight: float = Field(0.2, ge=0)
    """For `ppo`: the first weight of the KL divergence from the clone, in PPO's loss."""

    kl_steps: Count = 1_000_000
    """For `ppo`: the player's steps over which that weight falls to 0. A reset restarts them."""

    secret_name: ShortText | None = None
    """On a cluster: a Secret with the keys of the data's bucket, as in `spec.store`."""

    claim_name: str | None = Field(
        None, pattern=r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$", max_length=253
    )
    """On a cluster: a PersistentVolumeClaim that holds the data. `data` is then a path on it."""

    @property
    def source(self) -> str:
        """What is cloned, in words."""
        return self.data or f"the teacher {self.teacher}"

    @property
    def teaching_snapshot(self) -> str | None:
        name = split_search(self.teacher or "")[0]
        return name if "@" in name and not is_script(name) else None

    def kl_weight_at(self, steps: int) -> float:
        return self.kl_weight * max(0, 1 - steps / self.kl_steps)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if bool(self.data) == bool(self.teacher):
            raise ValueError("give either data or teacher")
        for field in FIELDS_OF_DATA:
            if self.teacher and getattr(self, field):
                raise FieldError(type(self).model_fields[field].alias or field, problem=NEEDS_DATA)
        is_url = "://" in (self.data or "")
        if self.secret_name and not is_url:
            raise FieldError("secretName", problem="a Secret is for a bucket's URL")
        if self.claim_name and is_url:
            raise FieldError("claimName", problem="a claim is for a path, and not for a URL")
        return self
