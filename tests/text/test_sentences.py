import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Kia ora!", "Kei te pēhea koe?", "Ā, ka pai."],
        ["Dr. J. K. Smith paid $3.50 in the U.S. on Sept. 5.", "Then he left."],
        ['"Why?" he asked.', "“Because.”", "(It was late.)", "So..."],
        ["1. Open it.", "2. Close it."],
        ["The score was 3.", "No one came."],
        ["ഡോ. എ. പി. ജെ. കലാം വന്നു.", "അവൻ പോയി."],
        ["ಡಾ. ಬಿ. ಆರ್. ಅಂಬೇಡ್ಕರ್ ಬಂದರು.", "ಅವರು ಹೋದರು."],
        ["राम आयो।", "ऊ गयो।"],
    ],
)
def test_paragraph_splits_into_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_cjk_punctuation_and_line_breaks_are_boundaries():
    assert split_sentences("你好。再见！A heading\nText") == ["你好。", "再见！", "A heading", "Text"]


@given(st.text('aA1 .!?"”\n।ക'))
def test_splitting_removes_only_whitespace(text):
    sentences = split_sentences(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
