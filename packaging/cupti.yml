# The package's second CUPTI, which knows the calls that are new in CUDA 13.
channels: [conda-forge]
dependencies:
  - cuda-version=13.0
  - cuda-cupti>=13.0.85
