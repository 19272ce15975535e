# Save as config_files/shop.yml, with the data in data/shop/.
experiment:
  imputation: heat
  dataset: shop
  data_config:
    strategy: fixed
    train_path: ../data/{0}/train.tsv
    validation_path: ../data/{0}/val.tsv
    test_path: ../data/{0}/test.tsv
    side_information:
      - dataloader: VisualAttribute
        visual_features: ../data/{0}/image
  top_k: 20
  evaluation:
    simple_metrics: [Recall, nDCG]
  models:
    VBPR:
      meta: {save_recs: true}
      epochs: 2
      batch_size: 512
      factors: 32
      lr: 0.005
