"""A control for any imputation method: rows that hold the training interactions, and nothing of the content."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import svds


def no_content(task, rank=64):
    """Each missing item's factors in an SVD of the normalised interactions, turned at random into the feature space."""
    train, observed = task.train, task.features[~task.missing]
    user_scale = sp.diags(np.maximum(train.getnnz(axis=1), 1) ** -0.5)
    item_scale = sp.diags(np.maximum(train.getnnz(axis=0), 1) ** -0.5)
    rank = min(rank, observed.shape[1], min(train.shape) - 1)
    draws = np.random.RandomState(task.seed)
    _, strengths, factors = svds(user_scale @ train @ item_scale, rank, v0=draws.standard_normal(min(train.shape)))

    rotation = np.linalg.qr(draws.standard_normal((observed.shape[1], rank)))[0]
    directions = (factors.T * strengths)[task.missing] @ rotation.T
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-9)

    # The rows lie as far from the mean as observed rows do.
    mean = observed.mean(axis=0)
    return mean + np.linalg.norm(observed - mean, axis=1).mean() * directions
