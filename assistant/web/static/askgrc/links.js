// A link field searches the linked list for what is typed after its last semicolon.
import { fetchFor } from "./session.js";

const PAUSE = 120;

for (const field of document.querySelectorAll(".link-field")) {
  const input = field.querySelector("input");
  const [menu, named] = [".link-menu", ".link-titles"].map((selector) => field.querySelector(selector));
  const titles = new Map(Object.entries(JSON.parse(field.dataset.titles)));
  const parts = () => ("single" in field.dataset ? [input.value] : input.value.split(";")).map((part) => part.trim());
  const options = () => [...menu.querySelectorAll("[role=option]")];
  const active = () => menu.querySelector("[aria-selected=true]");
  let timer, request;

  function close() {
    clearTimeout(timer);
    request?.abort();
    menu.replaceChildren();
    input.ariaExpanded = "false";
    input.removeAttribute("aria-activedescendant");
  }

  async function search() {
    request?.abort();
    request = new AbortController();
    const { signal } = request;
    const address = `${field.dataset.search}?${new URLSearchParams({ q: parts().at(-1) })}`;
    try {
      const response = await fetchFor(field, address, signal);
      if (!response.ok) return signal.aborted || close();
      menu.innerHTML = await response.text();
    } catch (error) {
      return error.name === "AbortError" || close();
    }
    options().forEach((option, at) => (option.id = `${menu.id}-${at}`));
    input.ariaExpanded = String(options().length > 0);
    input.removeAttribute("aria-activedescendant");
    menu.scrollIntoView({ block: "nearest" });
  }

  function showTitles() {
    named.textContent = parts().flatMap((part) => titles.get(part) ?? []).join("; ");
  }

  function choose({ dataset }) {
    titles.set(dataset.reference, dataset.title);
    input.value = [...new Set([...parts().slice(0, -1), dataset.reference])].filter(Boolean).join("; ");
    showTitles();
    close();
  }

  function move(step) {
    const [all, from] = [options(), active()];
    const to = all.at(from ? (all.indexOf(from) + step) % all.length : Math.min(step, 0));
    if (!to) return search();
    for (const option of all) option.ariaSelected = String(option === to);
    input.setAttribute("aria-activedescendant", to.id);
    to.scrollIntoView({ block: "nearest" });
  }

  input.addEventListener("input", () => {
    showTitles();
    clearTimeout(timer);
    timer = setTimeout(search, PAUSE);
  });
  input.addEventListener("click", search);
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = event.key === "Enter" && (active() ?? (!titles.has(parts().at(-1)) && options()[0]));
    if (step) move(step);
    else if (chosen) choose(chosen);
    else if (event.key === "Escape") close();
    if (step || chosen) event.preventDefault();
  });
  // Before the field loses the focus, which closes the menu.
  menu.addEventListener("mousedown", (event) => {
    event.preventDefault();
    const option = event.target.closest("[role=option]");
    if (option) choose(option);
  });
  showTitles();
}
