"""The settings of each algorithm. They do not import torch, because the operator uses them."""
