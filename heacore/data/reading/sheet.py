"""A table as text, before anything in it is interpreted."""

import re
from dataclasses import dataclass, field

import pandas as pd

from heacore.chemistry.alloys import Alloys
from heacore.data.reading.headings import bases_in, basis_hints, is_basis

Note = tuple[int | None, str, str]  # Spreadsheet row, kind, text.
READING, NOT_READ = "reading", "not read"  # Kinds of note: an assumption, and a cell that was left out.


@dataclass(frozen=True)
class Sheet:
    """Text cells under named columns, indexed by the spreadsheet's own row numbers.

    Attributes:
        titles: Text outside the table, which may hint at a basis but never decides it.
        faults: Rows that cannot be alloys, and why.
    """

    cells: pd.DataFrame
    titles: list[str] = field(default_factory=list)
    faults: dict[int, str] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    @property
    def hints(self) -> dict[str, str]:
        """Each basis that a title or a comment hints at, with that text."""
        comments = self.cells.filter(regex="(?i)note|comment|remark").head(2000)
        texts = [*self.titles, *pd.unique(comments.to_numpy().ravel())]
        return {basis: text[:80] for text in texts for basis in basis_hints(text)}

    @property
    def basis_column(self) -> pd.Series | None:
        """The column that states each row's basis, if there is one."""
        for name, cells in self.cells.items():
            texts = set(cells.head(200)) - {""}
            stating = sum(map(is_basis, texts))
            if stating and (2 * stating > len(texts) or re.search("(?i)unit|basis", name)):
                return cells
        return None

    def row_bases(self) -> tuple[pd.Series, dict[int, str]]:
        """Return each row's own basis, or an empty text; and the rows that state one unclearly."""
        cells = self.basis_column
        if cells is None:
            return pd.Series("", self.cells.index), {}
        bases = cells.map({text: "/".join(bases_in(text)) for text in cells.unique()})
        unclear = cells[(cells != "") & ~bases.isin(["at%", "wt%", "ratio"])]
        return bases, {row: f"'{text}' is not at%, wt% or a ratio." for row, text in unclear.items()}


@dataclass
class Compositions:
    """Formulas and alloys of the good rows; text and a reason for the others; each column's role."""

    formulas: pd.Series
    alloys: Alloys
    rejected: dict[int, tuple[str, str]]
    roles: dict[str, str]
    notes: list[Note]

    def at(self, rows: pd.Index) -> Alloys:
        return self.alloys[self.formulas.index.get_indexer(rows)]
