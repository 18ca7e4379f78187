"""Checks of grabar against PyTorch, ONNX Runtime and OpenVINO."""
