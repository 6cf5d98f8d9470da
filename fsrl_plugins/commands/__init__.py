"""Subcommands of `allennlp`. Those that it already has are registered over its own."""

from fsrl_plugins.commands.train import Train

__all__ = ["Train"]
