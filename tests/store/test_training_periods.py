import json

from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.store.record import WriterId
from tests.support.leagues import config_of, saved, train, write_manifest

QUICK = "spec.evaluation.matches=0", "spec.ratings.minMatches=2"
OTHER = "spec.seed=7", "spec.players.main.ppo.learningRate=0.5e-3"
RATE = "players.main.ppo.learningRate"


def test_a_store_says_which_settings_trained_which_steps(kubeleague, tmp_path):
    def periods():
        training = json.loads(kubeleague("standings", "store", "--json")[1])["training"]
        return [
            (p["fromSteps"], p["toSteps"], p["settings"]["seed"], p["settings"][RATE])
            for p in training
        ]

    train("store", *QUICK, "spec.stop.steps=500")
    first = train("store", *QUICK, "spec.stop.steps=1000").steps

    unused = *QUICK, *OTHER, "spec.stop.steps=1000"
    log = kubeleague("run", write_manifest(tmp_path, *unused), "--store=store")[2]
    assert f"Its results are from other values of seed, {RATE}." in log
    in_a_pod = Coordinator(config_of(*unused), "store", WriterId.of_this_process(), True).progress()
    assert (in_a_pod.stage, in_a_pod.resumed_from_steps) == ("finished", first)
    assert (saved("store").spec.seed, periods()) == (0, [(0, first, 0, 0.003)])

    last = train("store", *QUICK, *OTHER, "spec.stop.steps=2000").steps
    assert periods() == [(0, first, 0, 0.003), (first, last, 7, 0.0005)]
    assert kubeleague("report", "store", "--out=report.html", "--replays=0", "--matches=0")[0] == 0
    assert f"seed: 7, {RATE}: 0.0005" in (tmp_path / "report.html").read_text()
