class ModelCoordinator:
    def __init__(self, data_objs, base, params, model_class, test_fold_index):
        self.data_objs, self.build = data_objs, lambda data: model_class(data=data, config=base, params=params)

    def single(self):
        (data,) = self.data_objs
        model = self.build(data)
        validation = getattr(data, "val_dict", data.test)
        return {"name": model.name, "val_results": model.score(validation), "test_results": model.score(data.test)}
