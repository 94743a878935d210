"""Fit the English tagger to UD English-EWT, store its weights in the package, and score it on the development set."""

from pathlib import Path

import numba
import numpy as np

from benchmarks.measurement import create_argument_parser
from lexloom.morphology.tagger import (
    COLUMN_COUNT,
    TAG_COUNT,
    TAG_IDS,
    TEMPLATES,
    WEIGHTS_PATH,
    WEIGHTS_SHAPE,
    TaggerInput,
    build_tagger_input,
    compute_feature_row,
    predict_tag,
    tag_tokens,
)
from lexloom.numeric.grouping import assign_ids, compute_offsets

EPOCH_COUNT = 12
MARGIN = 20
"""By which the gold tag must win for a step to make no update."""
FEATURE_DROPOUT = 0.25
"""The fraction of features that a step omits, so that the affix and context features also learn."""
TAG_NAMES = frozendict(
    NOUN="noun",
    VERB="verb",
    ADJ="adjective",
    ADV="adverb",
    PROPN="proper noun",
    NUM="numeral",
    INTJ="interjection",
    PRON="pronoun",
    DET="determiner",
    ADP="preposition",
    CCONJ="conjunction",
    SCONJ="conjunction",
    AUX="verb",
    PART="particle",
)
"""By universal tag. The auxiliaries proper have fixed tags."""
CLITICS = ("'s", "n't", "'m", "'re", "'ve", "'ll", "'d")


def read_treebank(path: Path) -> tuple[TaggerInput, np.ndarray]:
    """Return the input and the gold tag ids. Clitics are joined to their hosts, as in the English profile."""
    forms, tags, lengths = [], [], []
    for sentence in path.read_text(encoding="utf-8").strip().split("\n\n"):
        start = len(forms)
        for form, _, tag in (line.split("\t") for line in sentence.split("\n")):
            if form.lower().replace("’", "'") in CLITICS and len(forms) > start:
                forms[-1] += form
            else:
                forms.append(form)
                tags.append(TAG_IDS[TAG_NAMES.get(tag, "")])
        lengths.append(len(forms) - start)
    tagger_input = build_tagger_input(list(dict.fromkeys(forms)), assign_ids(forms), compute_offsets(lengths))
    return tagger_input, np.array(tags, np.int8)


@numba.njit
def fit_weights(tagger_input: TaggerInput, gold_tags: np.ndarray, sentence_order: np.ndarray) -> np.ndarray:
    """Return the weights averaged over all steps: the final weights minus the mean of each update times its step."""
    weights, timed_updates = np.zeros(WEIGHTS_SHAPE, np.float32), np.zeros(WEIGHTS_SHAPE)
    scores, rows, step = np.zeros(COLUMN_COUNT, np.float32), np.zeros(len(TEMPLATES), np.int64), 0
    tags = tagger_input.fixed_tags[tagger_input.form_tokens]
    np.random.seed(0)
    for sentence in sentence_order:
        for token in range(tagger_input.offsets[sentence], tagger_input.offsets[sentence + 1]):
            if tagger_input.fixed_tags[tagger_input.form_tokens[token]] >= 0:
                continue
            step += 1
            gold_tag = gold_tags[token]
            for template in range(len(TEMPLATES)):
                row = compute_feature_row(tagger_input, tags, sentence, token, template)
                rows[template] = row if np.random.random() >= FEATURE_DROPOUT else -1
            scores[:] = MARGIN
            scores[gold_tag] = 0
            for row in rows:
                if row >= 0:
                    scores += weights[row]
            predicted_tag = 1 + scores[1:TAG_COUNT].argmax()
            if gold_tag and gold_tag != predicted_tag:
                for row in rows[rows >= 0]:
                    for tag, update in ((np.int64(gold_tag), 1), (predicted_tag, -1)):
                        weights[row, tag] += update
                        timed_updates[row, tag] += update * step
            tags[token] = predict_tag(tagger_input, weights, scores, tags, sentence, token)
    return weights - timed_updates / step


def main() -> None:
    directory = create_argument_parser(__doc__).parse_args().shared / "data" / "tagging"
    tagger_input, gold_tags = read_treebank(directory / "en.ewt.train.tsv")
    generator, sentence_count = np.random.default_rng(0), len(tagger_input.offsets) - 1
    order = np.concatenate([generator.permutation(sentence_count) for _ in range(EPOCH_COUNT)])
    weights = fit_weights(tagger_input, gold_tags, order)
    weights = np.rint(weights * 127 / np.abs(weights).max()).astype(np.int8)
    np.savez_compressed(WEIGHTS_PATH, weights=weights)
    tagger_input, gold_tags = read_treebank(directory / "en.ewt.dev.tsv")
    is_scored = (tagger_input.fixed_tags[tagger_input.form_tokens] < 0) & (gold_tags > 0)
    accuracy = (tag_tokens(tagger_input, weights) == gold_tags)[is_scored].mean()
    print(f"{accuracy:.1%} of {is_scored.sum():,} tokens without a fixed tag; {WEIGHTS_PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
