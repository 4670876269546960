"""Watches a tournament's entrants."""

import itertools
import queue
import threading
from collections.abc import Iterable, Iterator, Sequence

from kubeleague.runtime.tournament.sources import EntrantSource, FoundPlayer
from kubeleague.spec.wire.progress import Notice

POLL_SECONDS = 3.0
_MAX_WAITING = 16
_MAX_NOTICES = 10


class EntrantWatcher:
    """Polls entrants for new players, on its own thread so that a slow store delays no match."""

    def __init__(self, sources: Sequence[EntrantSource], known: Iterable[str]) -> None:
        self._sources, self._known = sources, set(known)
        self._waiting: queue.Queue[FoundPlayer] = queue.Queue(_MAX_WAITING)
        self._stop = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def expects_more(self) -> bool:
        return any(source.may_grow for source in self._sources) or not self._waiting.empty()

    def new_players(self) -> Iterator[FoundPlayer]:
        for _ in range(self._waiting.qsize()):
            yield self._waiting.get()

    def notices(self) -> Iterator[Notice]:
        problems = (problem for source in self._sources for problem in source.problems.items())
        for name, problem in itertools.islice(problems, _MAX_NOTICES):
            yield Notice(player=name, cause="source", message=f"{name} {problem}")

    def close(self) -> None:
        self._stop.set()

    def _watch(self) -> None:
        while growing := [source for source in self._sources if source.may_grow]:
            if self._stop.wait(POLL_SECONDS):
                return
            for source in growing:
                try:
                    for new_player in source.new_players(self._known):
                        self._known.add(new_player.entry.name)
                        self._waiting.put(new_player)
                except Exception as error:  # If this thread ended, nobody would learn why.
                    source.problems = {source.entrant.name: f"cannot be read: {error}"}
