import re

from lexloom.morphology.lemma_table import read_lemma_rows


def test_lemminflect_private_table_has_the_expected_layout():
    message = "LemmInflect changed its private lemma table: update morphology/lemma_table.py."
    rows = read_lemma_rows()
    assert {"went,verb,go", "mice,noun,mouse", "happiest,adj,happy"} <= set(rows), message
    assert not [row for row in rows if not re.fullmatch(r"[^,]+,[a-z]+,[^\s,]+", row)][:5], message
