"""The accuracy of what users would try first, beside `psd reproduce sound` and `ucr`.

    python signal_peers.py DATA_DIR

The Python needs aeon 0.9, from conda-forge.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from aeon.classification.convolution_based import RocketClassifier
from aeon.datasets import load_from_tsfile
from scipy.fft import dct
from scipy.io import wavfile
from scipy.signal import spectrogram
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def powers(file: Path) -> tuple[np.ndarray, np.ndarray]:
    """The frequencies, and each one's power in each frame of a clip at unit deviation."""
    rate, clip = wavfile.read(file)
    frequencies, _, frames = spectrogram(clip / clip.std(), rate, "hann", 200, 120, 256, scaling="spectrum")
    return frequencies, frames


def log_spectrum(file: Path) -> np.ndarray:
    return np.log(powers(file)[1][1:].mean(1).reshape(64, -1).mean(1))


def mfcc(file: Path) -> np.ndarray:
    """The deviations of 13 coefficients, and their means over each third of the clip."""
    frequencies, frames = powers(file)
    corners = 700 * np.expm1(np.linspace(0, np.log1p(frequencies[-1] / 700), 26))
    bands = np.array([np.interp(frequencies, corners[band : band + 3], [0, 1, 0]) for band in range(24)])
    coefficients = dct(np.log(bands @ frames + 1e-7), axis=0, norm="ortho")[:13]
    return np.concatenate([coefficients.std(1), *(third.mean(1) for third in np.array_split(coefficients, 3, 1))])


def logistic(folder: Path, features: Callable[[Path], np.ndarray]) -> float:
    train, test = (sorted((folder / part).glob("*/*.wav")) for part in ("train", "test"))
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    model.fit([features(file) for file in train], [file.parent.name for file in train])
    return model.score([features(file) for file in test], [file.parent.name for file in test])


def minirocket(folder: Path, name: str) -> float:
    """The mean over five seeds."""
    train, test = (load_from_tsfile(str(folder / f"{name}_{part}.ts")) for part in ("TRAIN", "TEST"))
    models = (RocketClassifier(rocket_transform="minirocket", random_state=seed) for seed in range(5))
    return np.mean([model.fit(*train).score(*test) for model in models])


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for sounds in ("spoken", "bearings"):
        for peer in (mfcc, log_spectrum):
            print(f"{sounds}, {peer.__name__}: {logistic(data / sounds, peer):.1%}", flush=True)
    for series in ("ACSF1", "BasicMotions", "GunPoint", "ItalyPowerDemand"):
        print(f"{series}, MiniRocket: {minirocket(data / 'ucr', series):.1%}", flush=True)
