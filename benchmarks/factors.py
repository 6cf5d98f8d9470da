"""
How much a trained CRF's roles sway one another: `python -m benchmarks.factors ARCHIVE`. It labels
dev as trained, and again with each factor's product over the other roles set to 1.
"""

from unittest.mock import patch

import torch
from more_itertools import flatten

from benchmarks.accuracy import f1_of, parser_and_gold
from benchmarks.common import report


def main() -> None:
    parser, gold = parser_and_gold(__doc__)
    inputs = [[one] for one in gold]
    as_trained = list(parser.label_documents(inputs))
    report("As trained", f1_of(as_trained, gold), "F1")
    for factor in ("full_factor", "coverage_factor"):
        with patch(f"fsrl_plugins.modules.crf.{factor}.product_of_others", torch.ones_like):
            alone = list(parser.label_documents(inputs))
        report(f"With no other roles in the {factor}", f1_of(alone, gold), "F1")
        report("Arguments that this changes", 100 - f1_of(alone, [*flatten(as_trained)]), "%")


if __name__ == "__main__":
    main()
