import numpy as np
import pytest

from kubeleague import InputError
from kubeleague.games.builtin.partner_choice import PartnerChoice
from tests.support.leagues import config_of, saved, train

OFFERS = np.arange(1, 31) / 2


def played(invest, least, p=1, matches=4000):
    """The returns and the steps of a fixed policy, and all the offers that it saw."""
    game, slots, offers = PartnerChoice(matches, p), np.arange(matches), []
    game.reset(slots, slots, [{}] * matches)
    returns, steps = np.zeros(matches), np.zeros(matches)
    actions = [{"": np.full((2 * matches, 1), invest)}, {"": np.zeros(2 * matches, int)}]
    while len(slots):
        if (rows := game.movers(slots))[0] % 2:
            offers.append(game.observe(1, rows).observations[""][:, 0])
            actions[1][""][rows] = offers[-1] >= least
        events = game.step(slots, actions)
        returns[slots] += events.rewards.mean(1)
        steps[slots] += 1
        slots = slots[~events.ended]
    return returns, steps, np.concatenate(offers)


def by_the_rules(invest, least):
    deals = OFFERS[(least <= OFFERS) & (invest >= OFFERS)]
    pay = 5 * invest + 5 * deals.mean() - invest**2 / 2
    return (1 - (1 - len(deals) / len(OFFERS)) ** 100) * pay


def test_the_best_fixed_policy_earns_the_published_figure():
    policies = [(invest, least) for invest in OFFERS for least in OFFERS if least <= invest]
    assert max(policies, key=lambda policy: by_the_rules(*policy)) == (10, 9.5)
    assert round(by_the_rules(10, 9.5), 2) == 48.70
    assert played(10, 9.5, matches=20_000)[0].mean() == pytest.approx(48.70, abs=0.05)


@pytest.mark.parametrize(("invest", "least"), [(10, 10), (4, 0), (15, 7)])
def test_other_fixed_policies_earn_what_the_rules_say(invest, least):
    assert played(invest, least)[0].mean() == pytest.approx(by_the_rules(invest, least), abs=0.5)


def test_rare_partners_make_the_match_longer_and_duds_make_no_deal():
    returns, steps, offers = played(0, 0, p=0.2, matches=100)
    assert (set(returns), set(steps), set(offers)) == ({0}, {1000}, {0, *OFFERS})
    assert (offers > 0).mean() == pytest.approx(0.2, abs=0.01)


def test_evaluation_has_its_own_params(tmp_path):
    game = "spec.game={name: duel, params: {ticks: 3}}"
    train(tmp_path, game, "spec.evaluation.params={ticks: 5}", "spec.stop.steps=3000")
    totals = saved(tmp_path).state.ledger.totals
    lengths = {purpose: own["main"].steps / own["main"].matches for purpose, own in totals.items()}
    assert lengths == {"training": 3, "evaluation": 5}


@pytest.mark.parametrize(
    ("game", "params", "message"),
    [
        ("partner-choice", "{p: 0}", "spec.evaluation.params.p: should be a number"),
        ("partner-choice", "{q: 1}", "spec.evaluation.params.q: unknown parameter"),
        (
            "openspiel:connect_four",
            "{rows: 5}",
            "spec.evaluation.params: .* changes the game's seats",
        ),
    ],
)
def test_params_that_the_game_cannot_take_are_named(game, params, message):
    with pytest.raises(InputError, match=message):
        config_of(f"spec.game.name={game}", f"spec.evaluation.params={params}")
