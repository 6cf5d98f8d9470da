"""Annotations to scores."""

from fsrl_plugins.metrics.exact_match import ExactMatchF1

__all__ = ["ExactMatchF1"]
