from collections.abc import Sequence
from pathlib import Path
from textwrap import fill

from matplotlib.figure import Figure

from benchmarks.measure import Ratio


def draw(ratios: Sequence[Ratio], file: Path) -> None:
    """Each ratio that has a target, as a bar from 1, with the target as a tick."""
    judged = [ratio for ratio in reversed(ratios) if ratio.at_most or ratio.at_least]
    figure = Figure(figsize=(10, 1 + 0.36 * len(judged)), layout="constrained")
    axes = figure.subplots()
    for row, ratio in enumerate(judged):
        target = ratio.at_most or ratio.at_least or 1
        axes.barh(row, ratio.value - 1, left=1, height=0.6, color="#0f766e" if ratio.met else "#c2410c")
        axes.plot(target, row, "k|", markersize=14)
        label = f"  {ratio.value:.2f}  ({'≤' if ratio.at_most else '≥'} {target:g}{'' if ratio.met else ', missed'})"
        axes.text(max(ratio.value, target, 1), row, label, va="center", fontsize=8)
    axes.set_yticks(range(len(judged)), [fill(ratio.name, 70) for ratio in judged], fontsize=8)
    axes.set_xscale("log")
    axes.set_xlim(0.4, 3 * max(ratio.value for ratio in judged))
    axes.set_xticks([0.5, 1, 2, 5, 10, 20], ["0.5", "1", "2", "5", "10", "20"])
    axes.set_xlabel("measured ratio; a tick marks the target")
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, dpi=90)
