"""The transition system of Fei et al. (2021), apart from any network."""

from fsrl_plugins.transitions.oracle import oracle, replay
from fsrl_plugins.transitions.orders import Order, visit_order
from fsrl_plugins.transitions.state import Action, State, Step

__all__ = ["Action", "Order", "State", "Step", "oracle", "replay", "visit_order"]
