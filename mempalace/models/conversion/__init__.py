"""From a model's published weights to an int8 ONNX file, without PyTorch. Only a child process imports this."""
