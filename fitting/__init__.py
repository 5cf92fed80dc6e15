"""Fitting the shipped weights. Each module's `fit` gives the file of its name."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # more threads would add up in another order
