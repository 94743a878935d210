import numpy as np

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.settings import AlignmentSupervision
from lexloom.translation.training_data import TrainingData


def test_swap_sides_reverses_sure_and_possible_links():
    supervision = AlignmentSupervision(corrections={0: GoldLinks(frozenset({(0, 1)}), frozenset({(1, 2)}))})
    data = TrainingData(build_corpus([("he kurī", "it's a dog")]), np.array([1]), supervision)
    assert data.swap_sides().supervision.corrections == {0: GoldLinks(frozenset({(1, 0)}), frozenset({(2, 1)}))}
