"""Training the autoencoders. Every random draw comes from the caller, so a host's generators stay put."""

from __future__ import annotations

from typing import Iterator

import numpy as np
import scipy.sparse as sp
import torch
from torch.nn import functional

from ..blocks import slices
from ..parallel import progress

MAX_EPOCHS = 1000
PATIENCE = 5
BATCH = 128
HELD_OUT = 0.1
LEARNING_RATE = 1e-3


class _Network:
    """The authors' layers, with the outer sizes taken from the data. `mixing` is applied in the encoder."""

    def __init__(
        self, inputs: np.ndarray, start: np.ndarray, mixing: sp.csr_matrix, draws: np.random.RandomState
    ) -> None:
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.deep = inputs.shape[1] >= len(start)
        self.mixing = mixing
        self.inputs = self.tensor(mixing @ inputs)
        sizes = [inputs.shape[1], *([1024, 512, 512] if self.deep else [1024]), len(start)]
        self.weights = [self.tensor(draws.uniform(-1, 1, (b, a)) / a**0.5) for a, b in zip(sizes, sizes[1:])]
        # The last bias starts at the mean, so the first steps need not find it.
        start = np.clip(start, 1e-3, 1 - 1e-3)
        biases = [*map(np.zeros, sizes[1:-1]), np.log(start / (1 - start))]
        self.biases = [self.tensor(bias) for bias in biases]
        self.parameters = [each.requires_grad_() for each in self.weights + self.biases]

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.tensor(array, dtype=torch.float32, device=self.device)

    def logits(self, items: np.ndarray) -> torch.Tensor:
        edges = self.mixing[items]
        sources = np.unique(edges.indices) if self.deep else items
        values = self.inputs[torch.tensor(sources, dtype=torch.long, device=self.device)]
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases)):
            if layer:
                values = functional.leaky_relu(values)
            if layer == 1 and self.deep:
                # A dense product, since sparse ones are not repeatable on a GPU.
                values = self.tensor(edges[:, sources].toarray()) @ values
            values = functional.linear(values, weight, bias)
        return values

    def all_logits(self, items: np.ndarray) -> torch.Tensor:
        with torch.no_grad():
            return torch.cat([self.logits(items[batch]) for batch in slices(len(items), BATCH)])


def fit_predict(
    inputs: np.ndarray,
    targets: np.ndarray,
    mixing: sp.csr_matrix,
    known: np.ndarray,
    asked: np.ndarray,
    draws: np.random.RandomState,
    label: str,
) -> np.ndarray:
    """Learn `targets`, which lie in [0, 1], on the `known` items, and predict them for the `asked` ones."""
    known = draws.permutation(known)
    held = known[: max(1, round(HELD_OUT * len(known)))]
    taught = known[len(held) :] if len(known) > 1 else known

    def loss(logits: torch.Tensor, items: np.ndarray) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(logits, network.tensor(targets[items]))

    def epochs() -> Iterator[float]:
        optimizer = torch.optim.Adam(network.parameters, lr=LEARNING_RATE)
        for _ in range(MAX_EPOCHS):
            order = draws.permutation(taught)
            for batch in slices(len(order), BATCH):
                optimizer.zero_grad()
                loss(network.logits(order[batch]), order[batch]).backward()
                optimizer.step()
            yield float(loss(network.all_logits(held), held))

    with torch.enable_grad():
        network = _Network(inputs, targets[taught].mean(axis=0), mixing, draws)
        lowest, best_epoch, best = np.inf, 0, network.parameters
        for epoch, error in enumerate(progress(epochs(), None, f"{label} epochs")):
            if error < lowest - 1e-6:
                lowest, best_epoch, best = (
                    error,
                    epoch,
                    [each.detach().clone() for each in network.parameters],
                )
            elif epoch - best_epoch >= PATIENCE:
                break
    for parameter, value in zip(network.parameters, best):
        parameter.data = value
    return torch.sigmoid(network.all_logits(asked)).cpu().numpy()
