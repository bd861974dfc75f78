"""Serves an export through ONNX Runtime, for benchmark.py."""

import sys
import time

import numpy as np
import onnxruntime


def main(file: str, floats: str, seconds: str, *shape: str) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    sample = np.fromfile(floats, "<f4").reshape([int(size) for size in shape])

    def answer() -> np.ndarray:
        return session.run(["features"], {"input": sample})[0]

    def median_milliseconds(duration: float) -> float:
        times = []
        end = time.perf_counter() + duration
        while (start := time.perf_counter()) < end:
            answer()
            times.append(time.perf_counter() - start)
        return 1e3 * float(np.median(times))

    print(np.linalg.norm(answer()), flush=True)
    if float(seconds):
        median_milliseconds(2 * float(seconds))
        print(median_milliseconds(float(seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
