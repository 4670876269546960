"""Starts Ray's head, and a league's or a tournament's coordinator, in a pod."""

from collections.abc import Callable
from functools import partial

from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.hosting import quiet_ray
from kubeleague.runtime.hosting.heartbeat import Watchdog
from kubeleague.runtime.hosting.ray_hosts import start_coordinator
from kubeleague.runtime.pod.live_edits import LiveEditor, code_in_pod
from kubeleague.runtime.tournament.config import TournamentConfig
from kubeleague.runtime.tournament.coordinator import TournamentCoordinator
from kubeleague.runtime.tournament.saved import stored_game
from kubeleague.runtime.worker_group import AnyCoordinator
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import load_game_spec
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.resources.tournament import TournamentSpec
from kubeleague.spec.wire.pods import PodSettings, TrainingSettings
from kubeleague.spec.wire.progress import Refusal
from kubeleague.store.reader import StoreReader, open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.retry import RetryingBackend

OfferSettings = Callable[[TrainingSettings], Refusal | None]


def run_coordinator(
    pod: PodSettings, first: TrainingSettings, address: str, watchdog: Watchdog
) -> tuple[AnyCoordinator, OfferSettings]:
    """Returns the coordinator, and a function to call regularly with the newest settings."""
    assert pod.store is not None
    start_head = partial(quiet_ray.start_pod_head, address, pod.cpus, pod.object_store_bytes)
    # The operator runs one coordinator at a time, so another writer of this owner is a stale one.
    store, expected = (pod.store, writer_id(pod), True), pod.expected_store
    reader = StoreReader(RetryingBackend(open_backend(pod.store)))
    if pod.kind == "Tournament":
        config = _tournament(pod.league, first, reader)
        start_head()
        # Each edit of a Tournament starts a new epoch.
        build = partial(TournamentCoordinator, config, *store, expected_store=expected)
        return start_coordinator(build, config.code, watchdog), lambda _: None

    editor = LiveEditor(pod.league, first, load_game_spec(reader.newest_record(), reader))
    start_head()
    league = partial(Coordinator, editor.first_config, *store, expected_store=expected)
    coordinator = start_coordinator(league, code_in_pod(first), watchdog)

    def offer_settings(settings: TrainingSettings) -> Refusal | None:
        editor.offer(settings, coordinator)
        return editor.refusal

    return coordinator, offer_settings


def writer_id(pod: PodSettings) -> WriterId:
    def resource_in(namespace: str) -> str:
        return f"{pod.kind} {namespace}/{pod.league}"

    takes_from = resource_in(pod.take_store_from) if pod.take_store_from else None
    return WriterId.of_this_process(resource_in(pod.namespace), pod.uid, takes_from)


def _tournament(name: str, settings: TrainingSettings, store: StoreReader) -> TournamentConfig:
    spec = validate(TournamentSpec, settings.spec, ["spec"])
    stored = stored_game(store)
    with workspace(code := code_in_pod(settings)):
        config = TournamentConfig.of(name, spec, code, stored)
    return config.model_copy(update={"settings": settings.digest})
