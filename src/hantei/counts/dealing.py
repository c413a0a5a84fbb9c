"""Deal counted rows into random parts, as if each row had been listed."""

import numpy as np

from hantei.inputs.arrays import Array


def deal(
    times: Array, parts: int, random: np.random.Generator
) -> tuple[Array, Array, Array | None]:
    """For each hand: which kind of row it is, its part, and how many rows it has (None for 1)."""
    total = int(times.sum())
    if total <= max(parts * len(times), 1 << 20):
        part = np.resize(random.permutation(parts).astype(np.uint16), total)
        random.shuffle(part)
        return np.repeat(np.arange(len(times)), times), part, None
    hands = random.multinomial(times, np.full(parts, 1 / parts))
    held = hands.nonzero()
    return held[0], held[1], hands[held]
