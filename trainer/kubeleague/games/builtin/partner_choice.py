"""The partner-choice game of Ecoffet et al. (2022), vectorised over matches."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from kubeleague.errors import ParamError
from kubeleague.games.interface import ROOT, Events, Game, Indices, Kind, Params, Seat, Tree, View
from kubeleague.games.user_code import check_params

INVESTOR, CHOOSER = range(2)
ACCEPT = 1

_MAX_INVESTMENT, _OFFER_STEP = 15, 0.5
_REAL_MEETINGS = 100
_MIN_P = 0.005


class PartnerChoice(Game):
    """A cooperative game with rare rewards, in which a team of two meets scripted partners.

    In each meeting the investor picks an investment, and the chooser accepts or refuses the offer.
    """

    seats = (Seat("investor", INVESTOR), Seat("chooser", CHOOSER))
    kinds = (
        Kind(spaces.Box(0, 1, (1,)), spaces.Box(0, _MAX_INVESTMENT, (1,))),
        Kind(
            spaces.Box(0, _MAX_INVESTMENT, (2,)), spaces.Discrete(2), {ROOT: ("refuse", "accept")}
        ),
    )
    sides = MappingProxyType({"team": ("investor", "chooser")})
    turn_based = True
    most_slots = 4096

    def __init__(self, slots: int, p: float = 1) -> None:
        """`p` is the probability that a partner is real, and so makes an offer."""
        self._default_p = _checked_p(p)
        self._p, self._seeds = np.ones(slots), np.zeros(slots, np.uint64)
        self._steps = np.zeros(slots, np.int64)
        self._investments = np.zeros((slots, 2), np.float32)  # The partner's, then the investor's.

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        for drawn in filter(None, params):
            check_params(PartnerChoice, drawn, "spec.game.drawnParams")
        self._p[slots] = [_checked_p(drawn.get("p", self._default_p)) for drawn in params]
        self._seeds[slots], self._steps[slots] = seeds, 0

    def movers(self, slots: Indices) -> Indices:
        return 2 * slots + (self._steps[slots] & 1)

    def observe(self, kind: int, rows: Indices) -> View:
        nothing = np.zeros((len(rows), 1), np.float32)
        return View({ROOT: self._investments[rows >> 1] if kind == CHOOSER else nothing})

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        chooses = self._steps[slots] & 1 == CHOOSER
        if len(investing := slots[~chooses]):
            self._investments[investing, 0] = self._offers(investing)
            chosen = actions[INVESTOR][ROOT][2 * investing, 0]
            self._investments[investing, 1] = chosen.clip(0, _MAX_INVESTMENT)
        offer, investment = self._investments[slots].T
        accepts = chooses & (actions[CHOOSER][ROOT][2 * slots + 1] == ACCEPT)
        deal = accepts & (offer > 0) & (investment >= offer)
        self._steps[slots] += 1
        # Running out of meetings is a terminal state with no reward.
        ended = deal | (self._steps[slots] >= 2 * _REAL_MEETINGS * np.round(1 / self._p[slots]))
        infos = {
            "investment": _for_both(np.where(ended, investment, np.nan)),
            "accepted_offer": _for_both(np.where(deal, offer, np.nan)),
        }
        # A side's return is its seats' mean, so each seat gets the whole payoff.
        pay = deal * (5 * investment + 5 * offer - investment**2 / 2)
        return Events(_for_both(pay), ended, infos=infos)

    def _offers(self, slots: Indices) -> NDArray[np.float64]:
        """Each partner's investment, which is 0 if the partner is not real."""
        keys = (self._seeds[slots] << 24) + self._steps[slots].astype(np.uint64)
        draw = _uniform(keys) / self._p[slots]
        offers = (np.floor(draw * _MAX_INVESTMENT / _OFFER_STEP) + 1) * _OFFER_STEP
        return np.where(draw < 1, offers, 0)


def _for_both(values: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.broadcast_to(values[:, None], (len(values), 2))


def _uniform(keys: NDArray[np.uint64]) -> NDArray[np.float64]:
    """Hash keys to [0, 1) with SplitMix64, so that a draw depends only on its match and step."""
    bits = (keys + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> shift)) * np.uint64(factor)
    return np.asarray(((bits ^ (bits >> 31)) >> 11) / 2**53)


def _checked_p(p: object) -> float:
    if isinstance(p, bool) or not isinstance(p, int | float) or not _MIN_P <= p <= 1:
        raise ParamError(
            "spec.game.params", f".p: should be a number from {_MIN_P} to 1; got {p!r}"
        )
    return p
