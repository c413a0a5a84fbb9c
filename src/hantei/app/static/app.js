// The forms work without this. It adds dropping files, applying a change at once, and progress.
const [upload, options, busy, trouble] = ["upload", "options", "busy", "trouble"].map((id) => document.getElementById(id));
let polling;

function showBusy(text, share) {
  busy.hidden = false;
  busy.firstChild.textContent = text;
  if (share > 0 && share < 1) busy.lastChild.value = share;
  else busy.lastChild.removeAttribute("value");
}

function hideBusy() {
  clearInterval(polling);
  busy.hidden = true;
}

function complain(text) {
  hideBusy();
  Object.assign(trouble, { hidden: false, textContent: text });
  trouble.scrollIntoView();
}

function go(address) {
  clearInterval(polling);
  showBusy(busy.dataset.working);
  polling = setInterval(async () => {
    const answer = await fetch(`/progress?${new URLSearchParams({ of: address })}`).catch(() => null);
    if (answer?.ok) showBusy(busy.dataset.working, (await answer.json()).share);
  }, 500);
  location.assign(address);
}

/** With the boxes that are filled in, and no others. */
function addressOf(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value.trim());
  return `${form.getAttribute("action")}?${new URLSearchParams(filled)}`;
}

function send(name, files) {
  if (!files.length) return;
  const body = new FormData();
  for (const file of files) body.append(name, file);
  const size = [...files].reduce((sum, file) => sum + file.size + 1000, 0);
  if (size > trouble.dataset.mostBytes) return complain(trouble.dataset.tooLarge);
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  request.open("POST", upload.getAttribute("action"));
  request.setRequestHeader("Accept", "application/json");
  request.upload.onprogress = (event) => showBusy(busy.dataset.sending, event.loaded / event.total);
  request.onloadend = () => (request.response?.address ? go(request.response.address) : complain(trouble.dataset.unreachable));
  showBusy(busy.dataset.sending);
  request.send(body);
}

/** The next screen carries on where this one was. */
function apply(control) {
  const place = { id: control?.id, top: control?.getBoundingClientRect().top, isOpen: document.getElementById("more").open };
  sessionStorage.setItem("place", JSON.stringify(place));
  go(addressOf(options));
}

function restorePlace() {
  const place = JSON.parse(sessionStorage.getItem("place"));
  sessionStorage.removeItem("place");
  const asked = document.querySelector(".asking :is(select, input:not([type=file]))");
  if (place?.isOpen && options) document.getElementById("more").open = true;
  const control = asked ?? document.getElementById(place?.id);
  control?.focus({ preventScroll: true });
  if (control && !asked && control.closest("details")) scrollBy(0, control.getBoundingClientRect().top - place.top);
}

// Arrow keys change a closed list at every step, so the keyboard applies with Enter.
let isByKeyboard = false;
addEventListener("pointerdown", () => (isByKeyboard = false));
addEventListener("keydown", (event) => {
  isByKeyboard = event.key !== "Enter" && event.key !== " ";
  if (event.key === "Enter" && event.target.form === options && event.target.matches("select")) {
    if (event.target.dataset.isChanged) apply(event.target);
  }
});
addEventListener("change", ({ target }) => {
  if (target.type === "file") return send(target.name, target.files);
  if (!options || target.form !== options || !target.matches("select, [type=checkbox]")) return;
  if (isByKeyboard && target.matches("select")) target.dataset.isChanged = "yes";
  else apply(target);
});
// Until a change is applied the result is stale, and the button comes into sight.
addEventListener("input", ({ target }) => {
  if (options && target.form === options) document.body.classList.add("is-changed");
});
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
  if (form !== options) return;
  event.preventDefault();
  apply(document.activeElement);
});
addEventListener("click", async (event) => {
  const link = event.target.closest(".questions a, .example, [data-download]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = link.getAttribute("href");
  if (!("download" in link.dataset)) return go(options && link.closest(".questions") ? addressOf(options).replace(/^[^?]*/, link.pathname) : address);
  showBusy(busy.dataset.working);
  const answer = await fetch(address).catch(() => null);
  if (!answer) return complain(trouble.dataset.unreachable);
  if (!answer.ok) return location.assign(address); // That screen says why.
  const file = { href: URL.createObjectURL(await answer.blob()), download: link.dataset.download };
  Object.assign(document.createElement("a"), file).click();
  hideBusy();
});

// The page's slider only explores. This makes its threshold the report's own.
const [slider, adopt] = ["control", "adopt"].map((id) => document.getElementById(id));
if (slider) {
  slider.append(Object.assign(adopt, { hidden: false }));
  adopt.addEventListener("click", () => {
    const asked = new URLSearchParams(location.search);
    asked.set("threshold", document.getElementById("typed").value);
    go(`/report?${asked}`);
  });
}

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("is-dragging");
});
addEventListener("dragleave", () => document.body.classList.remove("is-dragging"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  document.body.classList.remove("is-dragging");
  const input = event.target.closest?.(".control")?.querySelector("[type=file]");
  send(input?.name ?? "file", event.dataTransfer.files);
});

// Back may bring a screen as it was left, with a change that its result does not have.
addEventListener("pageshow", () => {
  hideBusy();
  document.body.classList.remove("is-changed");
  options?.reset();
  upload.reset();
});
restorePlace();
