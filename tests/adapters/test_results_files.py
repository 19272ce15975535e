"""Reading results files and JSON reports, as hosts, spreadsheets and older versions leave them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from adapters.results_files import add, four_methods
from mmimpute_adapters.results import read_report, read_results, summarise_results
from mmimpute_adapters.results.rows import REQUIRED

FORMAT_1 = Path(__file__).with_name("report_format_1.json")


@pytest.fixture
def path(tmp_path):
    return four_methods(tmp_path / "imputation-run.csv")


def test_the_rows_as_a_data_frame(path):
    rows = read_results(path)
    assert list(rows.columns[:3]) == REQUIRED[:3] and len(rows) == 4 * 2 * 3 * 10
    one = rows.query("method == 'heat' and simulate == 0.5 and split == 'test' and metric == 'ndcg@20'")
    assert dict(zip(one.train_seed, one.value)) == {1: 0.065, 2: 0.067, 3: 0.0555}


def test_files_of_several_machines_merge_and_copies_count_once(tmp_path, cli):
    for seed in (1, 2, 3):
        add(tmp_path / f"machine{seed}" / "imputation-run.csv", "heat", [seed / 10], seeds=[seed])
    joined = tmp_path / "imputation-joined.csv"
    joined.write_text("".join(each.read_text() for each in sorted(tmp_path.glob("machine*/*.csv"))))
    for paths in ([tmp_path], [joined], [joined, joined, tmp_path / "machine1"]):
        (cell,) = cli.json("report", *paths)
        assert (cell["count"], cell["mean"], cli.err) == (3, pytest.approx(0.2), "")
        assert len(read_results(*paths)) == 30


def test_of_a_training_that_was_run_again_the_latest_counts(tmp_path, cli):
    add(tmp_path / "imputation-z.csv", "heat", [0.9, 0.9])
    add(tmp_path / "imputation-a.csv", "heat", [0.1])
    (cell,) = cli.json("report", tmp_path)
    assert (cell["count"], cell["mean"]) == (2, 0.5)
    assert "1 of the trainings were recorded more than once" in cli.err


@pytest.mark.parametrize(
    "change",
    [
        lambda text, path: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text, path: text.rstrip("\n"),
        lambda text, path: text + "\n,,,,\n\n",
        lambda text, path: pd.read_csv(path).iloc[:, ::-1].assign(remark="x").to_csv(),
        lambda text, path: pd.read_csv(path).astype({"train_seed": float}).to_csv(sep=";", decimal=",", index=False),
        lambda text, path: pd.read_csv(path).sort_values("value").to_csv(sep="\t", index=False),
        lambda text, path: pd.read_csv(path)[REQUIRED].to_csv(index=False),
    ],
)
def test_a_file_saved_in_another_way_gives_the_same_table(path, change):
    def figures():
        return summarise_results(path).sort_values(["simulate", "method"]).reset_index(drop=True)

    expected = figures()
    path.write_bytes(change(path.read_text(), path).encode())
    pd.testing.assert_frame_equal(figures(), expected)


@pytest.mark.parametrize("columns", [slice(None), slice(len(REQUIRED))])
def test_a_cut_off_line_is_left_out_wherever_it_was_cut(tmp_path, caplog, columns):
    path = add(tmp_path / "imputation-run.csv", "heat", [0.123456], model="Modèle")
    data = pd.read_csv(path).iloc[:, columns].to_csv(index=False).encode().replace(b"\r", b"")
    for end in range(data.rindex(b"\n", 0, -1) + 2, len(data) - 1):
        path.write_bytes(data[:end])
        caplog.clear()
        assert len(read_results(path)) == 9
        assert "cut off" in caplog.text


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("dataset,model", "data,model", "lacks the columns dataset"),
        ("gaps,", "value,", "'value' twice"),
        (",0.2,", ",high,", "line 2: 'value' must be a number"),
        (",valid,", ",train,", "line 2: 'split' must be valid or test"),
        (",0.1,1,1,", ",10%,1,1,", "line 2: 'simulate' must be a share"),
        ("Z,1\n", "Z,2\n", "newer mmimpute"),
        ("Z,1\n", "Z\n", "line 2: 'format'"),
        ("Z,1\n", "Z,1,more\n", "18 fields in line 2"),
        ("shop,VBPR", "café,VBPR", "not UTF-8"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(path, cli, old, new, message):
    path.write_bytes(path.read_text().replace(old, new, 1).encode("latin-1"))
    assert message in cli.error("report", path)


@pytest.mark.parametrize("content", [b"", b"user,item\n1,2\n", b"\x93NUMPY\x01\x00\xff\x00"])
def test_a_foreign_file_is_refused_if_named_and_passed_over_in_a_folder(path, cli, content):
    foreign = path.with_name("imputation-other.csv")
    foreign.write_bytes(content)
    assert "not a results file" in cli.error("report", foreign)
    assert len(cli.json("report", path.parent)) == 8
    assert "imputation-other.csv" in cli.err


def test_nothing_to_read(path, cli):
    path.write_text(path.read_text().splitlines()[0] + "\n")
    assert "no finished trainings" in cli.error("report", path.parent)
    assert "Cannot read" in cli.error("report", path.with_name("absent.csv"))


def test_a_report_of_format_1_opens(cli):
    image, text = read_report(FORMAT_1)["modalities"].values()
    assert (image["missing_ids"], image["hidden_ids"]) == (list(range(1, 40, 7)), [])
    assert (len(text["ids"]), text["missing_ids"], text["hidden_ids"]) == (10, None, None)
    assert "text: 10 of 40 items missing (7 NaN, 3 hidden by simulate)" in cli("report", FORMAT_1)


def test_json_reports_among_results_files_are_passed_over(path, cli):
    assert cli("report", FORMAT_1, path) == cli("report", path)


def test_a_report_lists_missing_and_hidden_ids_apart(shop, cli, tmp_path):
    report = cli.json("impute", shop, "--out", tmp_path / "out", "--simulate", "{text: 0.1}")
    text = report["modalities"]["text"]
    assert (text["missing_ids"], len(text["hidden_ids"])) == (list(range(2, 120, 6)), 10)
    assert sorted(text["missing_ids"] + text["hidden_ids"]) == text["ids"]
    assert cli.json("report", tmp_path / "out") == report


@pytest.mark.parametrize("content", ["[]", "{}", FORMAT_1.read_text()[:200], json.dumps({"format": 3})])
def test_other_json_is_refused(tmp_path, cli, content):
    (tmp_path / "some.json").write_text(content)
    assert ("newer" if "format" in content else "not a report") in cli.error("report", tmp_path / "some.json")
