import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fsrl_plugins.errors import InputError
from fsrl_plugins.text.finding import find_once


@given(st.text("ab .", min_size=1, max_size=4), st.text("ab .", max_size=14))
def test_it_equals_a_search_of_the_whole_text(wanted, text):
    whole, anywhere = (
        [match.start() for match in re.finditer(pattern.format(re.escape(wanted)), text)]
        for pattern in (r"(?<!\w)(?={}(?!\w))", "(?={})")
    )
    if len(starts := whole or anywhere) == 1:
        assert find_once(wanted, text) == (starts[0], starts[0] + len(wanted))
    else:
        with pytest.raises(InputError, match=f"{len(starts)} times" if starts else "not occur"):
            find_once(wanted, text)
