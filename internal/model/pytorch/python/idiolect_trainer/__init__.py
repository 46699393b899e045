"""Fine-tunes a generator or a classifier and exports it to ONNX. See docs/training.md."""
