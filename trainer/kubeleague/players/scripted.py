"""Resolves the name of a scripted player to its controllers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription, KindDescription
from kubeleague.games.interface import Game, Params
from kubeleague.games.user_code import Trust, as_input_error, check_params
from kubeleague.players.class_scripts import BatchScript, PerMatchScript
from kubeleague.players.controller import Controller, draw_seed
from kubeleague.players.remote import RemoteController
from kubeleague.players.standard_scripts import (
    ConstantController,
    MctsController,
    RandomController,
    check_mcts,
)
from kubeleague.spec.resources.tournament import RemoteSpec
from kubeleague.spec.sections.scripts import PYTHON, RANDOM, REMOTE, is_script, suggest_script


@dataclass(frozen=True)
class ScriptFactory:
    """Builds the controllers of scripted and remote players, such as `random`, for one game."""

    game: Game
    description: GameDescription
    trust: Trust
    random: np.random.Generator

    def controllers(
        self,
        script: str,
        params: Params,
        seats: Sequence[int],
        path: str = "scripted",
        greedy: bool = False,
    ) -> list[Controller]:
        """Build a controller for each kind of these seats. `path` is the field named in errors."""
        controllers = []
        for number, kind in enumerate(self.description.kinds):
            if of_kind := [seat for seat in seats if self.description.seats[seat].kind == number]:
                controllers.append(
                    self._remote(script, params, kind, greedy)
                    if script.startswith(REMOTE)
                    else self._controller(script, params, kind, path)
                )
                controllers[-1].seats = of_kind
        return controllers

    def check(self, script: str, params: Params, seats: Sequence[int], path: str) -> None:
        """Raise InputError if a script cannot play these seats. Slot 0 must hold a match."""
        if script.startswith("mcts:"):
            check_mcts(self.game, script, path)
        with as_input_error(path):
            for controller in self.controllers(script, params, seats, path):
                if controller.has_state:
                    controller.begin(np.array(controller.seats[:1]), np.zeros(1, np.int64))

    def _remote(
        self, script: str, params: Params, kind: KindDescription, greedy: bool
    ) -> Controller:
        if script not in self.trust.references:
            raise InputError(f"only a Tournament's own manifest can name {script}")
        spec = RemoteSpec.model_validate({**params, "url": script.removeprefix(REMOTE)})
        return RemoteController(spec, self.game, kind, greedy)

    def _controller(
        self, script: str, params: Params, kind: KindDescription, path: str
    ) -> Controller:
        seed, (form, _, argument) = draw_seed(self.random), script.partition(":")
        params_path = f"{path.rpartition('.')[0]}.params"
        if is_script(script) and not script.startswith(PYTHON):
            if params:
                raise InputError(f"{params_path}: {script} takes none")
            if script == RANDOM:
                return RandomController(kind.action, seed)
            if form == "constant":
                return ConstantController(kind, argument, path)
            return MctsController(self.game, int(argument), seed)

        if is_script(script):
            build = self.trust.load(script, path)
        elif script in self.game.scripted_players:
            build = self.game.scripted_players[script]
        else:
            hint = suggest_script(script, self.game.scripted_players)
            raise InputError(f"{path}: unknown scripted player {script!r}; {hint}")
        check_params(build, params, params_path)
        if hasattr(build, "act_batch"):
            return BatchScript(script, build, params, self.game, kind, seed)
        if not hasattr(build, "act"):
            raise InputError(f"{path}: {script} needs a method act(observation, mask)")
        return PerMatchScript(script, build, params, self.game, kind)
