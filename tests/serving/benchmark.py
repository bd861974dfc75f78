"""Measures three ways to serve each model: python benchmark.py [MODEL.zip ...]

Each way is a program that takes a model, a file of one sample's floats, seconds, and the sample's shape. It prints the
norm of the features. If the seconds are above 0, it warms up for twice that long, and then prints its median time.
"""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import numpy as np
import onnxruntime

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ZOO = ROOT / "zoo/src/main/resources/org/psd4j/zoo"
STARTS = 3
SECONDS = 1.5
SERIES_STEPS = 128
BACKEND = ("nd4j-native", "nd4j-presets", "openblas", "javacpp")


@dataclass(frozen=True)
class Server:
    name: str
    command: list[str | Path]
    libraries: list[Path]
    takes_onnx: bool


@dataclass(frozen=True)
class Run:
    norm: float
    first_seconds: float
    milliseconds: float | None


def maven(*arguments: str) -> None:
    subprocess.run(["mvn", "-B", "-q", *arguments], cwd=ROOT, stdout=sys.stderr, check=True)


def listed(classpath: Path) -> list[Path]:
    return [Path(jar) for jar in classpath.read_text().split(os.pathsep)]


def servers(folder: Path) -> list[Server]:
    """The JVM gets only psd-layer and a backend, which is all that serving needs."""
    listing = folder / "classpath"
    maven("-pl", "psd-layer", "dependency:build-classpath", "-DincludeScope=runtime", f"-Dmdep.outputFile={listing}")
    backend = [jar for jar in listed(ROOT / "psd-cli/target/classpath.txt") if jar.name.startswith(BACKEND)]
    jars = sorted({*(ROOT / "psd-layer/target").glob("*[0-9].jar"), *listed(listing), *backend})
    version = ElementTree.parse(ROOT / "pom.xml").findtext(".//{*}dependency[{*}artifactId='onnxruntime']/{*}version")
    artifact = f"com.microsoft.onnxruntime:onnxruntime:{version}"
    maven("-N", "dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}")
    runtime = list(folder.glob("onnxruntime*.jar"))

    def classpath(libraries: list[Path]) -> list[str]:
        return ["-cp", os.pathsep.join(map(str, [folder, *libraries]))]

    subprocess.run(["javac", "-proc:none", "-d", folder, *classpath(jars + runtime), *HERE.glob("*.java")], check=True)
    jvm = ["java", "--add-modules=jdk.incubator.vector", "-Dpsd4j.threads=1", *classpath(jars), "ServeModel"]
    packages = [file for package in (onnxruntime, np) for file in Path(package.__file__).parent.rglob("*")]
    python = [sys.executable, HERE / "serve_onnx.py"]
    return [
        Server(f"psd4j, {len(jars)} jars", jvm, jars, False),
        Server(f"ONNX Runtime {version}, Java", ["java", *classpath(runtime), "ServeOnnx"], runtime, True),
        Server(f"ONNX Runtime {onnxruntime.__version__}, Python", python, packages, True),
    ]


def run(command: list[str | Path]) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"OMP_NUM_THREADS": "1"}) as process:
        first = process.stdout.readline()
        seconds = time.perf_counter() - start
        rest = process.stdout.read()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Run(float(first), seconds, float(rest) if rest else None)


def measure(model: Path, exported: Path, ways: list[Server]) -> None:
    sizes = onnxruntime.InferenceSession(exported).get_inputs()[0].shape[1:]
    shape = [1, *(SERIES_STEPS if size == "time" else size for size in sizes)]
    sample = exported.with_suffix(".floats")
    np.random.default_rng(1).uniform(0, 255, shape).astype("<f4").tofile(sample)
    norms = []
    for server in ways:
        file = exported if server.takes_onnx else model
        lengths = [0] * (STARTS - 1) + [SECONDS]
        runs = [run([*server.command, file, sample, str(seconds), *map(str, shape)]) for seconds in lengths]
        norms.append(runs[0].norm)
        np.testing.assert_allclose(norms[-1], norms[0], rtol=1e-4)
        print(
            f"| {model.stem} | {server.name} | {file.stat().st_size / 1e6:.2f}"
            f" | {statistics.median(each.first_seconds for each in runs):.2f}"
            f" | {runs[-1].milliseconds:.3g} |",
            flush=True,
        )


def main() -> None:
    models = [Path(name) for name in sys.argv[1:]] or [ZOO / "mnist.zip", ZOO / "natural-two-stage.zip"]
    with TemporaryDirectory() as name:
        folder = Path(name)
        exports = [folder / f"{index}.onnx" for index in range(len(models))]
        for model, exported in zip(models, exports, strict=True):
            command = [ROOT / "psd", "export", model, "--format", "onnx", "--out", exported]
            subprocess.run(command, stdout=sys.stderr, check=True)
        ways = servers(folder)
        for server in ways:
            size = sum(file.stat().st_size for file in server.libraries if file.is_file())
            print(f"{server.name}: {size / 1e6:.0f} MB of libraries")
        print("\n| Model | Served by | File, MB | First answer, s | Latency, ms |")
        print("|---|---|---|---|---|")
        for model, exported in zip(models, exports, strict=True):
            measure(model, exported, ways)


if __name__ == "__main__":
    main()
