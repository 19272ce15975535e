"""Gaps in disguise: what is found, what is left alone, and what is said about it."""

import re

import numpy as np
import pytest
import scipy.sparse as sp
import yaml

from disguises import DISGUISES, filled, mean_filled, repeating_by_nature, unit
from mmimpute.toolkit import Catalogue, find_gaps, make_catalogue, parse_one
from support import ROOT, real

ITEMS = 1200
TRAIN, FEATURES = make_catalogue(4000, ITEMS, 12)
IMAGE, TEXT = FEATURES.values()


def gaps_of(features, train=TRAIN, **keys):
    return find_gaps(Catalogue(train, features), parse_one({"method": "mean", **keys}))


def some(count, seed=0, items=ITEMS):
    return np.random.RandomState(seed).permutation(items) < count


def vector(seed, width=64):
    return np.random.RandomState(seed).randn(width) + IMAGE.mean(axis=0)[:width]


def assert_found(gaps, name, lost):
    np.testing.assert_array_equal(gaps.missing(name), lost)


@pytest.mark.parametrize("count", [12, 120, 600])
@pytest.mark.parametrize("disguise", DISGUISES)
def test_each_disguise_is_found_exactly(disguise, count):
    lost = some(count)
    gaps = gaps_of({"image": DISGUISES[disguise](IMAGE, lost, np.random.RandomState(0)), "text": TEXT})
    assert_found(gaps, "image", lost)
    assert gaps.counts("image") == {"placeholder": count} and not gaps.counts("text")
    assert gaps.notes["image"][0].startswith(f"{count} rows hold a placeholder (id {np.flatnonzero(lost)[0]}, ")


@pytest.mark.parametrize("share", [0.01, 0.1, 0.5])
@pytest.mark.parametrize("name, modality", [("office_text", "text"), ("tiktok", "audio")])
def test_each_disguise_is_found_in_real_features(shared, name, modality, share):
    data = real(name, x=modality)
    train, values = data.train, data.features["x"]
    lost = some(round(share * len(values)), items=len(values))
    for disguise in DISGUISES.values():
        assert_found(gaps_of({"x": disguise(values, lost, np.random.RandomState(0))}, train), "x", lost)


@pytest.mark.parametrize("disguise", [name for name in DISGUISES if name.startswith(("mean", "constant"))])
def test_a_fill_is_found_in_one_row_and_without_any_users(disguise):
    values = DISGUISES[disguise](IMAGE, some(1), np.random.RandomState(0))
    assert_found(gaps_of({"x": values}, sp.identity(ITEMS)), "x", some(1))


@pytest.mark.parametrize("noise", [1e-7, 1e-3, 1e-2])
@pytest.mark.parametrize("batches", [3, 30])
def test_batches_may_round_differently(noise, batches):
    draws, lost = np.random.RandomState(0), some(300)
    roundings = vector(1) * (1 + noise * draws.randn(batches, 64))
    assert_found(gaps_of({"x": filled(IMAGE, lost, roundings[np.arange(ITEMS) * batches // ITEMS])}), "x", lost)


def test_a_block_in_which_every_row_is_rounded_differently_hides_no_other():
    noisy, exact = some(600), some(624) & ~some(600)
    roundings = vector(1) * (1 + 1e-3 * np.random.RandomState(0).randn(ITEMS, 64))
    assert_found(gaps_of({"x": filled(IMAGE, exact, roundings)}), "x", exact)
    assert_found(gaps_of({"x": filled(filled(IMAGE, noisy, roundings), exact, vector(2))}), "x", noisy | exact)


def test_several_placeholders_in_one_modality():
    kind = np.random.RandomState(0).permutation(ITEMS)
    values = filled(filled(IMAGE, kind < 300, vector(1)), (kind >= 300) & (kind < 340), vector(2))
    values[kind == 340] = IMAGE[kind > 440].mean(axis=0)
    values[(kind > 340) & (kind <= 440)] = -999
    gaps = gaps_of({"x": values})
    assert_found(gaps, "x", kind <= 440)
    assert sorted(int(note.split()[0]) for note in gaps.notes["x"]) == [1, 40, 100, 300]


def test_items_that_lack_both_modalities_do_not_vouch_for_each_other():
    lost = some(100)
    gaps = gaps_of({"image": filled(IMAGE, lost, vector(1)), "text": filled(TEXT, lost, vector(2, 32))})
    assert_found(gaps, "image", lost)
    assert_found(gaps, "text", lost)


def test_variants_stay_if_they_share_users_or_look_alike_elsewhere():
    variants = some(25)
    image = filled(IMAGE, variants, vector(1))
    assert gaps_of({"image": image}).missing("image").any()
    fans = sp.csr_matrix((np.random.RandomState(0).rand(60, ITEMS) < 0.2) & variants)
    alike = np.where(variants[:, None], TEXT[0] + TEXT / 4, TEXT)
    for gaps in gaps_of({"image": image}, sp.vstack([TRAIN, fans])), gaps_of({"image": image, "text": alike}):
        assert not gaps.missing("image").any() and not gaps.notes["image"]


@pytest.mark.parametrize("seed", range(3))
def test_genres_and_counts_repeat_by_nature(seed):
    for name, values in repeating_by_nature(ITEMS, np.random.RandomState(seed)).items():
        for gaps in gaps_of({"x": values}), gaps_of({"x": values, "text": TEXT}):
            assert not gaps.missing("x").any(), name
            assert not gaps.notes["x"] or "projected" in name


@pytest.mark.parametrize("vector_of", [lambda genres: -1, lambda genres: genres.mean(axis=0)])
def test_a_fill_among_genres_is_found(vector_of):
    genres = repeating_by_nature(ITEMS, np.random.RandomState(0))["genres"]
    assert_found(gaps_of({"x": filled(genres, some(50), vector_of(genres))}), "x", some(50))


def test_true_duplicates_in_office_stay(shared):
    office = real("office", title="title", description="description")
    alone = {"description": office.features["description"]}
    noise = np.random.RandomState(0).randn(2420, 32)
    for features in office.features, alone, {**alone, "noise": noise}:
        assert gaps_of(features, office.train).counts("description") == {"nan": 639}


@pytest.mark.parametrize("count, train", [(6, TRAIN), (100, sp.identity(ITEMS))], ids=["few rows", "few users"])
def test_thin_evidence_keeps_the_rows_and_gives_the_line_that_fills_them(count, train):
    features = {"image": filled(IMAGE, some(count), vector(1))}
    gaps = gaps_of(features, train)
    assert not gaps.missing("image").any()
    (note,) = gaps.notes["image"]
    followed = gaps_of(features, train, **yaml.safe_load(re.search("`(.*)`", note)[1]))
    assert_found(followed, "image", some(count))
    assert not followed.notes["image"]


def test_detect_turns_the_search_off_and_still_takes_its_earlier_name():
    features = {"x": unit(mean_filled(IMAGE, some(30)))}
    gaps = gaps_of(features, detect=["nan", "zeros", "lists"])
    assert not gaps.missing("x").any() and not gaps.notes["x"]
    assert gaps_of(features, detect=["nan", "mean_fill"]).counts("x") == {"placeholder": 30}


def test_simulate_hides_the_same_items_whether_or_not_the_gaps_are_disguised():
    plain, disguised = (
        gaps_of({"image": filled(IMAGE, some(100), each), "text": TEXT}, simulate={"image": 0.3, "text": 0.9})
        for each in (np.nan, vector(1))
    )
    for name in FEATURES:
        np.testing.assert_array_equal(disguised.hidden(name), plain.hidden(name))


def test_the_search_never_builds_the_graph(monkeypatch):
    monkeypatch.delattr("mmimpute.graph.Graph.top_products")
    assert_found(gaps_of({"x": filled(IMAGE, some(100), vector(1))}), "x", some(100))


def test_the_lines_in_the_guide_parse():
    lines = re.findall("^imputation: .*", (ROOT / "docs" / "missing-rows.md").read_text("utf-8"), re.MULTILINE)
    listing, without = (parse_one(yaml.safe_load(line)["imputation"]) for line in lines)
    assert dict(listing.missing)["image"] == (3, 14) and "placeholder" not in without.detect
