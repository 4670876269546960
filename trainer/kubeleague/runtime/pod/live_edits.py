"""Live edits of a League on a cluster."""

import math
import time
from collections.abc import Callable

from kubeleague.errors import KubeLeagueError
from kubeleague.games.user_code import as_input_error
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.messages import PeerLostError
from kubeleague.runtime.workspace import workspace
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.redaction import without_secrets
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.wire.code import Code
from kubeleague.spec.wire.pods import TrainingSettings
from kubeleague.spec.wire.progress import Refusal

# Refused settings are tried again, since the cause may pass, such as an unreachable bucket.
_RETRY_SECONDS = 60


def code_in_pod(settings: TrainingSettings) -> Code:
    """The user's code, including any modules in the image's working folder."""
    return settings.code.model_copy(update={"folders": Code.here().folders})


class LiveEditor:
    """Builds a league's config from the operator's settings, and applies later ones as edits."""

    def __init__(
        self,
        league: str,
        first: TrainingSettings,
        stored: GameSpec | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`stored` is the game of a league that resumes."""
        self._league, self._clock = league, clock
        self._code = code_in_pod(first)
        self.first_config = self._config_for(first, stored)
        self.refusal: Refusal | None = None
        self._accepted, self._retry_at = first.digest, -math.inf

    def offer(self, settings: TrainingSettings, coordinator: Coordinator) -> None:
        """Applies the settings if they are new, or sets `refusal`. Repeated calls are harmless."""
        was_refused = self.refusal is not None and self.refusal.settings == settings.digest
        if was_refused and self._clock() < self._retry_at:
            return
        self.refusal = None
        if settings.digest == self._accepted:
            return
        try:
            with as_input_error("spec.game"):
                config = self._config_for(settings, coordinator.config().game_spec)
            coordinator.edit(config)
            self._accepted = settings.digest
        except PeerLostError:
            raise
        except KubeLeagueError as error:
            self.refusal = Refusal(settings=settings.digest, message=without_secrets(str(error)))
            self._retry_at = self._clock() + _RETRY_SECONDS

    def _config_for(self, settings: TrainingSettings, stored: GameSpec | None) -> LeagueConfig:
        with workspace(self._code):
            spec = validate(LeagueSpec, settings.spec, ["spec"])
            config = LeagueConfig.of(self._league, spec, self._code, stored=stored)
        return config.model_copy(update={"settings": settings.digest})
