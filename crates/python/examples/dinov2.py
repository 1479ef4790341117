"""Classify a folder of images by DINOv2's patch features and their places on the grid.

    pip install torch transformers
    python dinov2.py PHOTOS --limit 200

PHOTOS holds a folder for each class. The network comes from the Hugging Face model hub.
"""

import argparse
import time

import numpy as np
import torch
from sklearn.model_selection import StratifiedKFold, cross_validate
from transformers import AutoModel

import setkern

# The colour statistics that the network was trained with.
MEAN = torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1)
DEVIATION = torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1)
BETAS = (0.25, 0.5, 1.0)


@torch.inference_mode()
def patches(network: torch.nn.Module, picture: np.ndarray, grid: int) -> setkern.Constellation:
    """Describe a picture, squeezed into a square, by grid × grid patches."""
    pixels = torch.from_numpy(np.atleast_3d(picture)).permute(2, 0, 1).expand(3, -1, -1) / 255
    side = grid * network.config.patch_size
    pixels = torch.nn.functional.interpolate(
        ((pixels - MEAN) / DEVIATION)[None], (side, side), mode="bicubic", antialias=True
    )
    # The patches come last, row after row; the class token before them has no place.
    tokens = network(pixel_values=pixels).last_hidden_state[0, -grid * grid :]
    y, x = np.divmod(np.arange(grid * grid), grid)
    return setkern.Constellation(xy=np.column_stack([x, y]), descriptors=tokens.numpy())


def main() -> None:
    """Print the cross-validated error rates of `sum` and `cdk` at several widths."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", help="a folder of class folders")
    parser.add_argument("--limit", type=int, help="take a stratified sample of this many")
    parser.add_argument("--grid", type=int, default=10, help="patches along a side (default: 10)")
    parser.add_argument("--model", default="facebook/dinov2-small", help="a hub name or a folder")
    arguments = parser.parse_args()

    data = setkern.load_dataset(arguments.photos, limit=arguments.limit)
    if data.labels is None or data.labels.ndim != 1:
        parser.error("every image needs exactly one class")
    network = AutoModel.from_pretrained(arguments.model).eval()
    sets = setkern.Items(patches(network, picture, arguments.grid) for picture in data.items)

    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    scoring = {"eer": setkern.eer_scorer, "accuracy": "accuracy"}
    print("kernel  beta   EER %  accuracy %  Gram CPU s")
    for beta in BETAS:
        kernels = {
            "sum": setkern.Sum(beta=beta, descriptor_norm="l2"),
            "cdk": setkern.Cdk(beta=beta, alpha=3 * beta, descriptor_norm="l2"),
        }
        for name, kernel in kernels.items():
            # Neither kernel learns from the sets, so one matrix serves all folds.
            start = time.process_time()
            gram = kernel.fit_transform(sets)
            seconds = time.process_time() - start
            scores = cross_validate(setkern.Svm(), gram, data.labels, cv=folds, scoring=scoring)
            eer, accuracy = -100 * scores["test_eer"].mean(), 100 * scores["test_accuracy"].mean()
            print(f"{name:6} {beta:5.2f} {eer:7.2f} {accuracy:11.1f} {seconds:11.1f}", flush=True)


if __name__ == "__main__":
    main()
