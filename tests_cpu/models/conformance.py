"""Runs ONNX's model tests, and a zip of TensorFlow graphs. Each model runs as imported, after a save, and after an
export to ONNX. ONNX Runtime must get each export right whose original it gets right.
"""

import argparse
import collections
import re
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import onnx
from binding import EXTRAS, Graph, Refusal, library, refusal
from exports import export, run_in_onnx_runtime

LISTED = Path(__file__).resolve().parents[2] / "docs/imported-ops.md"
BEYOND_ONNX_RUNTIME = "NOT_IMPLEMENTED|Opset 26 is under development|Mean: off by nan"
"""A type with no kernel, CumProd before version 1.25, and the mean of no elements, which ONNX leaves open."""


def difference(actual, expected):
    """Why an array is wrong, or None. The bounds for float32 are those of ONNX's own runner."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{actual.shape} in place of {expected.dtype}{expected.shape}"
    if actual.dtype.kind in "biu":
        return None if np.array_equal(actual, expected) else "other integers"
    relative = {"bfloat16": 2**-7, "float16": 2**-9, "float32": 1e-3, "float64": 1e-3}[actual.dtype.name]
    actual, expected = actual.astype(np.float64), expected.astype(np.float64)
    if np.allclose(actual, expected, rtol=relative, atol=1e-7, equal_nan=True):
        return None
    return f"off by {np.abs(actual - expected).max()}"


def fault_in_sdops(graph, cases):
    for feeds, expected in cases:
        for name, actual in zip(expected, graph.prepare(list(expected))(feeds), strict=True):
            if why := difference(actual, expected[name]):
                return f"{name}: {why}"
    return None


def fault_in_onnx_runtime(file, cases):
    for feeds, expected in cases:
        try:
            results = run_in_onnx_runtime(file, feeds, list(expected))
        except Exception as error:  # noqa: BLE001  Its errors have no common base.
            return str(error)
        for name, actual in zip(expected, results, strict=True):
            if why := difference(actual, expected[name]):
                return f"{name}: {why}"
    return None


def export_verdict(file, cases, work):
    """A TensorFlow graph may go beyond ONNX: by an op, or by a value of any rank."""
    is_onnx = file.suffix == ".onnx"
    try:
        exported = export(file, work, None if is_onnx else list(cases[0][1]))
    except (Refusal, onnx.checker.ValidationError, onnx.shape_inference.InferenceError) as error:
        is_beyond = not is_onnx and re.search("has no ONNX form|Field 'shape' of 'type' is required", str(error))
        return "right, but beyond ONNX" if is_beyond else "wrong", f"its export fails: {error}"
    graph = Graph(exported)
    cases = [({name: feeds[name] for name in feeds if graph.has(name)}, expected) for feeds, expected in cases]
    if why := fault_in_sdops(graph, cases):
        return "wrong", f"its export gives {why}"
    why = fault_in_onnx_runtime(exported, cases)
    if why and not (fault_in_onnx_runtime(file, cases) if is_onnx else re.search(BEYOND_ONNX_RUNTIME, why)):
        return "wrong", f"its export in ONNX Runtime gives {why}"
    return "right, except in ONNX Runtime" if why else "right", ""


def verdict(file, cases, work):
    """`cases` gives the feeds and the expected outputs, each by name."""
    try:
        imported = Graph(file)
    except Refusal as error:
        return "refused", str(error)
    # A model loads if any of its outputs is supported, but here all are wanted.
    if library().sdGraphOutputs(imported.handle, None, 0) < 0:
        return "refused", str(refusal())
    try:
        imported.save(work / "saved.fb")
        for graph in (imported, Graph(work / "saved.fb")):
            if why := fault_in_sdops(graph, cases(graph)):
                return "wrong", why
        return export_verdict(file, cases(imported), work)
    except Refusal as error:
        return "wrong", f"it loads, and then: {error}"


def saturated_product(a, a_scale, a_zero, b, b_scale, b_zero, scale, zero):
    """By the specification. ONNX 1.21 has stored four results that wrap instead, and has since corrected them."""
    sums = (a.astype(int) - a_zero) @ (b.astype(int) - b_zero)
    return np.clip(np.rint(sums * (a_scale * b_scale / scale)) + zero, -128, 127).astype(np.int8)


def onnx_cases(folder):
    def arrays(data, kind, names):
        return {
            name: onnx.numpy_helper.to_array(onnx.load_tensor(data / f"{kind}_{i}.pb")) for i, name in enumerate(names)
        }

    def cases(graph):
        sets = list(folder.glob("test_data_set_*"))
        assert sets and len(graph.outputs()) == len(list(sets[0].glob("output_*")))
        pairs = [(arrays(data, "input", graph.inputs()), arrays(data, "output", graph.outputs())) for data in sets]
        if folder.name.startswith("test_qlinearmatmul_") and "_int8_" in folder.name:
            return [(feeds, {"y": saturated_product(*feeds.values())}) for feeds, _ in pairs]
        return pairs

    return cases


def must_load(model, ops):
    """By the manual: listed ops and opsets, the 13 types, and no dropout whose mode is fed."""
    graph = model.graph
    numbers = [value.type.tensor_type.elem_type for value in [*graph.input, *graph.output]]
    trains = any((node.op_type, len(node.input)) == ("Dropout", 3) for node in graph.node)
    return (
        all(node.op_type in ops for node in graph.node)
        and any(not opset.domain and 7 <= opset.version <= 26 for opset in model.opset_import)
        and all(number and onnx.helper.tensor_dtype_to_np_dtype(number).name in EXTRAS for number in numbers)
        and not trains
    )


def onnx_verdicts(work):
    ops = re.findall(r"^\| (\w+) \|", LISTED.read_text().split("## ONNX")[1].split("\n## ")[0], re.MULTILINE)
    for file in sorted((Path(onnx.__file__).parent / "backend/test/data").glob("*/*/model.onnx")):
        yield file.parent.name, must_load(onnx.load(file), ops), *verdict(file, onnx_cases(file.parent), work)


def tensorflow_verdicts(archive, work):
    zipfile.ZipFile(archive).extractall(work)
    for file in sorted(work.rglob("model.pb")):
        cases = [[dict(np.load(file.with_name(f"{kind}.npz"))) for kind in ("inputs", "outputs")]]
        yield str(file.parent.relative_to(work)), True, *verdict(file, lambda _, cases=cases: cases, work)


def report(title, verdicts):
    counts = collections.Counter()
    passed = True
    for name, needed, outcome, why in verdicts:
        counts[outcome] += 1
        if outcome == "wrong" or (needed and outcome == "refused"):
            print(f"{name} is {outcome}: {why}")
            passed = False
    print(f"{title}: {'; '.join(f'{count} {outcome}' for outcome, count in counts.most_common())}")
    return passed and counts["right"] > 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs", nargs="?", help="a zip whose folders each hold model.pb, inputs.npz and outputs.npz")
    graphs = parser.parse_args().graphs
    with tempfile.TemporaryDirectory() as work:
        passed = report(f"ONNX {onnx.__version__}", onnx_verdicts(Path(work)))
        if graphs is None:
            print("TensorFlow: skipped, since no zip of graphs is given")
        else:
            passed &= report("TensorFlow", tensorflow_verdicts(graphs, Path(work)))
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
