"""Our evaluator of boosted trees against LightGBM's own, each in a fresh process with its imports.

python benchmarks/trees.py

The two forests have the shipped ones' sizes, and are fitted to random numbers. They score a night of 1,000 epochs on
four channels. Medians of five runs on one core of an AMD EPYC, in seconds of CPU:

| Evaluator | Whole process | Scoring alone |
|---|---|---|
| models/trees.py | 0.21 | 0.044 |
| LightGBM | 1.30 | 0.128 |
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

FORESTS = {"epoch": (80, 78), "night": (100, 171)}  # rounds, and columns
EPOCHS, CHANNELS, RUNS = 1000, 4, 5


def write_forests(folder: Path) -> None:
    import lightgbm

    from sleepviewer.models.trees import Forest

    rng = np.random.default_rng(0)
    for name, (rounds, column_count) in FORESTS.items():
        rows = rng.normal(size=(3000, column_count)).astype(np.float32)
        settings = {"objective": "multiclass", "num_class": 5, "num_leaves": 16, "max_bin": 15, "verbose": -1}
        table = lightgbm.Dataset(rows, rng.integers(5, size=len(rows)))
        booster = lightgbm.train(settings | {"feature_fraction": 0.2, "num_threads": 1}, table, rounds)
        forest = Forest.from_booster(booster)
        np.testing.assert_allclose(forest.scores(rows[:99]), booster.predict(rows[:99], raw_score=True), atol=1e-4)
        booster.save_model(folder / f"{name}.txt")
        np.savez(folder / f"{name}.npz", **forest.arrays())


def score_night(evaluator: str, folder: Path) -> None:
    """Print the CPU time of the whole process, and of the scoring alone."""
    if evaluator == "LightGBM":
        import lightgbm

        scorers = [lightgbm.Booster(model_file=folder / f"{name}.txt").predict for name in FORESTS]
    else:
        from sleepviewer.models.trees import Forest

        scorers = [Forest.from_arrays(np.load(folder / f"{name}.npz")).scores for name in FORESTS]
    rng = np.random.default_rng(1)
    tables = [rng.normal(size=(EPOCHS, column_count)).astype(np.float32) for _, column_count in FORESTS.values()]
    started_s = time.process_time()
    for _ in range(CHANNELS):
        for scorer, rows in zip(scorers, tables, strict=True):
            scorer(rows)
    print(time.process_time(), time.process_time() - started_s)


def main() -> None:
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        write_forests(Path(folder))
        print("| Evaluator | Whole process | Scoring alone |\n|---|---|---|")
        for evaluator in ("models/trees.py", "LightGBM"):
            command = [sys.executable, __file__, evaluator, folder]
            runs = [map(float, subprocess.check_output(command, env=one_thread).split()) for _ in range(RUNS)]
            print(f"| {evaluator} |", *(f"{statistics.median(times_s):.3f} |" for times_s in zip(*runs, strict=True)))


if __name__ == "__main__":
    if len(sys.argv) > 1:
        score_night(sys.argv[1], Path(sys.argv[2]))
    else:
        main()
