"""Draw accuracy against `--budget`, with the peer's for comparison."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

from edge.config import Config
from tools.evaluate import evaluate
from tools.peer import best_scores

BUDGETS = (0.25, 0.5, 1, 2, 5)
FOOTAGE = ("broadcast", "gym/cam13", "gym/cam4")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--output", type=Path, default=Path("docs/budget.png"))
    arguments = parser.parse_args()
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(FOOTAGE), sharey=True), FOOTAGE, strict=True):
        folder = arguments.shared / "data" / name
        ours = [evaluate(folder, Config(budget=budget, threads=1)) for budget in BUDGETS]
        peer, choice = best_scores(folder, arguments.shared / "baselines" / "yolo11n_mixed.tflite")
        for label, scores in (*zip(BUDGETS, ours, strict=True), (f"peer, {choice}", peer)):
            print(f"{name} ({label}) {scores}", flush=True)
        for metric, colour in (("HOTA", "tab:blue"), ("MOTA", "tab:orange")):
            axes.plot(
                BUDGETS,
                [getattr(scores, metric.lower()) for scores in ours],
                "o-",
                color=colour,
                label=metric,
            )
            axes.axhline(
                getattr(peer, metric.lower()), color=colour, linestyle=":", label=f"peer's {metric}"
            )
        axes.set(title=name, xlabel="--budget (windows a frame)", xscale="log", ylim=(0, 100))
        axes.set_xticks(BUDGETS, map(str, BUDGETS))
        axes.minorticks_off()
        axes.grid(alpha=0.25)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside right center", frameon=False
    )
    figure.savefig(arguments.output, dpi=100)


if __name__ == "__main__":
    main()
