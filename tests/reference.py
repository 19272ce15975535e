"""The paper's equations, written out densely in float64, and interactions to try them on."""

import numpy as np
import scipy.linalg
import scipy.sparse as sp


def interactions(seed, users=60, items=50, pairs=200):
    """With repeated pairs, ratings, many ties, and five cold items."""
    draws = np.random.RandomState(seed)
    where = draws.randint(users, size=pairs), (draws.rand(pairs) ** 2 * (items - 5)).astype(int)
    return sp.coo_matrix((draws.randint(1, 6, pairs), where), (users, items))


def dense_adjacency(train, top_n):
    binary = (train.toarray() != 0).astype(int)
    counts, popularity = binary.T @ binary, binary.sum(axis=0)
    adjacency = np.zeros(counts.shape)
    for i, row in enumerate(counts):
        others = [j for j in np.flatnonzero(row) if j != i]
        adjacency[i, sorted(others, key=lambda j: (-row[j], popularity[j], j))[:top_n]] = 1
    return adjacency


def dense_impute(train, features, method, top_n, center, hops=1, time=None, alpha=None):
    adjacency = dense_adjacency(train, top_n)
    degree, eye = np.maximum(adjacency.sum(axis=1), 1), np.eye(len(adjacency))
    s = adjacency / np.sqrt(np.outer(degree, degree))
    kernel = {
        "neigh_mean": lambda: adjacency / degree[:, None],
        "multi_hop": lambda: s,
        "ppr": lambda: alpha * np.linalg.inv(eye - (1 - alpha) * s),
        "heat": lambda: scipy.linalg.expm(-time * (eye - s)),
    }[method]()
    missing = np.isnan(features).any(axis=1)
    mean = features[~missing].mean(axis=0)
    x, reached = np.where(missing[:, None], 0, features - center * mean), ~missing
    for _ in range(hops):
        x[missing] = (kernel @ x)[missing]
    for _ in range(hops if method in ("neigh_mean", "multi_hop") else len(x)):
        reached = reached | (adjacency @ reached > 0)
    return np.where(reached[:, None], x + center * mean, mean)


def group_metrics(scores, table, label, imputed, k):
    """Recall, nDCG and exposure at `k` for each group, one user at a time, from a users x items array of scores."""
    trained = table[table.x_label == 0].groupby("userID").itemID.apply(list)
    lists, held_out = {}, table[table.x_label == label].groupby("userID").itemID.apply(set)
    for user in held_out.index:
        row = scores[user].copy()
        row[trained[user]] = -np.inf
        lists[user] = np.argsort(-row, kind="stable")[:k]
    discounts = 1 / np.log2(np.arange(k) + 2)
    metrics = {}
    for group, members in {"all": np.ones_like(imputed), "imputed": imputed, "observed": ~imputed}.items():
        recalls, ndcgs = [], []
        for user, items in held_out.items():
            wanted = [item for item in items if members[item]]
            if wanted:
                hits = np.isin(lists[user], wanted)
                recalls.append(hits.sum() / len(wanted))
                ndcgs.append(discounts[hits].sum() / discounts[: len(wanted)].sum())
        metrics[group, f"recall@{k}"], metrics[group, f"ndcg@{k}"] = np.mean(recalls), np.mean(ndcgs)
        metrics[group, f"exposure@{k}"] = members[list(lists.values())].mean()
    return metrics
