"""What a chart shows, as data. The renderer decides how it is drawn."""

from dataclasses import dataclass, field
from typing import Literal

from reportgen.results import Key


@dataclass(frozen=True)
class Axis:
    title: str
    domain: tuple[float, float] | None = None
    """Marks outside it are clipped."""
    percent: bool = False
    log: bool = False
    doubling: bool = False
    """True for a logarithmic axis with its ticks at the powers of two."""
    ticks: tuple[str, ...] = ()
    """Labels for the positions 0, 1, 2 and so on, where the axis is one of categories."""
    mirrored: bool = False
    """True if what hangs below zero is a second positive quantity, so that labels have no sign."""
    whole: bool = False
    """True if only whole numbers occur."""
    difference: bool = False
    """True for differences. Those of percentages are in points, and take no per cent sign."""


@dataclass(frozen=True)
class Series:
    """Series of one name share a colour and a legend entry; a guide is grey; a y of None breaks a line.

    A region is the shaded inside of a closed line, such as an ellipse.
    """

    name: str
    mark: Literal["line", "step", "points", "bars", "region", "guide"]
    x: tuple[float, ...]
    y: tuple[float | None, ...]
    lower: tuple[float | None, ...] = ()
    upper: tuple[float | None, ...] = ()
    """A band around a line, or whiskers on points."""
    labels: tuple[str, ...] = ()
    """What hovering over each point shows. The default is its coordinates."""
    ends: tuple[float, ...] = ()
    """Each bar runs from its x to here."""
    note: str = ""
    """A line in the panel's lower right corner, in the series' colour."""


@dataclass(frozen=True)
class Strip:
    """A low panel beneath another, on the same horizontal axis."""

    series: tuple[Series, ...]
    y: Axis


@dataclass(frozen=True)
class Counts:
    """Rows of numbers beneath a panel's horizontal axis, each under the name of its series."""

    title: str
    x: tuple[float, ...]
    rows: tuple[tuple[str, tuple[str, ...]], ...]


@dataclass(frozen=True)
class Panel:
    title: str
    series: tuple[Series, ...]
    x: Axis
    y: Axis
    beneath: Strip | Counts | None = None


@dataclass(frozen=True)
class Plot:
    """Panels side by side, wrapped into rows, with one legend. Many panels are drawn small."""

    panels: tuple[Panel, ...]
    square: bool = True
    columns: int | None = None
    """Panels in a row, where rows have a meaning. A narrow screen has fewer."""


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
    shows: frozenset[Key] = field(default=frozenset(), compare=False)
    """The estimates behind it, so that a finding can point to the figure."""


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
    least_reach: float = 0.0
    """No smaller value gets the strongest shade, so that trifles stay pale."""


@dataclass(frozen=True)
class FlowStage:
    """A box, and the box of exclusions beside the arrow that leads to it."""

    text: str
    excluded: tuple[str, ...] = ()


@dataclass(frozen=True)
class FlowBranch:
    """One of the results that the last stage divides into, and the box beneath it."""

    text: str
    outcomes: tuple[str, ...]


@dataclass(frozen=True)
class FlowArm:
    title: str
    stages: tuple[FlowStage, ...]
    branches: tuple[FlowBranch, ...] = ()


@dataclass(frozen=True)
class Flow:
    """Arms side by side, one a cohort."""

    arms: tuple[FlowArm, ...]


@dataclass(frozen=True)
class Goal:
    """An estimate against the range that would satisfy its goal. Goals with equal axes share a scale."""

    label: str
    mark: Mark
    axis: Axis
    at_least: float | None
    at_most: float | None
    limit_texts: tuple[str, str]
    verdict: str
    tone: Literal["good", "bad", "unsure", "neutral"]
    detail: str = ""
    """A quieter line under the label."""
    terms: str = ""
    """For whom the verdict holds."""
    within: bool = False
    """True for one of the places of the goal above."""


@dataclass(frozen=True)
class Goals:
    rows: tuple[Goal, ...]
    result_title: str


@dataclass(frozen=True)
class Picture:
    """The authors' own image."""

    url: str
    """A data: URL."""


Chart = Picture | Plot | Forest | Bars | HeatMap | Flow | Goals
