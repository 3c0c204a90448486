"""One known table, written in many real ways, gives that table or a question, and never another table."""

import csv
import io
import random

import numpy as np
import pytest
from openpyxl import Workbook

from heacore import AmbiguityError, read_dataset
from heacore.chemistry.alloys import Alloys

METALS = ["Al", "Co", "Cr", "Cu", "Fe", "Mo", "Nb", "Ni", "Ti", "V", "W"]
HEADINGS = {
    "at%": ["at%", "at.%", "atomic %", "mol%", "at"],
    "wt%": ["wt%", "wt.%", "mass %", "% mass", "wt", "Gew.-%"],
}
TITLES = ["Results of heat 12", "Ingot mass 20 g", "From 99.9 wt% pure metals", "Härte bei 25 °C"]


def composition_columns(rng, alloys):
    """Return (heading, cells) pairs, and a title that holds the basis if they do not."""
    basis = rng.choice(["at%", "wt%"])
    unit = rng.choice(HEADINGS[basis])
    percent = (100 * (alloys.weight_fractions if basis == "wt%" else alloys.fractions)).round(4).tolist()
    place = rng.choice(["heading", "column", "title"])
    suffix = f" ({unit})" * (place == "heading")
    if rng.random() < 0.5:
        joint = rng.choice(["", " "])
        cells = [
            joint.join(f"{s}{x:g}" for s, x in zip(alloys.elements, row, strict=True)) for row in percent
        ]
        columns = [(rng.choice(["Alloy", "Composition", "FORMULA"]) + suffix, cells)]
    else:
        balance = rng.choice([None, *alloys.elements])
        columns = [
            (symbol + suffix, ["bal." if symbol == balance else row[i] for row in percent])
            for i, symbol in enumerate(alloys.elements)
        ]
    columns += [("Basis", [unit] * len(alloys))] * (place == "column")
    return columns, f"Compositions in {basis}" * (place == "title")


def quantity_column(rng, name, values, factors):
    units = rng.choices(list(factors), k=len(values))
    if rng.random() < 0.5:
        return f"{name} ({units[0]})", [round(x / factors[units[0]], 4) for x in values]
    return name, [f"{x / factors[unit]:.4f} {unit}" for x, unit in zip(values, units, strict=True)]


def saved(rng, rows):
    if rng.random() < 0.25:
        book = Workbook()
        for row in rows:
            book.active.append(row)
        book.save(buffer := io.BytesIO())
        return buffer.getvalue()
    separator, mark = rng.choice([",.", ";,", "\t.", "\t,"])
    marked = [
        [str(cell).replace(".", mark) if str(cell)[:1].isdigit() else cell for cell in row] for row in rows
    ]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(marked)
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def written(rng, alloys, hardness, strength, phases):
    columns, title = composition_columns(rng, alloys)
    measured = [
        quantity_column(rng, "Hardness", hardness, {"HV": 1, "GPa": 101.9716, "MPa": 0.1019716}),
        quantity_column(rng, rng.choice(["YS", "Yield strength"]), strength, {"MPa": 1, "GPa": 1000}),
        ("Phases", [{"SS": "FCC", "SS+IM": "BCC (minor Laves)"}[phase] for phase in phases]),
    ]
    columns = [
        *[("ID", [f"S{i}" for i in range(len(alloys))])] * rng.randint(0, 1),
        *columns,
        *rng.sample(measured, 3),
    ]
    rows = [[heading, *cells] for heading, cells in columns]
    if rng.random() < 0.8:
        rows = list(map(list, zip(*rows, strict=True)))
    rows.insert(rng.randint(1, len(rows)), [])
    titles = [[text] for text in (title, rng.choice(["", *TITLES])) if text]
    return saved(rng, titles + rows), bool(title)


@pytest.mark.parametrize("seed", range(8))
def test_that_table_or_a_question(seed):
    rng = random.Random(seed)
    for _ in range(15):
        count, elements = rng.randint(2, 6), sorted(rng.sample(METALS, rng.randint(3, 5)))
        alloys = Alloys.from_shares(
            elements, np.array([[rng.uniform(1, 9) for _ in elements] for _ in range(count)])
        )
        hardness, strength = ([rng.randint(150, high) for _ in range(count)] for high in (900, 2500))
        phases = rng.choices(["SS", "SS+IM"], k=count)
        data, only_hinted = written(rng, alloys, hardness, strength, phases)
        try:
            dataset = read_dataset(data)
        except AmbiguityError as question:
            assert question.option == "decimal" or (only_hinted and question.option == "basis"), data
            continue
        assert dataset.alloys.over(elements) == pytest.approx(alloys.fractions, abs=1e-4), data
        assert dataset.table.hardness.tolist() == pytest.approx(hardness, abs=0.1), data
        assert dataset.table.yield_strength.tolist() == pytest.approx(strength, abs=0.1), data
        assert dataset.table.phase.tolist() == phases, data
