import numpy as np
import pytest

from ecogauge.algorithms.change.markov import markov_matrix


@pytest.mark.parametrize("intervals", [0.5, 1, 4 / 3, 3])
def test_one_way_loss_compounds(intervals):
    kept = 0.81**intervals
    np.testing.assert_allclose(markov_matrix(np.array([[81.0, 19], [0, 50]]), intervals), [[kept, 1 - kept], [0, 1]])


def test_a_new_class_stays_and_a_vanished_one_is_gone():
    matrix = markov_matrix(np.array([[0.0, 5, 5], [0, 10, 0], [0, 0, 0]]), 1.5)
    np.testing.assert_allclose(matrix, [[0, 0.5, 0.5], [0, 1, 0], [0, 0, 1]], atol=1e-6)


def test_a_matrix_without_a_root_changes_evenly():
    np.testing.assert_allclose(markov_matrix(np.array([[1.0, 9], [9, 1]]), 0.5), [[0.55, 0.45], [0.45, 0.55]])


def test_random_tables_give_probabilities():
    generator = np.random.default_rng(0)
    for _ in range(200):
        size = generator.integers(2, 7)
        table = generator.integers(0, 50, (size, size)) * (generator.random((size, size)) < 0.6) * 1.0
        matrix = markov_matrix(table, generator.uniform(0.1, 4))
        assert matrix.min() >= 0
        np.testing.assert_allclose(matrix.sum(axis=1), 1)
