class InputError(ValueError):
    """Something the user gave us is wrong. The message is one line: the place, then the cause."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(f"{place}: {cause}" if place else cause)
