from pathlib import Path

from models.freedom import FREEDOM


class DualGNN(FREEDOM):
    def __init__(self, config, dataloader):
        super().__init__(config, dataloader)
        Path(config["data_path"] + config["dataset"], config["user_graph_dict_file"]).read_bytes()
