"""Fitting the shipped weights. A module's `fit` gives the JSON file of its name, or several."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # more threads would add up in another order
