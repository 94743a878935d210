import numpy as np
import pytest

from lexloom.numeric.layers import AdagradLayer, apply_adagrad_step, compute_sigmoid


def test_adagrad_step_divides_by_the_root_of_the_row_accumulator():
    layer = AdagradLayer(np.zeros((2, 2), np.float32), np.ones(2, np.float32))
    apply_adagrad_step(layer, 1, np.array([[2, -2]], np.float32), 0, 0.6, 8.0)
    assert layer.weights == pytest.approx(np.array([[0, 0], [0.4, -0.4]]))
    assert layer.accumulators.tolist() == [1, 9]


def test_sigmoid_does_not_overflow():
    assert [compute_sigmoid(logit) for logit in np.float32([-1000, 0, np.log(3)])] == pytest.approx([0, 0.5, 0.75])
