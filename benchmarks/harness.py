"""Times tuilab beside its peers, in turns, and checks that their answers agree."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

# After the first round, a peer that is this many times slower than another is not run again.
HOPELESS = 2.5
# Work that takes this many seconds a round is steady enough to be run twice and not three times.
LONG_ROUND = 4
SHORTEST_TURN = 0.05


class Measured(NamedTuple):
    """The answer of a contestant that runs in another process, and so takes its own measure."""

    answer: object
    cost: float


class Contest(NamedTuple):
    """Each contestant does the same work and returns its answer as numbers, to agree within `rtol` of the largest."""

    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]]
    rtol: float = 1e-6


class Row(NamedTuple):
    """`target` is the least ratio of the best peer's cost to tuilab's. The contest is set up only if it is run."""

    work: str
    size: tuple[int, int]
    target: float
    contest: Callable[[], Contest]
    quick: bool = False
    unit: str = "ms"

    @property
    def shape(self) -> str:
        return "{:,}x{}".format(*self.size)


class Outcome(NamedTuple):
    peer: str
    theirs: float
    ours: float
    disagreeing: Sequence[str]


def measured(work: Callable[[], object]) -> Measured:
    """In milliseconds of processor time."""
    start = time.process_time()
    answer = work()
    return answer if isinstance(answer, Measured) else Measured(answer, 1e3 * (time.process_time() - start))


def turn(work: Callable[[], object]) -> float:
    """Brief work is repeated, so that neither side is timed only in the caches that the other has left cold."""
    deadline, least = time.perf_counter() + SHORTEST_TURN, measured(work).cost
    while time.perf_counter() < deadline:
        least = min(least, measured(work).cost)
    return least


def hold(contest: Contest, seconds: float) -> Outcome:
    """The least cost of each side, over a few rounds or as many as fit in `seconds`."""
    start = time.perf_counter()
    answer, ours = measured(contest.ours)
    first = {name: measured(peer) for name, peer in contest.peers.items()}
    slack = contest.rtol * np.abs(answer).max()
    disagreeing = [name for name, each in first.items() if not np.allclose(each.answer, answer, rtol=0, atol=slack)]
    costs = {name: each.cost for name, each in first.items()}
    slow = time.perf_counter() - start > LONG_ROUND
    rounds, deadline = 1, time.perf_counter() + seconds
    while rounds < (2 if slow else 3) or time.perf_counter() < deadline:
        ours = min(ours, turn(contest.ours))
        for name, peer in contest.peers.items():
            if (rounds == 1 and not slow) or costs[name] < HOPELESS * min(costs.values()):
                costs[name] = min(costs[name], turn(peer))
        rounds += 1
    peer = min(costs, key=costs.get)
    return Outcome(peer, costs[peer], ours, disagreeing)
