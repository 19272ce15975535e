data_path: ../data/
inter_splitting_label: x_label
valid_metric: Recall@20
seed: [999]
hyper_parameters: [seed]
