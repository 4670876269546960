"""Deploys a trained player, as an HTTP service or as an exported ONNX model."""
