"""Identify the senses of an entry that came without ids: from a file, the API or a version stored without them."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import chain, count

from lexloom.formats.dictionary.records import Entry, Sense
from lexloom.lexicon.entry_versions.fields import iter_item_ids

# From the strongest evidence to the weakest. Examples are not used, because an archive can omit them.
_MATCH_KEYS: tuple[Callable[[int, Sense], Iterable[Hashable]], ...] = (
    lambda _, sense: [replace(sense, examples=())],
    lambda _, sense: filter(None, [sense.kept]),
    lambda _, sense: filter(None, [sense.translations]),
    lambda _, sense: filter(None, [sense.definition]),
    lambda _, sense: sense.translations,
    lambda _, sense: filter(None, [sense.note]),
    lambda index, _: [index],
)


def assign_sense_ids(entry: Entry, previous: Entry | None) -> Entry:
    """Give each sense without an id that of its match in `previous`, or else a new one. The result is deterministic."""
    ids = [sense.id for sense in entry.senses]
    ids = ["" if sense_id in ids[:index] else sense_id for index, sense_id in enumerate(ids)]
    if all(ids):
        return entry
    previous_senses = previous.senses if previous else ()
    used_ids = set(ids)
    for list_keys in _MATCH_KEYS if previous_senses else ():
        candidates = defaultdict(list)
        for index, sense in enumerate(previous_senses):
            for key in list_keys(index, sense):
                candidates[key].append(sense.id)
        for index, sense in enumerate(entry.senses):
            if not ids[index]:
                matches = chain.from_iterable(candidates[key] for key in list_keys(index, sense))
                ids[index] = next((sense_id for sense_id in matches if sense_id not in used_ids), "")
                used_ids.add(ids[index])
    used_ids.update(sense.id for sense in previous_senses)
    digests = iter_item_ids("\n".join([*sense.translations, sense.definition]) for sense in entry.senses)
    for index, digest in enumerate(digests):
        if not ids[index]:
            ids[index] = next(new_id for number in count() if (new_id := f"{digest}.{number}") not in used_ids)
    senses = (replace(sense, id=sense_id) for sense, sense_id in zip(entry.senses, ids, strict=True))
    return replace(entry, senses=tuple(senses))
