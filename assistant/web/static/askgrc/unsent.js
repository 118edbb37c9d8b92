// What was typed or ticked in an answer's forms, carried over to the same forms when the answer is drawn again.
document.addEventListener("input", ({ target }) => target.closest("form[data-name]")?.classList.add("is-changed"));

export function unsentIn(box, selector = "form") {
  const forms = [...box.querySelectorAll(`${selector}.is-changed`)];
  return Object.fromEntries(forms.map((form) => [form.dataset.name, [...new FormData(form)]]));
}

export function restore(box, unsent) {
  for (const form of box.querySelectorAll("form[data-name]")) {
    if (!unsent[form.dataset.name]) continue;
    const sent = new URLSearchParams(unsent[form.dataset.name]);
    for (const control of form.querySelectorAll("[name]:not([type=hidden])")) {
      const values = sent.getAll(control.name);
      if (control.matches("[type=checkbox], [type=radio]")) control.checked = values.includes(control.value);
      else if (values.length) control.value = values.at(-1);
    }
    form.classList.add("is-changed");
    form.closest("details")?.setAttribute("open", "");
    form.scrollIntoView({ block: "nearest" });
  }
}
