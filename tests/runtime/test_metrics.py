import re
from pathlib import Path

from prometheus_client import CollectorRegistry, generate_latest

from kubeleague.runtime.metrics import LeagueMetrics
from kubeleague.runtime.running import prepare
from kubeleague.spec.progress import Notice
from tests.support.leagues import own_game, small


def test_the_docs_list_exactly_the_metrics_that_a_league_serves(tmp_path):
    metrics, registry, seen = LeagueMetrics(), CollectorRegistry(), []
    registry.register(metrics)
    statistic = "{name: bid, histogram: {low: 0, high: 2}}"
    league = small(own_game("Auction"), f"spec.game.statistics=[{statistic}]")
    prepare(league, tmp_path, False).train(serial=True, metrics_port=None, watch=seen.append)
    warning = Notice(player="main", cause="allDraws", message="")
    metrics.progress = seen[-1].model_copy(update={"warnings": [warning]})

    served = set()
    for name, labels in re.findall(r"^(\w+)\{(.*)\}", generate_latest(registry).decode(), re.M):
        family = re.sub(r"(?<=_values)_(bucket|sum|count)$", "", name)
        served.add((family, frozenset(re.findall(r'(\w+)="', labels)) - {"le"}))
    page = (Path(__file__).parents[2] / "docs" / "metrics.md").read_text()
    listed = re.findall(r"^\| `(kubeleague_\w+)\{?([\w,]*)", page, re.M)
    assert served == {(name, frozenset(["league", *re.findall(r"\w+", on)])) for name, on in listed}
