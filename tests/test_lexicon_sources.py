import tarfile

import pytest

from fsrl_plugins.archive import SHIPPED
from fsrl_plugins.errors import InputError
from fsrl_plugins.lexicon_sources import lexicon_of, lexicons_of
from tests.support import FIXTURES, FRAMENET, PROPBANK

ARCHIVES = FIXTURES / "archives"


@pytest.mark.parametrize(
    ("source", "tasks", "name"),
    [
        (FRAMENET, ["frames"], "Commerce_sell"),
        (PROPBANK, ["propbank"], "sell.01"),
        (PROPBANK / "frames", ["propbank"], "sell.01"),
        (ARCHIVES / "crf-format-1.tar.gz", ["frames"], "Giving"),
        (ARCHIVES / "one_pass-format-2.tar.gz", ["frames", "propbank"], "sell.01"),
    ],
)
def test_each_kind_of_source(source, tasks, name):
    assert list(lexicons_of(source)) == tasks
    assert lexicon_of(source)[name].name == name


def test_a_run_folder_and_a_model_with_no_lexicon(tmp_path):
    with tarfile.open(ARCHIVES / "crf-format-2.tar.gz") as tar:
        tar.extractall(tmp_path, filter="data")
    assert lexicon_of(tmp_path) == lexicon_of(ARCHIVES / "crf-format-2.tar.gz") != {}
    assert lexicons_of(ARCHIVES / "transition-format-2.tar.gz") == {}


def test_the_shipped_weights_are_not_read(tmp_path):
    (start := tmp_path / "start.tar.gz").write_bytes(SHIPPED.read_bytes()[: 4 * 10**6])
    assert {"Commerce_sell", "sell.01"} <= lexicon_of(start).keys()


def test_what_is_no_source_is_named(tmp_path):
    (tmp_path / "cut.tar.gz").write_bytes(SHIPPED.read_bytes()[:1000])
    for source in (tmp_path, tmp_path / "cut.tar.gz", tmp_path / "none", FIXTURES / "README.md"):
        with pytest.raises(InputError, match=source.name):
            lexicon_of(source)
