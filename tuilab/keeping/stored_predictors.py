"""How a saved file holds each kind of predictor: the way from a model's terms to its mean."""

from typing import Any

import numpy as np

from tuilab.engine.design import Design
from tuilab.engine.errors import TuilabError
from tuilab.engine.families import DISTRIBUTIONS, Family
from tuilab.engine.fits import LinearPredictor, Predictor
from tuilab.engine.inference import Uncertainty
from tuilab.engine.networks.perceptron import SigmoidPredictor
from tuilab.engine.networks.space import Space
from tuilab.engine.networks.units import KERNELS, Coverage, RadialPredictor, Units
from tuilab.engine.trees.predictors import Trees
from tuilab.keeping.plain import Part, plain_array
from tuilab.keeping.stored_trees import TREE_KINDS, plain_trees, read_trees


def plain_predictor(predictor: Predictor) -> dict[str, Any]:
    if isinstance(predictor, Trees):
        return plain_trees(predictor) | _plain_family(predictor.family)
    if isinstance(predictor, LinearPredictor):
        return {"kind": "linear", **_plain_linear(predictor)}
    if isinstance(predictor, SigmoidPredictor):
        own = {"kind": "sigmoid network", "hidden": plain_array(predictor.hidden)}
    elif isinstance(predictor, RadialPredictor):
        kernel, centres, widths = predictor.units
        own = {
            "kind": "radial network",
            "kernel": kernel,
            "centres": plain_array(centres),
            "widths": plain_array(widths),
        }
    else:
        raise TuilabError(f"The saved format has no place for a {type(predictor).__name__}. Save a built-in model.")
    return {**own, "space": _plain_space(predictor.space), **_plain_linear(predictor.output)}


def read_predictor(part: Part, design: Design) -> Predictor:
    kind = part["kind"].word(("linear", "sigmoid network", "radial network", *TREE_KINDS))
    name, terms = part["family"].word(DISTRIBUTIONS), len(design.labels)
    family = Family(name, part["link"].word(("identity", *DISTRIBUTIONS[name].links)))
    if kind in TREE_KINDS:
        return read_trees(part, design, family)
    output = LinearPredictor(
        part["intercept"].number(), part["weights"].floats(terms if kind == "linear" else -1), family
    )
    if kind == "linear":
        return output
    space, count = _read_space(part["space"], terms), len(output.weights)
    part["weights"].check(count, "is empty")
    if kind == "sigmoid network":
        return SigmoidPredictor(space, part["hidden"].floats(count, terms + 1), output)
    units = Units(part["kernel"].word(KERNELS), part["centres"].floats(count, terms), part["widths"].floats(count))
    part["widths"].check((units.widths > 0).all(), "has a width that is not above 0")
    return RadialPredictor(space, units, output, Coverage(np.nan, np.nan))


def plain_uncertainty(uncertainty: Uncertainty) -> dict[str, Any]:
    return {
        "root": plain_array(uncertainty.root),
        "means": None if uncertainty.means is None else plain_array(uncertainty.means),
        "dispersion": uncertainty.dispersion,
        "df": uncertainty.df,
        "weights_column": uncertainty.weights,
        "usual_weight": uncertainty.usual_weight,
    }


def read_uncertainty(part: Part, terms: int) -> Uncertainty:
    root, dispersion = part["root"].floats(terms + 1, -1), part["dispersion"].number()
    means = part["means"].floats(terms) if part["means"].given else None
    df = part["df"].whole(2**53) if part["df"].given else None
    usual = part["usual_weight"].number() if part["usual_weight"].given else None
    possible = dispersion >= 0 and df != 0 and (usual is None or usual > 0) and (root.size or means is None)
    part.check(possible, "has an impossible value")
    return Uncertainty(root, means, dispersion, df, part["weights_column"].text(), usual)


def _plain_family(family: Family) -> dict[str, Any]:
    return {"family": family.name, "link": family.link_name}


def _plain_linear(linear: LinearPredictor) -> dict[str, Any]:
    return {"intercept": float(linear.intercept), "weights": plain_array(linear.weights)} | _plain_family(linear.family)


def _plain_space(space: Space) -> dict[str, Any]:
    return {
        "means": plain_array(space.means),
        "gains": plain_array(space.gains),
        "categories": [plain_array(own) for own in space.categories],
        "limits": None if space.limits is None else plain_array(np.array(space.limits)),
    }


def _read_space(part: Part, terms: int) -> Space:
    categories = tuple(own.indices(-1, below=terms) for own in part["categories"].items())
    part["categories"].check(all(map(len, categories)), "has an empty category")
    space = Space(part["means"].floats(terms), part["gains"].floats(terms), categories)
    if not part["limits"].given:
        return space
    least, most = part["limits"].floats(2, terms)
    return space._replace(limits=(least, most))
