"""Writes made-up raw files into the working directory: ratings.csv, text.npy and text_ids.txt."""

import numpy as np
import pandas as pd

from mmimpute.toolkit import make_catalogue

interactions, features = make_catalogue(users=400, items=200, per_user=15, widths={"text": 32})
users, items = interactions.nonzero()
draws = np.random.RandomState(0)

ratings = {
    "user_id": [f"U{user:04}" for user in users],
    "item_id": [f"B{item:04}" for item in items],
    "rating": draws.randint(1, 6, len(users)),
}
pd.DataFrame(ratings).to_csv("ratings.csv", index=False)

# Only 140 of the 200 items have a description, and their rows are in no special order.
described = draws.permutation(200)[:140]
np.save("text.npy", features["text"][described])
np.savetxt("text_ids.txt", [f"B{item:04}" for item in described], "%s")
