"""Watches entrants for new players on a thread of its own, so that a slow store holds nobody up."""

import itertools
import queue
import threading
from collections.abc import Iterable, Iterator, Sequence

from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.tournament.sources import Arrival, Source
from kubeleague.spec.progress import Notice

POLL_SECONDS = 3.0
_MOST_WAITING = 16
_MOST_NOTICES = 10


class Lookout:
    def __init__(self, sources: Sequence[Source], known: Iterable[str]) -> None:
        self._sources, self._known = sources, set(known)
        self._waiting: queue.Queue[Arrival] = queue.Queue(_MOST_WAITING)
        self._errors: dict[str, str] = {}
        self._stop = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def expects_more(self) -> bool:
        return any(source.may_grow for source in self._sources) or not self._waiting.empty()

    def arrivals(self) -> Iterator[Arrival]:
        for _ in range(self._waiting.qsize()):
            yield self._waiting.get()

    def notices(self) -> Iterator[Notice]:
        unfit = (problem for source in self._sources for problem in source.unfit.items())
        for name, problem in itertools.islice([*self._errors.items(), *unfit], _MOST_NOTICES):
            yield Notice(
                player=name, cause="unreadable", message=f"{name} cannot be read: {problem}"
            )

    def close(self) -> None:
        self._stop.set()

    def _watch(self) -> None:
        while (growing := [s for s in self._sources if s.may_grow]) and not self._stop.wait(
            POLL_SECONDS
        ):
            errors = {}
            for source in growing:
                try:
                    for arrival in source.arrivals(self._known):
                        self._known.add(arrival.entry.name)
                        self._waiting.put(arrival)
                except KubeLeagueError as error:
                    errors[source.entrant.name] = str(error)
            self._errors = errors
