"""The array parser gives the same bits as `float`, or leaves the cell to it."""

import random
import re

import numpy as np
import pytest

from tuilab.readers.decimals import plain_decimals
from tuilab.readers.fields import regular_fields


def parsed(texts, mark="."):
    fields = regular_fields("".join(f"{text}\n" for text in texts), ";", 1)
    return plain_decimals(fields.data, fields.starts[0], fields.ends[0], mark)


def assert_same_bits(values, texts):
    assert values.tobytes() == np.array(list(map(float, texts))).tobytes()


@pytest.mark.parametrize("most_digits", [3, 7, 15, 19])
def test_random_decimals_equal_float(most_digits):
    draw = random.Random(most_digits)
    texts = []
    for _ in range(20_000):
        digits = str(draw.randrange(10 ** draw.randint(1, most_digits)))
        point = draw.randint(1, min(len(digits), 13))
        texts.append(draw.choice(["", "-"]) + f"{digits[:point]}.{digits[point:]}".removesuffix("."))

    assert_same_bits(parsed(texts), texts)
    assert_same_bits(parsed([text.replace(".", ",") for text in texts], ","), texts)


def test_floats_printed_in_full_come_back_exactly():
    draw = np.random.default_rng(0)
    values = draw.uniform(1, 10, 50_000) * 10.0 ** draw.integers(-4, 12, 50_000)

    assert np.array_equal(parsed(map(repr, values.tolist())), values)


@pytest.mark.parametrize("form", ["{:.18e}", "{:.6E}", "{:g}"])
def test_exponents_equal_float(form):
    draw = np.random.default_rng(1)
    texts = list(map(form.format, draw.uniform(1, 9, 20_000) * draw.choice([-1e-2, 1, -10, 1e4], 20_000)))

    assert_same_bits(parsed(texts), texts)


def test_decimals_next_to_a_tie_round_as_float_does():
    draw = random.Random(0)
    # Each is within one unit of its 19th digit from halfway between two floats in [1, 2).
    ties = ((2 * draw.randrange(2**52, 2**53) + 1) * 10**18 // 2**53 for _ in range(5_000))
    texts = [f"1.{str(tie + step)[1:]}" for tie in ties for step in (0, 1)]

    assert_same_bits(parsed(texts), texts)


@pytest.mark.parametrize("longest", [8, 16, 30])
def test_anything_but_a_plain_decimal_is_left_alone(longest):
    draw = random.Random(longest)
    texts = ["".join(draw.choices("0123456789" * 3 + "00..--+e_/:é", k=draw.randint(0, longest))) for _ in range(9_000)]

    texts += [text + draw.choice(["e-05", "e+01", "e-17", "e+5", "e-0x"]) for text in texts]

    for text, value in zip(texts, parsed(texts), strict=True):
        if re.fullmatch(r"-?(?!0\d)(\d+\.?\d*|\.\d+)(e[-+]\d\d)?", text):
            assert value == float(text) or (np.isnan(value) and (len(text) > 15 or "e" in text))
        else:
            assert np.isnan(value)
