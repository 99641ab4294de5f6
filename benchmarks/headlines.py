#!/usr/bin/env python3
"""Plots the README's headline ratios. It reads them from the manual's tables, where each figure stands once."""

from pathlib import Path
from typing import NamedTuple

DOCS = Path(__file__).resolve().parents[1] / "docs"


class Headline(NamedTuple):
    label: str
    row: str
    """How the row starts. The first such row of the page counts."""
    column: int
    page: str = "performance.md"

    def ratio(self) -> float:
        rows = (DOCS / self.page).read_text().splitlines()
        return float(next(row for row in rows if row.startswith(f"| {self.row}")).split("|")[1 + self.column])


HEADLINES = {
    "Arrays, beside PyTorch and NumPy": [
        Headline("Pow, float32", "Pow float32 [2048,2048] with [2048] ", 5),
        Headline("Its gradients", "Pow_bp float32 [2048,2048] with [2048] ", 5),
        Headline("Functions and activations, mean", "Smooth ops and activations", 3),
        Headline("Reductions and norms, mean", "Reductions, `softmax`", 3),
        Headline("Sorting, mean", "`sort`, `argsort`", 3),
    ],
    "Models, beside ONNX Runtime; images also beside OpenVINO": [
        Headline("MiniLM, 16 tokens", "1×16 ", 4),
        Headline("MiniLM in LangChain4j, 256 sentences", "float32, 256 sentences", 4),
        Headline("ResNet-18", "ResNet-18, 1 of", 4),
        Headline("MobileNetV2", "MobileNetV2, 1 of", 4),
        Headline("MobileNetV2, int8", "MobileNetV2, likewise", 4),
    ],
    "DL4J training, beside stock ND4J at its best": [
        Headline("Dense layers", "`DenseLayer`", 2, "nd4j.md"),
        Headline("LSTM", "`LSTM`", 2, "nd4j.md"),
        Headline("LeNet", "`ConvolutionLayer`, `SubsamplingLayer`", 2, "nd4j.md"),
    ],
}


def main() -> None:
    from matplotlib import pyplot

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sdops"})
    figure, axes = pyplot.subplots(figsize=(8.5, 5.4), layout="constrained")
    for group, headlines in HEADLINES.items():
        bars = axes.barh([one.label for one in headlines], [one.ratio() for one in headlines], label=group)
        axes.bar_label(bars, fmt=lambda ratio: f"{ratio:g}×", padding=3)
    axes.axvline(1, color="silver", linewidth=0.8, zorder=0)
    axes.invert_yaxis()
    axes.set(xlabel="Times as fast as the other library; 1 is level")
    axes.margins(x=0.08)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", frameon=False)
    figure.savefig(DOCS / "headlines.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
