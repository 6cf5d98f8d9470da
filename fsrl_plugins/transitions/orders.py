"""The orders in which a predicate visits the other words."""

from enum import StrEnum


class Order(StrEnum):
    CLOSE_FIRST = "close_first"
    LEFT_TO_RIGHT = "left_to_right"
    RIGHT_TO_LEFT = "right_to_left"


def visit_order(predicate: int, length: int, order: Order) -> list[int]:
    """What a `State` does one step at a time, all at once."""
    others = [word for word in range(length) if word != predicate]
    if order is Order.CLOSE_FIRST:
        return sorted(others, key=lambda word: abs(word - predicate))
    return others if order is Order.LEFT_TO_RIGHT else others[::-1]
