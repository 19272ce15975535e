"""LightGCN's layout: train.txt and test.txt, in which each line is a user and then their items."""

from mmimpute_adapters.files import read_interactions
from mmimpute_adapters.layouts import Layout, folder_dataset, write_feature_files


class LightGCN(Layout):
    name = "LightGCN"
    needs_validation = False

    def detect(self, path):
        return (path / "train.txt").is_file()

    def read(self, path):
        # This also reads the val.txt and test.txt beside it.
        interactions = read_interactions(path / "train.txt")
        return folder_dataset(self.name, path, interactions)

    def write(self, data, folder):
        for label, name in enumerate(["train.txt", "val.txt", "test.txt"]):
            by_user = data.split(label).groupby("userID")["itemID"]
            lines = [" ".join(map(str, [user, *items])) + "\n" for user, items in by_user]
            (folder / name).write_text("".join(lines))
        write_feature_files(data, folder)
