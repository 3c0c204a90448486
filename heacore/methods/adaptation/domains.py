"""Make source and target domains: by a rule, and with virtual neighbours of the target."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from heacore.chemistry.activation import ACTIVATION_PRESETS, COMMON
from heacore.chemistry.alloys import Alloys
from heacore.chemistry.elements import element_symbols
from heacore.data.dataset import Dataset, find_column
from heacore.data.inputs import as_dataset
from heacore.data.samples import Samples
from heacore.data.target import Target
from heacore.errors import InputError

VIRTUAL_SAMPLES = 50
VIRTUAL_STEP = 0.05
MAX_PARENTS = 100


class Virtual(NamedTuple):
    """The target alloys and their made-up neighbours, with each row's parent. They hold no measurements."""

    alloys: Alloys
    parents: np.ndarray


def split_dataset(
    data: Dataset | pd.DataFrame,
    *,
    reduced_activation: bool = False,
    with_elements: Sequence[str] = (),
    without_elements: Sequence[str] = (),
) -> tuple[Dataset, Dataset]:
    """Return (source, target). Target alloys meet every condition given; the rest are the source.

    Args:
        reduced_activation: Made only of the elements usual in reduced-activation alloys.
        with_elements: Holding all of these.
        without_elements: Holding none of these.
    """
    dataset = as_dataset(data)
    alloys = dataset.alloys
    wanted, unwanted = element_symbols(with_elements), element_symbols(without_elements)
    chosen = (alloys.over(wanted) > 0).all(axis=1) & (alloys.over(unwanted) == 0).all(axis=1)
    if reduced_activation:
        chosen &= ACTIVATION_PRESETS[COMMON].allows(alloys)
    if chosen.all() or not chosen.any():
        picked = "every" if chosen.any() else "no"
        raise InputError(f"The rule picks {picked} alloy as the target. Change the rule.")
    words = [f"{word} {', '.join(s)}" for word, s in (("with", wanted), ("without", unwanted)) if s]
    name = " ".join(["reduced-activation " * reduced_activation + "alloys", *words])
    return dataset[~chosen], replace(dataset[chosen], name=name)


def virtual_samples(alloys: Alloys, rng: np.random.Generator) -> Virtual:
    """Return each alloy with up to 50 neighbours on a 5 at% grid."""
    parents = np.sort(rng.permutation(len(alloys))[:MAX_PARENTS])
    families = [np.vstack([row, _neighbours(row, rng)]) for row in alloys.fractions[parents]]
    sizes = [len(family) for family in families]
    return Virtual(Alloys(alloys.elements, np.vstack(families)), np.repeat(parents, sizes))


def _neighbours(fractions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Move the elements present by whole steps that cancel out; go to two steps if one is too few."""
    present = np.flatnonzero(fractions)
    for reach in (1, 2):
        lowest = np.maximum(-reach, np.ceil(-fractions[present] / VIRTUAL_STEP + 1e-9)).astype(int)
        steps = rng.integers(lowest, reach + 1, size=(5000, len(present)))
        steps = np.unique(steps[(steps.sum(axis=1) == 0) & steps.any(axis=1)], axis=0)
        if len(steps) >= VIRTUAL_SAMPLES:
            break
    neighbours = np.tile(fractions, (min(len(steps), VIRTUAL_SAMPLES), 1))
    neighbours[:, present] += VIRTUAL_STEP * rng.permutation(steps)[:VIRTUAL_SAMPLES]
    return neighbours


def matching_column(wanted: Dataset, known: Target, source: Dataset) -> str | None:
    """Find the property among the target alloys' columns, where it may go by another name or unit."""
    quantity = source.property_of(known.name)
    alike = [name for name in wanted.table if quantity and wanted.property_of(name) is quantity]
    named = [name for name in wanted.table if name.casefold() == known.name.casefold()]
    return next(iter([name for name in alike if name == "hardness"] + named + alike), None)


def as_source(wanted: Dataset, known: Target, source: Dataset, column: str | None) -> Dataset:
    """Return the target alloys with the source's columns: the property, in its unit, and its conditions."""
    name = find_column(column, wanted.table.columns) if column else matching_column(wanted, known, source)
    samples = Samples.of(wanted)
    conditions = {condition.name: condition.values(samples) for condition in known.conditions}
    values = np.nan if name is None else _converted(wanted, name, known.unit)
    table = wanted.table[[*wanted.id_columns, "formula"]].assign(**{known.name: values}, **conditions)
    return replace(wanted, table=table)


def _converted(wanted: Dataset, name: str, unit: str) -> np.ndarray:
    if not wanted.is_numeric(name) and wanted.table[name].notna().any():
        raise InputError(f"'{name}' holds text for the target alloys. Leave unmeasured cells empty.")
    values = wanted.table[name].to_numpy(float, na_value=np.nan)
    theirs = wanted.unit(name)
    if theirs == unit or not (theirs and unit):
        return values
    quantity = wanted.property_of(name)
    if not quantity or not {theirs, unit} <= quantity.units.keys():
        raise InputError(f"The source is in {unit}, but '{name}' is in {theirs}. Give both in one unit.")
    return quantity.convert(values, theirs, unit)
