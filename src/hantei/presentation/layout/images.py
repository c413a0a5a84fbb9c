"""A chart as an image file."""

import io
import threading

import matplotlib.style
from matplotlib.figure import Figure

from hantei.presentation.chart import Chart, Heatmap
from hantei.presentation.layout.plotting import draw, size_of

_PRINT_DPI = 300
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Journals ask for embedded TrueType fonts.
_SETTINGS = {"pdf.fonttype": 42, "svg.hashsalt": "hantei"}
# Matplotlib takes these choices only from its global settings, which are put back afterwards.
_settings_lock = threading.Lock()


def as_image(chart: Chart | Heatmap, form: str, dpi: int = _PRINT_DPI) -> bytes:
    """It is the same whatever the user's own settings are."""
    content = io.BytesIO()
    with _settings_lock, matplotlib.style.context(_SETTINGS, after_reset=True):
        figure = Figure(size_of(chart), layout="constrained")
        draw(chart, figure.subplots())
        figure.savefig(content, format=form, dpi=dpi, metadata=_UNDATED.get(form))
    return content.getvalue()
