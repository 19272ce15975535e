# Save as src/configs/dataset/demo.yaml, with the data in data/demo/.
imputation: heat

USER_ID_FIELD: userID
ITEM_ID_FIELD: itemID
field_separator: "\t"
inter_file_name: demo.inter
vision_feature_file: image_feat.npy
text_feature_file: text_feat.npy
user_graph_dict_file: user_graph_dict.npy
