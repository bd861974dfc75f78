"""scikit-image's biharmonic inpainting, on the masks that examples/programs/Inpaint.java saved.

python inpainting.py IMAGE_DIR psd-output
"""

import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio
from skimage.restoration import inpaint_biharmonic

if __name__ == "__main__":
    figures = []
    for file in sorted(Path(sys.argv[1]).glob("*.png")):
        whole = np.asarray(Image.open(file).convert("L"), dtype=float)
        known = np.load(Path(sys.argv[2]) / f"known-{file.name}.npy").reshape(whole.shape)
        start = time.perf_counter()
        restored = inpaint_biharmonic(whole * known, known == 0)
        figures.append(peak_signal_noise_ratio(whole, restored, data_range=255))
        print(f"{file.name:12} {figures[-1]:6.2f} dB in {time.perf_counter() - start:.0f} s")
    print(f"{'Mean':12} {np.mean(figures):6.2f} dB")
