"""The graph workloads: their arrays, and each one's loss as the peers write it. sdops takes it from its example."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from cases import Array

Arrays = dict[str, Array]
DARK = 0.0031308


@dataclass(frozen=True)
class Workload:
    arrays: Callable[[np.random.Generator], Arrays]
    loss: Callable[..., Any]
    """Takes a namespace like numpy's, a sigmoid, and the arrays by name."""
    gradients: tuple[str, ...]


def floats(**arrays: Array) -> Arrays:
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def gem_arrays(random: np.random.Generator) -> Arrays:
    x, target = random.uniform(-1, 3, (64, 512, 7, 7)), random.uniform(0, 1, (64, 512, 1, 1))
    return floats(x=x, target=target, p=random.uniform(2.5, 3.5, (512, 1, 1)))


def gem_loss(xp: Any, _sigmoid: Any, a: dict[str, Any]) -> Any:
    pooled = (xp.clip(a["x"], 1e-6, None) ** a["p"]).mean((2, 3), keepdims=True) ** (1 / a["p"])
    return xp.square(pooled - a["target"]).mean()


def box_cox_arrays(random: np.random.Generator) -> Arrays:
    return {"x": random.lognormal(0, 0.7, (1000000, 10)), "lambda": random.uniform(0.2, 0.9, 10)}


def box_cox_loss(xp: Any, _sigmoid: Any, a: dict[str, Any]) -> Any:
    y = (a["x"] ** a["lambda"] - 1) / a["lambda"]
    variance = xp.square(y - y.mean(0)).mean(0)
    return -((a["lambda"] - 1) * xp.log(a["x"]).mean(0) - xp.log(variance) / 2).sum()


def gamma_arrays(random: np.random.Generator) -> Arrays:
    """Black bars above and below, and one black pixel in fifty between them."""
    x = random.random((1080, 1920, 3)) * (random.random((1080, 1920, 1)) > 0.02)
    x[:140] = x[-140:] = 0
    return floats(x=x, target=random.random(x.shape) / 2, gamma=np.array([0.4, 0.42, 0.45]))


def gamma_loss(xp: Any, _sigmoid: Any, a: dict[str, Any]) -> Any:
    x, dark = a["x"], a["x"] <= DARK
    # Without the inner `where`, the peers' gradient is NaN at a black pixel.
    encoded = xp.where(dark, 12.92 * x, 1.055 * xp.where(dark, 1.0, x) ** a["gamma"] - 0.055)
    return xp.square(encoded - a["target"]).mean()


def focal_loss(xp: Any, sigmoid: Any, a: dict[str, Any]) -> Any:
    p = sigmoid(a["x"])
    return (-((1 - p) ** 1.5) * xp.log(p)).sum()


WORKLOADS = {
    "gem_pooling": Workload(gem_arrays, gem_loss, ("x", "p")),
    "box_cox": Workload(box_cox_arrays, box_cox_loss, ("lambda",)),
    "gamma_curve": Workload(gamma_arrays, gamma_loss, ("x", "gamma")),
    "focal_loss": Workload(lambda random: floats(x=random.normal(0, 2, (2, 20000, 80))), focal_loss, ("x",)),
}
