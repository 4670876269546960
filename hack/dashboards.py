"""The Grafana dashboards that the chart ships."""

import re
from dataclasses import dataclass

_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_WIDTH, _HEIGHT, _STAT_HEIGHT = 24, 8, 4
_ONE_LEAGUE = 'namespace=~"$namespace", league="$league"'
_ALL_LEAGUES = 'namespace=~"$namespace"'


@dataclass(frozen=True)
class Panel:
    title: str
    queries: dict[str, str]
    """By legend. `#name{...}` is a league's metric, and `#name[]` its range for a rate."""

    about: str = ""
    unit: str = "short"
    kind: str = "timeseries"


def _stat(title, query, unit="short", about=""):
    return Panel(title, {"": query}, about, unit, "stat")


def _by_player(title, metric, about, unit="short"):
    return Panel(title, {"{{player}}": f"max by (player) (#{metric})"}, about, unit)


_RESULTS = 'sum by (player) (rate(#results_total{{purpose="training"{}}}[]))'
_WAITING = 'max by (learner) (rate(#learner_seconds_total{activity="waiting"}[]))'
_WARNINGS = "The likely causes are in the League's status.warnings."

_LEAGUE = {
    "Overview": [
        _stat("Steps", "max(#steps_total)"),
        _stat("Steps a second", "sum(rate(#steps_total[]))"),
        _stat("Pool", "max(#pool_size)"),
        _stat("Actors", "count(#actor_steps_total)"),
        _stat("Since the last save", "time() - max(#last_save_timestamp_seconds)", "s"),
        _stat("Warnings", "count(#warning) or 0 * max(#pool_size)", about=_WARNINGS),
    ],
    "Strength": [
        _by_player("Ratings", "rating", "The anchor reads 1500.", "none"),
        Panel(
            "Win rates in training",
            {"{{player}} against {{opponent}}": "max by (player, opponent) (#win_rate)"},
            unit="percentunit",
        ),
        Panel(
            "Evaluation scores",
            {"{{player}} against {{opponent}}": "max by (player, opponent) (#evaluation_score)"},
            unit="percentunit",
        ),
        Panel("Pool", {"players": "max(#pool_size)"}),
        _by_player("Snapshot age", "snapshot_age_steps", "Own steps since the newest snapshot."),
        Panel(
            "Draw share",
            {
                "{{player}}": "({} or 0 * {all}) / {all}".format(
                    _RESULTS.format(', result=~"draw|timeout"'), all=_RESULTS.format("")
                )
            },
            "Training matches that were drawn or timed out.",
            "percentunit",
        ),
    ],
    "Speed": [
        Panel(
            "Speed",
            {
                "steps": "sum(rate(#steps_total[]))",
                "samples of {{player}}": "sum by (player) (rate(#samples_total[]))",
                "dropped for {{player}}": "sum by (player) (rate(#dropped_samples_total[]))",
            },
            "A second.",
        ),
        Panel(
            "Bottleneck: the learners' time spent waiting",
            {"{{learner}}": _WAITING},
            "Near 0 the learners are the bottleneck. Well above it the actors are: add more.",
            "percentunit",
        ),
        Panel(
            "Shards",
            {
                "{{player}}, shard {{shard}}: {{learner}} on {{device}}": "max by "
                "(player, shard, learner, device) (#shard_ready)"
            },
            "1 while a shard trains, and 0 while it starts.",
        ),
        Panel(
            "The shards' time spent waiting for the slowest",
            {"{{learner}}": _WAITING.replace('"waiting"', '"synchronizing"')},
            "It includes the exchange of gradients. The shard with the least is the slowest.",
            "percentunit",
        ),
        Panel(
            "Where the actors' time goes",
            {"{{activity}}": "sum by (activity) (rate(#actor_seconds_total[]))"},
            "In actors.",
        ),
        Panel(
            "Steps a second by actor", {"{{actor}}": "sum by (actor) (rate(#actor_steps_total[]))"}
        ),
        _by_player("Policy lag", "policy_lag", "Updates from playing a sample to learning it."),
        Panel(
            "GPU use",
            {
                f"{{{{{label}}}}}": f"avg by ({label}) "
                f'(DCGM_FI_DEV_GPU_UTIL{{{label}=~"$league-learner-[-0-9]+"}})'
                for label in ("pod", "exported_pod")
            },
            "From NVIDIA's DCGM exporter.",
            "percent",
        ),
    ],
    "Learning": [
        _by_player("Policy loss", "policy_loss", ""),
        _by_player("Value loss", "value_loss", "In variances of the return."),
        _by_player("Explained variance", "explained_variance", ""),
        _by_player("Entropy", "entropy", "Near 0 the player tries nothing new."),
        _by_player("KL divergence", "approx_kl", "From the policy that played to the learner's."),
        _by_player("Learning rate", "learning_rate", "", "sci"),
    ],
    "The game": [
        _by_player("Mean return", 'return_mean{purpose="training"}', "In training."),
        _by_player("Match length", 'match_steps{purpose="training"}', "In steps."),
        Panel(
            "The game's statistics",
            {
                "{{statistic}} of {{player}}": "max by (player, statistic) "
                '(#statistic{purpose="training"})'
            },
            "Those that game.statistics names.",
        ),
    ],
    "Curriculum": [
        Panel(title, {"{{task}} of {{player}}": f"max by (player, task) (#{metric})"}, about, unit)
        for title, metric, about, unit in (
            ("Share of each stage or task", "task_share", "Of new matches.", "percentunit"),
            ("Mean return by stage or task", "task_return_mean", "In training.", "short"),
            ("Win rate by stage or task", "task_win_rate", "Against others.", "percentunit"),
        )
    ],
}


def _by_league(title, query, about="", unit="short"):
    return Panel(
        title,
        {"{{namespace}}/{{league}}": query.replace("BY", "by (namespace, league)")},
        about,
        unit,
    )


_FLEET = {
    "Overview": [
        *(
            _stat(f"{phase} leagues", f'max(kubeleague_operator_leagues{{phase="{phase}"}})')
            for phase in ("Pending", "Running", "Succeeded", "Failed")
        ),
        _stat("Running tournaments", 'max(kubeleague_operator_tournaments{phase="Running"})'),
        _stat("Actors in leagues", "count(#actor_steps_total)"),
    ],
    "Leagues": [
        _by_league("Steps a second", "sum BY (rate(#steps_total[]))"),
        _by_league(
            "Best rating", "max BY (#rating)", "Ratings of two leagues do not compare.", "none"
        ),
        _by_league("Pool", "max BY (#pool_size)"),
        _by_league(
            "Learners' time spent waiting",
            'max BY (rate(#learner_seconds_total{activity="waiting"}[]))',
            unit="percentunit",
        ),
        _by_league(
            "Since the last save", "time() - max BY (#last_save_timestamp_seconds)", unit="s"
        ),
        _by_league("Warnings", "count BY (#warning) or 0 * max BY (#pool_size)", _WARNINGS),
    ],
    "Operator": [
        Panel(
            "Time of a pass, 95th percentile",
            {
                "seconds": "histogram_quantile(0.95, sum by (le) "
                "(rate(kubeleague_operator_reconcile_seconds_bucket[])))"
            },
            unit="s",
        ),
        Panel(
            "Failed passes a second",
            {"errors": "sum(rate(kubeleague_operator_reconcile_errors_total[]))"},
        ),
        Panel("Queue", {"waiting": "max(kubeleague_operator_queue_depth)"}),
    ],
}


def dashboards():
    """By file name."""
    namespace = _variable("namespace", "", includeAll=True, multi=True, allValue=".*")
    league = _variable("league", _ALL_LEAGUES)
    return {
        "kubeleague-league.json": _dashboard("league", _LEAGUE, _ONE_LEAGUE, [namespace, league]),
        "kubeleague-fleet.json": _dashboard("fleet", _FLEET, _ALL_LEAGUES, [namespace]),
    }


def _variable(name, selector, **options):
    query = f"label_values(kubeleague_steps_total{{{selector}}}, {name})"
    return {
        "type": "query",
        "name": name,
        "datasource": _SOURCE,
        "query": query,
        "refresh": 2,
    } | options


def _dashboard(name, rows, selector, variables):
    panels, top = [], 0
    for title, row in rows.items():
        place = {"x": 0, "y": top, "w": _WIDTH, "h": 1}
        panels.append(
            {"type": "row", "title": title, "collapsed": False, "panels": [], "gridPos": place}
        )
        across, height = (6, _STAT_HEIGHT) if row[0].kind == "stat" else (3, _HEIGHT)
        for index, panel in enumerate(row):
            line, column = divmod(index, across)
            width = _WIDTH // across
            place = {"x": column * width, "y": top + 1 + line * height, "w": width, "h": height}
            panels.append(_panel(panel, selector) | {"gridPos": place})
        top = place["y"] + height
    return {
        "uid": f"kubeleague-{name}",
        "title": f"KubeLeague / {name.title()}",
        "tags": ["kubeleague"],
        "schemaVersion": 39,
        "refresh": "30s",
        "graphTooltip": 1,
        "time": {"from": "now-3h", "to": "now"},
        "templating": {
            "list": [
                {"type": "datasource", "name": "datasource", "query": "prometheus"},
                *variables,
            ]
        },
        "panels": [{"id": number} | panel for number, panel in enumerate(panels, 1)],
    }


def _panel(panel, selector):
    def expand(query):
        def metric(found):
            return f"kubeleague_{found[1]}{{{', '.join(filter(None, [selector, found[2]]))}}}"

        return re.sub(r"#(\w+)(?:\{(.*?)\})?", metric, query).replace("[]", "[$__rate_interval]")

    return {
        "type": panel.kind,
        "title": panel.title,
        "description": panel.about,
        "datasource": _SOURCE,
        "fieldConfig": {"defaults": {"unit": panel.unit}, "overrides": []},
        "options": {"colorMode": "none"} if panel.kind == "stat" else {},
        "targets": [
            {"refId": chr(ord("A") + index), "expr": expand(query), "legendFormat": legend}
            for index, (legend, query) in enumerate(panel.queries.items())
        ],
    }
