import contextlib
import html
import itertools
import re

import numpy as np
import oracles
import pytest

import hantei

pytest.importorskip("playwright")

TRUTH, SCORE = oracles.scored(3000)
ODD = ["</script><b>", "$x^$ [red] a|b"]
CELLS = ("tp", "fp", "fn", "tn")
MARKS = np.random.default_rng(0).random((200, 3)) < 0.5
LONG = [f"product/household_appliances/kitchen_equipment/type_{n:03}" for n in range(150)]


def with_names(classes, rows):
    truth, score = oracles.softmax(rows, classes)
    return hantei.evaluate(np.array(LONG)[truth], y_score=score, labels=LONG[:classes])


RESULTS = {
    "binary": lambda: hantei.evaluate(
        np.array(ODD)[TRUTH],
        y_score=SCORE,
        pos_label=ODD[1],
        by={"<i>": np.arange(3000) % 3},
        calibration=True,
    ),
    "logits": lambda: hantei.evaluate(
        TRUTH, y_score=np.where(SCORE < 0.05, np.inf, -np.log(SCORE)), lower_is_positive=True
    ),
    "one class": lambda: hantei.evaluate([0, 0], y_score=[0.1, 0.9]),
    "counts": lambda: hantei.evaluate(hantei.Confusion.from_counts(tp=0, fp=0, fn=2, tn=998)),
    "10 classes": lambda: hantei.evaluate(
        oracles.softmax(500, 10)[0], y_score=oracles.softmax(500, 10)[1]
    ),
    "100 classes": lambda: hantei.evaluate(np.arange(900) % 100, np.arange(900) % 97),
    "multilabel": lambda: hantei.evaluate(
        MARKS, y_score=0.3 * MARKS + 0.7 * SCORE[:600].reshape(200, 3)
    ),
    "comparison": lambda: hantei.compare(
        TRUTH, y_score=dict(zip(ODD, (SCORE, SCORE.round(1)), strict=True))
    ),
    "points": lambda: hantei.choose_threshold(TRUTH, SCORE),
    "long names": lambda: hantei.evaluate(
        np.array(["legitimate_transaction", "fraudulent_transaction"])[TRUTH],
        y_score=SCORE,
        pos_label="fraudulent_transaction",
        count=np.full(3000, 1000),
        by={"a column with a long name": np.array(LONG)[np.arange(3000) % 25]},
    ),
    "12 long classes": lambda: with_names(12, 20_000),
    "150 long classes": lambda: with_names(150, 3000),
    "five models": lambda: hantei.compare(
        TRUTH,
        y_score={name: SCORE**n for n, name in enumerate(LONG[:5], 1)},
        by=np.arange(3000) % 4,
    ),
    "cut-offs": lambda: hantei.choose_threshold(
        TRUTH, SCORE, review=True, keep=["fnr<=0.05", "fpr<=0.05"], table=True, prevalence=0.01
    ),
    "choice": lambda: hantei.choose_threshold(TRUTH, SCORE, cost_fn=5, keep="recall>=0.9"),
}


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's page, and fails on any console message or request."""
    trouble = []
    with contextlib.ExitStack() as stack:

        def visit(result, lang="en", **options):
            result.save(path := tmp_path / "report.html", lang=lang)
            page = stack.enter_context(browser.new_context(**options)).new_page()
            for event in ("console", "pageerror"):
                page.on(event, trouble.append)
            page.on(
                "request",
                lambda request: (
                    request.url.startswith((path.as_uri(), "data:")) or trouble.append(request.url)
                ),
            )
            page.goto(path.as_uri())
            return page

        yield visit
    assert trouble == []


# Text that leaves its panel or its cell, and ticks that overprint.
FAULTS = """() => {
  const faults = document.documentElement.scrollWidth > innerWidth ? ["the page scrolls"] : [];
  const box = (element) => element.getBoundingClientRect();
  for (const element of document.querySelectorAll("main :is(td, th, li, p, dd, .chart span)")) {
    const [own, room] = [box(element), box(element.closest(".panel, .card, main"))];
    const spills = element.matches("td, th") && element.scrollWidth > element.clientWidth + 1;
    if (own.width && (spills || own.left < room.left - 1 || own.right > room.right + 1)) faults.push(element.textContent);
  }
  for (const tick of document.querySelectorAll(":is(.x-ticks, .y-ticks) span + span")) {
    const [a, b] = [box(tick), box(tick.previousElementSibling)];
    if (a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2) faults.push(tick.textContent);
  }
  return faults;
}"""


@pytest.mark.parametrize(
    ("name", "lang"), [*zip(RESULTS, itertools.cycle(["en", "ja"])), ("binary", "ja")]
)
def test_nothing_is_clipped_on_a_phone_a_desktop_or_paper(visit, name, lang):
    page = visit(RESULTS[name](), lang)
    for width, media in ((390, "screen"), (1280, "screen"), (703, "print")):  # A4 less its margins.
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(media=media)
        assert page.evaluate(FAULTS) == [], width
    names = page.locator(".chart").evaluate_all(
        "all => all.map(c => [...c.querySelectorAll('figcaption > span, .y-ticks span')].map(s => s.textContent))"
    )
    assert all(len(own) == len(set(own)) for own in names)


def live(page):
    return dict(
        page.evaluate(
            "[...document.querySelectorAll('[data-live]')].map(e => [e.dataset.live, e.textContent])"
        )
    )


def type_threshold(page, text):
    page.fill("#typed", text)
    page.keyboard.press("Enter")


DESIGNS = {
    "plain": {},
    "float32": {"y_score": SCORE.astype(np.float32)},
    "lower": {"y_score": np.round(-100 * SCORE), "lower_is_positive": True},
    "logits": {"y_score": np.log(SCORE / (1 - SCORE)), "logits": True},
    "clusters": {"cluster": np.argsort(np.argsort(SCORE)) // 10},
    "weights": {"sample_weight": 1 + np.arange(3000) % 7},
    "prevalence": {"prevalence": 0.01, "terms": "clinical"},
    "review": {"review_from": 0.02, "threshold": 0.7, "terms": "inspection"},
}


@pytest.mark.parametrize("design", DESIGNS)
def test_at_each_stop_the_page_says_what_a_report_at_that_threshold_says(visit, design):
    options = {"y_score": SCORE} | DESIGNS[design]
    page, places = visit(hantei.evaluate(TRUTH, **options)), set()
    start = live(page)
    page.focus("#slider")
    for key in ["Home", "ArrowRight", *["PageUp"] * 4, "End"]:
        for _ in range(1 + (key == "PageUp")):
            page.keyboard.press(key)
        shown = live(page)
        report = hantei.evaluate(TRUTH, **options | {"threshold": float(shown["threshold"][2:])})
        expected = re.findall(r'data-live="([^"]+)">([^<]*)', report.to_html(lang="en"))
        assert shown == {name: html.unescape(text) for name, text in expected if name in start}
        places.add(page.locator('[data-marker="scores"]').get_attribute("style"))
    assert len(places) > 4
    page.click("#reset")
    assert live(page) == start


def test_what_does_not_follow_the_slider_names_its_threshold_in_print_too(visit):
    page = visit(RESULTS["binary"]())
    texts = "[...document.querySelectorAll('.panel')].map(p => [p.querySelector('h2')?.textContent, p.innerText])"
    assert "does not follow" not in page.inner_text("main")
    type_threshold(page, "0.2")
    page.emulate_media(media="print")
    other = visit(
        hantei.evaluate(
            np.array(ODD)[TRUTH],
            y_score=SCORE,
            pos_label=ODD[1],
            by={"<i>": np.arange(3000) % 3},
            calibration=True,
            threshold=0.2,
        )
    )
    other.emulate_media(media="print")
    pairs = list(zip(page.evaluate(texts), other.evaluate(texts), strict=True))
    labelled = [title for (title, text), _ in pairs if text.startswith("For a score ≥ 0.5")]
    assert {"Slices: <i>", "All metrics"} < set(labelled)
    assert [ours for ours, theirs in pairs if ours[0] not in labelled and ours != theirs] == []
    assert page.inner_text("h1").startswith("At a score ≥ 0.2: ")


def test_the_slider_stops_at_every_miss_while_they_are_few(visit):
    page = visit(hantei.evaluate(TRUTH, y_score=SCORE))
    seen = page.evaluate("""() => Array.from({length: Number(slider.max) + 1}, (_, at) => {
      slider.value = at;
      slider.dispatchEvent(new Event("input"));
      return ["fn", "fp"].map((cell) => Number(document.querySelector(`[data-live=${cell}]`).textContent.replace(",", "")));
    })""")
    for lowest in np.unique(SCORE[TRUTH == 1])[:100]:
        assert [
            int((SCORE[TRUTH == 1] < lowest).sum()),
            int((SCORE[TRUTH == 0] >= lowest).sum()),
        ] in seen


@pytest.mark.parametrize("lower", [False, True])
def test_a_typed_threshold_is_exact_or_says_that_it_is_not(visit, lower):
    truth, score = TRUTH[:200], (1 - SCORE[:200] if lower else SCORE[:200]).astype(np.float16)
    page = visit(hantei.evaluate(truth, y_score=score, lower_is_positive=lower))
    near = [float(score[0]) + step for step in (-1e-6, 0, 1e-6)]
    for text in ["0.3137", "０．７", "0,25", *map(repr, near)]:
        type_threshold(page, text)
        threshold = float(text.replace("０．７", "0.7").replace(",", "."))
        cells = hantei.evaluate(
            truth, y_score=score, lower_is_positive=lower, threshold=threshold
        ).confusion
        shown = live(page)
        assert (float(shown["threshold"][2:]), shown["fn"], shown["fp"]) == (
            threshold,
            str(cells.fn),
            str(cells.fp),
        )
    type_threshold(page, "high")
    assert page.is_visible("#not-a-number")
    large = visit(hantei.evaluate(TRUTH, y_score=SCORE))
    type_threshold(large, "0.0512345")
    assert large.is_visible("#nearest") and live(large)["threshold"] != "≥ 0.0512345"


def test_without_scripts_the_page_is_whole_and_its_marker_is_on_the_curve(visit):
    ev = hantei.evaluate(TRUTH, y_score=SCORE)
    page = visit(ev, java_script_enabled=False)
    assert page.inner_text('[data-live="tp"]') == str(ev.confusion.tp) and not page.is_visible(
        "#slider"
    )
    plot, dot = (
        page.locator(f'figure[aria-label="ROC curve"] {part}').bounding_box()
        for part in (".plot svg", "i")
    )
    across = (dot["x"] + dot["width"] / 2 - plot["x"]) / plot["width"]
    up = 1 - (dot["y"] + dot["height"] / 2 - plot["y"]) / plot["height"]
    assert [1.04 * across - 0.02, 1.04 * up - 0.02] == pytest.approx(
        [ev["fpr"], ev["recall"]], abs=0.01
    )


def test_labels_appear_as_typed(visit):
    page = visit(RESULTS["binary"]())
    assert page.locator(".matrix th[scope=row]").all_inner_texts() == ODD
    assert all(
        f"actual {label}" in " ".join(page.locator("figcaption span").all_text_contents())
        for label in ODD
    )
    assert "</script><b>" in page.locator('[data-live="fpr.fraction"]').inner_text()
