"""`mmimpute report`: what it chooses, what it compares, and how it prints."""

import io
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from adapters.results_files import SCORES, add, four_methods
from mmimpute_adapters.results import summarise_results
from mmimpute_adapters.results.significance import holm


@pytest.fixture
def path(tmp_path):
    return tmp_path / "imputation-run.csv"


def cells(path, **options):
    return summarise_results(path, **options).set_index("method")


def test_the_figures_of_a_table(path):
    found = summarise_results(four_methods(path))
    half = found[found.simulate == "0.5"].set_index("method")
    for method, scores in SCORES.items():
        expected = np.mean(scores), np.std(scores, ddof=1), 3
        assert tuple(half.loc[method, ["mean", "std", "count"]]) == pytest.approx(expected)
    assert half.won_back.dropna().to_dict() == pytest.approx({"heat": 0.25, "fusion": 0.75})
    assert list(half.index[half.best]) == ["fusion"]
    assert half.p["heat"] == pytest.approx(ttest_rel(SCORES["heat"], SCORES["mean"]).pvalue)
    # Four tests, of which fusion's two have the smallest p-values and heat's two are equal.
    assert half.p_holm["heat"] == pytest.approx(2 * half.p["heat"])
    assert half.p_holm["fusion"] == pytest.approx(4 * half.p["fusion"])


def test_each_group_gets_those_of_the_metrics_that_it_has(path):
    found = summarise_results(four_methods(path), metric=["recall@20", "exposure@20"], group=["all", "imputed"])
    expected = {("all", "recall@20"), ("imputed", "recall@20"), ("imputed", "exposure@20")}
    assert set(zip(found.group, found.metric)) == expected


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.6])
    assert holm([0.9, 0.8]) == [1, 1]


def test_the_mean_validation_score_chooses_and_neither_a_seed_nor_the_test_does(path):
    add(path, "heat", [0.9, 0.9, 0.9], [0.6, 0.1, 0.1], hyper="{lr: 1}")
    add(path, "heat", [0.1, 0.2, 0.3], [0.3, 0.3, 0.3], hyper="{lr: 2}", keys="hops: 2")
    add(path, "heat", [0.8, 0.8, 0.8], [0.2, 0.2, 0.2], hyper="{lr: 1}", keys="hops: 2")
    for options in ({}, {"metric": "exposure@20", "group": "imputed"}):
        heat = cells(path, **options).loc["heat"]
        assert (heat["hyper"], heat["count"], heat["mean"]) == ("{lr: 2}", 3, pytest.approx(0.2))
    assert list(cells(path, by="settings")["mean"]) == pytest.approx([0.9, 0.2])


def test_an_unfinished_grid_point_is_not_chosen(path, cli):
    add(path, "heat", [0.1, 0.2, 0.3], hyper="{lr: 1}")
    add(path, "heat", [0.9], hyper="{lr: 2}")
    assert cells(path).hyper["heat"] == "{lr: 1}"
    assert "Left out of the choice" in cli("report", path)


def test_folds_are_repeats_and_a_random_search_chooses_in_each(path):
    for fold, scores in enumerate([(0.1, 0.2), (0.4, 0.3)]):
        for point, score in enumerate(scores):
            add(path, "heat", [score], fold=fold, hyper=f"{{lr: {fold}.{point}}}", test_set=f"t{fold}")
    assert tuple(cells(path).loc["heat", ["mean", "count"]]) == pytest.approx((0.3, 2))


@pytest.mark.parametrize("folds", [[None], [0, 1]])
def test_a_host_that_tests_only_the_winner_of_each_seed(path, folds):
    for fold in folds:
        add(path, "heat", [None, None], [0.5, 0.1], hyper="{lr: 1}", fold=fold)
        add(path, "heat", [None, None], [0.2, 0.3], hyper="{lr: 2}", fold=fold)
    add(path, "heat", [0.4], [None], hyper="{lr: 1}", seeds=[1])
    add(path, "heat", [0.2], [None], hyper="{lr: 2}", seeds=[2])
    assert tuple(cells(path).loc["heat", ["mean", "count"]]) == pytest.approx((0.3, 2))


def test_without_validation_nothing_is_chosen(path, cli):
    add(path, "heat", [0.1], [None])
    add(path, "heat", [0.2], [None], keys="hops: 2")
    assert list(cells(path)["mean"]) == [0.1, 0.2]
    assert "chose no best setting" in cli("report", path)


def test_an_error_is_best_where_it_is_lowest(path):
    add(path, "heat", [0.1], hyper="{lr: 1}")
    add(path, "heat", [0.2], hyper="{lr: 2}")
    add(path, "mean", [0.3])
    path.write_text(path.read_text().replace("recall@20", "rmse@20"))
    assert tuple(cells(path).loc["heat", ["mean", "best"]]) == (0.1, True)


@pytest.mark.parametrize(
    "columns, difference",
    [
        ({"gaps": "other"}, "other gaps"),
        ({"test_set": "other"}, "other test set"),
        ({"test_set": "other", "seeds": [7, 8, 9]}, "other test set"),
        ({"fold": 0}, "other test set"),
    ],
)
def test_runs_on_other_data_are_never_compared(path, columns, difference):
    add(path, "mean", SCORES["mean"])
    add(path, "heat", SCORES["heat"], **columns)
    found = cells(path)
    assert found.conditions.to_dict() == {"mean": "", "heat": difference}
    assert found.p.isna().all() and not found.best.any()


def test_a_rerun_on_other_data_replaces_nothing(path):
    for test_set, score in (("old", 0.1), ("new", 0.2)):
        add(path, "mean", [score] * 2, test_set=test_set)
        add(path, "heat", [score + 0.01] * 2, test_set=test_set)
    found = summarise_results(path).groupby("conditions")["mean"].apply(list)
    assert found.tolist() == [pytest.approx([0.1, 0.11]), pytest.approx([0.2, 0.21])]


def test_drop_stands_apart_even_with_a_test_set_for_each_seed(path):
    for seed in (1, 2):
        add(path, "drop", [0.5], seeds=[seed], test_set=f"dropped {seed}", gaps="")
    add(path, "heat", [0.1, 0.2])
    found = cells(path)
    assert found.conditions.to_dict() == {"heat": "", "drop": "other test set"}
    assert list(found["count"]) == [2, 2]


def test_only_shared_repeats_are_compared(path, cli):
    add(path, "mean", [0.1, 0.2, 0.3, 0.9])
    add(path, "heat", [0.15, 0.22, 0.36])
    add(path, "fusion", [0.2, 0.3])
    found = cells(path)
    assert found.p["heat"] == pytest.approx(ttest_rel([0.15, 0.22, 0.36], [0.1, 0.2, 0.3]).pvalue)
    assert list(found.index[found.best]) == ["fusion"]
    assert np.isnan(found.p["fusion"])
    assert "too few repeats" in cli("report", path) and "same seeds and folds" in cli.out


def test_a_method_with_a_seed_of_its_own_pairs_by_the_training_seed(path):
    add(path, "mean", SCORES["mean"], simulate=None)
    add(path, "random", SCORES["heat"], simulate=None, mask_seed=0)
    assert cells(path).p["random"] == pytest.approx(ttest_rel(SCORES["heat"], SCORES["mean"]).pvalue)


def test_repeats_that_come_out_the_same_are_no_evidence(path):
    add(path, "mean", [0.1] * 3)
    add(path, "heat", [0.2] * 3)
    assert cells(path).p.isna().all()


def test_nothing_is_won_back_where_nothing_was_lost(path, cli):
    for method, score in {"truth": 0.1, "mean": 0.2, "heat": 0.15}.items():
        add(path, method, [score])
    assert cells(path).won_back.isna().all()
    assert "nothing to win back" in cli("report", path)


def test_another_baseline_metric_and_group(path, cli):
    options = "--baseline", "heat", "--metric", "Recall@20", "--group", "imputed,observed"
    found = pd.read_csv(io.StringIO(cli("report", four_methods(path), "--format", "csv", *options)))
    fusion = found[(found.method == "fusion") & (found.simulate == 0.5)]
    assert list(fusion["mean"]) == pytest.approx([0.175 / 4, 0.175 * 2])
    assert list(fusion.p) == pytest.approx([ttest_rel(SCORES["fusion"], SCORES["heat"]).pvalue] * 2)


@pytest.mark.parametrize(
    "option, value, named",
    [
        ("--metric", "recall@5", "recall@20, ndcg@20"),
        ("--group", "cold", "all, imputed, observed"),
        ("--baseline", "zeros", "truth, mean, heat, fusion"),
        ("--choose-by", "map@20", "recall@20"),
        ("--digits", "-1", "from 0"),
    ],
)
def test_a_wrong_option_names_the_right_ones(path, cli, option, value, named):
    assert named in cli.error("report", four_methods(path), option, value)


def test_a_missing_baseline_is_named(path, cli):
    add(path, "heat", SCORES["heat"])
    add(path, "fusion", SCORES["fusion"])
    assert "Where mean has no score, nothing is tested" in cli("report", path)


def test_a_list_of_missing_items_that_all_settings_share_does_not_hide_the_baseline(path):
    for method, scores in SCORES.items():
        add(path, method, scores, keys='missing: {text: "blank.txt"}')
    assert cells(path, by="settings").won_back["heat"] == pytest.approx(0.25)


def test_markdown(path, cli):
    row = re.search(r"\| fusion .*", cli("report", four_methods(path)))[0]
    assert [cell.strip() for cell in row.split("|")[5:8]] == ["**0.1750** ± 0.0110 (3)", "75%", "< 0.001"]


ODD = r'=my_fill&50%#{$x^2$}~\input|"<é>"'


@pytest.fixture
def odd_names(path):
    for method in ("mean", ODD, "[x]", "*y"):
        add(path, method, SCORES["mean" if method == "mean" else "heat"], dataset="@a_b$c$", model="-M&M")
    return path


def test_names_stay_text_in_csv_and_markdown(odd_names, cli):
    for text in (odd_names.read_text(), cli("report", odd_names, "--format", "csv")):
        table = pd.read_csv(io.StringIO(text))
        assert f"'{ODD}" in set(table.method)
        assert (set(table.dataset), set(table.model)) == ({"'@a_b$c$"}, {"'-M&M"})
    assert ODD in cells(odd_names).index
    rows = [line for line in cli("report", odd_names).splitlines() if line.startswith("|")]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {4}


def test_latex(path, cli):
    assert r"& $\mathbf{0.1750} \pm 0.0110^\dagger$ & 75\% \\" in cli("report", four_methods(path), "--format", "latex")


def test_names_stay_text_in_latex(odd_names, cli, tmp_path):
    tables = cli("report", odd_names, "--format", "latex")
    assert r"=my\_fill\&50\%\#\{\$x\textasciicircum{}2\$\}\textasciitilde{}\textbackslash{}input" in tables
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    document = r"\documentclass{article}\usepackage{booktabs}\begin{document}" + tables + r"\end{document}"
    (tmp_path / "paper.tex").write_text(document, "utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-2000:]


def test_the_plot_has_all_items_and_both_groups(odd_names, cli, tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        cli("report", four_methods(odd_names), "--plot", tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text("utf-8")
    assert [drawn.count(f">{group} items<") for group in ("all", "imputed", "observed")] == [2, 2, 2]
    assert "@a_b$c$" in drawn and "fusion" in drawn
