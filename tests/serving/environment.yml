name: psd4j-serving
channels:
  - conda-forge
dependencies:
  - onnx
  - onnxruntime
