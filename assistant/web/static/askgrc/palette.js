// The palette: opening, keys, what is announced, and finding the answer again after a page change.
import { fetchFor } from "./session.js";
import { restore, unsentIn } from "./unsent.js";

const palette = document.getElementById("palette");
const [form, input, hits, answerBox, status] = ["form", "input", "search", "answer", "status"].map((name) =>
  document.getElementById(`palette-${name}`),
);
const KEPT = `askgrc.answer.${palette.dataset.person}`;
const INTERRUPTED = `askgrc.interrupted.${palette.dataset.person}`;

// The `data-` attributes of the latest answer, and what is to be put back in the next one.
let latest = null;
let unsent = {};

/** Shows the notice of that name, and no other. */
function tell(name) {
  for (const notice of palette.querySelectorAll("[data-notice]")) notice.hidden = notice.dataset.notice !== name;
}

function reload() {
  const url = sessionStorage.getItem(KEPT);
  unsent = { ...unsent, ...unsentIn(answerBox, ".rating") };
  if (url) htmx.ajax("GET", url, { source: answerBox, target: answerBox });
}

function open() {
  // It may have gone stale, or been withdrawn, while the palette was closed.
  const isDue = !palette.open && answerBox.querySelector("[data-stage=over]");
  if (!palette.open) palette.showModal();
  input.select();
  input.focus();
  if (isDue || !answerBox.firstElementChild) reload();
}

function startOver() {
  sessionStorage.removeItem(KEPT);
  htmx.trigger(answerBox, "htmx:abort");
  answerBox.replaceChildren();
  form.elements.previous.value = "";
  [latest, unsent] = [null, {}];
  tell(null);
}

function askAgain() {
  unsent = { ...unsent, ...unsentIn(answerBox) };
  const values = { question: latest.signedQuestion };
  htmx.ajax("POST", latest.againUrl, { source: answerBox, target: answerBox, values });
}

// Followed as a link, a refusal would be saved as if it were the file.
async function download(link) {
  const response = await fetchFor(link, link.href);
  if (!response.ok) return;
  const file = document.createElement("a");
  file.download = response.headers.get("Content-Disposition").match(/filename="(.+)"/)?.[1] ?? "";
  file.href = URL.createObjectURL(await response.blob());
  file.click();
  URL.revokeObjectURL(file.href);
}

function ask(question) {
  if (!palette.open) {
    startOver();
    open();
  }
  input.value = question;
  input.focus();
  form.requestSubmit();
}

function move(step) {
  const stops = [input, ...palette.querySelectorAll("[data-option]")];
  stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key?.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  open();
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-opens-palette]")) open();
  const question = target.closest("[data-question]");
  if (question) ask(question.dataset.question);
});

palette.addEventListener("click", (event) => {
  const { target } = event;
  if (target === palette || target.closest("#palette-close")) palette.close();
  const completion = target.closest("[data-completion]");
  if (completion) {
    input.value = completion.dataset.completion;
    input.focus();
    hits.replaceChildren();
  }
  if (target.closest("#palette-clear")) {
    startOver();
    hits.replaceChildren();
    input.value = "";
    input.focus();
  }
  if (target.closest("[data-asks-again]")) askAgain();
  if (target.closest("a[download]")) {
    event.preventDefault();
    download(target.closest("a"));
  }
  if (target.closest("[data-signs-in]")) {
    const state = { typed: input.value, latest, unsent: { ...unsent, ...unsentIn(answerBox) } };
    sessionStorage.setItem(INTERRUPTED, JSON.stringify(state));
  }
  // Marks this page in the history, so that going back to it brings the answer back.
  if (target.closest("#palette-answer a[href]:not([download])")) history.replaceState({ palette: true }, "");
});

// A thumb opens the comment box, whose button must not stay below the fold.
palette.addEventListener("change", ({ target }) => target.closest(".thumbs") && target.form.scrollIntoView({ block: "end" }));

palette.addEventListener("close", () => history.replaceState(null, ""));

palette.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || event.target.closest(".popover, textarea")) return;
  event.preventDefault();
  move(step);
});

// A question that has been asked needs no search results, even ones that are still on their way.
let asked = null;
input.addEventListener("input", () => (asked = null));
palette.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target === hits && asked === input.value) detail.shouldSwap = false;
});

palette.addEventListener("htmx:afterSwap", ({ detail }) => {
  const told = detail.target === hits ? hits.lastElementChild : detail.target.firstElementChild;
  const { dataset } = told ?? { dataset: {} };
  if (dataset.says && dataset.says !== status.textContent) status.textContent = dataset.says;
  if (detail.target === hits) hits.parentElement.scrollTop = 0; // They are above an answer that may be long.
  if (detail.target === answerBox && dataset.id) {
    form.elements.previous.value = dataset.id;
    sessionStorage.setItem(KEPT, dataset.url);
    latest = { ...dataset };
    if (detail.requestConfig.elt === form) unsent = {};
    if (dataset.stage === "over") {
      restore(answerBox, unsent);
      unsent = {};
    }
    if (detail.requestConfig.elt === form) {
      asked = input.value;
      hits.replaceChildren();
      input.select();
    }
  }
  if (!palette.contains(document.activeElement)) input.focus();
});

palette.addEventListener("askgrc:reply", ({ target, detail: { status, signIn } }) => {
  if (status !== 404) return tell(!status ? "offline" : status >= 400 && !signIn ? "failed" : null);
  // The answer itself says whether it was withdrawn, is out of date, or is no longer kept.
  if (target !== answerBox) return setTimeout(reload);
  if (!latest?.signedQuestion) return startOver();
  answerBox.querySelector("[hx-trigger*=every]")?.remove();
  tell("expired");
});

const interrupted = JSON.parse(sessionStorage.getItem(INTERRUPTED));
sessionStorage.removeItem(INTERRUPTED);
if (interrupted) ({ typed: input.value, latest, unsent } = interrupted);
if (interrupted || history.state?.palette) open();
