# MMRec's config for the tables in docs/quality.md. recall.py joins `all` with a data set's and a model's section.
all:
  seed: [1, 2, 3, 4, 5]
  learning_rate: 0.004
  train_batch_size: 4096
  eval_batch_size: 512
  eval_step: 5
  stopping_step: 6
  topk: [20]
  metrics: [Recall]
  use_gpu: false
  USER_ID_FIELD: userID
  ITEM_ID_FIELD: itemID

office_text: &one_modality
  inter_file_name: office_text.inter
  vision_feature_file: none.npy
  text_feature_file: text_feat.npy
  imputation: &line
    method: [truth, mean, "no_content.py:no_content", heat, fusion]
    simulate: 0.5
    seed: host
beauty:
  <<: *one_modality
  inter_file_name: beauty.inter
office:
  inter_file_name: office.inter
  vision_feature_file: title_feat.npy
  text_feature_file: description_feat.npy
  imputation: {<<: *line, simulate: {image: 0.3, text: 0.3}}

FREEDOM: {dropout: [0.8], reg_weight: [0.001]}
VBPR: {reg_weight: [2.0]}
MGCN: {learning_rate: 0.002, train_batch_size: 1024, cl_loss: [0.01]}
# The settings that DGMRec's authors chose for Baby. dgmrec_mask.py writes the mask.
DGMRec:
  imputation: [none, fusion]
  seed: [1]
  missing_modal: 1
  missing_ratio: 0.3
  missing_imputation: 1
  new_items: 0
  hyper_parameters: [n_mm_layers]
  learning_rate: 0.001
  train_batch_size: 2048
  eval_batch_size: 4096
  eval_step: 3
  stopping_step: 10
  n_mm_layers: [2]
  additive: 0.1
  avg_lambda: 0.4
  intraModalTemp: 0.2
  alignBMTemp: 0.4
