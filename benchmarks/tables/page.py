"""Builds the tables and the plot of the manual from the recorded runs."""

import re
from itertools import groupby
from statistics import mean, stdev

from matplotlib.figure import Figure
from scipy import stats

from benchmarks.common import ROOT
from benchmarks.tables.experiments import HIGH_ORDER, TABLES, Run, Table
from benchmarks.tables.runs import scores_of
from fsrl_plugins.metrics.significance import almost_stochastic_dominance

DOCS = ROOT / "docs"
_PLOTTED = {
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
    labels = {run.name: run.label for run in TABLES["transition_variants"].runs}
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, style in _PLOTTED.items():
        scores = scores_of(name, "test")["f1_by_distance"]
        # At distance 0 a predicate is its own argument, which no transition decides.
        points = {distance: 100 * f1 for distance, f1 in scores.items() if distance != "0"}
        axes.plot(list(points), list(points.values()), style, label=labels[name], markersize=5)
    axes.set(xlabel="Words from predicate to argument", ylabel="Argument F1")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(DOCS / "distance.png", metadata={"Software": None})


def _markdown(table: Table) -> str:
    rows = [["Model", "Set", *table.columns.values()], ["---"] * (2 + len(table.columns))]
    groups = [list(runs) for _, runs in groupby(table.runs, key=lambda run: run.label)]
    for runs in groups:
        for index, split in enumerate(runs[0].data or ()):
            scores = _scores(runs, split)
            if len(runs) > 1 and runs is not groups[0]:
                scores |= _tests(scores["f1"], _scores(groups[0], split)["f1"])
            cells = (_cell(key, scores[key]) if key in scores else "" for key in table.columns)
            rows.append(["" if index else runs[0].label, split, *cells])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _scores(runs: list[Run], split: str) -> dict[str, list[float]]:
    records = [scores_of(run.name, split) for run in runs]
    return {key: [record[key] for record in records] for key in records[0]}


def _tests(own: list[float], baseline: list[float]) -> dict[str, list[float]]:
    return {
        "p_value": [stats.ttest_ind(own, baseline, equal_var=False).pvalue],
        "epsilon": [almost_stochastic_dominance(own, baseline, 9999, confidence=0.95, seed=0)],
    }


def _cell(key: str, values: list[float]) -> str:
    value = mean(values)
    if key == "p_value":
        return "<0.001" if value < 0.001 else f"{value:.2g}"
    if key == "epsilon":
        return f"{value:.2f}"
    if key.endswith("violations"):
        return f"{value:.0f}"
    return f"{100 * value:.1f}" + (f" ± {100 * stdev(values):.1f}" if len(values) > 1 else "")
