"""What the checks of ONNX exports share."""

import numpy as np
import onnx
import onnxruntime
from binding import Graph
from minilm import onnx_runtime

onnxruntime.set_default_logger_severity(4)


def export(file, folder, outputs=None):
    """The model's round trip through sdops, which must pass ONNX's checker with its shape inference."""
    exported = folder / "exported.onnx"
    graph = Graph(file)
    if outputs:
        graph.set_outputs(outputs)
    graph.save(exported)
    onnx.checker.check_model(exported, full_check=True)
    return exported


def runs_of(file, folder, exact=False):
    """In sdops as imported, after a save and after an export; and that export in ONNX Runtime."""
    Graph(file).save(folder / "saved.fb")
    exported = export(file, folder)
    graphs = [Graph(one) for one in (file, folder / "saved.fb", exported)]
    return [*(graph.prepare(graph.outputs()) for graph in graphs), onnx_runtime(exported, False, exact)]


def run_in_onnx_runtime(file, feeds, names):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(file, options).run(names, {name: np.asarray(a) for name, a in feeds.items()})
