"""Answers a JSON list of two sets of vectors with POT's exact transport cost for each."""

import json
import sys

import numpy as np
import ot

problems = [(np.array(a), np.array(b)) for a, b in json.load(sys.stdin)]
costs = [
    ot.emd2(ot.unif(len(a)), ot.unif(len(b)), np.linalg.norm(a[:, None] - b, axis=2)) for a, b in problems
]
json.dump([float(cost) for cost in costs], sys.stdout)
