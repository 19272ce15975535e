"""Gaps in disguise: whether each is found exactly, whether sound data is left alone, and what the search costs."""

from __future__ import annotations

import argparse
import importlib.util
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any, Callable, Mapping

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mmimpute.toolkit import Catalogue, Gaps, find_gaps, make_catalogue, parse_one
from timing import Data, paper_sized

from disguises import DISGUISES, repeating_by_nature  # isort: skip (timing puts the tests on the path)

SHARES = (0.01, 0.1, 0.5)
SETTINGS = parse_one("mean")
Features = Mapping[str, np.ndarray]


def load(folder: Path, name: str) -> tuple[sp.csr_matrix, Features]:
    features = {path.name[: -len("_feat.npy")]: np.load(path) for path in sorted((folder / name).glob("*_feat.npy"))}
    return Data(pd.read_csv(folder / name / f"{name}.inter", sep="\t"), features).train, features


def gaps_of(train: sp.csr_matrix, features: Features) -> Gaps:
    return find_gaps(Catalogue(train, features), SETTINGS)


def placeholder_rows(train: sp.csr_matrix, features: Features) -> int:
    gaps = gaps_of(train, features)
    return sum(gaps.counts(name).get("placeholder", 0) for name in features)


def disguises(folder: Path, seeds: int) -> None:
    for name in ("office_text", "beauty", "tiktok"):
        train, features = load(folder, name)
        for modality, values in features.items():
            exact, wrong_rows, misses = 0, 0, []
            for seed, share, disguise in ((s, p, d) for s in range(seeds) for p in SHARES for d in DISGUISES):
                draws = np.random.RandomState([seed, round(100 * share), list(DISGUISES).index(disguise)])
                lost = draws.permutation(len(values)) < round(share * len(values))
                lost |= np.isnan(values).any(axis=1)
                gaps = gaps_of(train, {**features, modality: DISGUISES[disguise](values, lost, draws)})
                wrong_rows += np.count_nonzero(gaps.missing(modality) & ~lost)
                if (gaps.missing(modality) == lost).all():
                    exact += 1
                else:
                    misses.append(f"  {disguise}, {share:.0%}, seed {seed}: {[n[:130] for n in gaps.notes[modality]]}")
            print(f"{name} {modality}: {exact} of {exact + len(misses)} exact, {wrong_rows} real rows taken for gaps")
            print(*misses, sep="\n", end="\n" if misses else "")


def sound_data(folder: Path, seeds: int) -> None:
    for name in ("office", "office_text", "beauty", "tiktok"):
        train, features = load(folder, name)
        cases = [(train, features), *((train, {modality: values}) for modality, values in features.items())]
        for seed in range(seeds):
            draws = np.random.RandomState(seed)
            items, users = draws.rand(train.shape[1]) < 0.7, draws.rand(train.shape[0]) < 0.5
            cases += [(train[users][:, items], {modality: values[items]}) for modality, values in features.items()]
            for values in repeating_by_nature(train.shape[1], draws).values():
                cases += [(train, {"x": values})]
                cases += [(train, {modality: real, "x": values}) for modality, real in features.items()]
        found = sum(placeholder_rows(*case) for case in cases)
        print(f"{name}, whole, in parts and with genre and count features: {found} rows found in {len(cases)} cases")


def blank_text(folder: Path) -> None:
    """Encode the missing descriptions as blank text, in batches that are padded to different lengths."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    train, features = load(folder, "office")
    lost = np.isnan(features["description"]).any(axis=1)
    tokenizer = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    for dtype in (torch.float32, torch.float16, torch.bfloat16):
        model = AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2").eval().to(dtype)
        values = features["description"].copy()
        for words, rows in enumerate(np.array_split(np.flatnonzero(lost), 20)):
            batch = tokenizer([""] * len(rows) + ["paper " * words], padding=True, return_tensors="pt")
            with torch.no_grad():
                tokens = model(**batch).last_hidden_state.float() * batch["attention_mask"][..., None]
            values[rows] = torch.nn.functional.normalize(tokens.sum(1))[:-1].numpy()
        for given in ({**features, "description": values}, {"description": values}):
            found = gaps_of(train, given).missing("description")
            variants = len(np.unique(values[lost], axis=0))
            print(f"blank text in {dtype}, {variants} roundings, {list(given)}: exact is {(found == lost).all()}")


def speed(folder: Path, earlier: Path | None, clock: Callable[[], float]) -> None:
    sets = {name: load(folder, name) for name in ("office", "office_text", "beauty", "tiktok")}
    for name in ("baby", "sports"):
        data = paper_sized(folder, name)
        sets[name] = data.train, data.features
    train = sets["beauty"][0]
    sets["genres"] = train, {"genres": repeating_by_nature(train.shape[1], np.random.RandomState(0))["genres"]}
    sets["tags"] = train, {"tags": repeating_by_nature(train.shape[1], np.random.RandomState(0))["tags, TF-IDF"]}
    for items in (10_000, 100_000, 1_000_000):
        sets[f"{items:,} made-up items"] = make_catalogue(items, items, 5, {"text": 128})

    searches = [lambda *data: partial(find_gaps, Catalogue(*data), SETTINGS)]
    if earlier:
        searches.append(earlier_search(earlier))
    for name, data in sets.items():
        best = np.full(len(searches), np.inf)
        for _ in range(15 if data[0].shape[1] <= 100_000 else 3):
            for at, search in enumerate(searches):
                run, began = search(*data), clock()
                run()
                best[at] = min(best[at], clock() - began)
        against = f", {best[0] / best[1]:.2f} times the earlier {1000 * best[1]:.1f} ms" if earlier else ""
        print(f"finding gaps in {name}: {1000 * best[0]:.1f} ms{against}")


def earlier_search(checkout: Path) -> Callable[..., Any]:
    """The search for gaps in a checkout of commit 179b026, which knew only the mean."""
    spec = importlib.util.spec_from_file_location("earlier", checkout / "core" / "mmimpute" / "__init__.py")
    sys.modules["earlier"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["earlier"])
    settings = sys.modules["earlier.parsing"].parse("mean")[0]
    return lambda *data: partial(sys.modules["earlier.catalogue"].Catalogue(*data).signs, settings)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data sets")
    parser.add_argument(
        "parts", nargs="+", choices=["disguises", "sound", "blank", "speed"], help="blank needs transformers"
    )
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--earlier", type=Path, help="a checkout of commit 179b026, to time beside this one")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    args = parser.parse_args()
    parts = {
        "disguises": partial(disguises, args.data, args.seeds),
        "sound": partial(sound_data, args.data, args.seeds),
        "blank": partial(blank_text, args.data),
        "speed": partial(speed, args.data, args.earlier, time.process_time if args.cpu_time else time.perf_counter),
    }
    for part in args.parts:
        parts[part]()
