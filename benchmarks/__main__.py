"""python -m benchmarks [GROUP ...]: time the named groups, or all of them."""

import importlib
import sys

GROUPS = {
    "areas": "core", "shapes": "core", "curves": "core", "counts": "core", "inputs": "core",
    "weighted": "core", "growth": "core", "dropin": "dropin", "analyses": "analyses",
    "breadth": "analyses", "commands": "processes", "formats": "processes", "scale": "scale",
    "shortcuts": "shortcuts", "tensors": "tensors", "inspection": "inspection",
    "features": "features", "gaps": "gaps",
}  # fmt: skip

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"No such group: {', '.join(unknown)}. The groups are {', '.join(GROUPS)}.")
    for group in sys.argv[1:] or GROUPS:
        getattr(importlib.import_module(f"benchmarks.{GROUPS[group]}"), group)()
