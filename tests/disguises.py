"""The ways in which preprocessing hides missing rows, and features whose rows repeat by nature."""

import numpy as np


def unit(values):
    return values / np.linalg.norm(values, axis=1, keepdims=True)


def standardised(values):
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12)


def projected(values, draws):
    return values @ draws.randn(values.shape[1], 64).astype(values.dtype)


def principal_components(values):
    centred = values - values.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, -32:]


def filled(values, gaps, vector):
    return np.where(gaps[:, None], vector, values).astype(np.float32)


def mean_filled(values, gaps):
    return filled(values, gaps, values[~gaps].mean(axis=0, dtype=float))


def last_digit_moved(values, gaps):
    moved, row = mean_filled(values, gaps).astype(values.dtype), np.flatnonzero(gaps)[0]
    moved[row] = np.nextafter(moved[row], np.full_like(moved[row], np.inf))
    return moved


def picture(values, gaps, draws):
    """A vector that is as typical as any, since it is one of the lost rows, and one that no other item has."""
    lost = values[gaps].astype(np.float32)
    kept = values[~gaps].astype(np.float32)
    for vector in lost[draws.permutation(len(lost))]:
        if np.linalg.norm(kept - vector, axis=1).min() > 0.02 * np.linalg.norm(vector):
            return vector
    raise ValueError("Every lost row has a duplicate.")


# Each takes complete features, the mask of the rows to lose, and a RandomState.
DISGUISES = {
    "mean": lambda values, gaps, draws: mean_filled(values, gaps),
    "mean, unit length": lambda values, gaps, draws: unit(mean_filled(values, gaps)),
    "mean, PCA": lambda values, gaps, draws: principal_components(mean_filled(values, gaps)),
    "mean, projection": lambda values, gaps, draws: projected(mean_filled(values, gaps), draws),
    "mean, last digit": lambda values, gaps, draws: last_digit_moved(values, gaps),
    "picture": lambda values, gaps, draws: filled(values, gaps, picture(values, gaps, draws)),
    "constant": lambda values, gaps, draws: filled(values, gaps, -1),
    "zeros, standardised": lambda values, gaps, draws: standardised(filled(values, gaps, 0)),
}


def repeating_by_nature(items, draws):
    """Sound features with many equal rows, by name. No row is all zeros, which would be a gap."""
    popular = 1 / np.arange(1, 201)
    category = draws.choice(200, items, p=popular / popular.sum())
    genres = np.maximum(draws.rand(items, 20) < 0.3 * popular[:20], np.eye(20)[category % 20])
    tags = np.maximum(draws.rand(items, 200) < 0.01, np.eye(200)[category])
    counts = draws.poisson(0.1, (items, 30)) + np.eye(30, dtype=int)[category % 30]
    return {
        "one-hot": np.eye(200, dtype=np.float32)[category],
        "three classes": np.eye(3)[category % 3],
        "genres": genres,
        "genres as booleans": genres.astype(bool),
        "genres, unit length": unit(genres),
        "genres, standardised": standardised(genres),
        "genres, projected": projected(genres, draws),
        "tags, TF-IDF": unit(tags * np.log(items / (1 + tags.sum(axis=0)))),
        "tags, standardised": standardised(tags),
        "tags, projected": projected(tags, draws),
        "counts": counts,
        "counts, logarithm": np.log1p(counts),
        "three counts": 1.0 + draws.poisson(2, (items, 3)),
        "price": np.ceil(draws.lognormal(2, 1, (items, 1))) - 0.01,
        "embedded category": draws.randn(200, 64)[category] * (1 + 1e-7 * draws.randn(items, 64)),
    }
