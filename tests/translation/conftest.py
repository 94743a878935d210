"""A synthetic language pair: adjectives follow the noun in the source, and precede it in the target."""

import random

import numpy as np
import pytest

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import Alignment, pack_links
from lexloom.alignment.settings import AlignSettings
from lexloom.translation.training import train_model
from lexloom.translation.training_data import TrainingData

NOUNS = {"whare": "house", "kurī": "dog", "waka": "canoe", "manu": "bird", "rākau": "tree", "ika": "fish"}
ADJECTIVES = {"nui": "big", "iti": "small", "pai": "good", "whero": "red"}
VERBS = {"kite": "sees", "whai": "follows", "hoko": "buys"}


def generate_toy_pair(rng):
    (noun, object_noun), adjective, verb = (
        rng.sample(list(NOUNS), 2),
        rng.choice([*ADJECTIVES]),
        rng.choice([*VERBS]),
    )
    source = f"Te {noun} {adjective} {verb} te {object_noun}."
    target = f"The {ADJECTIVES[adjective]} {NOUNS[noun]} {VERBS[verb]} the {NOUNS[object_noun]}."
    return source, target, [(0, 0), (1, 2), (2, 1), (3, 3), (4, 4), (5, 5), (6, 6)]


@pytest.fixture(scope="session")
def train_from_rows():
    """A function that trains a model from (source, target, links) rows, without running the aligner."""

    def build_model(rows, **options):
        alignment = Alignment.from_packed([pack_links(links) for *_, links in rows])
        corpus = build_corpus((row[:2] for row in rows), pretokenized=options.get("pretokenized", False))
        samples = [target for _, target, _ in rows]
        training_data = TrainingData(
            corpus, np.arange(len(rows)), alignment=alignment, target_samples=samples, **options
        )
        return train_model(training_data, AlignSettings())

    return build_model


@pytest.fixture(scope="session")
def toy_rows():
    rng = random.Random(1)
    special_cases = [
        ("Te whare nui.", "The big building.", [(0, 0), (1, 2), (2, 1), (3, 3)]),
        ("Hou hou.", "A new new.", [(0, 1), (1, 2), (2, 3)]),
        ("Te manu Aotearoa.", "The bird New Zealand.", [(0, 0), (1, 1), (2, 2), (2, 3), (3, 4)]),
    ]
    return [generate_toy_pair(rng) for _ in range(120)] + special_cases


@pytest.fixture(scope="session")
def toy_model(train_from_rows, toy_rows):
    return train_from_rows(toy_rows)
