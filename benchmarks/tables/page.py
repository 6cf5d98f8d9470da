"""Builds the tables and the plot of docs/results.md from the recorded runs."""

import re

from matplotlib.figure import Figure

from benchmarks.common import ROOT
from benchmarks.tables.experiments import HIGH_ORDER, TABLES, Table
from benchmarks.tables.runs import record_of

PAGE = ROOT / "docs/results.md"
_PLOTTED = {
    "transition_bert": "D-",
    HIGH_ORDER: "o-",
    "transition_vanilla": "s--",
    "transition_left_to_right": ">:",
    "transition_right_to_left": "<:",
    "transition_no_trees": "x-",
}


def rebuilt(page: str) -> str:
    return re.sub(
        r"(<!-- table: (\w+) -->\n)(\|.*\n)*", lambda m: m[1] + _markdown(TABLES[m[2]]), page
    )


def draw_distances() -> None:
    labels = {run.name: run.label for run in TABLES["transition"].runs}
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, style in _PLOTTED.items():
        scores = record_of(name)["test"]["f1_by_distance"]
        # At distance 0 a predicate is its own argument, which no transition decides.
        points = {distance: 100 * f1 for distance, f1 in scores.items() if distance != "0"}
        axes.plot(list(points), list(points.values()), style, label=labels[name], markersize=5)
    axes.set(xlabel="Words from predicate to argument", ylabel="Argument F1")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(PAGE.with_name("distance.png"), metadata={"Software": None})


def _markdown(table: Table) -> str:
    rows = [["Model", "Set", *table.columns.values()], ["---"] * (2 + len(table.columns))]
    for run in table.runs:
        for index, split in enumerate(run.data or ()):
            scores = record_of(run.name)[split]
            cells = (_cell(key, scores[key]) if key in scores else "" for key in table.columns)
            rows.append(["" if index else run.label, split, *cells])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _cell(key: str, value: float) -> str:
    if key == "p_value":
        return "<0.001" if value < 0.001 else f"{value:.2g}"
    return f"{value:.0f}" if key.endswith("violations") else f"{100 * value:.1f}"
