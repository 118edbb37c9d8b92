// The page's own small behaviours: menus, theme, filters.
const YEAR = 365 * 24 * 3600;

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);

  const toggle = target.closest("[data-toggles]");
  toggle?.setAttribute("aria-expanded", toggle.getAttribute("aria-expanded") !== "true");

  const choice = target.closest("[data-theme-choice]");
  if (choice) {
    document.documentElement.dataset.theme = choice.dataset.themeChoice;
    document.cookie = `theme=${choice.dataset.themeChoice}; path=/; max-age=${YEAR}; samesite=lax`;
    for (const button of choice.parentElement.children) button.setAttribute("aria-pressed", button === choice);
  }
});

// A menu near the right edge opens towards the left, and one near the foot comes into view. The event does not bubble.
document.addEventListener(
  "toggle",
  ({ target }) => {
    const popover = target.matches(".menu[open]") && target.querySelector(".popover");
    if (!popover) return;
    const edge = (target.closest("dialog") ?? document.documentElement).getBoundingClientRect().right;
    popover.classList.toggle("leftwards", target.getBoundingClientRect().left + popover.offsetWidth > edge - 16);
    popover.scrollIntoView({ block: "nearest" });
  },
  true,
);

document.addEventListener("keydown", (event) => {
  const menu = event.key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  event.preventDefault(); // Escape closes the menu, and leaves the palette open.
  menu.open = false;
  menu.querySelector("summary").focus();
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits-itself] > label > input")) target.form.requestSubmit();
});

// Going back, a browser shows the controls as they were left, which is what led away from this list.
addEventListener("pageshow", () => document.querySelector("[data-submits-itself]")?.reset());
