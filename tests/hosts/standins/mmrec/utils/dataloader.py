import pandas as pd


class RecDataset:
    uid_field, iid_field = "userID", "itemID"

    def __init__(self, config):
        self.config = config
        self.df = pd.read_csv(f"{config['data_path']}{config['dataset']}/{config['inter_file_name']}", sep="\t")
        self._users, self._items = self.df.userID.max() + 1, self.df.itemID.max() + 1

    def get_user_num(self):
        return self._users

    def get_item_num(self):
        return self._items

    def split(self):
        parts = [RecDataset(self.config) for _ in range(3)]
        for label, part in enumerate(parts):
            part.df = part.df[part.df.x_label == label]
        return parts


class TrainDataLoader:
    def __init__(self, config, dataset, batch_size=1, shuffle=False, additional_dataset=None):
        self.config, self.dataset, self.batch_size, self.shuffle = config, dataset, batch_size, shuffle
        self.pr = 0

    def pretrain_setup(self):
        pass

    def get_eval_items(self):
        return [items.to_numpy() for _, items in self.dataset.df.groupby("userID").itemID]
