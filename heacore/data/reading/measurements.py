"""Read the columns that are not composition: known properties in their units, other numbers, and text."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from heacore.data.conditions import condition_columns, read_condition
from heacore.data.dataset import IDENTIFIER
from heacore.data.properties import HARDNESS, STRESS, TEMPERATURE, Property, property_named
from heacore.data.reading.headings import is_basis, is_unit
from heacore.data.reading.numbers import (
    NumberReader,
    ask_decimal,
    cell_units,
    is_missing,
    is_number,
    looks_like_thousands,
)
from heacore.data.reading.options import CHOICES, ReadOptions, choose_column
from heacore.data.reading.sheet import NOT_READ, READING, Note
from heacore.errors import AmbiguityError, InputError

_HARDNESS = re.compile(r"hardness|härte|dureté|硬度|vickers|(?<![a-z])(?:hv|vhn)(?![a-z])")
_NOT_VICKERS = re.compile(
    r"(?<![a-z])(?:err|error|std|stdev|sd|dev|deviation|uncertainty|pred|predicted|calc|calculated|low|high"
    r"|domain|scale|unit|hr[a-z]?|hb[nsw]?|bhn|hk|khn|hs|brinell|rockwell|knoop|mohs|shore)(?![a-z])|±|^\D*load"
)
_PLAIN_HARDNESS = re.compile(r"(?:hv|hardness)[\s,_(\[]*(?:hv|gpa|mpa)?[)\]]?")


@dataclass(frozen=True)
class Column:
    """A column's values. `known` and `unit` are set where both are certain."""

    values: pd.Series
    notes: list[Note]
    known: Property | None = None
    unit: str = ""

    @property
    def standard(self) -> pd.Series:
        """The values in their property's own unit."""
        assert self.known
        return self.known.convert(self.values, self.unit).round(10)


def read_columns(cells: pd.DataFrame, numbers: NumberReader, options: ReadOptions) -> dict[str, Column]:
    """Read every column. A property's own name is given to one column at most, marked by `known`."""
    candidates = [name for name in cells if _holds_hardness(cells[name])]
    hardness = choose_column("hardness", options.hardness, candidates, _PLAIN_HARDNESS, list(cells))
    named = {name: known for name in cells if (known := property_named(name)) and known is not HARDNESS}
    named |= {hardness: HARDNESS} if hardness else {}
    temperature = condition_columns(cells.head(200).mask(cells == "")).get("temperature")
    cells = _with_units(cells, named | ({temperature: TEMPERATURE} if temperature else {}), options)
    columns = {}
    for name, texts in cells.items():
        if name == temperature:
            columns[name] = _temperatures(texts, numbers)
        elif name == hardness or (name in named and _is_numeric(texts)):
            column = _property(
                texts, named[name], numbers, options.hardness_unit if name == hardness else None
            )
            is_alone = list(named.values()).count(named[name]) == 1 or name == named[name].name
            columns[name] = column if is_alone else replace(column, known=None)
        else:
            columns[name] = (
                _numbers(texts, numbers) if _is_numeric(texts) else Column(texts.mask(texts == ""), [])
            )
    return columns


def _holds_hardness(cells: pd.Series) -> bool:
    name = str(cells.name).lower()
    return bool(_HARDNESS.search(name)) and not _NOT_VICKERS.search(name) and any(map(is_number, cells))


def _is_numeric(cells: pd.Series) -> bool:
    sample = cells[~is_missing(cells)].head(500)
    return sum(map(is_number, sample)) >= 0.5 * len(sample) and not IDENTIFIER.fullmatch(str(cells.name))


def _with_units(cells: pd.DataFrame, named: dict[str, Property], options: ReadOptions) -> pd.DataFrame:
    """Move each column of units or hardness scales into the cells of the quantity that it belongs to."""
    names = list(cells)
    for name in filter(lambda name: name not in named and _holds_units(cells[name]), names):
        units = cells[name].where(cells[name] != "-", "").str.replace("(?i)^vickers$", "HV", regex=True)
        fitting = [other for other, known in named.items() if _suits(known, units)]
        if not (owner := min(fitting, key=lambda other: _gap(names, other, name), default=None)):
            continue
        headed = named[owner].unit_in(owner)
        if named[owner] is HARDNESS and options.hardness_unit:
            if units.nunique() == 1:  # The user has settled what the column says of every row.
                continue
        elif headed and not any(named[owner].unit_in(f" {unit}") in ("", headed) for unit in units.unique()):
            raise _ask_unit(f"Column '{owner}' says {headed}, but column '{name}' does not.", named[owner])
        bare = cells[owner].str.contains(r"\d$") & (units != "")
        cells = cells.assign(**{owner: cells[owner].mask(bare, cells[owner] + " " + units)})
    return cells


def _holds_units(cells: pd.Series) -> bool:
    texts = set(cells.head(200)) - {"", "-"}
    units = [text for text in texts if is_unit(text) and not is_basis(text)]
    is_headed = re.search("(?i)unit|scale", str(cells.name))
    return bool(units) and (
        bool(is_headed) or (len(units) == len(texts) and any(map(HARDNESS.unit_in, units)))
    )


def _suits(known: Property, units: pd.Series) -> bool:
    texts = units.head(200).unique()
    is_scale = known is HARDNESS and any(re.match("H[RBK]|[BK]HN|Rock|Brin|Knoop", text) for text in texts)
    return is_scale or any(known.unit_in(f" {text}") for text in texts)


def _gap(names: list[str], quantity: str, units: str) -> tuple[bool, bool, int]:
    """Rank the owners of a column of units: the one that it names, and then the nearest on its left."""
    distance = names.index(units) - names.index(quantity)
    return quantity.split()[0].lower() not in units.lower(), distance < 0, abs(distance)


def _temperatures(texts: pd.Series, numbers: NumberReader) -> Column:
    """Convert cells such as RT and 1073 K. If any is unclear the text stays, lest it pass for a blank."""
    texts = texts.mask(is_missing(texts), "")
    if ((values := numbers.read(texts)).notna() | (texts == "")).all():
        return Column(values, [])
    try:
        celsius = pd.Series(read_condition("temperature", texts), texts.index)
    except InputError as error:
        return Column(texts.mask(texts == ""), [(None, NOT_READ, f"In column '{texts.name}': {error}")])
    return Column(TEMPERATURE.convert(celsius, "°C", TEMPERATURE.unit_in(str(texts.name))).round(6), [])


def _property(texts: pd.Series, known: Property, numbers: NumberReader, chosen: str | None) -> Column:
    """Convert every cell to the column's unit. A cell that cannot be right is left empty."""
    values = numbers.read(texts)
    written = cell_units(texts)
    own = written.map({unit: known.unit_in(f" {unit}") or "?" * bool(unit) for unit in written.unique()})
    bare = values[own == ""].dropna()
    stated = chosen or known.unit_in(str(texts.name))
    unit = stated or (known.unit if bare.empty or known.usual[0] <= bare.median() <= known.usual[1] else "")
    if not unit and known is HARDNESS:
        raise _ask_unit(f"Column '{texts.name}' states no unit.", known)
    if not unit and (own == "").all():
        return _numbers(texts, numbers)
    factors = {name: factor for name, (factor, _) in known.units.items()}
    standard = values * own.mask(own == "", unit).map(factors).astype(float)
    if not chosen:
        _check_size(texts, standard, known, unit, numbers)
    low, high = known.possible
    least = min(known.least, standard.median() / 20)
    faults = {
        f"is not one {known.words} from {low:g} to {high:g} {known.unit}": ~standard.between(low, high),
        "is far below the rest. Write its unit": (own == "") & standard.between(low, least, "neither"),
    }
    notes = [note for fault, rows in faults.items() for note in _unread(texts, rows, fault)]
    if not stated and unit and len(bare):
        notes.append((None, READING, f"Column '{texts.name}' states no unit, and was read as {unit}."))
    standard = standard.mask(pd.DataFrame(faults).any(axis=1))
    unit = unit or known.unit
    return Column(known.convert(standard, known.unit, unit).round(10), notes, known, unit)


def _check_size(
    texts: pd.Series, standard: pd.Series, known: Property, unit: str, numbers: NumberReader
) -> None:
    """Ask about a column whose values do not fit its heading."""
    if standard.isna().all() or known.least / 1.5 <= standard.median() <= known.possible[1]:
        return
    if (
        numbers.decimal is None
        and looks_like_thousands(texts[standard.notna()]).all()
        and known is not HARDNESS
    ):
        raise ask_decimal(texts[standard.notna()].iloc[0], str(texts.name))
    if known is HARDNESS:
        raise _ask_unit(f"The values in column '{texts.name}' do not look like {unit}.", known)


def _ask_unit(cause: str, known: Property) -> AmbiguityError:
    if known is HARDNESS:
        message = f"{cause} Say whether the hardness is in HV, GPa or MPa."
        return AmbiguityError(message, "hardness_unit", CHOICES["hardness_unit"])
    return AmbiguityError(f"{cause} Correct one of them.")


def _numbers(texts: pd.Series, numbers: NumberReader) -> Column:
    """Read a quantity that we do not know, in its heading's unit or its cells' commonest."""
    values = numbers.read(texts)
    own = cell_units(texts)
    if (own != "").any():
        unit = STRESS.unit_in(str(texts.name)) or own[own != ""].mode()[0]
        factors = {other: _factor(other, unit) for other in own.unique()}
        values *= own.map(factors).astype(float)
    return Column(values, _unread(texts, values.isna(), "is not one number in the column's unit"))


def _factor(unit: str, into: str) -> float | None:
    if STRESS.unit_in(unit) and STRESS.unit_in(into):
        return STRESS.convert(1.0, STRESS.unit_in(unit), STRESS.unit_in(into))
    return 1 if unit.lower().replace(" ", "") in ("", into.lower().replace(" ", "")) else None


def _unread(texts: pd.Series, rows: pd.Series, fault: str) -> list[Note]:
    return [
        (row, NOT_READ, f"'{text}' in column '{texts.name}' {fault}.")
        for row, text in texts[rows & ~is_missing(texts)].items()
    ]
