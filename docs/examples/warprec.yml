# Run from the folder that holds data/shop/:  warprec -c warprec.yml -p design
imputation: heat
reader:
  loading_strategy: split
  data_type: transaction
  reading_method: local
  rating_type: implicit
  split:
    local_path: data/shop  # train.tsv, validation.tsv and test.tsv, with the columns user_id and item_id
  multimodal:
    image:
      local_path: data/shop/image.npy
      item_path: data/shop/image_items.tsv  # the item of each row, one on a line
    text:
      local_path: data/shop/text.npy
      item_path: data/shop/text_items.tsv
      normalize: l2
writer:
  dataset_name: shop
  writing_method: local
  local_experiment_path: experiments
models:
  VBPR:
    embedding_size: 32
    reg_weight: 0.0001
    batch_size: 512
    epochs: 2
    learning_rate: 0.005
evaluation:
  top_k: [20]
  metrics: [Recall, nDCG]
  validation_metric: Recall@20
