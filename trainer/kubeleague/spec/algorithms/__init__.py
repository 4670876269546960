"""The settings of each algorithm. The operator needs them, so they do not import torch."""
