"""Show what a profile, or a change to it, does to the project's own text."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy.orm import Session

from lexloom.common.sides import Side
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.profiles.requested_profiles import (
    build_changed_profile,
    iter_sentence_batches,
    load_requested_profile,
    load_sample_texts,
)
from lexloom.storage.tables.projects import Project
from lexloom.text.characters import APOSTROPHES, UNSPACED_CHARACTER
from lexloom.text.key_mapping import SentenceComparer
from lexloom.text.keys import to_word_key
from lexloom.text.profile import LanguageProfile
from lexloom.text.profile_files import ProfileSettings
from lexloom.text.tokenizer import find_overlapping_spans, find_token_spans, has_letter_or_digit, is_word, tokenize_text

MAX_EXAMPLES = 10
_MAX_COMPARED_SENTENCES = 3_000
_MAX_EXAMPLE_LENGTH = 40

ExampleTopic = Literal["hyphens", "apostrophes", "markup", "spaced"]


class BoundaryChange(NamedTuple):
    old_tokens: tuple[str, ...]
    new_tokens: tuple[str, ...]
    sentence: str
    """The first one that has it."""


@dataclass(frozen=True)
class ProfilePreview:
    """Each list has at most `MAX_EXAMPLES` items, the most frequent first."""

    profile: LanguageProfile
    pair_count: int
    changed_pair_count: int
    """Pairs in which the tokenizer would give other tokens or keys. Words split or joined by hand stay as they are."""
    boundary_changes: list[BoundaryChange]
    merged_spellings: list[list[str]]
    """Groups of spellings that would become one word."""
    separated_spellings: list[list[str]]


def preview_profile_change(session: Session, project: Project, side: Side, settings: ProfileSettings) -> ProfilePreview:
    """Compare the requested profile with the result of `change_profile` for `settings`."""
    old = load_requested_profile(session, project, side)
    new = build_changed_profile(session, project, side, old, settings)
    if old.has_same_words(new):
        return ProfilePreview(new, count_pairs(session, project.id), 0, [], [], [])
    comparer, pair_count, changed_texts = SentenceComparer(old, new), 0, []
    chunk_counts: Counter[str] = Counter()
    for batch in iter_sentence_batches(session, project.id, side):
        pair_count += len(batch)
        keys = comparer.list_unchanged_keys(batch)
        changed_texts += [text for (text, _), words in zip(batch, keys, strict=True) if words is None]
        chunk_counts.update(" ".join([text for text, _ in batch]).split())
    change_counts: Counter[tuple[tuple[str, ...], tuple[str, ...]]] = Counter()
    first_sentences: dict[object, str] = {}
    for text in changed_texts[:: len(changed_texts) // _MAX_COMPARED_SENTENCES + 1]:
        for change in _iter_boundary_changes(text, old, new):
            change_counts[change] += 1
            first_sentences.setdefault(change, text)
    chunks = " ".join(chunk for chunk, _ in chunk_counts.most_common()) if changed_texts else ""
    forms = [form for form in dict.fromkeys(tokenize_text(chunks, new)) if is_word(form)]
    key_pairs = [(to_word_key(form, old), to_word_key(form, new)) for form in forms]
    return ProfilePreview(
        new,
        pair_count,
        len(changed_texts),
        [BoundaryChange(*change, first_sentences[change]) for change, _ in change_counts.most_common(MAX_EXAMPLES)],
        _list_merged_spellings(forms, key_pairs),
        _list_merged_spellings(forms, [pair[::-1] for pair in key_pairs]),
    )


def list_profile_examples(session: Session, project: Project, side: Side) -> dict[ExampleTopic, list[list[str]]]:
    """Return frequent pieces of the text that each rule applies to, as tokens of the requested profile."""
    profile = load_requested_profile(session, project, side)
    counts: defaultdict[ExampleTopic, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for text in load_sample_texts(session, project.id, side):
        pieces: list[list[str]] = []
        previous_end = -1
        for start, end in find_token_spans(text, profile):
            if start > previous_end:
                pieces.append([])
            pieces[-1].append(text[start:end])
            previous_end = end
        for tokens in pieces:
            if topic := _classify_example(tokens):
                counts[topic][tuple(tokens[:MAX_EXAMPLES])] += 1
    return {topic: [list(tokens) for tokens, _ in items.most_common(MAX_EXAMPLES)] for topic, items in counts.items()}


def _classify_example(tokens: list[str]) -> ExampleTopic | None:
    text = "".join(tokens)
    if any(has_letter_or_digit(token) and not is_word(token) for token in tokens):
        return "markup"
    if len(tokens) > 1 and UNSPACED_CHARACTER.match(text):
        return "spaced"
    if len(text) > _MAX_EXAMPLE_LENGTH or not any(map(str.isalpha, text)):
        return None
    return "hyphens" if "-" in text[1:-1] else "apostrophes" if not set(text).isdisjoint(APOSTROPHES) else None


def _iter_boundary_changes(
    text: str, old: LanguageProfile, new: LanguageProfile
) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """Yield the old and new tokens of each run of overlapping tokens that differ."""
    all_spans = find_token_spans(text, old), find_token_spans(text, new)
    regions: list[list[int]] = []
    for start, end in sorted(set(all_spans[0]) ^ set(all_spans[1])):
        if regions and start < regions[-1][1]:
            regions[-1][1] = max(end, regions[-1][1])
        else:
            regions.append([start, end])
    for region in regions:
        old_tokens, new_tokens = (
            tuple(text[slice(*spans[index])] for index in find_overlapping_spans(spans, *region)) for spans in all_spans
        )
        yield old_tokens, new_tokens


def _list_merged_spellings(forms: list[str], key_pairs: list[tuple[str, str]]) -> list[list[str]]:
    """Group the forms that share their second key, with one form for each first key."""
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for form, (first_key, second_key) in zip(forms, key_pairs, strict=True):
        groups[second_key].setdefault(first_key, form)
    return [list(group.values()) for group in groups.values() if len(group) > 1][:MAX_EXAMPLES]
