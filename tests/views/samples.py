"""Records for the tests of the page."""


def frame(text, name, target, score=None, **roles):
    """Each role is its text, or its text and score."""

    def span(part, score=None):
        start = text.index(part)
        found = {"start": start, "end": start + len(part), "text": part}
        return found if score is None else found | {"score": score}

    arguments = [
        {"role": role, **span(*((part,) if isinstance(part, str) else part))}
        for role, part in roles.items()
    ]
    labels = {"frame": name, "target": span(target), "arguments": arguments}
    return labels if score is None else labels | {"score": score}


_TEXT = "🙂 Mara may not sell the boat. Ivo 🚤 gave\nit up.\n\nAda ate rice."
DOCUMENT = {
    # Too long for a JavaScript number.
    "id": 12345678901234567891,
    "text": _TEXT,
    "frames": [
        frame(_TEXT, "Commerce_sell", "sell", 0.9, Seller=("Mara", 0.8), Goods=("the boat", 0.95))
        | {"negated": True, "modal": "may", "lemma": "sell"},
        frame(_TEXT, "Ingestion", "ate", 0.7, Ingestor=("Ada", 0.99)),
    ],
}
_SALE = "Mara sold the boat to Ivo"
SALE = {
    "sentence": _SALE,
    "frames": [frame(_SALE, "Commerce_sell", "sold", Seller="Mara", Goods="the boat")],
}
