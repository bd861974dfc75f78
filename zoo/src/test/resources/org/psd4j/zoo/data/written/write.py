"""Writes this folder's files with the tools that users have: python write.py SPARK_HOME

It needs pyarrow, pandas, scipy, safetensors and sox.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors.numpy import save_file
from scipy.io import wavfile

HERE = Path(__file__).resolve().parent

# Every WAV file holds 200 steps at 1 kHz of this wave, and a second channel holds half of it.
wave = 0.8 * np.sin(np.arange(200) * 0.3)
wavfile.write(HERE / "scipy-u8.wav", 1000, np.round(128 + 127 * wave).astype(np.uint8))
for kind in (np.int16, np.int32):
    wavfile.write(HERE / f"scipy-{kind.__name__}.wav", 1000, np.round(np.iinfo(kind).max * wave).astype(kind))
for kind in (np.float32, np.float64):
    wavfile.write(HERE / f"scipy-{kind.__name__}.wav", 1000, wave.astype(kind))
for name, flags in {
    "24": "-b 24 -e signed",
    "32": "-b 32 -e signed",
    "float": "-b 32 -e float",
    "mulaw": "-e mu-law",
}.items():
    subprocess.run(["sox", "-D", "scipy-float32.wav", *flags.split(), f"sox-{name}.wav"], cwd=HERE, check=True)
subprocess.run("sox -D scipy-float32.wav -b 24 -e signed sox-stereo.wav remix 1 1v0.5".split(), cwd=HERE, check=True)
subprocess.run("sox -D scipy-float32.wav -e ima-adpcm sox-adpcm.wav".split(), cwd=HERE, check=True)

vectors = np.arange(12, dtype=np.float32).reshape(4, 3) / 4
texts = {"text": ["café", "=1+1", None, "b"], "label": ["NA", "y", None, "y"]}
for codec in ("none", "snappy", "gzip", "zstd", "lz4", "brotli"):
    pq.write_table(
        pa.table(texts | {"v": list(vectors)}), HERE / f"{codec}.parquet", compression=codec, row_group_size=3
    )
lists = {
    "halves": pa.FixedSizeListArray.from_arrays(vectors.astype(np.float16).ravel(), 3),
    "holed": pa.array([None, [1.0, None, 3.0], [3.0, 4.0, 5.0], []]),
    "ragged": [[1], [1, 2], [1], [1]],
    "words": [["a"], [], ["b", "c"], None],
}
pq.write_table(pa.table(lists), HERE / "lists.parquet", data_page_version="2.0")
table = {
    "time": pd.date_range("2024-01-01", periods=4, freq="min"),
    "a": [1.5, None, 1.234, 4.0],
    "b": np.array([1, 2, 3, 2**32 - 1], dtype=np.uint32),
    "on": [True, False, True, True],
    "kind": pd.Categorical(list("xyxy")),
}
pd.DataFrame(table, index=list("pqrs")).to_parquet(HERE / "pandas.parquet")
save_file({"v": vectors.astype(np.float16), "other": vectors * 2, "ids": np.arange(4)}, HERE / "two.safetensors")

with tempfile.TemporaryDirectory() as scratch:
    query = f"""INSERT OVERWRITE DIRECTORY '{scratch}/out' USING parquet
        SELECT timestamp'2024-01-01 12:00:00' AS time, CAST(id / 4 AS DECIMAL(5, 2)) AS price,
            IF(id = 2, NULL, id % 2) AS label, array(FLOAT(id * 0.75), FLOAT(id * 0.75 + 0.25), FLOAT(id * 0.75 + 0.5)) AS v
        FROM range(0, 4, 1, 2)"""
    settings = ["--master", "local[1]", "--conf", "spark.ui.enabled=false", "--conf", "spark.sql.session.timeZone=UTC"]
    subprocess.run([f"{sys.argv[1]}/bin/spark-sql", *settings, "-e", query], cwd=scratch, check=True)
    shutil.copytree(f"{scratch}/out", HERE / "spark", ignore=shutil.ignore_patterns("*.crc"))
