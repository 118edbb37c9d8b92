// The palette: opening, keys, what is announced, and finding the answer again after a page change.
const palette = document.getElementById("palette");
const [form, input, hits, answerBox, status, offline] = ["form", "input", "search", "answer", "status", "offline"].map(
  (name) => document.getElementById(`palette-${name}`),
);
const KEPT = `askgrc.answer.${palette.dataset.person}`;

function open() {
  // It may have gone stale, or been withdrawn, while the palette was closed. A rating under way is left alone.
  const isDue = !palette.open && answerBox.querySelector("[data-stage=over]:not(:has(.rating :checked))");
  if (!palette.open) palette.showModal();
  input.select();
  input.focus();
  const url = sessionStorage.getItem(KEPT);
  if (url && (isDue || !answerBox.firstElementChild)) htmx.ajax("GET", url, { source: answerBox, target: answerBox });
}

function startOver() {
  sessionStorage.removeItem(KEPT);
  htmx.trigger(answerBox, "htmx:abort");
  answerBox.replaceChildren();
  form.elements.previous.value = "";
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

palette.addEventListener("click", ({ target }) => {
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
  // Marks this page in the history, so that going back to it brings the answer back.
  if (target.closest("#palette-answer a[href]:not([download])")) history.replaceState({ palette: true }, "");
});

// A thumb opens the comment box, whose button must not stay below the fold.
palette.addEventListener("change", ({ target }) => target.closest(".rating")?.scrollIntoView({ block: "end" }));

palette.addEventListener("close", () => history.replaceState(null, ""));
if (history.state?.palette) open();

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
    if (detail.requestConfig.elt === form) {
      asked = input.value;
      hits.replaceChildren();
      input.select();
    }
  }
  if (!palette.contains(document.activeElement)) input.focus();
});

palette.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.xhr.status === 404) startOver(); // The answer is no longer kept.
  if (detail.xhr.status) offline.hidden = detail.successful || detail.xhr.status === 404;
});
palette.addEventListener("htmx:sendError", () => (offline.hidden = false));
