reg_weight: [0.1]
