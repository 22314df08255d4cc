import numpy as np
import pytest
import torch

from sleepviewer.models.cascade import Cascade, peephole_lstm
from sleepviewer.models.layers import min_max_scaled
from sleepviewer.training.cascade import CascadeNetwork, CascadeSettings, PeepholeLstm


def network(levels):
    torch.manual_seed(0)
    made = CascadeNetwork(6, CascadeSettings(levels=levels, units=4)).eval()
    for level in made.levels:
        torch.nn.init.normal_(level.peepholes)
    return made, Cascade(made.weights() | {"low": np.full(6, -1, "f4"), "high": np.ones(6, "f4")})


def test_min_max_scaling_clips_and_zeroes_a_constant_column():
    scaled = min_max_scaled(np.array([[2, 7], [3, 7], [9, 8.0]]), np.array([2, 7]), np.array([4, 7]))
    assert scaled.tolist() == [[-1, 0], [0, 0], [1, 0]]


def test_a_unit_follows_the_papers_equations():
    rng = np.random.default_rng(0)
    drive, recurrent, peep = rng.normal(size=(5, 4)), rng.normal(size=4), rng.normal(size=3)
    hidden = cell = 0
    for step in drive:
        i, f, g, o = step + recurrent * hidden
        cell = cell / (1 + np.exp(-f - peep[1] * cell)) + np.tanh(g) / (1 + np.exp(-i - peep[0] * cell))
        hidden = np.tanh(cell) / (1 + np.exp(-o - peep[2] * cell))
    trace = peephole_lstm(drive.reshape(5, 1, 4, 1), recurrent.reshape(1, 4, 1), peep.reshape(1, 3, 1, 1))
    assert trace.hidden[-1].item() == pytest.approx(hidden)


def test_gradients_equal_finite_differences():
    torch.manual_seed(0)
    shapes = (4, 3, 16), (2, 8, 2), (2, 3, 2, 1)
    arguments = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    assert torch.autograd.gradcheck(PeepholeLstm.apply, arguments)


@pytest.mark.parametrize("levels", [1, 2, 3])
def test_numpy_runs_what_torch_trained(levels):
    trained, cascade = network(levels)
    inputs = np.random.default_rng(0).uniform(-1, 1, (20, 6)).astype("f4")
    expected = trained(torch.from_numpy(inputs[:, None]))[-1].softmax(-1)[:, 0].detach()
    np.testing.assert_allclose(cascade.run(inputs)[0], expected, atol=1e-5)


@pytest.mark.parametrize("epochs", [1, 63, 64, 65, 300])
def test_windows_cover_a_night_of_any_length(epochs):
    probabilities, hidden = network(2)[1].run(np.zeros((epochs, 6), "f4"))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)
    assert hidden.shape == (epochs, 8)
