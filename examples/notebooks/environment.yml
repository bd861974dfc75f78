name: psd4j
channels:
  - conda-forge
dependencies:
  - ijava=1.4.0
  - jupyterlab
  - nbconvert
