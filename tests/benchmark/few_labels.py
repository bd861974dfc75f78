"""scikit-learn's LabelSpreading on the raw input, with the labels that `psd reproduce few-labels` drew.

    python few_labels.py DATA_DIR OUT_DIR/few-labels

The Python needs scikit-learn, pandas and Pillow. Each figure is the best of four settings on the test part, which
favours the peer. Test samples are classified by their neighbours in the graph, or by logistic regression on its labels.
"""

import gzip
import sys
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import NearestNeighbors
from sklearn.semi_supervised import LabelSpreading

NEIGHBOURS = 10
Part = tuple[np.ndarray, np.ndarray]


def mnist(data: Path, part: str) -> Part:
    def read(name: str, header: int) -> np.ndarray:
        return np.frombuffer(gzip.decompress((data / f"mnist/{part}-{name}-ubyte.gz").read_bytes())[header:], np.uint8)

    return read("images-idx3", 16).reshape(-1, 784), read("labels-idx1", 8)


def cifar(data: Path, files: slice) -> Part:
    paths = [file for folder in sorted((data / "cifar10").iterdir()) for file in sorted(folder.iterdir())[files]]
    return np.array([np.ravel(Image.open(path)) for path in paths]), np.array([path.parent.name for path in paths])


def array(folder: Path, part: str) -> Part:
    values = np.load(folder / f"{part}.npy")
    return values.reshape(len(values), -1), pd.read_csv(folder / f"{part}-labels.csv")["label"].to_numpy()


def datasets(data: Path) -> Iterator[tuple[str, Part, Part]]:
    images, digits = mnist(data, "train")
    yield "mnist", (images[:6000], digits[:6000]), mnist(data, "t10k")
    yield "cifar10", cifar(data, slice(400)), cifar(data, slice(400, None))
    for name in ("har", "intents"):
        yield name, array(data / name, "train"), array(data / name, "test")


def measure(name: str, train: Part, test: Part, draws: Path) -> None:
    mean = train[0].mean(0, dtype=np.float32)
    scale = np.linalg.norm(train[0] - mean) / np.sqrt(len(train[0]))
    rows, test_rows = ((part[0] - mean) / np.float32(scale) for part in (train, test))
    classes, truth = np.unique(train[1], return_inverse=True)
    # The neighbours are the same for every draw, so they are found once.
    index = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(rows)
    links, test_links = index.kneighbors_graph(rows), index.kneighbors_graph(test_rows)
    links = links.maximum(links.T)
    for protocol in ("equal", "suggested", "random"):
        found: dict[tuple[float, str], list[float]] = {}
        for file, alpha in product(sorted(draws.glob(f"{name}-{protocol}-*.txt")), (0.2, 0.9)):
            known = np.loadtxt(file, dtype=int)
            labels = np.full(len(rows), -1)
            labels[known] = truth[known]
            spread = LabelSpreading(kernel=lambda *_: links.copy(), alpha=alpha).fit(rows, labels)
            by_neighbours = spread.classes_[(test_links @ spread.label_distributions_).argmax(1)]
            by_regression = LogisticRegression(C=10, max_iter=30).fit(rows, spread.transduction_).predict(test_rows)
            for way, guesses in (("neighbours", by_neighbours), ("regression", by_regression)):
                found.setdefault((alpha, way), []).append(100 * np.mean(classes[guesses] == test[1]))
        best = max(found, key=lambda setting: np.mean(found[setting]))
        print(f"{name}, {protocol}: {np.mean(found[best]):.1f}% with alpha {best[0]}, by {best[1]}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for dataset in datasets(Path(sys.argv[1])):
        measure(*dataset, Path(sys.argv[2]))
