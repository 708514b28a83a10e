"""The leaderboard: entries as they stand, ranked only among those that compare."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tuilab.contests import wording
from tuilab.contests.noise import LEVEL, corrected_p
from tuilab.contests.scoring import LOSSES, Failure, Score
from tuilab.engine import Experiment, TuilabError
from tuilab.engine.settings import Value


class Entry(NamedTuple):
    """`settings` are those that tell it from the others. Its `outcome` is None while it waits.

    Only an entry whose settings make no experiment is without one.
    """

    settings: dict[str, Value]
    experiment: Experiment | None
    outcome: Score | Failure | None = None


class Standing(NamedTuple):
    """An entry's place. `group` counts from 0 the sets of entries that compare, and is None without a score.

    `verdict` is best, unclear or worse; empty if there is no test or no rival; or else why there is no score.
    """

    entry: Entry
    verdict: str
    group: int | None = None
    p_value: float | None = None

    @property
    def score(self) -> Score | None:
        return self.entry.outcome if isinstance(self.entry.outcome, Score) else None


class Nested(NamedTuple):
    """The held-out score of the whole search, and the entry that each fold's own search chose."""

    score: float
    chosen: list[Entry]


class Group(NamedTuple):
    """Entries that compare, best first."""

    standings: list[Standing]
    best: Score
    nested: Nested | None


@dataclass(frozen=True, repr=False)
class Board:
    """One state of a contest. `kind` is what an entry is called, and `resumed` how many were not run again."""

    data: str
    kind: str
    entries: tuple[Entry, ...]
    resumed: int = 0
    notices: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return wording.as_text(self)

    def _repr_html_(self) -> str:
        return wording.as_html(self)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, as `--json` prints them."""
        return wording.as_plain(self)

    def lines(self, width: int = wording.WIDTH) -> list[str]:
        """The table: a header, and then one line for each of the `standings`."""
        return wording.lines(self, width)

    @property
    def waiting(self) -> int:
        return sum(entry.outcome is None for entry in self.entries)

    @cached_property
    def metric(self) -> str:
        """What ranks the entries: the log loss if all give the probability of a class, and otherwise the RMSE."""
        scores = [entry.outcome for entry in self.entries if isinstance(entry.outcome, Score)]
        return "log_loss" if scores and all(each.validation["log_loss"] is not None for each in scores) else "rmse"

    @cached_property
    def groups(self) -> list[Group]:
        """In the order of their first entries."""
        by_ground: dict[str, list[tuple[Entry, Score]]] = {}
        for entry in self.entries:
            if isinstance(entry.outcome, Score):
                by_ground.setdefault(entry.outcome.ground, []).append((entry, entry.outcome))
        return [_ranked(rivals, self.metric, number) for number, rivals in enumerate(by_ground.values())]

    @cached_property
    def standings(self) -> list[Standing]:
        """Every entry: each group best first, then those that wait, then those that have no score."""
        return [
            *(standing for group in self.groups for standing in group.standings),
            *(Standing(entry, "waiting") for entry in self.entries if entry.outcome is None),
            *(Standing(entry, entry.outcome.word) for entry in self.entries if isinstance(entry.outcome, Failure)),
        ]

    @property
    def best(self) -> Entry:
        if len(self.groups) > 1:
            raise TuilabError("The entries differ in rows, folds or target, so there is no one best. See `groups`.")
        if not self.groups:
            raise TuilabError("No entry has a score yet.")
        return self.standings[0].entry


def _ranked(rivals: list[tuple[Entry, Score]], metric: str, number: int) -> Group:
    """Of equals, the earlier entry leads. A score that rounding decided comes after all that can be trusted."""
    ordered = sorted(rivals, key=lambda rival: (not rival[1].trusted, rival[1].validation[metric]))
    (winner, best), *others = ordered
    standings = [Standing(winner, "unreliable" if not best.trusted else "best" if others else "", number)]
    scale = best.baseline[LOSSES[metric]] or 0.0
    for entry, score in others:
        if not score.trusted or best.untestable:
            standings.append(Standing(entry, "" if score.trusted else "unreliable", number))
        else:
            p = corrected_p(score.losses[metric], best.losses[metric], best.shares, best.held_to_trained, scale)
            standings.append(Standing(entry, "worse" if p < LEVEL else "unclear", number, p))
    return Group(standings, best, _nested(rivals, metric) if best.inner else None)


def _nested(rivals: list[tuple[Entry, Score]], metric: str) -> Nested | None:
    """Each fold chooses by inner loss alone, and then scores its choice on the rows that it held out.

    That score is the one which the entry already has for the fold. The rivals must be in the grid's order: in that of
    their scores, held-out rows would break ties.
    """
    inner = np.array([score.inner[metric] for _, score in rivals])
    if np.isinf(inner.min(axis=0)).any():
        return None
    chosen = [rivals[place] for place in inner.argmin(axis=0).tolist()]
    loss = sum(score.shares[fold] * score.losses[metric][fold] for fold, (_, score) in enumerate(chosen))
    return Nested(math.sqrt(loss) if metric == "rmse" else loss, [entry for entry, _ in chosen])
