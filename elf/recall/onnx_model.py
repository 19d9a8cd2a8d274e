"""The encoder for a BERT sentence model in ONNX format."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from elf.recall.vectors import Vectors, unit


class OnnxEncoder:
    def __init__(self, folder: Path) -> None:
        """Start to load the model, in a thread. A fault in it is raised by `wait`."""
        # Its telemetry is on by default, and writes a device id in the home folder at the import.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # an error is raised, and need not be printed too
        file, loader = folder / "onnx/model_quantized.onnx", ThreadPoolExecutor(1)
        self._session = loader.submit(
            onnxruntime.InferenceSession, file, options, providers=["CPUExecutionProvider"]
        )
        loader.shutdown(wait=False)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def wait(self) -> None:
        self._session.result()

    def encode(self, text: str, most_tokens: int) -> Vectors:
        """Return the unit mean of a text's token states. A long text is read at both ends.

        It takes one text, since in a quantised model a vector depends on the rest of its batch.
        """
        ids, half = self._tokenizer.encode(text).ids, most_tokens // 2
        tokens = np.array([ids if len(ids) <= most_tokens else ids[:half] + ids[-half:]], np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        return unit(self._session.result().run(None, inputs)[0][0].mean(axis=0))
