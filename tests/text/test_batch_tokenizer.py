from hypothesis import given
from hypothesis import strategies as st

from lexloom.text.batch_tokenizer import BatchTokenizer
from lexloom.text.tokenizer import tokenize_text


@given(st.lists(st.lists(st.text("aĀ'.1 \n\u0304\u200d\u200bകാട്中文\0"), max_size=4), max_size=3))
def test_batch_tokenization_equals_per_sentence_tokenization(batches):
    tokenizer = BatchTokenizer(" ".join)
    for sentences in batches:
        assert tokenizer.tokenize_sentences(sentences) == [" ".join(tokenize_text(sentence)) for sentence in sentences]
