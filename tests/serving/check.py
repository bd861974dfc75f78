"""Exports an image, a signal and an anomaly model, and holds each to the ONNX specification and to psd's features."""

import gzip
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

ROOT = Path(__file__).resolve().parents[2]
IMAGES = ROOT / "examples/src/main/resources/org/psd4j/examples/data/fashion-mnist/t10k-images-idx3-ubyte.gz"
IDX_HEADER_BYTES = 16
TOLERANCE = 1e-4


def psd(*arguments: str | Path) -> None:
    subprocess.run([ROOT / "psd", *arguments], check=True)


def check(folder: Path, samples: np.ndarray, model: str | Path, *training: str) -> None:
    """Trains the model first, if there are flags for that."""
    data, file, features = folder / "data.npy", folder / "model.onnx", folder / "features.npy"
    np.save(data, samples)
    if training:
        psd("train", data, *training, "--epochs", "1", "--out", model)
    psd("export", model, "--format", "onnx", "--out", file)
    psd("encode", model, data, "--inference", "predictor", "--out", features)

    onnx.checker.check_model(file, full_check=True)
    (actual,) = onnxruntime.InferenceSession(file).run(["features"], {"input": samples})
    expected = np.load(features)
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    print(f"{Path(model).stem}: the features differ by {error:.1e} of their norm")
    if not error <= TOLERANCE:
        raise SystemExit(f"That is more than {TOLERANCE}.")


def main() -> None:
    pixels = np.frombuffer(gzip.decompress(IMAGES.read_bytes()), np.uint8, offset=IDX_HEADER_BYTES)
    images = pixels.reshape(-1, 1, 28, 28)[:200].astype(np.float32)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        check(folder, images, "mnist")
        check(folder, images[:, 0, 12:16], folder / "signal.zip", "--arch", "signal")
        check(folder, images[:, 0, 14], folder / "anomaly.zip", "--arch", "anomaly")


if __name__ == "__main__":
    main()
