"""The SEP-C paper's experiment: 1,000 MNIST digits at 8 x 8, and the next 500 with three distortions."""

import numpy as np
import pandas as pd
from scipy import ndimage

from ellipsa.algorithms import ShiftDetector
from tests.benchmarks.common import parser, print_table, sized, table_path

N_REFERENCE = sized(1000, 200)
SPECKLE_VARIANCE = 0.05
DISK = np.array([[0.025, 0.145, 0.025], [0.145, 0.32, 0.145], [0.025, 0.145, 0.025]])  # of radius 1


def shrink(images):
    """(n, 28, 28) to (n, 8, 8), each pixel the mean of the area that it covers."""
    return images.repeat(2, axis=1).repeat(2, axis=2).reshape(-1, 8, 7, 8, 7).mean(axis=(2, 4))


def distortions(images):
    reach = np.sqrt(3 * SPECKLE_VARIANCE)
    speckle = np.random.default_rng(0).uniform(-reach, reach, images.shape)
    return {
        "none": images,
        "speckle": (images * (1 + speckle)).clip(0, 1),
        "rotation by 60°": ndimage.rotate(images, 60, axes=(1, 2), reshape=False, order=1),
        "blur": ndimage.convolve(images, DISK[None], mode="constant"),
    }


def main():
    table = pd.read_csv(table_path(parser(__doc__).parse_args().data, "mnist-1500"))
    y = table.pop("class").to_numpy()
    images = shrink(table.to_numpy().reshape(-1, 28, 28) / 255)
    detector = ShiftDetector().fit(images[:N_REFERENCE].reshape(-1, 64), y[:N_REFERENCE])
    rows = []
    for name, batch in distortions(images[N_REFERENCE:]).items():
        result = detector.test(batch.reshape(-1, 64))
        found = result.ellipsoids[0]
        grown, usual = found.expansion, found.usual_expansion
        rows.append(
            [
                *(name, "no" if name == "none" else "yes", "yes" if result.shifted else "no"),
                *(result.p_value, result.size_word, f"{found.ks:.2f} ({found.usual_ks:.2f})"),
                f"{grown.center_move:.2f} ({usual.center_move:.2f})",
            ]
        )
    header = ["Distortion", "Target", "Flagged", "p", "Size", "KS (usual limit)", "Centre's move (usual)"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
