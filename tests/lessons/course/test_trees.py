"""What each step of `tuilab lesson trees` says, and what it says will happen."""

import re

import numpy as np
from pytest import approx

from tests.lessons.student import Claims

at = Claims("trees")


@at("One question")
def test_the_stump_is_the_best_split_and_each_level_doubles_it(lab):
    three, y = lab.right().right().as_quoted("three"), lab["y"][np.argsort(lab["x"])]
    least = min(cut * y[:cut].var() + (len(y) - cut) * y[cut:].var() for cut in range(1, len(y)))

    assert lab.train.mse == approx(least / len(y))
    assert (len(lab.leaves), len(three.leaves)) == (2, 8) and three.rmse < lab.rmse


@at("Regions")
def test_a_region_has_one_value_however_far_it_reaches(lab):
    car, truck = lab.at_values(weight=[5000, 10_000], horsepower=[200, 400])
    conditions = " ".join(leaf.condition for leaf in lab.leaves)

    assert car == truck > lab["mpg"].min()
    assert "weight" in conditions and "horsepower" in conditions


@at("Too many leaves")
def test_a_deep_tree_is_a_table_of_its_rows(lab):
    deep = lab.turned_to(20).as_quoted("deep")

    assert deep.train.rmse == 0 and len(deep.leaves) == lab.rows_used and deep.rmse > lab.rmse


@at("Lines in the leaves")
def test_a_model_tree_finds_both_bends_with_three_leaves(lab):
    bends = {float(number) for leaf in lab.leaves for number in re.findall(r"[\d.]+", leaf.condition)}
    stairs = lab.set(model="tree").as_quoted("stairs")

    assert sorted(bends) == approx([3, 7], abs=0.3) and lab.rmse == approx(0.5, abs=0.06)
    assert len(stairs.leaves) > 10 and stairs.rmse > lab.rmse


@at("Pruning")
def test_held_out_error_falls_then_rises_with_the_price(lab):
    pruned, bare = lab.turned_to(1).as_quoted("pruned"), lab.turned_to(10).as_quoted("bare")

    assert len(lab.leaves) > len(pruned.leaves) > len(bare.leaves) and pruned.rmse < 0.9 * min(lab.rmse, bare.rmse)
    assert pruned.train.mse + len(pruned.leaves) < min(each.train.mse + len(each.leaves) for each in (lab, bare))


@at("Choosing the price")
def test_a_short_tree_loses_to_lines(lab):
    flat, leafy = lab.set(model="linear").as_quoted("flat"), lab.set(model="model-tree").as_quoted("leafy")

    assert len(lab.leaves) < 10 and max(flat.rmse, leafy.rmse) < lab.rmse
