"""The network in OpenVINO: the CPU path."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import numpy as np
from filelock import FileLock

from core.arrays import Floats, Pixels
from core.errors import InputError
from core.models.card import Model, read_model
from core.parallel import STREAMS
from core.photos.reading import PhotoFacts, decode

# Importing OpenVINO reports to Google Analytics through this package. Without it, OpenVINO falls
# back to its own silent stand-in.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402


class OpenVinoRuntime:
    streams = STREAMS + 1  # the spare one fills the gaps while others wait for the GIL

    def __init__(self, model: Model, cache: Path) -> None:
        model.read_weights()  # damaged weights are reported even when a conversion is cached
        converted = (
            cache / f"{model.card.weights_sha256[:32]}-{openvino.__version__.split('-')[0]}.xml"
        )
        if not converted.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(converted.with_suffix(".lock")):  # several workers may start together
                if not converted.exists():
                    _convert_apart(model, converted)
        # One stream a core beats all cores on one photo. Full precision gives every processor
        # the same severities.
        options = {
            "NUM_STREAMS": str(STREAMS),
            "INFERENCE_PRECISION_HINT": "f32",
            "ENABLE_CPU_PINNING": False,
            # Kernels for a few shapes of input. Each shape costs 7 MB, and second looks have 160.
            "CPU_RUNTIME_CACHE_CAPACITY": "600",
        }
        engine = openvino.Core()
        self.name = f"OpenVINO on {engine.get_property('CPU', 'FULL_DEVICE_NAME').strip()}"
        compiled = engine.compile_model(converted, "CPU", options)
        # Each request keeps its buffers, so there is one a stream and not one a thread.
        self._requests: SimpleQueue[openvino.InferRequest] = SimpleQueue()
        for _ in range(STREAMS):
            self._requests.put(compiled.create_infer_request())
        # OpenVINO's bindings set themselves up on first use, and deadlock if two threads do so.
        self(np.zeros((64, 64, 3), np.uint8))

    def decode(self, data: bytes, facts: PhotoFacts) -> Pixels:
        return decode(data)

    def __call__(self, pixels: Pixels) -> Sequence[Floats]:
        request = self._requests.get()
        try:
            return [output[0] for output in request.infer(pixels[None]).to_tuple()]
        finally:
            self._requests.put(request)


def _convert_apart(model: Model, target: Path) -> None:
    """In a process of its own, so that PyTorch's memory is given back afterwards."""
    command = [sys.executable, "-P", "-m", __name__, str(model.folder), str(target)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise InputError(f"The model {model.card.name} could not be prepared for the CPU: {cause}")


def _convert(model: Model, target: Path) -> None:
    import torch

    from core.models.weights import load_network

    converted = openvino.convert_model(
        load_network(model),
        example_input=torch.zeros(1, 64, 96, 3, dtype=torch.uint8),
        input=[([1, -1, -1, 3], openvino.Type.u8)],
    )
    with TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, target.name)
        openvino.save_model(converted, draft, compress_to_fp16=False)
        # The graph moves last, since its presence says that the conversion is whole.
        draft.with_suffix(".bin").replace(target.with_suffix(".bin"))
        draft.replace(target)


if __name__ == "__main__":
    try:
        _convert(read_model(Path(sys.argv[1])), Path(sys.argv[2]))
    except Exception as failure:  # OpenVINO buries the cause under advice for programmers
        sys.exit(" ".join(str(failure.__cause__ or failure).split()))
