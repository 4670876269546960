"""Tells where a league's time goes, and what would make it faster."""

from collections.abc import Mapping

from kubeleague.spec.algorithms.base import Traits
from kubeleague.spec.algorithms.registry import SECTIONS
from kubeleague.spec.wire.progress import Activity, Progress

Seconds = Mapping[Activity, float]

# A shorter measurement would mostly show the first batches, which are not typical.
_MIN_SECONDS = 10
_MUCH_WAITING, _CLEAR_GAP = 0.3, 0.15


def share(activity: Activity, seconds: Seconds) -> float:
    return seconds.get(activity, 0) / (sum(seconds.values()) or 1)


def busiest_learner(progress: Progress) -> Seconds:
    timings = (learner.seconds for learner in progress.learners)
    return min(timings, key=lambda seconds: share("waiting", seconds), default={})


def describe_time(progress: Progress) -> list[str]:
    """Lines on where the time goes. There are none until enough time has been measured."""
    actors, learner = progress.actor_seconds, busiest_learner(progress)
    is_one_thread = "waiting" not in learner
    # The league's own time would not do: it continues after a resume, while these timers restart.
    measured = sum(learner.values()) + (sum(actors.values()) if is_one_thread else 0)
    if measured < _MIN_SECONDS or not actors or not learner:
        return []
    shares = f"Actors: {_shares(actors)}. Learner: {_shares(learner)}."
    if is_one_thread:  # In a serial run no worker waits for another, so there is no advice.
        return [shares]
    player = next(entry.player for entry in progress.learners if entry.seconds == learner)
    return [shares, _advice(actors, learner, SECTIONS[progress.algorithms[player]].traits)]


def _shares(seconds: Seconds) -> str:
    longest_first = sorted(seconds, key=seconds.__getitem__, reverse=True)
    return ", ".join(f"{activity} {share(activity, seconds):.0%}" for activity in longest_first)


def _advice(actors: Seconds, learner: Seconds, traits: Traits) -> str:
    actors_wait, learner_waits = share("waiting", actors), share("waiting", learner)
    is_learner_slower = actors_wait - learner_waits > _CLEAR_GAP
    # Where an algorithm schedules its matches, actors and learner take turns, so both must wait.
    if not traits.schedules_matches and (
        min(actors_wait, learner_waits) > _MUCH_WAITING
        or (is_learner_slower and share("transfer", learner) > share("learning", learner))
    ):
        return f"Transfer sets the pace: {traits.advise('slowTransfer')}."
    if is_learner_slower:
        advice = traits.advise("slowLearner")
        return f"The learner sets the pace, so more actors will not help: {advice}."
    if learner_waits - actors_wait <= _CLEAR_GAP:
        return "Actors and learner are in balance: add to both, or use a smaller model."
    if share("game", actors) > share("inference", actors):
        return "The game sets the pace: add actors or cores, or batch it as a kubeleague.Game."
    return (
        "Inference sets the pace: add actors or cores, raise actors.matches, or use a smaller "
        "model or less of any tree search."
    )
