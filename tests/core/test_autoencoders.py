import sys

import numpy as np
import pytest

import mmimpute
from mmimpute.synthetic import make_catalogue
from support import small


@pytest.mark.parametrize("method", ["autoencoder", "graph_autoencoder"])
def test_they_learn_both_directions_and_give_the_mean_to_an_item_with_nothing(method, monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr("mmimpute.methods.network.MAX_EPOCHS", 15)
    train, features = make_catalogue(1500, 500, widths={"wide": 40, "narrow": 24})
    with torch.no_grad():
        result = mmimpute.impute(train, features, method, simulate={"wide": 0.3, "narrow": 0.3})
        assert not torch.is_grad_enabled()
    bare = result.missing["wide"] & result.missing["narrow"]
    for name, values in features.items():
        assert result.outcomes[name].agreement > 0.1
        np.testing.assert_allclose(result.features[name][bare] - values[~result.missing[name]].mean(0), 0, atol=1e-5)


def test_one_modality_is_refused():
    with pytest.raises(mmimpute.ImputationError, match="there is only 'text'"):
        small(["text"]).imputed("autoencoder")


def test_without_torch_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(mmimpute.ImputationError, match="pip install torch"):
        small().imputed("gae")
