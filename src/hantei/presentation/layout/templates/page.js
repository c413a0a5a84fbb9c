// Every figure and every marker's place was computed in Python. This only looks them up.
const { names, sign, wordings, stops, places } = JSON.parse(document.getElementById("positions").textContent);
const [control, slider, typed, nearest, notNumber] = ["control", "slider", "typed", "nearest", "not-a-number"].map(
  (id) => document.getElementById(id),
);
// The first stop is the report's own. The others are the slider's, lowest first.
const HOME = 0;
const thresholdOf = (stop) => stops[stop][2];

function textsOf(stop) {
  const [wording, written] = stops[stop];
  const numbers = written.split(" ");
  const texts = wordings[wording].map((words, at) => words + (numbers[at] ?? "")).join("").split("\n");
  return Object.fromEntries(names.map((name, at) => [name, texts[at]]));
}

/** `threshold` is one that was typed, and that gives the same figures as the stop's own. */
function show(stop, threshold = thresholdOf(stop)) {
  const texts = textsOf(stop);
  const isMoved = threshold !== thresholdOf(HOME);
  if (threshold !== thresholdOf(stop)) Object.assign(texts, { threshold: `${sign} ${threshold}`, note: "" });
  for (const element of document.querySelectorAll("[data-live]")) {
    element.textContent = texts[element.dataset.live];
  }
  for (const marker of document.querySelectorAll("[data-marker]")) {
    const place = places[marker.dataset.marker][stop];
    marker.hidden = !place;
    if (place) Object.assign(marker.style, { left: `${place[0] / 10}%`, bottom: `${(place[1] ?? 0) / 10}%` });
  }
  document.body.classList.toggle("is-moved", isMoved);
  typed.value = threshold === null ? "" : texts.threshold.slice(2);
  slider.value = stop === HOME ? slider.defaultValue : stop - 1;
  slider.setAttribute("aria-valuetext", texts.threshold);
  nearest.hidden = notNumber.hidden = true;
}

function showTyped() {
  const text = typed.value.normalize("NFKC").trim().replace(/^([-−]?0?),/, "$1.").replace("−", "-");
  if (!text) return show(HOME);
  const threshold = Number(text);
  notNumber.hidden = Number.isFinite(threshold);
  if (!notNumber.hidden) return;
  const others = [...stops.keys()].slice(1);
  const gap = (stop) => Math.abs(thresholdOf(stop) - threshold);
  const byGap = others.sort((first, second) => gap(first) - gap(second));
  const same = byGap.find((stop) => {
    const [, , own, low, high] = stops[stop];
    const isWithin = sign === "≥" ? low < threshold && threshold <= high : low <= threshold && threshold < high;
    return isWithin || own === threshold;
  });
  if (same !== undefined) return show(same, threshold);
  show(byGap[0]);
  nearest.hidden = false;
}

slider.addEventListener("input", () => show(Number(slider.value) + 1));
typed.addEventListener("change", showTyped);
control.addEventListener("submit", (event) => event.preventDefault());
document.getElementById("reset").addEventListener("click", () => show(HOME));
control.hidden = false;
show(HOME);
