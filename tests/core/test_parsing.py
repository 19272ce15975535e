import json
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from mmimpute import ImputationError
from mmimpute.config.parsing import parse
from mmimpute.config.shared_keys import SHARED_KEYS
from mmimpute.methods import METHODS


def read(text):
    return parse(yaml.safe_load(text))


@pytest.mark.parametrize(
    "text, expected",
    [
        *((word, ["none"]) for word in ["none", "off", "false", "", "''", "[]", "{}", "OFF", "None"]),
        ("[GlobalMean, NeighMean, feat_prop]", ["mean", "neigh_mean", "multi_hop"]),
        ("[PersPageRank, pers_page_rank, AutoEnc, gae]", ["ppr", "autoencoder", "graph_autoencoder"]),
        (
            "{Method: HEAT, top-N: '30', time: 1e-3, center: no}",
            ["{method: heat, top_n: 30, center: false, time: 0.001}"],
        ),
        (
            "{method: [mean, ppr], alpha: [0.2, 0.3]}",
            ["mean", "{method: ppr, alpha: 0.2}", "{method: ppr, alpha: 0.3}"],
        ),
        (
            "{method: mean, simulate: {Visual: [0.1, 0.5]}, seed: 3}",
            [f"{{method: mean, simulate: {{image: {share}}}, seed: 3}}" for share in (0.1, 0.5)],
        ),
        (
            "{method: mean, detect: [lists, NaN], missing: {text: 4}}",
            ["{method: mean, missing: {text: [4]}, detect: [nan, lists]}"],
        ),
        ("{method: Truth, simulate: 0.1, seed: Host}", ["{method: truth, simulate: 0.1, seed: host}"]),
        ("{method: [drop, heat], save: kept}", ["drop", "{method: heat, save: kept}"]),
    ],
)
def test_spellings(text, expected):
    assert [str(settings) for settings in read(text)] == expected


def test_the_released_variant_has_its_own_defaults():
    heat, ppr = read("{method: [heat, ppr], variant: released}")
    assert heat.parameters == {"top_n": 20, "variant": "released", "hops": 10, "time": 5.0}
    assert ppr.parameters["alpha"] == 0.1


def test_the_papers_grid_is_one_line():
    grid = read("{method: heat, top_n: 10..100 by 10, hops: 1..20}")
    assert [(each.parameters["top_n"], each.parameters["hops"]) for each in grid] == [
        (n, t) for n in range(10, 101, 10) for t in range(1, 21)
    ]


@pytest.mark.parametrize(
    "text, message",
    [
        ("haet", "Did you mean 'heat'"),
        ("true", "Unknown method True"),
        ("{method: heat, topk: 3}", "Did you mean 'top_n'"),
        ("{top_n: 3}", "name no method"),
        ("{method: heat, alpha: 0.3}", "'alpha' has no effect on heat"),
        ("{method: heat, seed: 1}", "'seed' has no effect on heat"),
        ("{method: ppr, variant: released, center: true}", "'center' has no effect"),
        ("{method: heat, hops: 1, Hops: 2}", "given twice"),
        ("{method: heat, top_n: 0}", "from 1 to 10,000, not 0"),
        ("{method: heat, top_n: 10001}", "from 1 to 10,000"),
        ("{method: heat, hops: 2.5}", "a whole number"),
        ("{method: heat, hops: 1001}", "from 1 to 1,000"),
        ("{method: heat, hops: true}", "a whole number"),
        ("{method: heat, hops: 5..1}", "one value or more"),
        ("{method: heat, time: .nan}", "above 0"),
        ("{method: heat, time: 101}", "up to 100"),
        ("{method: ppr, alpha: 0}", "from 0.01 to below 1"),
        ("{method: heat, simulate: 30}", "such as 0.3"),
        ("{method: heat, missing: [1]}", "for each modality"),
        ("{method: heat, missing: {text: [1.5]}}", "item ids"),
        ("{method: heat, missing: {text: [1]}, detect: nan}", "leaves out 'lists'"),
        ("{method: random, seed: 0..4000000000}", "over 10,000 settings"),
        ("{method: heat, top_n: 1..10000, hops: 1..1000}", "over 10,000 settings"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(ImputationError, match=re.escape(message)):
        read(text)


KEYS = [*SHARED_KEYS, *dict.fromkeys(key for method in METHODS.values() for key in method.parameters)]
WORDS = st.sampled_from(
    [*METHODS, *KEYS, "drop", "truth", "host", "released", "text", "nan", "1..3", "0.5", "a: b", "no"]
)
SCALARS = st.one_of(WORDS, st.none(), st.booleans(), st.integers(), st.floats(), st.text(), st.dates(), st.binary())
VALUES = st.recursive(
    SCALARS, lambda v: st.lists(v, max_size=3) | st.dictionaries(SCALARS, v, max_size=3), max_leaves=6
)
MAPPINGS = st.builds(
    lambda method, keys: {**keys, "method": method},
    st.sampled_from([*METHODS, "truth", "drop", "none"]),
    st.dictionaries(st.sampled_from(KEYS), VALUES | st.floats(0, 1) | st.integers(1, 9), max_size=2),
)


@settings(max_examples=400)
@given(VALUES | MAPPINGS)
def test_any_yaml_value_gives_settings_or_our_error(value):
    try:
        sweep = parse(value)
    except ImputationError as error:
        assert str(error).endswith(".")
        return
    assert sweep
    for each in sweep:
        assert parse(json.loads(json.dumps(each.as_dict()))) == [each]
        assert read(str(each)) == [each]
