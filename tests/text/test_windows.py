from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins.text.windows import cut_into_windows


@given(st.lists(st.integers(1, 16), min_size=1, max_size=150), st.integers(16, 200))
def test_each_word_is_owned_once_by_a_window_that_fits(sizes, room):
    windows = list(cut_into_windows(sizes, room))
    assert [word for _, own in windows for word in own] == list(range(len(sizes)))
    for words, own in windows:
        assert words.start <= own.start < own.stop <= words.stop
        assert sum(sizes[words.start : words.stop]) <= room
    assert (len(windows) == 1) == (sum(sizes) <= room)


def test_a_window_has_context_on_both_sides():
    assert list(cut_into_windows([1] * 16, 8)) == [
        (range(0, 8), range(0, 6)),
        (range(4, 12), range(6, 10)),
        (range(8, 16), range(10, 16)),
    ]
