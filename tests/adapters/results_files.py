"""Results files with made-up scores."""

from mmimpute_adapters.results.rows import append_rows


def add(path, method, tests, valids=None, *, seeds=None, keys="", hyper="", simulate=0.5, test_set="t", **columns):
    """Add a training for each of the `tests` scores. Each seed hides other items, as under `seed: host`."""
    keys = ", ".join(filter(None, [keys, simulate and f"simulate: {simulate}"]))
    valids = tests if valids is None else valids
    for seed, valid, test in zip(seeds or range(1, 99), valids, tests):
        add.clock += 1
        training = {
            "dataset": "shop",
            "model": "VBPR",
            "hyper": hyper,
            "method": method,
            "settings": f"{{method: {method}, {keys}}}" if keys else method,
            "simulate": simulate,
            "mask_seed": seed if simulate else None,
            "train_seed": seed,
            "fold": None,
            "valid_metric": "recall@20",
            "gaps": f"g{simulate}-{seed}" if simulate else "g",
            "ended": f"2027-01-01T00:00:00.{add.clock:06}Z",
            **columns,
        }
        rows = [
            {**training, "split": split, "held_out": held_out, "group": group, "metric": metric, "value": value}
            for split, held_out, score in (("valid", "v", valid), ("test", test_set, test))
            if score is not None
            for group, metric, value in [
                ("all", "recall@20", score),
                ("all", "ndcg@20", score / 2),
                ("imputed", "recall@20", score / 4),
                ("imputed", "exposure@20", score),
                ("observed", "recall@20", score * 2),
            ]
        ]
        append_rows(path, rows)
    return path


add.clock = 0

SCORES = {
    "truth": [0.200, 0.210, 0.190],
    "mean": [0.100, 0.112, 0.088],
    "heat": [0.130, 0.134, 0.111],
    "fusion": [0.175, 0.186, 0.164],
}


def four_methods(path):
    for method, scores in SCORES.items():
        add(path, method, [score + 0.05 * (method != "truth") * (0.3 - score) for score in scores], simulate=0.1)
        add(path, method, scores)
    return path
