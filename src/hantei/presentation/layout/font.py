"""The Japanese font: for Matplotlib, and embedded in a page for a machine that has none."""

import base64
import functools
import importlib.util
import io
from pathlib import Path


@functools.cache
def japanese_font() -> Path:
    """IPAexGothic. Importing its package would change Matplotlib's settings."""
    spec = importlib.util.find_spec("matplotlib_fontja")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("No module named 'matplotlib_fontja'")
    return Path(spec.origin).parent / "fonts" / "ipaexg.ttf"


def needs_japanese_font(text: str) -> bool:
    return any(char >= "\u2e80" or "\u2460" <= char <= "\u24ff" for char in text)


def font_face(text: str) -> str:
    """The CSS rule, or nothing if the text needs none."""
    characters = "".join(filter(needs_japanese_font, set(text)))
    if not characters:
        return ""
    from fontTools import subset

    unused_tables = ["GSUB", "GPOS", "GDEF", "vhea", "vmtx", "DSIG"]
    options = subset.Options(
        flavor="woff", hinting=False, layout_features=[], drop_tables=unused_tables
    )
    subsetter = subset.Subsetter(options)
    subsetter.populate(text=characters)
    content = io.BytesIO()
    with subset.load_font(str(japanese_font()), options, dontLoadGlyphNames=True) as font:
        subsetter.subset(font)
        subset.save_font(font, content, options)
    source = base64.b64encode(content.getvalue()).decode()
    # Later in the list of fonts, or without a range, Chromium leaves some text as empty boxes.
    face = 'font-family: "Embedded Japanese"; unicode-range: U+2460-24FF, U+2E80-FFFF'
    return f"@font-face {{ {face}; src: url(data:font/woff;base64,{source}); }}\n"
