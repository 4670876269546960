"""Manifests with one mistake each, which the models and the CRDs' rules both refuse."""

from kubeleague.spec.loading.yaml_dialect import read_documents

_TWO = "players: [{name: a}, {name: b}]"
_RATES = "settings: [{name: learningRate}]"
_OF_LEAGUES = [
    "players: [{name: a, scripted: random}]",
    "players: [{name: a}, {name: b, scripted: random, anchor: true}, "
    "{name: c, scripted: random, anchor: true}]",
    "players: [{name: a, role: mainExploiter}]",
    f"{_TWO}, evaluation: {{opponents: [b]}}",
    "evaluation: {matches: 0}, stop: {meanReturn: 1}",
    f"{_TWO}, evaluation: {{matches: 0}}, population: {{{_RATES}}}",
    f"population: {{{_RATES}}}",
    f"{_TWO}, population: {{{_RATES}, minFactor: 2}}",
    f"{_TWO}, population: {{settings: [{{name: clip, low: 0.3, high: 0.2}}]}}",
    f"{_TWO}, population: {{settings: [{{name: epochs}}]}}",
    "players: [{name: a, cmaes: {}}], learners: {shards: 2}",
    "pool: {maxSize: 1}",
    f"{_TWO}, pool: {{maxSize: 2}}",
    "pool: {maxSize: 5}, stop: {poolSize: 6}",
    "pool: {pinned: [main]}",
    "pool: {retired: [random]}",
    "game: {name: duel, drawnParams: [{name: a, uniform: {low: 1, high: 1}}]}",
    "game: {name: duel, statistics: [{name: a, histogram: {low: 1, high: 0, bins: 2}}]}",
    "store: {url: 's3://a/b', volume: {}}",
    "fork: {store: runs/old, secretName: a}",
    "curriculum: {}",
    "curriculum: {stages: [{name: a}], weighting: uniform}",
    "curriculum: {tasks: [{name: a}], earlierShare: 0.1}",
    "curriculum: {stages: [{name: a}, {name: b}]}",
    "curriculum: {stages: [{name: a, until: {}}, {name: b}]}",
    "store: {secretName: a}",
    "store: {retain: false, volume: {claimName: a}}",
    "players: [{name: best}]",
]
_OF_PLAYERS = [
    "anchor: true",
    "scripted: random, role: main",
    "cmaes: {}, ppo: {}",
    "alphazero: {}, ppo: {}",
    "alphazero: {}, model: {memory: gru}",
    "dqn: {}, ppo: {}",
    "dqn: {}, sac: {}",
    *(f"{name}: {{}}, model: {{memory: gru}}" for name in ("dqn", "sac")),
    *(f"{name}: {{}}, critic: {{}}" for name in ("cmaes", "alphazero", "dqn", "sac")),
    "algorithm: {name: 'python:a:B'}, critic: {}",
    "critic: {model: {memory: gru}}",
    "imitation: {}",
    "imitation: {data: a.npz, teacher: random}",
    *(
        f"imitation: {{teacher: random, {field}}}"
        for field in ("claimName: a", "secretName: a", "players: [a]")
    ),
    "imitation: {teacher: random}, critic: {}",
    "imitation: {teacher: random}, ppo: {}, model: {memory: gru}",
    "model: {entityWidth: 8}",
    "model: {entities: [{mask: a}]}",
    "model: {convolutions: [{filters: 1}]}",
    "model: {blocks: 2}",
    "model: {type: cnn, filters: 8}",
    "algorithm: {name: 'python:a:B'}, ppo: {}",
    "algorithm: {name: ppo}",
    "cmaes: {}, model: {memory: gru}",
    "opponents: {strategy: self}, snapshot: {winRate: 0.6}",
    *(
        f"opponents: {{strategy: self, {field}}}"
        for field in (
            *("weighting: linear", "selfPlay: 0.5", "checks: 0.5", "tooStrong: 0.5"),
            *("forgotten: 0.5", "window: 3", "qualityStep: 1", "fixed: [{name: a}]"),
            "ladder: {rungs: [random]}",
        )
    ),
    "opponents: {strategy: fixed}",
    "opponents: {strategy: ladder}",
    "model: {type: resent}",
    "model: {type: 'python:a:B', hidden: []}",
    "model: {channels: first}",
    "checkpoint: {}",
    "checkpoint: {weights: a, player: b}",
    "ppo: {entropy: 0, entropySchedule: {to: 1, steps: 1, shape: geometric}}",
    "ppo: {learningRateSchedule: {to: 0, steps: 1, shape: geometric}}",
    "snapshot: {minSteps: 2, everySteps: 1}",
    "snapshot: {winRate: 1}",
    "reset: {minWinRate: 0.6}",
]
_OF_TOURNAMENTS = [
    "game: {}, entrants: [{name: a, scripted: random}]",
    *(
        f"entrants: [{{name: a, scripted: random, anchor: true}}, {{name: b, {fields}}}]"
        for fields in (
            *("sides: [a]", "scripted: random, anchor: true", "scripted: random, players: [a]"),
            *("scripted: random, watch: true", "scripted: random, secretName: a"),
            *("store: a, model: {}", "store: a, anchor: true"),
        )
    ),
]
_OF_SWEEPS = [
    "parameters: [{values: [1]}]",
    "parameters: [{path: seed, uniform: {low: 0, high: 1}}]",
]


def _manifest(kind, usual, fields):
    (spec,) = read_documents(f"{{{fields}}}")
    head = {"apiVersion": "kubeleague.dev/v1alpha1", "kind": kind, "metadata": {"name": "a"}}
    return head | {"spec": usual | spec}


_GAME = {"game": {"name": "duel"}}
MISTAKES = [
    *(_manifest("League", _GAME, fields) for fields in _OF_LEAGUES),
    *(
        _manifest("League", _GAME, f"players: [{{name: a}}, {{name: b, {fields}}}]")
        for fields in _OF_PLAYERS
    ),
    *(_manifest("Tournament", _GAME, fields) for fields in _OF_TOURNAMENTS),
    *(_manifest("Sweep", {"template": _GAME}, fields) for fields in _OF_SWEEPS),
]
