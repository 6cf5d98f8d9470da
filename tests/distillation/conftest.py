import pytest
from allennlp.commands import train


@pytest.fixture(autouse=True)
def _no_search_for_plugins(monkeypatch):
    """These tests train many times and briefly, and the search would be a quarter of each."""
    monkeypatch.setattr(train, "import_plugins", lambda: None)
