"""The page that shows and corrects a file. It holds its data and scripts, and loads nothing."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import Any, Optional

from markupsafe import Markup

from fsrl_plugins.annotations import Task
from fsrl_plugins.lexicon import Lexicon
from fsrl_plugins.propbank_roles import LABELS
from fsrl_plugins.views.cards import Card, by_sentence
from fsrl_plugins.views.choices import choices
from fsrl_plugins.views.html import hue, templates
from fsrl_plugins.views.page_records import page_record

# In the order that they run. Each sees the names of the others.
_SCRIPTS = (
    *("elements", "corpus", "lexicon", "corrections", "edits", "records"),
    *("hints", "rows", "picker", "selection", "editor", "list", "saving", "keys"),
)


def page(
    cards: Sequence[Card],
    name: str,
    task: Task,
    arcs: bool,
    lexicons: Mapping[Task, Lexicon],
    frame: Optional[str] = None,
    role: Optional[str] = None,
) -> Iterator[str]:
    """
    `task` is that of the frames that name none. `frame` and `role` only set the page's filters:
    it has every card, or saving would lose the others.
    """
    records = _json([page_record(card) for card in cards])
    rows = [row for card in cards for row in card.rows]
    has_gold = any(row.side for row in rows)
    offered = {} if arcs else choices(lexicons, [card.passage for card in cards], task)
    roles = {argument.role for row in rows for argument, _ in row.arguments}
    roles |= {
        role for own in offered for entry in lexicons.get(own, {}).values() for role in entry.roles
    }
    settings = {
        "name": name,
        "digest": hashlib.sha256(records.encode(errors="surrogatepass")).hexdigest()[:32],
        "task": task,
        "canEdit": bool(offered) and not has_gold,
        "hasGold": has_gold,
        "frame": frame,
        "role": role,
        "hues": [(each, hue(each)) for each in sorted({*roles, *LABELS})],
        "lexicons": offered,
    }
    folder = files(__package__) / "scripts"
    return (
        templates()
        .get_template("page.html")
        .generate(
            name=name,
            drawn=[each for card in cards for each in by_sentence(card)] if arcs else [],
            records=records,
            settings=_json(settings),
            scripts=[Markup((folder / f"{each}.js").read_text("utf-8")) for each in _SCRIPTS],
        )
    )


def _json(value: Any) -> Markup:
    """With no "<" in it, nothing can end the element that it stands in."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))
