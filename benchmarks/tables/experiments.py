"""What each table runs and shows."""

import os
from typing import Any, NamedTuple, Optional

DATA = os.environ.get("FSRL_DATA") or "data"


class Run(NamedTuple):
    name: str
    # One with no config, unless it is `shipped`, is only read from its record.
    config: str
    # One with no label or data is only a step to a later one.
    label: str = ""
    data: Optional[dict[str, str]] = None
    overrides: Optional[dict[str, Any]] = None
    train_on: str = ""
    shrunk: bool = False
    # An earlier run whose model this one scores, with `overrides`, and trains none.
    model_of: str = ""
    # An earlier run, or this one, to test the difference in F1 against.
    baseline: str = ""
    # The name of a model that ships, which this run only scores.
    shipped: str = ""


class Table(NamedTuple):
    columns: dict[str, str]
    # Neighbours with one label are seeds. They share a row, which is tested against the first.
    runs: list[Run]


def _splits(path: str) -> dict[str, str]:
    return {split: path.replace("{split}", split) for split in ("dev", "test")}


FRAMENET = _splits("framenet_v17#{split}")
ENGLISH = _splits(DATA + "/up-1.0/UP_English-EWT/en_ewt-up-{split}.conllu")
SEQUOIA = _splits(
    DATA + "/up-2.0/UP_French-Sequoia/fr_sequoia-up-{split}.conllup#"
    f"{DATA}/up-2.0/UD_French-Sequoia-r2.9/fr_sequoia-ud-{{split}}.conllu"
)
EWT = _splits(DATA + "/propbank/ewt.{split}.gold_conll")
HIGH_ORDER = "transition_high_order"
SEEDS = ("random_seed", "numpy_seed", "pytorch_seed")
FAST_GATES = {
    "trainer.optimizer.parameter_groups": [
        [["transformer[.]"], {"lr": 3e-4}],
        [["gates"], {"lr": 0.05}],
    ]
}
# The term starts at zero, so freezing it removes it.
NO_ONCE_TERM = {
    "trainer.no_grad": [
        "transformer.model.embeddings",
        "encoder.layer.[0-3][.]",
        "coverage_factor.once",
    ]
}
ROLES = {"weighted_f1": "Weighted F1", "f1": "F1"}
FRAME_STEPS = {
    **ROLES,
    "target_f1": "Target F1",
    "frame_accuracy": "Frame accuracy",
    "given_targets_f1": "F1, given targets",
    "end_to_end_f1": "F1, end to end",
}
PROPOSITIONS = {"f1": "Argument F1", "predicate_f1": "Predicate F1", "sense_f1": "Sense F1"}


def _english(name: str, label: str, config: str = "") -> Run:
    config = config or f"transition/transition_upb_{name}"
    overrides = {"trainer.num_epochs": 3}
    return Run(f"transition_{name}", config, label, ENGLISH, overrides, baseline=HIGH_ORDER)


def _rescored(name: str, label: str, overrides: dict[str, Any]) -> Run:
    return _english(name, label)._replace(overrides=overrides, model_of=HIGH_ORDER)


def _language(code: str, label: str, stem: str, epochs: int, split: str = "dev") -> Run:
    """Trains on the one small file that is not the test set, for about 250,000 words in all."""
    return Run(
        f"transition_{code}",
        f"transition/transition_upb_{code}",
        label,
        {"test": f"{DATA}/up-1.0/{stem}-up-test.conllu"},
        {"trainer.num_epochs": epochs},
        train_on=f"{DATA}/up-1.0/{stem}-up-{split}.conllu",
    )


def _small(name: str, label: str, settings: dict[str, Any], seeds: int = 1) -> list[Run]:
    """Scores the last epoch, so that dev chooses among the settings and nothing else."""
    return [
        Run(
            f"small_{name}_{seed}",
            "frame_parser/small",
            label,
            FRAMENET,
            {"validation_data_path": None, **settings, **dict.fromkeys(SEEDS, seed)},
        )
        for seed in range(1, seeds + 1)
    ]


def _trial(name: str, label: str, settings: dict[str, Any]) -> Run:
    return _small(name, label, settings)[0]._replace(data={"dev": FRAMENET["dev"]})


def _crf(**settings: Any) -> dict[str, Any]:
    base = {"rank": 64, "iterations": 3, "temperature": 1, "step_size": 1, "coverage": False}
    return {f"model.frames.crf.{key}": value for key, value in (base | settings).items()}


TABLES = {
    "order": Table(
        {**ROLES, "p_value": "p", "epsilon": "ε"},
        [
            *_small("first_order", "First order", _crf(iterations=0), seeds=4),
            *_small("arbitrary_order", "Arbitrary order", _crf(), seeds=4),
            *_small("coverage", "Arbitrary order and coverage", _crf(coverage=True), seeds=4),
        ],
    ),
    "tuning": Table(
        ROLES,
        [
            _trial("rank_512", "R = 512", _crf(rank=512)),
            _trial("one_iteration", "T = 1", _crf(iterations=1)),
            _trial("cold", "τ = 0.5", _crf(temperature=0.5)),
            _trial("half_steps", "α = 0.5", _crf(step_size=0.5)),
            _trial("fast_gates", "Gates that learn 25 times as fast", _crf() | FAST_GATES),
            _trial("coverage_alone", "Coverage, with no full factor", _crf(rank=0, coverage=True)),
            _trial(
                "word_scores",
                "Its `each` term alone, which joins no roles",
                _crf(rank=0, iterations=1, coverage=True) | NO_ONCE_TERM,
            ),
        ],
    ),
    "ablations": Table(
        ROLES,
        [
            *_small("no_mlps", "No MLPs", _crf(iterations=0, mlps=False)),
            *_small(
                "no_clipping", "No clipping", _crf(iterations=0) | {"trainer.grad_norm": False}
            ),
            *_small("no_zero_null", "A learnt null score", _crf(iterations=0, zero_null=False)),
            *_small("pointers", "Pointers", _crf(iterations=0, pointers=True)),
        ],
    ),
    "propbank": Table(
        {
            "span_f1": "Span F1",
            "given_targets_span_f1": "Span F1, own senses",
            "predicate_f1": "Predicate F1",
            "sense_f1": "Sense F1",
            "end_to_end_f1": "F1, end to end",
        },
        [Run("shipped_propbank", "", "`propbank-en`", EWT, shipped="propbank-en")],
    ),
    "propbank_distilled": Table(
        {
            "f1": "Role F1",
            "target_f1": "Predicate F1",
            "frame_accuracy": "Sense accuracy",
            "end_to_end_f1": "F1, end to end",
        },
        [
            Run("propbank_teacher", "", "The teacher: roberta-large", EWT),
            Run("propbank_student", "", "A student: MiniLM", EWT),
        ],
    ),
    "frames": Table(
        FRAME_STEPS, [Run("shipped_frames", "", "`frames-en`", FRAMENET, shipped="frames-en")]
    ),
    "frames_distilled": Table(
        FRAME_STEPS,
        [
            Run("frames_teacher", "", "The teacher: roberta-large", FRAMENET),
            Run("frames_student", "", "The student: MiniLM", FRAMENET),
            Run("frames_student_finetuned", "", "The same, then gold labels alone", FRAMENET),
        ],
    ),
    "cpu_student": Table(
        FRAME_STEPS,
        [
            Run("cpu_student", "", "The teacher's labels and gold", FRAMENET),
            Run("cpu_student_gold_alone", "", "Gold alone", FRAMENET),
        ],
    ),
    "encoders": Table(
        FRAME_STEPS,
        [
            Run("frames_en_pretrain", "frame_parser/frames_en_pretrain"),
            Run(
                "frames_en",
                "frame_parser/frames_en",
                "MiniLM, with exemplars",
                FRAMENET,
                shrunk=True,
            ),
            Run("frame_parser_fn17", "frame_parser_fn17", "bert-base", FRAMENET),
            Run("best_pretrain", "frame_parser/best_pretrain"),
            Run("best", "frame_parser/best", "roberta-base, with exemplars", FRAMENET),
        ],
    ),
    "crf": Table(
        {"precision": "Precision", "recall": "Recall", **ROLES},
        [
            Run("crf_first_order", "crf/crf_fn17_gpu_first_order", "First order", FRAMENET),
            Run("crf_arbitrary_order", "crf/crf_fn17_gpu", "Arbitrary order", FRAMENET),
        ],
    ),
    "transition": Table(
        {**PROPOSITIONS, "semantic_f1": "Semantic F1"},
        [
            Run(
                "transition_raw_text",
                "transition/transition_upb_raw_text",
                "The shipped span parser, with words alone",
                ENGLISH,
            ),
            Run(
                "transition_given_trees",
                "transition/transition_upb_given_trees",
                "The same, with gold tags and trees",
                ENGLISH,
            ),
            Run(
                "transition_bert",
                "transition/transition_upb_bert",
                "bert-base, with gold tags and trees",
                ENGLISH,
            ),
        ],
    ),
    "transition_variants": Table(
        {
            "f1": "Argument F1",
            "p_value": "p",
            **PROPOSITIONS,
            "u_violations": "U",
            "c_violations": "C",
            "r_violations": "R",
        },
        [
            _english("high_order", "High-order, close first", "transition_upb"),
            _english("vanilla", "Vanilla"),
            _english("left_to_right", "Left to right"),
            _english("right_to_left", "Right to left"),
            _english("no_trees", "No trees"),
            _rescored("beam_32", "Beam 32", {"model.beam_size": 32}),
            _rescored(
                "given_predicates",
                "Given predicates",
                {"validation_dataset_reader.given_predicates": True},
            ),
        ],
    ),
    "languages": Table(
        PROPOSITIONS,
        [
            Run(
                "transition_up2_fr",
                "transition/transition_up2_fr",
                "French, UP 2.0",
                SEQUOIA,
                {"trainer.num_epochs": 8},
            ),
            _language("zh", "Chinese", "UP_Chinese/zh", 20),
            _language("fi", "Finnish", "UP_Finnish/fi", 27),
            _language("fr", "French", "UP_French/fr", 6),
            _language("de", "German", "UP_German/de", 20),
            _language("it", "Italian", "UP_Italian/it", 21),
            _language("pt", "Portuguese", "UP_Portuguese-Bosque/pt_bosque", 11, "train"),
            _language("es", "Spanish", "UP_Spanish/es", 6),
        ],
    ),
}
