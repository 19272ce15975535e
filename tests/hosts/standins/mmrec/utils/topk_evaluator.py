import numpy as np


class TopKEvaluator:
    def evaluate(self, batches, eval_data):
        lists = np.concatenate(batches)
        recalls = [np.isin(items, row).mean() for row, items in zip(lists, eval_data.get_eval_items())]
        return {"recall@20": round(float(np.mean(recalls)), 4), "mean@20": round(float(lists.mean()), 4)}
