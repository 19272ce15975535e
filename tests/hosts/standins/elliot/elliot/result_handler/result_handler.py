from itertools import permutations
from pathlib import Path


class ResultHandler:
    def __init__(self):
        self.oneshot_recommenders = {}

    def add_oneshot_recommender(self, **result):
        self.oneshot_recommenders[result["name"]] = [result]

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        lines = [f"{name}\t{row['test_results']['Recall']}" for name, (row,) in self.oneshot_recommenders.items()]
        (folder / "rec_cutoff_20.tsv").write_text("\n".join(["model\tRecall", *lines]))

    def save_best_statistical_results(self, stat_test, output):
        lines = [f"{one}\t{other}\tRecall\t0.5\n" for one, other in permutations(self.oneshot_recommenders, 2)]
        Path(output, f"stat_{stat_test}.tsv").write_text("".join(lines))
