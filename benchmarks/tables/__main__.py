"""
Reruns a table of docs/results.md: `python -m benchmarks.tables frames`. A run that has an archive
is only scored, and a stopped one resumes. With no table named, it rebuilds them from docs/runs/.
"""

import argparse

from benchmarks.tables.experiments import TABLES
from benchmarks.tables.page import PAGE, draw_distances, rebuilt
from benchmarks.tables.runs import rerun

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("table", nargs="?", choices=TABLES)
parser.add_argument("--only", nargs="+", help="the names of some of its runs")
args = parser.parse_args()
for run in TABLES[args.table].runs if args.table else ():
    if args.only is None or run.name in args.only:
        rerun(run)
PAGE.write_text(rebuilt(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
draw_distances()
