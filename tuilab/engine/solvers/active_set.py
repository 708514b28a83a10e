"""The exact minimum of quadratics with L1 and L2 penalties, by moving between sets of non-zero weights."""

from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats, Mask

# Added to the curvature, as a share of it. Dependent terms then give a very long step along their dependence,
# which ends where one of them reaches zero, and that is the exchange that is needed.
DAMPING = 1e-14
# The rounding in a gradient, as a share of the sizes that were summed for it.
NOISE = 2e-16
# Terms whose pulls differ by less than this share may be copies. The earlier goes first, so a copy stays at 0.
TIE = 1e-10
FEWEST_TO_ENTER = 8
SPARE_TERMS = 60
# Solving again from the new gradient wins back the digits that squaring lost, until steps are this short.
REFINED = 1e-9


class Quadratics(NamedTuple):
    """A stack of functions |targets - v A|^2 / 2 - tilt v. A is (problems, terms, rows)."""

    A: Floats
    targets: Floats
    tilt: Floats | float = 0.0

    def pull(self, v: Floats) -> Floats:
        """Minus the gradient."""
        return np.matvec(self.A, self.targets - np.vecmat(v, self.A)) + self.tilt


def minimise(problems: Quadratics, l1: float, l2: float, start: Floats, refinements: int = 0) -> tuple[Floats, Mask]:
    """The v that minimises each quadratic + l1 |v|_1 + l2/2 |v|^2, and whether it was reached.

    With very many terms, most stay at zero. So the likeliest are solved for alone, until no other pulls on them.
    """
    v, tried, pull = start, start != 0, None
    while (size := SPARE_TERMS + tried.sum(axis=1).max(initial=0)) < v.shape[1] // 2:
        pull = np.abs(problems.pull(v)) if pull is None else pull
        ranks = np.where(tried, np.inf, pull * earlier_first(v.shape[1]))
        likely = np.arange(len(v))[:, None], np.sort(np.argpartition(-ranks, size)[:, :size])
        few = Quadratics(problems.A[likely], problems.targets, np.broadcast_to(problems.tilt, v.shape)[likely])
        v = v.copy()
        v[likely], solved = _by_signs(few, l1, l2, v[likely], refinements)
        residuals = problems.targets - np.vecmat(v[likely], few.A)
        pull, tried[likely] = np.abs(np.matvec(problems.A, residuals) + problems.tilt), True
        if (tried | (pull <= l1)).all():
            return v, solved
    return _by_signs(problems, l1, l2, v, refinements)


def _by_signs(problems: Quadratics, l1: float, l2: float, start: Floats, refinements: int) -> tuple[Floats, Mask]:
    """The same, by moving from one set of signs to the next.

    With the signs of v fixed the objective is a quadratic, whose minimum is one linear solve away. Go towards it,
    stopping to drop any weight that reaches zero; once there, let in the terms that pull harder than l1. The
    objective falls each time, so no set of signs comes twice (Osborne, Presnell and Turlach, 2000).
    """
    A, v, signs = problems.A, start.copy(), np.sign(start)
    lengths, reach = np.sqrt(np.vecdot(A, A)), np.sqrt(np.vecdot(problems.targets, problems.targets))
    arrived = np.count_nonzero(signs, axis=1) == 0
    # How many more whole steps each problem wants, if no term enters or leaves.
    wanted = np.full(len(v), 1 + refinements)
    for round_ in range(100 + 50 * min(A.shape[1:]) + A.shape[1]):
        pull = problems.pull(v) - l2 * v
        # The allowance for rounding widens slowly, so that a term on the very edge cannot come and go for ever.
        noise = NOISE * (10 + round_) * (reach + np.vecdot(lengths, np.abs(v)))[:, None] * lengths
        eager = (np.abs(pull) > l1 + noise) & (signs == 0) & arrived[:, None]
        if eager.any():
            entering = _entering(np.abs(pull), eager, signs != 0)
            signs = np.where(entering, np.sign(pull), signs)
            wanted[entering.any(axis=1)] = 1 + refinements
        wanted[arrived & ~signs.any(axis=1)] = 0
        if not len(left := np.flatnonzero(wanted)):
            break
        idle = signs[left] == 0
        active = left[:, None], np.argsort(idle, axis=1, kind="stable")[:, : idle.shape[1] - idle.sum(axis=1).min()]
        old, sign = v[active], signs[active]
        used = np.abs(sign)
        step = newton_step(A[active] * used[:, :, None], l2, (pull[active] - l1 * sign) * used)
        crossing = sign * (old + step) < 0
        shares = np.divide(-old, step, out=np.ones_like(old), where=crossing)
        share = shares.min(axis=1, keepdims=True, initial=1)
        staying = ~crossing | (shares > share)
        v[active], signs[active] = np.where(staying, old + share * step, 0), sign * staying
        arrived[left] = whole = ~crossing.any(axis=1)
        wanted[left] -= whole
        if refinements:
            size = lengths[active]
            wanted[left[whole & (np.vecdot(size, np.abs(step)) <= REFINED * np.vecdot(size, np.abs(old)))]] = 0
    return v, wanted == 0


def newton_step(A: Floats, l2: float, pull: Floats) -> Floats:
    """(A A' + l2 I)^-1 pull, for a stack of each."""
    terms, rows = A.shape[1:]
    if terms > rows and l2 > DAMPING**0.5 * np.vecdot(A, A).max():
        # Woodbury's identity leaves a system only as large as the rows.
        return (pull - np.matvec(A, newton_step(A.mT, l2, np.vecmat(pull, A)))) / l2
    return damped_solve(A @ A.mT, l2, pull)


def damped_solve(curvature: Floats, l2: float, pull: Floats) -> Floats:
    """(curvature + l2 I)^-1 pull, even if that is singular. The stack of curvatures is overwritten."""
    diagonal = np.einsum("kii->ki", curvature)
    diagonal += DAMPING * diagonal + l2
    diagonal += diagonal == 0
    return np.asarray(np.linalg.solve(curvature, pull[:, :, None])[:, :, 0], float)


def _entering(pulls: Floats, eager: Mask, active: Mask) -> Mask:
    """The eager terms that pull hardest: few beside those already in, and none that ties with one before it."""
    most = max(FEWEST_TO_ENTER, np.count_nonzero(active) // (2 * len(active)))
    order = np.argsort(pulls * eager * -earlier_first(pulls.shape[1]), axis=1)
    hardest = np.arange(len(pulls))[:, None], order[:, :most]
    ranked = pulls[hardest]
    admitted = eager[hardest] & (np.abs(ranked[:, :, None] - (pulls * active)[:, None]).min(axis=2) > TIE * ranked)
    admitted[:, 1:] &= np.abs(ranked[:, 1:] - ranked[:, :-1]) > TIE * ranked[:, 1:]
    entering = np.zeros(pulls.shape, bool)
    entering[hardest] = admitted
    return entering


def earlier_first(terms: int) -> Floats:
    """Factors next to 1 that settle ties between terms by their order, and not by rounding."""
    return 1 - TIE * np.arange(terms)
