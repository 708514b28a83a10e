"""The design: a formula with everything learned from training rows, ready to turn any rows into numbers."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import prod
from typing import Any

import numpy as np

from tuilab.engine.arrays import Floats, Mask
from tuilab.engine.encodings import Encoding, Indicators, Numbers, Powers, Spline, Values, pieces
from tuilab.engine.errors import TuilabError, counted
from tuilab.engine.formula.expressions import (
    Call,
    Expression,
    evaluate,
    learn,
    parts,
    quoted,
    written,
    written_as_factor,
)
from tuilab.engine.formula.terms import Formula, check_size
from tuilab.engine.imputation import filled, typical
from tuilab.engine.raw_powers import raw_coefficients
from tuilab.engine.sample import Sample
from tuilab.engine.table import Table
from tuilab.engine.target import Target

INTERCEPT = "(intercept)"
LARGEST_MATRIX_BYTES = 8 * 2**30


@dataclass(frozen=True)
class Blueprint:
    """What is asked for, before any rows have been looked at."""

    formula: Formula
    target: Target
    impute: bool = False
    undefined_as_zero: bool = False
    baselines: tuple[tuple[str, str], ...] = ()

    @cached_property
    def inputs(self) -> list[str]:
        return self.formula.inputs

    @cached_property
    def functions(self) -> set[str]:
        formula = self.formula
        factors = [factor for term in (*formula.terms, formula.offsets, (formula.target,)) for factor in term]
        calls = (part for factor in factors if isinstance(factor, Call) for part in parts(factor))
        return {call.function for call in calls if isinstance(call, Call)}

    def learn(self, table: Table) -> "Design":
        fills = self._fills(table) if self.impute else {}
        table = filled(table, fills)
        numbers = {name: table[name].values for name in self.inputs if not table[name].coded}
        terms = tuple(
            tuple([self._encoding(factor, place, table, numbers) for factor in term])
            for place, term in enumerate(self.formula.terms)
        )
        _check_size(sum(prod([len(encoding.labels) for encoding in term]) for term in terms), len(table))
        offsets = tuple(learn(offset, numbers) for offset in self.formula.offsets)
        return Design(self, self.target.learned(table), terms, offsets, fills, tuple(numbers))

    def _fills(self, table: Table) -> dict[str, float | str]:
        factors = {factor for term in self.formula.terms for factor in term}
        return {name: typical(table[name], Call("factor", (name,)) in factors) for name in self.inputs}

    def _encoding(self, factor: Expression, place: int, table: Table, numbers: Numbers) -> Encoding:
        match factor:
            case str(name) if name in numbers:
                return Values(name, (name,))
            case str(name) | Call("factor", (str(name),)):
                with_baseline = self._needs_baseline(factor, place, table)
                return Indicators.learned(table[name], with_baseline, dict(self.baselines).get(name))
            case Call("poly", (x, float(degree))):
                # Centred powers that are 0 where x is undefined would stand for the centre, and not for 0.
                may_be_zeroed = self.undefined_as_zero and not isinstance(x, str)
                return Powers.learned(x, int(degree), numbers, not may_be_zeroed and self._can_centre(factor, table))
            case Call("spline", (x, float(size))):
                return Spline.learned(x, int(size), numbers)
        return Values(learn(factor, numbers), (written_as_factor(factor),))

    def _needs_baseline(self, factor: Expression, place: int, table: Table) -> bool:
        """R's rule: a level is left out if the term without this factor is already in the model."""
        earlier = self.formula.terms[:place]
        if rest := set(self.formula.terms[place]) - {factor}:
            return any(rest <= set(term) for term in earlier)
        return self.formula.intercept or any(is_categorical(term[0], table) for term in earlier)

    def _can_centre(self, factor: Expression, table: Table) -> bool:
        """Centring adds a constant to each power, which each term without this factor must be there to take back."""
        terms = self.formula.terms
        places = {frozenset(term): place for place, term in enumerate(terms)}

        def taken_back(place: int) -> bool:
            if not (rest := frozenset(terms[place]) - {factor}):
                return self.formula.intercept or any(len(t) == 1 and is_categorical(t[0], table) for t in terms)
            return rest in places and all(
                self._needs_baseline(shared, places[rest], table) <= self._needs_baseline(shared, place, table)
                for shared in rest
                if is_categorical(shared, table)
            )

        return all(taken_back(place) for place, term in enumerate(terms) if factor in term)


@dataclass(frozen=True, eq=False)
class Design:
    """`kept` are the places of the columns that a selection left, or None if there was none."""

    blueprint: Blueprint
    target: Target
    terms: tuple[tuple[Encoding, ...], ...]
    offsets: tuple[Expression, ...]
    fills: dict[str, float | str]
    numeric_inputs: tuple[str, ...]
    kept: tuple[int, ...] | None = None

    @property
    def intercept(self) -> bool:
        return self.blueprint.formula.intercept

    def keeping(self, kept: tuple[int, ...]) -> "Design":
        return replace(self, kept=kept)

    @property
    def strict(self) -> "Design":
        """The same design, in which an undefined term is not taken as zero."""
        return replace(self, blueprint=replace(self.blueprint, undefined_as_zero=False))

    @cached_property
    def labels(self) -> list[str]:
        """A name for each column of the matrix."""
        return self.all_labels if self.kept is None else [self.all_labels[j] for j in self.kept]

    @cached_property
    def all_labels(self) -> list[str]:
        """The labels before any selection. A column of the data whose name looks like a made term is quoted."""
        labels = [":".join(piece) for term in self.terms for piece in pieces(term)]
        uses = Counter([INTERCEPT, *labels])
        if len(uses) > len(labels):
            return labels
        plain = [len(term) == 1 and _is_plain(term[0]) for term in self.terms for _ in pieces(term)]
        labels = [quoted(label) if own and uses[label] > 1 else label for label, own in zip(labels, plain, strict=True)]
        # Two polynomial terms can still share a product, whose coefficient is then the sum of theirs.
        seen: Counter[str] = Counter()
        for j, label in enumerate(labels):
            seen[label] += 1
            labels[j] += f" ({seen[label]})" * (seen[label] > 1)
        return labels

    @property
    def categories(self) -> dict[str, Indicators]:
        return {e.name: e for term in self.terms for e in term if isinstance(e, Indicators)}

    def sample(self, table: Table, dtype: Any = np.float64) -> Sample:
        """Complete rows as numbers, for training or scoring. A term undefined on some is refused."""
        columns, offset = self._numbers(table, dtype, refuse=True)
        return Sample(columns, self.target.fitted_scale(table), table.weights, offset)

    def matrix(self, table: Table) -> tuple[Floats, Floats | None, Mask]:
        """X and the offset for any rows, and which rows are usable: complete, with every term defined."""
        columns, offset = self._numbers(table, np.float64, refuse=False)
        X = np.array(columns).reshape(len(columns), len(table)).T
        usable = np.isfinite(X).all(axis=1) & np.isfinite(0.0 if offset is None else offset)
        for name in self.blueprint.inputs:
            if name not in self.fills:
                usable &= ~table[name].gaps
        X[~usable] = 0
        return X, None if offset is None else np.where(usable, offset, 0), usable

    def _numbers(self, table: Table, dtype: Any, refuse: bool) -> tuple[list[Floats], Floats | None]:
        table = filled(table, self.fills)
        numbers = {name: table[name].numbers.astype(dtype, copy=False) for name in self.numeric_inputs}
        columns: list[Floats] = []
        with np.errstate(all="ignore"):
            for term in self.terms:
                if len(term) == 1 and _is_plain(term[0]):
                    columns.append(numbers[term[0].labels[0]])
                    continue
                made = reduce(_products, [encoding.columns(table, numbers) for encoding in term])
                if not all(map(_always_defined, term)):
                    made = [self._defined(x, len(columns) + j, refuse) for j, x in enumerate(made)]
                columns += made
            offsets = [
                self._defined(evaluate(offset, numbers), f"offset({written(asked)})", refuse)
                for offset, asked in zip(self.offsets, self.blueprint.formula.offsets, strict=True)
            ]
        if self.kept is not None:
            columns = [columns[j] for j in self.kept]
        return columns, reduce(np.add, offsets) if offsets else None

    def _defined(self, values: Floats, term: int | str, refuse: bool) -> Floats:
        defined = np.isfinite(values)
        if defined.all():
            return values
        if self.blueprint.undefined_as_zero:
            return np.where(defined, values, 0)
        if refuse:
            raise TuilabError(
                f"The term {self.all_labels[term] if isinstance(term, int) else term} is undefined on "
                f"{counted(int((~defined).sum()), 'row')} of {len(values):,}. Shift the column, as in "
                "log(x + 1), choose another function, or set undefined to zero."
            )
        return values

    def in_original_units(self, coefficients: Floats) -> Floats:
        """Coefficients (intercept first, along the first axis) of each `poly` as those of x, x^2, ...

        They go in by `labels` and come out by `all_labels`, with 0 for a term that selection left out.
        """
        if self.kept is not None:
            given, coefficients = coefficients, np.zeros((len(self.all_labels) + 1, *coefficients.shape[1:]))
            coefficients[[0, *(j + 1 for j in self.kept)]] = given
        if "poly" not in self.blueprint.functions:
            return coefficients
        return raw_coefficients(coefficients, self.blueprint.formula, self.terms)


def is_categorical(factor: Expression, table: Table) -> bool:
    return table[factor].coded if isinstance(factor, str) else isinstance(factor, Call) and factor.function == "factor"


def _is_plain(encoding: Encoding) -> bool:
    return isinstance(encoding, Values) and isinstance(encoding.expression, str)


def _always_defined(encoding: Encoding) -> bool:
    return isinstance(encoding, Indicators) or _is_plain(encoding)


def _products(left: list[Floats], right: list[Floats]) -> list[Floats]:
    return [a * b for b in right for a in left]


def _check_size(terms: int, rows: int) -> None:
    check_size(terms)
    if 8 * terms * rows > LARGEST_MATRIX_BYTES:
        raise TuilabError(
            f"{terms:,} terms on {rows:,} rows would take {8 * terms * rows / 2**30:.1f} GiB, and the limit is "
            f"{LARGEST_MATRIX_BYTES // 2**30} GiB. Use fewer terms or rows."
        )
