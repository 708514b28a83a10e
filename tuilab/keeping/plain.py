"""Values as a saved file holds them: arrays written exactly, and parts that are checked as they are read."""

import base64
import math
from collections.abc import Collection, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tuilab.engine.arrays import Floats, Indices

T = TypeVar("T")
# Larger arrays are packed, which is half the size of their digits and many times quicker to read.
MOST_LISTED = 1_000
WHOLE_TYPES = {"int8": "<i1", "int16": "<i2", "int32": "<i4", "int64": "<i8"}
TYPES = {**WHOLE_TYPES, "float64": "<f8"}


class Damaged(ValueError):
    """A part of a saved file is not as the format says. The message is a clause that names the part."""


def plain_array(values: NDArray[Any]) -> list[float] | dict[str, str]:
    """Without its shape, which the reader knows. JSON's own numbers cannot be infinite or NaN.

    A matrix that is held by columns is written so, because the order in which its sums are taken sets their last bit.
    """
    by_columns = values.ndim == 2 and min(values.shape) > 1 and values.strides[0] < values.strides[1]
    if values.size <= MOST_LISTED and np.isfinite(values).all() and not by_columns:
        return values.ravel().tolist()
    kind = "float64"
    if values.dtype.kind == "i":
        kind = next(name for name in WHOLE_TYPES if np.abs(values).max() <= np.iinfo(name).max)
    packed = base64.b64encode((values.T if by_columns else values).astype(TYPES[kind]).tobytes())
    return {"type": kind, "by": "columns" if by_columns else "rows", "base64": packed.decode()}


class Part:
    """A value read from JSON, with the `place` by which an error names it."""

    def __init__(self, value: Any, place: str = "") -> None:
        self.value, self.place = value, place

    def __getitem__(self, key: str) -> "Part":
        part = Part(self._typed(dict, "an object").get(key), f"{self.place}.{key}".lstrip("."))
        part.check(key in self.value, "is missing")
        return part

    @property
    def given(self) -> bool:
        return self.value is not None

    def check(self, sound: object, fault: str) -> None:
        if not sound:
            raise Damaged(f"{self.place or 'its content'} {fault}")

    def items(self) -> list["Part"]:
        return [Part(item, f"{self.place}[{i}]") for i, item in enumerate(self._typed(list, "a list"))]

    def named(self) -> dict[str, "Part"]:
        return {key: self[key] for key in self._typed(dict, "an object")}

    def text(self) -> str:
        return self._typed(str, "text")

    def texts(self) -> tuple[str, ...]:
        return tuple(item.text() for item in self.items())

    def word(self, known: Collection[str]) -> str:
        self.check(self.text() in known, f"is not one of {', '.join(known)}")
        return self.text()

    def switch(self) -> bool:
        return self._typed(bool, "true or false")

    def number(self) -> float:
        self.check(type(self.value) in (int, float) and math.isfinite(self.value), "is not a number")
        return float(self.value)

    def whole(self, below: float = math.inf) -> int:
        self.check(0 <= self._typed(int, "a whole number") < below, "is out of range")
        return int(self.value)

    def floats(self, *shape: int, finite: bool = True) -> Floats:
        """Of this shape, where -1 stands for any length."""
        values = self._array(TYPES, (int, float), shape).astype(np.float64)
        self.check(not finite or np.isfinite(values).all(), "has a number that is not finite")
        return values

    def indices(self, *shape: int, below: int, least: int = 0) -> Indices:
        values = self._array(WHOLE_TYPES, (int,), shape)
        self.check(((least <= values) & (values < below)).all(), "has a number that is out of range")
        return values.astype(np.intp)

    def _array(self, packings: dict[str, str], kinds: Sequence[type], shape: tuple[int, ...]) -> NDArray[Any]:
        by_columns = isinstance(self.value, dict) and self["by"].word(("rows", "columns")) == "columns"
        if isinstance(self.value, dict):
            packing, packed = packings[self["type"].word(packings)], self["base64"].text()
            try:
                values = np.frombuffer(base64.b64decode(packed, validate=True), packing)
            except ValueError:
                raise Damaged(f"{self.place} is not whole base64") from None
        else:
            self.check(all(type(item) in kinds for item in self._typed(list, "a list")), "has a wrong kind of item")
            values = np.array(self.value, kinds[-1])
        try:
            return values.reshape(shape, order="F" if by_columns else "C")
        except ValueError:
            raise Damaged(f"{self.place} has the wrong length") from None

    def _typed(self, kind: type[T], noun: str) -> T:
        self.check(type(self.value) is kind, f"is not {noun}")
        return self.value
