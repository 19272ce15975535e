class ResultHandler:
    def __init__(self):
        self.rows = {}

    def add_oneshot_recommender(self, **result):
        self.rows[result["name"]] = result["test_results"][20]["Recall"]

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        lines = ["model\tRecall", *(f"{name}\t{score}" for name, score in self.rows.items())]
        (folder / "rec_cutoff_20.tsv").write_text("\n".join(lines))
