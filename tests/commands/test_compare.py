import pytest

from tests.support import allennlp, write_lines


def output(path, right):
    def record(role):
        frame = {"frame": "F", "target": {"text": "b"}, "arguments": [{"role": role, "text": "a"}]}
        return {"sentence": "a b", "frames": [frame]}

    path.parent.mkdir(exist_ok=True)
    return write_lines(path, *(record("X" if index < right else "Y") for index in range(40)))


def test_two_outputs(tmp_path):
    gold, a, b = (output(tmp_path / f"{right}.jsonl", right) for right in (40, 36, 20))
    result = allennlp("compare", gold, a, b).json
    assert (result["a"], result["b"]) == pytest.approx((0.9, 0.5))
    assert result["p_value"] < 0.01
    assert 0.2 < result["confidence_interval"][0] < 0.4 < result["confidence_interval"][1] < 0.6
    same = allennlp("compare", gold, a, a, "--samples", 99).json
    assert (same["p_value"], same["confidence_interval"]) == (1, [0, 0])
    error = allennlp("compare", gold, a, b, "--metric=weighted_f1").error
    assert "have f1, target_f1, frame_accuracy, not weighted_f1" in error


@pytest.mark.parametrize(("metric", "wanted"), [("frame_accuracy", 0.5), ("target_f1", 0.8)])
def test_targets_and_frames_are_compared_as_score_counts_them(tmp_path, metric, wanted):
    def write(name, **frames):
        labels = [{"frame": frame, "target": {"text": word}} for word, frame in frames.items()]
        return write_lines(tmp_path / name, *[{"sentence": "sold gave ran", "frames": labels}] * 12)

    gold, system = write("gold", sold="A", gave="B", ran="C"), write("system", sold="A", gave="C")
    result = allennlp("compare", gold, gold, system, "--metric", metric, "--samples", 999).json
    assert (result["a"], result["b"]) == (1, allennlp("score", gold, system).json[metric])
    assert result["confidence_interval"] == pytest.approx([1 - wanted] * 2)
    assert result["p_value"] < 0.01


def test_two_folders_of_runs(tmp_path):
    gold = output(tmp_path / "gold.jsonl", 40)
    for folder, scores in (("a", (36, 37, 38)), ("b", (30, 31)), ("c", (30,))):
        for right in scores:
            output(tmp_path / folder / f"{right}.jsonl", right)
    result = allennlp("compare", gold, tmp_path / "a", tmp_path / "b").json
    assert (result["epsilon_a_over_b"], result["epsilon_b_over_a"]) == (0, 1)
    assert result["a"]["mean"] == pytest.approx(37 / 40)
    assert "at least two runs" in allennlp("compare", gold, tmp_path / "a", tmp_path / "c").error
    assert "not one of each" in allennlp("compare", gold, tmp_path / "a", gold).error
