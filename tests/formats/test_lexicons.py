import shutil

import pytest

from fsrl_plugins.errors import InputError
from fsrl_plugins.formats.lexicons import load_lexicon
from fsrl_plugins.lexicon import Lexicon
from tests.support import FIXTURES, FRAMENET

OWN = FIXTURES / "tickets/lexicon.json"


def test_a_lexicon_file_as_people_save_it(tmp_path):
    saved = tmp_path / "my frames.JSON"
    saved.write_bytes(b"\xef\xbb\xbf" + OWN.read_bytes().replace(b"\n", b"\r\n"))
    lexicon = load_lexicon(str(saved))
    assert lexicon == load_lexicon(str(OWN))
    assert lexicon["Repair"].roles == {"Engineer": "Core", "Service": "Core", "Time": "Core"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{\n"A": }', r"l.json:2: not JSON"),
        ("[]", "one key for each frame"),
        ('{"A": {"roles": ["x"]}, "A": {"roles": ["y"]}}', "'A' is listed twice"),
        ('{"A": {"role": ["x"]}}', "frame 'A': .* keys"),
        ('{"A": {"roles": []}}', "`roles` must"),
        ('{"A": {"roles": {"x": "core"}}}', "one of Core"),
        ('{"A": {"roles": ["x"], "lexical_units": "go.v"}}', "`lexical_units`"),
    ],
)
def test_a_bad_lexicon_names_the_place_and_cause(tmp_path, content, message):
    (tmp_path / "l.json").write_text(content)
    with pytest.raises(InputError, match=message):
        load_lexicon(str(tmp_path / "l.json"))


def test_roles_take_after_their_ancestors_even_in_a_cycle(tmp_path):
    def relation(kind, parent, parent_role, child, role):
        return (
            f'<frameRelationType name="{kind}">'
            f'<frameRelation superFrameName="{parent}" subFrameName="{child}">'
            f'<FERelation superFEName="{parent_role}" subFEName="{role}"/>'
            "</frameRelation></frameRelationType>"
        )

    seller, donor, buyer = (
        ("Commerce_sell", "Seller"),
        ("Giving", "Donor"),
        ("Commerce_buy", "Buyer"),
    )
    relations = [
        relation("Inheritance", *donor, *seller),
        relation("Using", *buyer, *donor),
        relation("Using", *seller, *buyer),
        relation("See_also", "Ingestion", "Ingestor", *seller),
    ]
    release = shutil.copytree(FRAMENET, tmp_path / "release")
    (release / "frRelation.xml").write_text(
        f"<frameRelations>{''.join(relations)}</frameRelations>"
    )
    lexicon = load_lexicon(str(release))
    assert lexicon.ancestors(*seller) == [seller, donor, buyer]
    assert Lexicon.from_json(lexicon.to_json()) == lexicon
