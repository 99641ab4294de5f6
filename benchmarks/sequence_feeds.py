"""Inputs for the text and speech models, which a process can make without loading PyTorch."""

import numpy as np
from binding import Array

Feeds = dict[str, Array]
LAYERS, KEY_HEADS, HEAD_WIDTH, WORDS = 6, 2, 64, 8000
"""Of the decoder."""
PAST = [f"past_{part}{layer}" for layer in range(LAYERS) for part in "kv"]


def floats(*shape: int) -> Array:
    return np.random.default_rng(1).standard_normal(shape, np.float32)


def tokens(sentences: int, count: int, past: int | None = None) -> Feeds:
    """The decoder's feeds. All but the first sentence are padded at the start."""
    mask = np.ones((sentences, count + (past or 0)), np.int64)
    mask[1:, : mask.shape[1] // 3] = 0
    feeds = {"ids": np.random.default_rng(1).integers(0, WORDS, (sentences, count)), "mask": mask}
    return feeds if past is None else feeds | dict.fromkeys(PAST, floats(sentences, KEY_HEADS, past, HEAD_WIDTH))
