"""The coordinator, learners and actors of a local run."""

from typing import Protocol

from kubeleague.runtime.coordinator import Coordinator


class Crew(Protocol):
    coordinator: Coordinator

    def work_for(self, seconds: float) -> None:
        """Let them work. Raises what one of them raised; the others can go on afterwards."""
