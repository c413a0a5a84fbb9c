import io
import warnings

import matplotlib
import numpy as np
import oracles
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import hantei

TRUTH, SCORE = oracles.scored(300)
ODD = ["</script><b>", "$x^$", "_hidden", "不良①"]


def drawn(name, result, **options):
    ax = Figure().subplots()
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # A character that the font lacks is a warning.
        assert getattr(hantei.plot, name)(result, ax=ax, **options) is ax
        ax.figure.savefig(io.BytesIO(), format="png", dpi=40)
    return ax


def texts(ax):
    return " ".join(text.get_text() for text in ax.findobj(Text))


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("name", hantei.plot.__all__)
def test_every_figure_draws_and_changes_no_setting(name, lang):
    before = dict(matplotlib.rcParams.copy())
    options = {"y_true": np.array(["良品", "不良品"])[TRUTH], "by": {"ライン": np.arange(300) % 3}}
    if name == "trend":
        options["by"] = {"日付": np.datetime64("2026-05-01") + np.arange(300) % 9}
    results = [hantei.compare(y_score={"旧": SCORE, "$新^$": SCORE**2}, **options)]
    results += [hantei.evaluate(y_score=SCORE, **options)] * (name != "differences")
    assert all(drawn(name, result, lang=lang).has_data() for result in results)
    assert dict(matplotlib.rcParams.copy()) == before


def test_the_roc_curve_has_its_area_and_the_diagonal():
    ax = drawn("roc", hantei.evaluate(TRUTH, y_score=SCORE))
    curve, chance = ax.lines[:2]
    assert np.trapezoid(*curve.get_data()[::-1]) == pytest.approx(auc := oracles.auc(TRUTH, SCORE))
    assert f"AUC {auc:.3f}" in texts(ax)
    assert chance.is_dashed() and chance.get_xydata().tolist() == [[0, 0], [1, 1]]


@pytest.mark.parametrize("name", ["confusion", "roc"])
def test_labels_are_drawn_as_typed(name):
    truth, score = oracles.softmax(80, 4)
    shown = texts(drawn(name, hantei.evaluate(np.array(ODD)[truth], y_score=score, labels=ODD)))
    assert [label for label in ODD if label not in shown] == []


def test_the_matrix_shows_counts_or_shares_and_has_a_limit():
    matrix = hantei.Confusion(["a", "b"], [[30, 10], [0, 5]])
    assert [text.get_text() for text in drawn("confusion", matrix, shares=True).texts] == [
        "75.0%",
        "25.0%",
        "0%",
        "100%",
    ]
    transposed = drawn("confusion", matrix, rows="predicted")
    assert (
        transposed.get_ylabel(),
        transposed.texts[1].get_position(),
        transposed.texts[1].get_text(),
    ) == ("Predicted", (0, 1), "10")
    with pytest.raises(hantei.InputError, match="200"):
        drawn("confusion", hantei.evaluate(range(300), range(300)))


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")]
)
def test_an_image_file(tmp_path, suffix, start):
    hantei.evaluate(TRUTH, y_score=SCORE).save(tmp_path / f"figure.{suffix}", plot="det")
    assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)


def test_the_roc_band_is_the_interval_of_recall_at_each_specificity():
    ev = hantei.evaluate(TRUTH, y_score=SCORE)
    (band,) = drawn("roc", ev).patches
    for fpr in (0.1, 0.3):
        heights = [y for x, y in band.get_xy() if abs(x - fpr) < 1e-9]
        recall = ev[f"recall_at_fpr_{fpr}"]
        assert [min(heights), max(heights)] == pytest.approx([recall.low, recall.high], abs=1e-6)


def test_the_calibration_curve_finds_a_known_distortion():
    random = np.random.default_rng(5)
    score = random.random(40_000)
    ev = hantei.evaluate(random.random(40_000) < score**2, y_score=score)
    ax = drawn("calibration", ev, lang="en")
    predicted, observed = ax.lines[0].get_data()
    assert observed == pytest.approx(predicted**2, abs=0.02)
    assert f"calibration slope {ev['calibration_slope'].value:.3f} (95% CI" in texts(ax)


@pytest.mark.parametrize("name", ["roc", "calibration", "scores", "thresholds"])
def test_on_a_figure_with_a_layout_the_legend_covers_nothing(name):
    figure = Figure((5, 6), layout="constrained")
    ax = getattr(hantei.plot, name)(hantei.evaluate(TRUTH, y_score=SCORE), figure.subplots())
    figure.draw_without_rendering()
    legend = ax.get_legend().get_window_extent()
    assert legend.y0 >= 0 and legend.y1 <= ax.xaxis.label.get_window_extent().y0


def test_an_image_file_ignores_the_users_settings(tmp_path):
    ev = hantei.evaluate(TRUTH, y_score=1e-7 * SCORE)
    ev.save(tmp_path / "plain.png", plot="scores")
    odd = {
        "text.usetex": True,
        "font.size": 30,
        "axes.formatter.use_mathtext": True,
        "savefig.bbox": "tight",
    }
    with matplotlib.rc_context(odd):
        ev.save(tmp_path / "odd.png", plot="scores")
    assert (tmp_path / "odd.png").read_bytes() == (tmp_path / "plain.png").read_bytes()
