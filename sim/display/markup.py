"""HTML is built as a tree and never by joining strings, so text from a scenario cannot become markup."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias
from xml.etree.ElementTree import Element, tostring

from uberbot.sim.display.wording import shortened

Content: TypeAlias = Element | str
ROWS_SHOWN_MAX = 60
_CELL_CHARS_MAX = 500


def element(tag: str, *children: Content, **attributes: str) -> Element:
    built = Element(tag, {name.rstrip("_").replace("_", "-"): value for name, value in attributes.items()})
    for child in children:
        if isinstance(child, Element):
            built.append(child)
        elif len(built):
            built[-1].tail = (built[-1].tail or "") + child
        else:
            built.text = (built.text or "") + child
    return built


def html(*children: Content) -> str:
    # Without these classes Jupyter would typeset whatever stands between two dollar signs.
    return tostring(element("div", *children, class_="tex2jax_ignore mathjax_ignore"), "unicode", method="html")


def heading(title: str, *notes: str) -> Element:
    return element("p", element("strong", title), *(f" · {note}" for note in notes))


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    rows_max: int = ROWS_SHOWN_MAX

    def element(self) -> Element:
        def row(tag: str, cells: Sequence[str]) -> Element:
            return element("tr", *(element(tag, cell, style="text-align: left") for cell in cells))

        body = element("tbody", *(row("td", cells) for cells in self._shown()))
        return element("table", element("thead", row("th", self.columns)), body)

    def _shown(self) -> list[list[str]]:
        rows = [[shortened(cell, _CELL_CHARS_MAX) for cell in row] for row in self.rows[: self.rows_max]]
        if hidden := len(self.rows) - len(rows):
            rows.append([*[""] * (len(self.columns) - 1), f"and {hidden:,} more"])
        return rows

    def _repr_html_(self) -> str:
        return html(self.element())

    def __repr__(self) -> str:
        rows = [[shortened(column, _CELL_CHARS_MAX) for column in self.columns], *self._shown()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
