"""What a chart shows, as data. The renderer decides how it is drawn."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Axis:
    title: str
    domain: tuple[float, float] | None = None
    """Marks outside it are clipped."""
    percent: bool = False
    log: bool = False
    ticks: tuple[str, ...] = ()
    """Labels for the positions 0, 1, 2 and so on, where the axis is one of categories."""


@dataclass(frozen=True)
class Series:
    """Series of one name share a colour and a legend entry; a guide is grey; a y of None breaks a line."""

    name: str
    mark: Literal["line", "step", "points", "bars", "guide"]
    x: tuple[float, ...]
    y: tuple[float | None, ...]
    lower: tuple[float | None, ...] = ()
    upper: tuple[float | None, ...] = ()
    """A band around a line, or whiskers on points."""
    labels: tuple[str, ...] = ()
    """What hovering over each point shows. The default is its coordinates."""


@dataclass(frozen=True)
class Panel:
    title: str
    series: tuple[Series, ...]
    x: Axis
    y: Axis


@dataclass(frozen=True)
class Plot:
    """Panels side by side, wrapped into rows, with one legend."""

    panels: tuple[Panel, ...]
    square: bool = True


@dataclass(frozen=True)
class Mark:
    """An estimate with its interval, and the words beside it. Without a value only the words are shown."""

    value: float | None
    lower: float | None
    upper: float | None
    text: str
    count: str = ""
    hollow: bool = False
    """True for an estimate that is too sparse to carry a claim."""


@dataclass(frozen=True)
class ForestRow:
    label: str
    marks: tuple[Mark, ...] = ()
    """One for each column. A row without marks is a heading."""
    summary: bool = False


@dataclass(frozen=True)
class ForestColumn:
    axis: Axis
    reference: float | None = None
    goals: tuple[float, ...] = ()
    count_title: str = ""


@dataclass(frozen=True)
class Forest:
    """One or two columns. `FOREST_ROWS` rows fit a page, and a taller forest is split."""

    columns: tuple[ForestColumn, ...]
    rows: tuple[ForestRow, ...]


FOREST_ROWS = 44


@dataclass(frozen=True)
class Bar:
    label: str
    mark: Mark
    start: float = 0.0
    """The bar runs from here to the mark's value, so that bars can make a waterfall."""
    group: str = ""
    """Bars of one label stand side by side, coloured by group."""


@dataclass(frozen=True)
class Bars:
    axis: Axis
    bars: tuple[Bar, ...]
    guides: tuple[float, ...] = ()


@dataclass(frozen=True)
class HeatMap:
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: tuple[tuple[float | None, ...], ...]
    texts: tuple[tuple[str, ...], ...]
    diverging: bool = False


@dataclass(frozen=True)
class FlowStage:
    """A box, and the box of exclusions beside the arrow that leads to it."""

    text: str
    excluded: tuple[str, ...] = ()


@dataclass(frozen=True)
class Flow:
    stages: tuple[FlowStage, ...]


Chart = Plot | Forest | Bars | HeatMap | Flow
