"""
Reruns a table of the manual: `python -m benchmarks.tables frames`. A run that has an archive is
only scored, and a stopped one resumes. With no table named, it rebuilds them from docs/runs/.
"""

import argparse

from benchmarks.tables.experiments import TABLES
from benchmarks.tables.page import DOCS, draw_distances, rebuilt
from benchmarks.tables.runs import rerun

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", nargs="?", choices=TABLES)
parser.add_argument("--only", nargs="+", help="the names of some of its runs")
args = parser.parse_args()
for run in TABLES[args.table].runs if args.table else ():
    if (run.config or run.shipped) and (args.only is None or run.name in args.only):
        rerun(run)
for page in DOCS.glob("*.md"):
    page.write_text(rebuilt(page.read_text(encoding="utf-8")), encoding="utf-8")
# Another matplotlib draws other bytes, so the plot is left alone unless its runs were made again.
if args.table == "transition_variants":
    draw_distances()
