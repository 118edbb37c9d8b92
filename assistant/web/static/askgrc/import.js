// Chosen files are sent at once, and a changed preview must be refreshed before it is imported.
const input = document.querySelector(".drop input");

input?.addEventListener("change", () => {
  const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
  input.setCustomValidity(size > Number(input.dataset.maxBytes) ? input.dataset.tooLarge : "");
  if (input.files.length) input.form.requestSubmit();
});

for (const name of ["dragenter", "dragleave", "drop"]) {
  input?.addEventListener(name, () => input.parentElement.classList.toggle("is-over", name === "dragenter"));
}

document.querySelector(".preview")?.addEventListener("change", () => {
  for (const button of document.querySelectorAll("[data-when]")) button.hidden = button.dataset.when !== "changed";
});
