import re

from prometheus_client import CollectorRegistry, generate_latest

from hack.reference.metrics import families
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.telemetry.metrics import LeagueMetrics
from kubeleague.spec.wire.progress import Notice
from tests.support.leagues import own_game, small


def test_a_ppo_league_serves_all_the_metrics_of_the_reference_that_apply_to_it(tmp_path):
    metrics, registry, seen = LeagueMetrics(), CollectorRegistry(), []
    registry.register(metrics)
    statistic = "{name: bid, histogram: {low: 0, high: 2}}"
    stages = "spec.curriculum.stages=[{name: only}]"
    league = small(own_game("Auction"), f"spec.game.statistics=[{statistic}]", stages)
    prepare(league, tmp_path, False).train(serial=True, metrics_port=None, watch=seen.append)
    warning = Notice(player="main", cause="allDraws", message="")
    metrics.progress = seen[-1].model_copy(update={"warnings": [warning]})

    served = set()
    for name, labels in re.findall(r"^(\w+)\{(.*)\}", generate_latest(registry).decode(), re.M):
        family = re.sub(r"(?<=_values)_(bucket|sum|count)$", "", name)
        served.add((family, frozenset(re.findall(r'(\w+)="', labels)) - {"le"}))
    absent = {"cmaes_score_mean", "cmaes_score_best", "cmaes_sigma"}
    absent |= {"action_std", "algorithm_metric", "replay_size", "mean_q", "temperature"}
    absent |= {"held_out_accuracy", "held_out_loss", "clone_kl"}
    absent = {f"kubeleague_{name}" for name in absent}
    listed = [family for family in families()["A League"] if family.name not in absent]
    assert served == {(family.name, frozenset(family.labels)) for family in listed}
