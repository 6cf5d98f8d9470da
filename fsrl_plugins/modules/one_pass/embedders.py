"""Vectors for the frames and roles of a lexicon, those that training never shows included."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Optional

import numpy
import torch
from torch import Tensor, nn

from fsrl_plugins.lexicon import FrameEntry, Lexicon
from fsrl_plugins.modules.hardware import full_precision
from fsrl_plugins.modules.one_pass.text_vectors import TEXT_DIM
from fsrl_plugins.modules.transfers import send
from fsrl_plugins.ragged import lengths_of, spread, starts_of

_MOST_FEATURES = 16

# For each table, the features of each of its things, or the name of each of its learnt rows.
Features = dict[str, list[list[str]]]
Rows = Mapping[str, Sequence[str]]


class Described(nn.Module):
    """
    Things that each have some fixed texts, and some features whose vectors are learnt. `rows`
    names the feature of each learnt vector. Outside training, all vectors are computed once.
    """

    features: Tensor

    def __init__(
        self, features: list[list[str]], rows: Sequence[str], texts: int, dim: int
    ) -> None:
        super().__init__()
        ids = {name: row for row, name in enumerate(rows, start=1)}
        kept = [own[:_MOST_FEATURES] for own in features]
        padded = numpy.zeros((len(features), _MOST_FEATURES), numpy.int64)
        padded[spread(lengths_of(kept))] = [ids.get(name, 0) for own in kept for name in own]
        self.register_buffer("features", torch.from_numpy(padded), persistent=False)
        self.text_vectors = nn.Parameter(torch.zeros(len(features), texts * TEXT_DIM), False)
        # A feature that training never shows then adds nothing.
        self.learnt = nn.EmbeddingBag.from_pretrained(
            torch.zeros(1 + len(rows), dim), freeze=False, mode="sum", padding_idx=0
        )
        self.text = nn.Linear(texts * TEXT_DIM, dim)
        self.norm = nn.LayerNorm(dim)
        self._table: Optional[Tensor] = None
        self.register_load_state_dict_post_hook(Described._forget)

    def forward(self, ids: Optional[numpy.ndarray] = None) -> Tensor:
        """The vectors of some things, or of all."""
        which = slice(None) if ids is None else send(ids, self.features.device)
        if self.training:
            return self._embed(which)
        if self._table is None or self._table.device != self.features.device:
            with torch.inference_mode(False), torch.no_grad(), full_precision(self.features.device):
                self._table = self._embed(slice(None))
        return self._table if isinstance(which, slice) else self._table.index_select(0, which)

    def train(self, mode: bool = True) -> "Described":
        if mode:
            self._forget()
        return super().train(mode)

    def _embed(self, ids: Tensor | slice) -> Tensor:
        return self.norm(self.text(self.text_vectors[ids]) + 2 * self.learnt(self.features[ids]))

    def _forget(self, *_: Any) -> None:
        self._table = None


def rows_for(features: Features) -> Rows:
    return {
        table: list(dict.fromkeys(name for own in things for name in own[:_MOST_FEATURES]))
        for table, things in features.items()
    }


class FrameEmbedder(nn.Module):
    """
    A role shares learnt vectors with the roles that it inherits from and with all of the same
    name. A frame shares them with its ancestors.
    """

    def __init__(self, lexicon: Lexicon, features: Features, rows: Rows, dim: int) -> None:
        super().__init__()
        self.frames = Described(features["frames"], rows["frames"], texts=3, dim=dim)
        self.roles = Described(features["roles"], rows["roles"], texts=2, dim=dim)
        self.role_counts = lengths_of(entry.roles for entry in lexicon.values())
        self.first_roles = starts_of(self.role_counts)

    @staticmethod
    def things(lexicon: Lexicon) -> dict[str, list[Hashable]]:
        """For each table, what each of its rows stands for."""
        roles: list[Hashable] = [(name, role) for name in lexicon for role in lexicon[name].roles]
        return {"frames": list(lexicon), "roles": roles}

    @staticmethod
    def features(lexicon: Lexicon) -> Features:
        frames, roles = [], []
        for entry in lexicon.values():
            family = {entry.name: None}
            for place, (role, core_type) in enumerate(entry.roles.items()):
                line = lexicon.ancestors(entry.name, role)
                family |= {frame: None for frame, _ in line}
                own = [f"name {role}", f"type {core_type}", f"place {core_type} {min(place, 3)}"]
                roles.append(own + [f"role {frame} {name}" for frame, name in line])
            frames.append([f"frame {name}" for name in family])
        return {"frames": frames, "roles": roles}

    @staticmethod
    def texts(lexicon: Lexicon) -> dict[str, list[list[str]]]:
        """For each table, a column of each kind of text."""
        entries = list(lexicon.values())
        roles = [(entry, role) for entry in entries for role in entry.roles]
        return {
            "frames": [list(lexicon), list(map(_lemmas, entries)), list(map(_definition, entries))],
            "roles": [
                [role for _, role in roles],
                [entry.role_definitions.get(role, role) for entry, role in roles],
            ],
        }


class RoleSetEmbedder(nn.Module):
    """
    A role set shares learnt vectors with those that have the same roles, function tags or sense
    number. One more, after those of the lexicon, stands for all that it lacks.
    """

    def __init__(self, features: Features, rows: Rows, dim: int) -> None:
        super().__init__()
        self.role_sets = Described(features["role_sets"], rows["role_sets"], texts=1, dim=dim)

    @staticmethod
    def things(lexicon: Lexicon) -> dict[str, list[Hashable]]:
        return {"role_sets": [*lexicon, None]}

    @staticmethod
    def features(lexicon: Lexicon) -> Features:
        listed = [
            [
                f"role set {name}",
                f"sense {name.rpartition('.')[2]}",
                *(f"role {role}" for role in entry.roles),
                *(f"role {role} {tag}" for role, tag in entry.role_functions.items()),
            ]
            for name, entry in lexicon.items()
        ]
        return {"role_sets": [*listed, ["unlisted"]]}

    @staticmethod
    def texts(lexicon: Lexicon) -> dict[str, list[list[str]]]:
        listed = [
            " ".join([_lemmas(entry), _definition(entry), *entry.role_definitions.values()])
            for entry in lexicon.values()
        ]
        return {"role_sets": [[*listed, "do"]]}


def _lemmas(entry: FrameEntry) -> str:
    return " ".join(re.sub(r"\.\w+$", "", unit) for unit in entry.lexical_units) or entry.name


def _definition(entry: FrameEntry) -> str:
    return " ".join(phrase.text for phrase in entry.definition)
