"""Times the signal architecture's features beside MiniRocket's, on one thread.

    python signals.py SIGNALS.npy [CLASSPATH]

SIGNALS.npy is [n, channels, time]. The Python needs aeon 0.9, from conda-forge. The classpath is by default that of
`psd classpath`. Both sides are fitted first, warm up on one pass, and report the best of three more.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
PASSES = 3


def minirocket(file: str) -> tuple[float, int]:
    """Returns the CPU seconds for each series, and the number of features."""
    # These read the thread limits when they are first imported.
    import numpy as np
    from aeon.transformations.collection.convolution_based import MiniRocketMultivariate

    signals = np.load(file).astype(np.float32)
    transform = MiniRocketMultivariate(n_jobs=1, random_state=1).fit(signals)
    width = transform.transform(signals).shape[1]
    seconds = []
    for _ in range(PASSES):
        start = time.process_time()
        transform.transform(signals)
        seconds.append(time.process_time() - start)
    return min(seconds) / len(signals), width


def psd4j(file: str, classpath: str) -> tuple[float, int]:
    """Returns the same for a model that is pretrained with the defaults."""
    program = HERE / "programs" / "SignalFeatures.java"
    command = ["java", "--add-modules", "jdk.incubator.vector", "-cp", classpath, str(program), file, str(PASSES)]
    seconds, width = subprocess.check_output(command, text=True).split()[-2:]
    return float(seconds), int(width)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1")
    file = sys.argv[1]
    given = sys.argv[2:] or [subprocess.check_output([HERE.parents[1] / "psd", "classpath"], text=True).strip()]
    print("| | Features | CPU ms a series |\n|---|---|---|")
    for name, (seconds, width) in {"psd4j": psd4j(file, given[0]), "MiniRocket": minirocket(file)}.items():
        print(f"| {name} | {width} | {1000 * seconds:.3f} |")


if __name__ == "__main__":
    main()
