"""A study's curves: medians, with the range over seeds as a band."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter, PercentFormatter, ScalarFormatter

from ahirl.studies.metrics import SHARES, TITLES
from ahirl.studies.tables import Table

Panel = tuple[str, str]  # the metric along x, and the one along y

PANEL_SIZE = (3.6, 2.9)  # inches: on a phone, its text is as large as the page's
_DASHES = (":", "--", "-.")


def styles(table: Table) -> dict[str, dict[str, Any]]:
    """Return each method's line. Those that need no clicks are grey and broken."""
    taught = list(filter(table.is_taught, table.curves))
    untaught = [name for name in table.curves if name not in taught]
    lines = {name: {"color": f"C{n}", "linestyle": "-"} for n, name in enumerate(taught)}
    return lines | {
        name: {"color": "0.3", "linestyle": _DASHES[n % len(_DASHES)]}
        for n, name in enumerate(untaught)
    }


def panels_of(table: Table, panels: Sequence[Panel]) -> list[Panel]:
    """Return the panels for which some method has both metrics."""
    taught = [each for name, each in table.curves.items() if table.is_taught(name)]
    return [panel for panel in panels if any(each.metrics.keys() >= {*panel} for each in taught)]


def one_panel(table: Table, panel: Panel) -> Figure:
    """Draw a panel with its own key, so that the page can put it anywhere."""
    width, height = PANEL_SIZE
    figure = Figure((width, height + 0.19 * (len(table.curves) + 1) / 2), layout="constrained")
    axes = figure.subplots()
    _draw(axes, table, *panel)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=8.5)
    return figure


def overview(tables: Sequence[Table], panels: Sequence[Panel]) -> Figure:
    """Draw a row of panels for each table."""
    figure = Figure((4.4 * len(panels), 4.2 * len(tables)), layout="constrained")
    for table, row in zip(tables, figure.subfigures(len(tables), squeeze=False)[:, 0], strict=True):
        drawn = panels_of(table, panels)
        for axes, panel in zip(row.subplots(1, len(drawn), squeeze=False)[0], drawn, strict=True):
            _draw(axes, table, *panel)
        row.suptitle(table.title, parse_math=False)
        lines = row.axes[0].get_legend_handles_labels()
        row.legend(*lines, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _draw(axes: Axes, table: Table, x: str, y: str) -> None:
    marks: list[float] = []
    for name, style in styles(table).items():
        each, label = table.curves[name], name.replace("$", r"\$")
        if y in each.metrics and not table.is_taught(name):
            axes.axhline(each.median(y)[-1], linewidth=1, label=label, **style)
        elif x in each.metrics and y in each.metrics:
            along, values = each.median(x), each.metrics[y]
            axes.plot(along, each.median(y), marker="o", markersize=4, label=label, **style)
            low, high = values.min(axis=0), values.max(axis=0)
            axes.fill_between(along, low, high, color=style["color"], alpha=0.1, linewidth=0)
            marks += along.tolist()
    axes.set(xlabel=TITLES[x], ylabel=TITLES[y])
    axes.grid(alpha=0.3)
    if x == "steps":
        axes.xaxis.set_major_formatter(EngFormatter())
    elif max(marks) > 20 * min(marks) > 0:  # the early marks would crowd together
        axes.set_xscale("log")
        axes.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    if y in SHARES:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    if y == "excess_cost" and axes.get_ylim()[0] < 0.5:  # a few early seeds would flatten the rest
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.0), bottom=max(axes.get_ylim()[0], -0.3))
