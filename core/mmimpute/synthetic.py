"""A made-up catalogue in which, as in real ones, items bought together have like features."""

from __future__ import annotations

from typing import Mapping

import numpy as np
import scipy.sparse as sp


def make_catalogue(
    users: int = 3000,
    items: int = 1000,
    per_user: int = 10,
    widths: Mapping[str, int] = {"image": 64, "text": 32},
    seed: int = 0,
) -> tuple[sp.csr_matrix, dict[str, np.ndarray]]:
    """Training interactions and complete features. Items fall into topics, and users favour one."""
    draws = np.random.RandomState(seed)
    topics = max(items // 25, 1)
    topic = draws.randint(topics, size=items)
    by_topic = np.argsort(topic, kind="stable")
    user = np.repeat(np.arange(users), per_user)
    near = draws.randint(items, size=users)[user] + np.round(draws.normal(0, 10, len(user))).astype(int)
    # Squaring makes some items far more popular than others.
    popular = (draws.random_sample(len(user)) ** 2 * items).astype(int)
    item = np.where(draws.random_sample(len(user)) < 0.4, by_topic[near % items], popular)
    train = sp.csr_matrix((np.ones(len(user), np.float32), (user, item)), (users, items))

    def normal(*shape: int) -> np.ndarray:
        return np.random.default_rng(draws.randint(2**31)).standard_normal(shape, np.float32)

    traits = normal(topics, 12)[topic] + normal(items, 12)
    return train, {
        name: traits @ normal(12, width) / 4 + normal(items, width) + normal(width) for name, width in widths.items()
    }
