"""Run the authors' impute.py once, and save the sparse heat kernel that it builds.

Started by recall_fills.py in an empty folder, with the authors' interpreter: SCRIPT TRAIN.npz KERNEL.npz
"""

import runpy
import sys
from pathlib import Path

import numpy as np
import scipy.sparse as sp


def main(script: str, train_file: str, kernel_file: str) -> None:
    train = sp.load_npz(train_file)
    # The script wants users numbered without gaps.
    pairs = np.column_stack(train[train.getnnz(axis=1) > 0].nonzero())
    missing = np.arange(train.shape[1]) % 2 == 0
    features = np.random.RandomState(0).standard_normal((len(missing), 4)) * ~missing[:, None]

    folder = Path("data", "probe")
    for modality in ("visual", "textual"):
        (folder / f"{modality}_embeddings_indexed").mkdir(parents=True)
        for item in np.flatnonzero(~missing):
            np.save(folder / f"{modality}_embeddings_indexed" / f"{item}.npy", features[item])
        for suffix in ("", "_indexed"):
            np.savetxt(folder / f"missing_{modality}{suffix}.tsv", np.flatnonzero(missing), "%d")
    np.savetxt(folder / "train_indexed.tsv", pairs, "%d", "\t")

    sys.argv = [script, "--data", folder.name, "--method", "heat", "--layers", "1"]
    kernel = sp.csr_matrix(runpy.run_path(script)["adj"])
    (output,) = folder.glob("visual_embeddings_heat_*")
    theirs = np.vstack([np.load(output / f"{item}.npy") for item in np.flatnonzero(missing)])
    np.testing.assert_allclose(kernel[missing] @ features, theirs, atol=1e-9)
    sp.save_npz(kernel_file, kernel)


if __name__ == "__main__":
    main(*sys.argv[1:])
