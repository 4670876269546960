"""The models' cross-field checks as CEL rules, so that `kubectl apply` refuses such mistakes.

A rule refuses only what its model refuses too. The models also check what a rule cannot see: free
text such as a script's name, and anything inside `params` or a pod template's `spec`. Stored
objects hold no defaults, so a rule must repeat any default that it needs.
"""

from pydantic.alias_generators import to_camel

from kubeleague.spec.algorithms.imitation import FIELDS_OF_DATA, NEEDS_DATA
from kubeleague.spec.algorithms.ppo import TUNABLE
from kubeleague.spec.algorithms.registry import ALGORITHMS
from kubeleague.spec.resources.tournament import ENTRANT_KINDS
from kubeleague.spec.resources.tournament import READ_BY as ENTRANTS_READING
from kubeleague.spec.sections.critic import NO_MEMORY
from kubeleague.spec.sections.model import BUILT_IN_TYPES
from kubeleague.spec.sections.model import READ_BY as BODIES_READING
from kubeleague.spec.sections.opponents import READ_BY as STRATEGIES_READING
from kubeleague.spec.sections.opponents import OpponentsSpec
from kubeleague.spec.sections.players import BEST, MODEL_FIELDS, NO_MEMORY_MODEL, TRAINING_FIELDS
from kubeleague.spec.sections.population import TOO_FEW_MEMBERS
from kubeleague.spec.sections.relations import NO_SHARDS

Rule = dict[str, str]


def _refuse(condition: str, field: str, message: str) -> Rule:
    rule = {"rule": f"!({condition})", "message": message}
    return rule | {"fieldPath": f".{field}"} if field else rule


def _has(path: str, of: str = "self") -> str:
    parts = path.split(".")
    return " && ".join(f"has({of}.{'.'.join(parts[: n + 1])})" for n in range(len(parts)))


def _is(path: str, comparison: str = "", of: str = "self") -> str:
    """A CEL test that the field is set and passes `comparison`. A boolean needs no comparison."""
    return f"({_has(path, of)} && {of}.{path} {comparison}".rstrip() + ")"


def _any(*fields: str, of: str = "self") -> str:
    return f"({' || '.join(f'has({of}.{field})' for field in fields)})"


def _exactly_one(*fields: str) -> Rule:
    given = ", ".join(_has(field) for field in fields)
    names = f"{', '.join(fields[:-1])} and {fields[-1]}"
    return _refuse(f"![{given}].exists_one(given, given)", "", f"give one of {names}")


def _not_above(low: str, high: str, defaults: tuple[float, float] | None = None) -> Rule:
    condition = f"{_has(high)} && {_is(low, f'> self.{high}')}"
    if defaults:
        sides = zip((low, high), defaults, strict=True)
        condition = " > ".join(
            f"(has(self.{name}) ? self.{name} : {value})" for name, value in sides
        )
    return _refuse(condition, low, f"must not be above {high}")


def _learns(player: str) -> str:
    is_warm_start = _any(*TRAINING_FIELDS, of=player)
    return f"(!has({player}.scripted) && (!has({player}.checkpoint) || {is_warm_start}))"


def _strategy_is(name: str | None) -> str:
    return _is("strategy", f"== '{name}'") if name else "!has(self.strategy)"


def _strategy_rules() -> list[Rule]:
    rules = []
    for name, readers in STRATEGIES_READING.items():
        field, default = to_camel(name), OpponentsSpec.model_fields[name].default
        is_set = _has(field) if default is None else _is(field, f"!= {default}")
        condition = f"{is_set} && !({' || '.join(map(_strategy_is, readers))})"
        rules.append(_refuse(condition, field, "this strategy does not use it"))
    for name in ("fixed", "ladder"):
        condition = f"{_strategy_is(name)} && !has(self.{name})"
        rules.append(_refuse(condition, name, f"`strategy: {name}` needs this field"))
    return rules


def _algorithm_rules() -> list[Rule]:
    rules, names = [], list(ALGORITHMS)
    for index, (name, settings) in enumerate(ALGORITHMS.items()):
        if index:
            message = f"give only one of {', '.join(names[:-1])} and {names[-1]}"
            rules.append(_refuse(f"{_has(name)} && {_any(*names[:index])}", name, message))
        if not settings.traits.supports_memory:
            condition = f"{_has(name)} && {_has('model.memory')}"
            rules.append(_refuse(condition, name, NO_MEMORY_MODEL))
        if not settings.traits.supports_critic:
            message = f"{name} has no use for it; use ppo"
            rules.append(_refuse(f"{_has(name)} && has(self.critic)", "critic", message))
    only_clones = f"has(self.imitation) && !{_any(*names)}"
    return [
        *rules,
        _refuse(f"has(self.imitation) && {_has('model.memory')}", "imitation", NO_MEMORY_MODEL),
        _refuse(
            f"{only_clones} && has(self.critic)", "critic", "imitation has no use for it; use ppo"
        ),
    ]


def _entrant_rules() -> list[Rule]:
    rules = [_exactly_one(*ENTRANT_KINDS)]
    for name, readers in ENTRANTS_READING.items():
        if (field := to_camel(name)) != "params":
            is_set = _is(field) if field in ("watch", "anchor") else _has(field)
            message = f"this needs {' or '.join(readers)}"
            rules.append(_refuse(f"{is_set} && !{_any(*readers)}", field, message))
    return rules


def _anchors(players: str) -> str:
    return f"self.{players}.filter(p, {_is('anchor', of='p')}).size()"


_RANGE = [_refuse("self.high <= self.low", "high", "must be above low")]
_IS_GEOMETRIC = "== 'geometric'"
_IS_USERS = _is("type", ".startsWith('python:')")
_NAMES_NO_SNAPSHOT = ".exists(name, !name.contains('@'))"
_NO_EVALUATION = _is("evaluation.matches", "== 0")
_IS_SHARDED = _is("learners.shards", "> 1")
_IS_MAIN = f"{_learns('p')} && !{_is('role', '!= ' + repr('main'), of='p')}"
_IS_RANDOM = _is("scripted", "== 'random'", of="p")
_IS_NOT_PPO = _any("algorithm", "alphazero", "dqn", "sac", of="p")
_ADDED_ANCHORS = f"(self.players.exists(p, {_is('anchor', of='p')} || {_IS_RANDOM}) ? 0 : 1)"

RULES: dict[str, list[Rule]] = {
    "LeagueSpec": [
        _refuse(
            f"has(self.players) && !self.players.exists(p, {_learns('p')})",
            "players",
            "a league needs a learning player, such as {name: main}",
        ),
        _refuse(
            f"has(self.players) && {_anchors('players')} > 1",
            "players",
            "only one player can be the anchor",
        ),
        _refuse(
            f"has(self.players) && !self.players.exists(p, {_IS_MAIN}) && self.players.exists(p, "
            + _is("role", "== 'mainExploiter'", of="p")
            + ")",
            "players",
            "there is no main player to exploit",
        ),
        _refuse(
            f"has(self.players) && {_has('evaluation.opponents')} && self.players.exists(p, "
            f"{_learns('p')} && p.name in self.evaluation.opponents)",
            "evaluation.opponents",
            "an opponent must be frozen, and one of these learns",
        ),
        _refuse(
            f"{_NO_EVALUATION} && has(self.stop) && {_any('stop.winRate', 'stop.meanReturn')}",
            "evaluation.matches",
            "must be above 0, or stop.winRate and stop.meanReturn are never met",
        ),
        _refuse(
            f"{_NO_EVALUATION} && has(self.population) && !" + _is("population.by", "== 'rating'"),
            "evaluation.matches",
            "must be above 0 to judge a population",
        ),
        _refuse(
            "has(self.population) && (!has(self.players) || "
            f"self.players.filter(p, {_learns('p')} && !has(p.cmaes)).size() < 2)",
            "population",
            TOO_FEW_MEMBERS,
        ),
        _refuse(
            f"has(self.population) && !{_is('players', f'.exists(p, {_IS_NOT_PPO})')} && "
            f"self.population.settings.exists(s, !(s.name in {list(TUNABLE)}))",
            "population.settings",
            f"PPO can tune only {', '.join(TUNABLE)}",
        ),
        _refuse(
            _is(
                "pool.maxSize",
                f"< (has(self.players) ? self.players.size() + {_ADDED_ANCHORS} : 2)",
            ),
            "pool.maxSize",
            "must leave room for the anchor, the frozen players and each learning player's newest",
        ),
        _refuse(
            f"{_has('pool.maxSize')} && {_is('stop.poolSize', '> self.pool.maxSize')}",
            "stop.poolSize",
            "the pool never grows past pool.maxSize",
        ),
        *(
            _refuse(
                f"{_IS_SHARDED} && has(self.players) && self.players.exists(p, has(p.{name}))",
                "learners.shards",
                f"{name} {NO_SHARDS}",
            )
            for name, settings in ALGORITHMS.items()
            if not settings.traits.supports_shards
        ),
    ],
    "PoolSpec": [
        _refuse(_is(field, _NAMES_NO_SNAPSHOT), field, "name a snapshot, such as main@3")
        for field in ("pinned", "retired")
    ],
    "PlayerSpec": [
        _refuse(f"self.name == {BEST!r}", "name", f"{BEST!r} stands for the top-rated player"),
        _refuse(
            f"{_is('anchor')} && {_learns('self')}",
            "anchor",
            "a learning player moves, so it cannot be an anchor",
        ),
        _refuse(
            f"has(self.scripted) && {_any('checkpoint', *MODEL_FIELDS, *TRAINING_FIELDS)}",
            "scripted",
            "a scripted player has no weights and does not learn; remove those fields",
        ),
        *_algorithm_rules(),
        _refuse(
            _is("opponents.strategy", "== 'self'") + f" && {_has('snapshot.winRate')}",
            "snapshot.winRate",
            "under `self` there is nobody to beat",
        ),
    ],
    "OpponentsSpec": _strategy_rules(),
    "ModelSpec": [
        _refuse(
            f"has(self.type) && !(self.type in {list(BUILT_IN_TYPES)}) && !{_IS_USERS}",
            "type",
            f"give {', '.join(BUILT_IN_TYPES)} or python:MODULE:CLASS",
        ),
        _refuse(
            f"has(self.hidden) && {_IS_USERS}",
            "hidden",
            "a module of your own brings its own layers",
        ),
        *(
            _refuse(
                f"{_has(field)} && !{_is('type', f'in {list(types)}')}",
                field,
                f"this needs `type: {'` or `type: '.join(types)}`",
            )
            for field, types in BODIES_READING.items()
        ),
    ],
    "CriticSpec": [_refuse(_has("model.memory"), "model.memory", NO_MEMORY)],
    "ImitationSpec": [
        _exactly_one("data", "teacher"),
        *(
            _refuse(f"has(self.teacher) && {_has(field)}", field, NEEDS_DATA)
            for field in map(to_camel, FIELDS_OF_DATA)
        ),
    ],
    "CheckpointSpec": [
        _exactly_one("store", "weights"),
        _refuse(
            "has(self.player) && has(self.weights)",
            "player",
            "a weights file holds only one player",
        ),
    ],
    "ForkSpec": [
        _refuse(
            "has(self.secretName) && !self.store.contains('://')",
            "secretName",
            "a Secret is for a bucket's URL",
        )
    ],
    "CurriculumSpec": [
        _exactly_one("stages", "tasks", "tasksFile"),
        _refuse(
            "has(self.stages) && has(self.weighting)", "weighting", "this needs tasks or tasksFile"
        ),
        _refuse("!has(self.stages) && has(self.earlierShare)", "earlierShare", "this needs stages"),
        _refuse(
            _is("stages", ".filter(s, !has(s.until)).size() != 1"),
            "stages",
            "every stage but the last needs `until`, and the last has none",
        ),
    ],
    "UntilSpec": [
        _refuse(
            f"!{_any('steps', 'winRate', 'meanReturn', 'rating')}",
            "",
            "give steps, winRate, meanReturn or rating",
        )
    ],
    "PluginSpec": [_refuse("!self.name.startsWith('python:')", "name", "give python:MODULE:CLASS")],
    "PpoSpec": [
        _refuse(
            f"{_is('entropy', '== 0.0')} && {_is('entropySchedule.shape', _IS_GEOMETRIC)}",
            "entropy",
            "a geometric schedule cannot start at 0",
        )
    ],
    "ScheduleSpec": [
        _refuse(
            f"self.to == 0.0 && {_is('shape', _IS_GEOMETRIC)}",
            "to",
            "a geometric schedule never reaches 0",
        )
    ],
    "SnapshotSpec": [
        _not_above("minSteps", "everySteps"),
        _refuse(_is("winRate", "== 1.0"), "winRate", "no win rate passes 1"),
    ],
    "ResetSpec": [_not_above("minWinRate", "maxWinRate", (0.2, 0.5))],
    "TunedSpec": [_not_above("low", "high")],
    "PopulationSpec": [_not_above("minFactor", "maxFactor", (1.1, 1.5))],
    "RangeSpec": _RANGE,
    "HistogramSpec": _RANGE,
    "StoreSpec": [
        _refuse(
            "has(self.url) && has(self.volume)", "url", "give either a url or a volume, not both"
        ),
        _refuse(
            "has(self.secretName) && !has(self.url)",
            "secretName",
            "a Secret is for a bucket; give its url too",
        ),
        _refuse(
            f"{_is('retain', '== false')} && (has(self.url) || {_has('volume.claimName')})",
            "retain",
            "only a claim that the operator made can be deleted",
        ),
    ],
    "TournamentSpec": [
        _refuse(f"{_anchors('entrants')} > 1", "entrants", "there can be only one anchor"),
        _refuse(
            f"!({_has('game.name')}) && !self.entrants.exists(p, has(p.store))",
            "game",
            "its name is needed, since no entrant is a store",
        ),
    ],
    "EntrantSpec": _entrant_rules(),
    "ParameterSpec": [_exactly_one("path", "paths")],
    "SweepSpec": [
        _refuse(
            "!has(self.samples) && "
            + _is("parameters", f".exists(p, {_any('uniform', 'logUniform', of='p')})"),
            "parameters",
            "a range needs `samples`",
        )
    ],
}
"""The CEL rules of each model, by the model's class name."""
