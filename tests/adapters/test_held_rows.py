from types import SimpleNamespace

import numpy as np
import pytest

import mmimpute
from mmimpute_adapters.hosts import check_rows
from support import small

FORMS = {
    "as given": lambda image, text: image,
    "half precision": lambda image, text: image.astype("f2"),
    "unit length": lambda image, text: image / np.maximum(np.linalg.norm(image, axis=1, keepdims=True), 1e-12),
    "standardised": lambda image, text: (image - image.mean(axis=0)) / image.std(axis=0),
    "centred rows": lambda image, text: image - image.mean(axis=1, keepdims=True),
    "joined": lambda image, text: np.hstack([text, image, text]),
    "after an id embedding": lambda image, text: np.hstack([np.ones((len(image), 5)), image]),
    "padded": lambda image, text: np.vstack([image, np.zeros_like(image[:1])]),
    "nested": lambda image, text: SimpleNamespace(tables={"all": [image]}),
}


def filled(method="heat"):
    return mmimpute.impute(small().train, small().features, method)


def check(held, result):
    check_rows(SimpleNamespace(features=held), "Model", result, "Stop that.")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("method, other", [("heat", "zeros"), ("heat", "mean"), ("zeros", "mean"), ("random", "heat")])
def test_our_rows_pass_and_others_do_not_in_any_form(form, method, other):
    result = filled(method)
    check(FORMS[form](**result.features), result)
    with pytest.raises(mmimpute.ImputationError, match=r"Model replaced 17 of the 17 imputed 'image' rows.*Stop that"):
        check(FORMS[form](filled(other).features["image"], result.features["text"]), result)


def test_a_mask_over_most_items_is_found():
    result = filled()
    masked = np.where(np.arange(120)[:, None] % 3, 0, result.features["image"])
    with pytest.raises(mmimpute.ImputationError, match=r"in model\.features"):
        check(masked, result)


def test_what_is_made_from_the_features_passes():
    result = filled()
    image = result.features["image"]
    made = [image @ np.random.RandomState(0).randn(16, 16), np.tanh(image), image @ image.T, np.zeros_like(image)]
    made.append(made)
    check(made, result)


def test_two_modalities_may_share_their_observed_rows():
    image = filled().features["image"]
    result = mmimpute.impute(small().train, {"image": image, "text": image}, "heat", missing={"text": [3, 4]})
    check(result.features, result)


class Variable:
    """Like those of TensorFlow 2.3, which NumPy cannot convert."""

    def __init__(self, values):
        self.values, self.shape, self.dtype = values, values.shape, values.dtype

    def numpy(self):
        return self.values


def test_a_tensorflow_variable_is_read():
    check(Variable(filled().features["image"]), filled())
    with pytest.raises(mmimpute.ImputationError, match="replaced 17 of the 17"):
        check(Variable(filled("mean").features["image"]), filled())


def test_a_torch_module_is_searched():
    torch = pytest.importorskip("torch")
    result = filled()
    model = torch.nn.Module()
    model.graph, model.lazy = torch.eye(120).to_sparse(), torch.nn.LazyLinear(3)
    model.table = torch.nn.Embedding.from_pretrained(torch.tensor(result.features["text"]), freeze=False)
    check_rows(model, "Model", result, "")
    model.table.weight.data[2] = 0
    with pytest.raises(mmimpute.ImputationError, match=r"1 of the 20 .*in model\.table\.weight"):
        check_rows(model, "Model", result, "")
