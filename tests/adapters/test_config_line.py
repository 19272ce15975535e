import numpy as np
import pytest
import yaml

from mmimpute_adapters.hosts import read_sweep

NESTED = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 30}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    "config",
    [
        None,
        ["imputation"],
        "imputation",
        {1: 2, None: 3, (4, 5): {6: 7}},
        {"missing_imputation": "mean", "imputation_rate": 0.3, "impute": True, "input": "mean"},
        {"imputations": np.ones(3)},
        yaml.safe_load("&all {again: *all, list: &list [*list, *all]}"),
        yaml.safe_load(NESTED),
        yaml.safe_load(NESTED + "impute: *a29"),
    ],
    ids=range(9),
)
def test_a_config_without_the_line_never_stops_its_program(config):
    assert read_sweep(config, config, "at the top") == []


@pytest.mark.parametrize("config", [{"imputation_method": "mean"}, {"model": {"imputation": "mean"}}])
def test_a_key_that_the_hosts_code_reads_is_the_hosts_own(config, tmp_path):
    (tmp_path / "main.py").write_text(f"config = {config}\nconfig['imputation_method'] = 'mean'")
    with pytest.raises(SystemExit, match="at the top"):
        read_sweep(config, config, "at the top", source=tmp_path)
    (tmp_path / "model.py").write_text("how = config['imputation_method'] or config['model'].get('imputation')")
    assert read_sweep(config, config, "at the top", source=tmp_path) == []
