"""A tree in words: its conditions, rules and equations, in the data's own names and units."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tuilab.engine.arrays import Floats
from tuilab.engine.design import Design
from tuilab.engine.encodings import Encoding, Indicators, Powers, Spline, pieces
from tuilab.engine.explanations import Branch
from tuilab.engine.text import brief
from tuilab.engine.trees.inputs import Input, Inputs
from tuilab.engine.trees.nodes import CODE_BITS, Nodes

EVERY_ROW = "all rows"
USUAL_DIGITS, ALL_DIGITS = 4, 17
# More levels than this are told by those left out, if that is much shorter.
SHORT_LIST = 4


class Range(NamedTuple):
    """What a path asks of one input: to be `above` and `at_most` printed bounds, or to have one of some `codes`."""

    above: str = ""
    at_most: str = ""
    codes: frozenset[int] = frozenset()


class Reading(NamedTuple):
    """One tree with the design that names its inputs. `outcome` words what a node predicts."""

    nodes: Nodes
    inputs: Inputs
    design: Design
    outcome: Callable[[int], str]

    def branches(self, most: int) -> list[Branch]:
        nodes, splits = self.nodes, self.nodes.splits
        opened, waiting = set[int](), deque([0])
        while waiting and 2 * len(opened) + 3 <= most:
            if splits[node := waiting.popleft()]:
                opened.add(node)
                waiting.extend(nodes.children[node].tolist())
        branches = []
        stack: list[tuple[int, int, str, dict[int, Range]]] = [(0, 0, EVERY_ROW, {})]
        while stack:
            node, depth, condition, ranges = stack.pop()
            branches.append(Branch(depth, condition, int(nodes.rows[node]), self.outcome(node), not splits[node]))
            for side in (1, 0) if node in opened else ():
                place, narrowed = int(nodes.input[node]), self._narrowed(ranges, node, side)
                latest = narrowed[place]._replace(at_most="") if side else narrowed[place]._replace(above="")
                stack.append((int(nodes.children[node, side]), depth + 1, self._phrase(place, latest), narrowed))
        return branches

    def rules(self, most: int) -> list[Branch]:
        nodes, parents, leaves = self.nodes, self.nodes.parents, np.flatnonzero(~self.nodes.splits)
        rules = []
        for leaf in leaves[np.argsort(-nodes.rows[leaves], kind="stable")[:most]].tolist():
            path = [leaf]
            while path[-1]:
                path.append(int(parents[path[-1]]))
            ranges: dict[int, Range] = {}
            for node, child in zip(path[:0:-1], path[-2::-1], strict=True):
                ranges = self._narrowed(ranges, node, int(nodes.children[node, 1] == child))
            condition = " and ".join(self._phrase(*asked) for asked in ranges.items()) or EVERY_ROW
            rules.append(Branch(len(path) - 1, condition, int(nodes.rows[leaf]), self.outcome(leaf), True))
        return rules

    def _narrowed(self, ranges: dict[int, Range], node: int, side: int) -> dict[int, Range]:
        nodes, place = self.nodes, int(self.nodes.input[node])
        own = self.inputs[place]
        so_far = ranges.get(place, Range(codes=frozenset(range(own.codes))))
        if own.categorical:
            first, end = nodes.subsets.searchsorted([node << CODE_BITS, node + 1 << CODE_BITS])
            listed = frozenset((nodes.subsets[first:end] - (node << CODE_BITS)).tolist())
            return ranges | {place: Range(codes=listed if side else so_far.codes - listed)}
        _, centre, spread = _measure(own, self.design)
        bound = separating(centre + spread * nodes.threshold[node], spread * nodes.margin[node])
        return ranges | {place: so_far._replace(above=bound) if side else so_far._replace(at_most=bound)}

    def _phrase(self, place: int, asked: Range) -> str:
        own = self.inputs[place]
        category = self.design.terms[own.term][0]
        if own.categorical and isinstance(category, Indicators):
            codes = {label: code for code, label in enumerate(self.design.labels[own.start : own.stop], 1)}
            levels = [level for level in category.levels if codes.get(f"{category.name}={level}", 0) in asked.codes]
            if len(levels) == 1:
                return f"{category.name} = {levels[0]}"
            wanted = set(levels)
            others = [level for level in category.levels if level not in wanted]
            if len(levels) > max(2 * len(others), SHORT_LIST):
                return f"{category.name} not in {{{', '.join(others)}}}"
            return f"{category.name} in {{{', '.join(levels)}}}"
        name = _measure(own, self.design)[0]
        if asked.above and asked.at_most:
            return f"{asked.above} < {name} ≤ {asked.at_most}"
        return f"{name} > {asked.above}" if asked.above else f"{name} ≤ {asked.at_most}"


def _measure(own: Input, design: Design) -> tuple[str, float, float]:
    """What a numeric input is called, and the centre and spread that turn its values into those of that name."""
    label, term = design.labels[own.start], design.terms[own.term]
    if not any(isinstance(encoding, Powers) for encoding in term):
        return label, 0.0, 1.0
    if len(term) == 1 and isinstance(term[0], Powers) and label == term[0].labels[0]:
        return label, term[0].centre, term[0].spread
    place = own.start if design.kept is None else design.kept[own.start]
    piece = [piece for each in design.terms for piece in pieces(each)][place]
    names, spread = list(piece), 1.0
    for k, encoding in enumerate(term):
        if isinstance(encoding, Powers):
            power = 1 + encoding.labels.index(piece[k])
            if encoding.centre:
                names[k] = f"scale({encoding.labels[0]})" + f"^{power}" * (power > 1)
            else:
                spread *= encoding.spread**power
    return ":".join(names), 0.0, spread


def separating(value: float, margin: float) -> str:
    """The value, with the digits that it takes to come within half the margin."""
    for digits in range(USUAL_DIGITS, ALL_DIGITS):
        if abs(float(text := brief(value, digits)) - value) <= margin / 2:
            return text
    return repr(float(value))


def equation(coefficients: Floats, reach: Floats, margin: float, design: Design) -> str:
    """Intercept + weights × terms, in original units. Rounding moves the result by about `margin` at most.

    `reach` is a usual size of each column of X.
    """
    size = np.abs(coefficients * [1, *reach]).max() / margin if margin else 1.0
    # Written as powers of x, a polynomial about a distant centre is a small difference of large terms.
    powers = [each for term in design.terms for each in term if isinstance(each, Powers)]
    lost = max([len(each.labels) * math.log10(1 + abs(each.centre) / each.spread) for each in powers], default=0)
    digits = min(max(math.ceil(math.log10(max(size, 1)) + lost), USUAL_DIGITS), ALL_DIGITS)
    constant, *weights = design.in_original_units(coefficients).tolist()
    terms = [
        f" {'-' if weight < 0 else '+'} {brief(abs(weight), digits)} {label}"
        for weight, label in zip(weights, design.all_labels, strict=True)
        if weight
    ]
    return brief(constant, digits) + "".join(terms)


def statement(design: Design, right: str, log_odds: bool = False) -> str:
    """What is predicted, as in `mpg = 23.5` or `P(male) = 0.93`."""
    target = design.target
    if not target.classes:
        return f"{target.label}{' - offset' * bool(design.offsets)} = {right}"
    event = f"{target.label} = 1" if target.classes == ("0", "1") else target.classes[1]
    return f"{'log-odds' if log_odds else 'P'}({event}) = {right}"


def shares(inputs: Inputs, credits: Floats, design: Design) -> dict[str, float]:
    """The inputs' credits as shares, largest first. The columns of one term count together."""
    totals: dict[str, float] = {}
    for own, credit in zip(inputs, credits.tolist(), strict=True):
        name = ":".join(map(_name, design.terms[own.term]))
        totals[name] = totals.get(name, 0.0) + credit
    whole = sum(max(total, 0.0) for total in totals.values()) or 1.0
    return {name: max(totals[name], 0.0) / whole for name in sorted(totals, key=lambda name: -totals[name])}


def _name(encoding: Encoding) -> str:
    if isinstance(encoding, Indicators):
        return encoding.name
    return encoding.labels[0].removesuffix("1") if isinstance(encoding, Spline) else encoding.labels[0]
