class ModelCoordinator:
    def __init__(self, data_objs, base, params, model_class, test_fold_index):
        self.data_objs, self.build = data_objs, lambda data: model_class(data=data, config=base, params=params)

    def single(self):
        (data,) = self.data_objs
        model = self.build(data)
        model.train()
        return {"name": model.name, **model.get_results()[20]}

    def objective(self, point):
        raise NotImplementedError("The stand-in searches no hyper-parameters.")
