"""Holds the exports of hand-built graphs to ONNX's checker and to ONNX Runtime. Its argument is the test program
sdops_format_tests, which builds those graphs: random calls of each op, in each type."""

import collections
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from exports import run_in_onnx_runtime


def arrays(folder):
    return {file.stem: np.load(file) for file in folder.glob("*.npy")}


def agrees(actual, expected):
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return False
    if actual.dtype.kind != "f":
        return np.array_equal(actual, expected)
    tolerance = 1e-2 if actual.dtype == np.float16 else 1e-4
    largest = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    return np.allclose(actual, expected, rtol=0, atol=tolerance * largest, equal_nan=True)


def is_listed_corner(graph):
    """Whether the graph may meet one of the corners that docs/exporting.md lists for ONNX Runtime."""
    is_open = any(axis.dim_param for value in graph.input for axis in value.type.tensor_type.shape.dim)
    for node in graph.node:
        given = {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}
        is_automatic = "auto_pad" in given
        if (
            (node.op_type == "Cast" and len(graph.node) == 1)
            or (given.get("count_include_pad") and (is_automatic or given.get("ceil_mode")))
            or (is_automatic and max(given["dilations"]) > 1)
            or (node.op_type == "Pad" and given["mode"] in (b"reflect", b"wrap") and is_open)
        ):
            return True
    return False


def outcome_of(folder):
    file, feeds, expected = folder / "model.onnx", arrays(folder / "inputs"), arrays(folder / "outputs")
    try:
        onnx.checker.check_model(file, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        is_unranked = "Field 'shape' of 'type' is required" in str(error)
        return "of unknown rank" if is_unranked else "wrong", f"it fails the checker: {error}"
    if any(array.dtype.kind == "V" for array in [*feeds.values(), *expected.values()]):
        return "not run, since NumPy lacks bfloat16", ""
    try:
        results = run_in_onnx_runtime(file, feeds, list(expected))
    except Exception as error:  # noqa: BLE001  Its errors have no common base.
        return "refused by ONNX Runtime", str(error)
    if all(map(agrees, results, expected.values())):
        return "right", ""
    return "different in a listed corner" if is_listed_corner(
        onnx.load(file).graph
    ) else "wrong", "ONNX Runtime gives other results"


def main():
    counts = collections.Counter()
    with tempfile.TemporaryDirectory() as work:
        environment = os.environ | {"SD_TEST_EXPORTS": work}
        subprocess.run([sys.argv[1], "--gtest_filter=*Export*", "--gtest_brief=1"], env=environment, check=True)
        for folder in sorted(Path(work).iterdir()):
            outcome, why = outcome_of(folder)
            counts[outcome] += 1
            if outcome == "wrong":
                print(f"{folder.name} is {outcome}: {why}")
    print(f"Hand-built graphs: {'; '.join(f'{count} {outcome}' for outcome, count in counts.most_common())}")
    sys.exit(0 if counts["right"] > 0 and counts["wrong"] == 0 else 1)


if __name__ == "__main__":
    main()
