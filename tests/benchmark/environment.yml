name: psd4j-benchmark
channels:
  - conda-forge
dependencies:
  - pytorch-cpu
  - scikit-learn
