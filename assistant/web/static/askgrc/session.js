// Requests that a page makes by itself, once its session has ended or another tab has begun a new one.
const template = document.getElementById("signed-out");
const notice = template.content.firstElementChild;

function tellOfSigningOut(source, signIn) {
  const link = notice.querySelector("a");
  link.href = `${signIn}?${new URLSearchParams({ next: location.pathname + location.search })}`;
  const palette = source.closest("dialog");
  // The palette keeps its own text. A form of the page stays open meanwhile.
  const field = !palette && source.closest("form > *");
  link.target = field ? "_blank" : "";
  const holder = field || palette?.querySelector(".palette-notices") || document.querySelector("main");
  if (notice.parentElement !== holder) holder.prepend(notice);
}

document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]+)/);
  if (token) detail.headers["X-CSRFToken"] = token[1];
});

// `askgrc:reply` tells of any request that ends, be it HTMX's or a fetch. Its status is 0 if no reply came.
document.addEventListener("askgrc:reply", ({ target, detail }) => {
  if (detail.signIn) tellOfSigningOut(target, detail.signIn);
  else if (detail.status) notice.remove();
});

for (const name of ["htmx:beforeOnLoad", "htmx:sendError"]) {
  document.addEventListener(name, ({ target, detail: { xhr } }) => {
    const detail = { status: xhr.status, signIn: xhr.getResponseHeader("X-Sign-In") };
    target.dispatchEvent(new CustomEvent("askgrc:reply", { bubbles: true, detail }));
  });
}

/** A GET that is refused, and not sent on to the sign-in page, once the session has ended. */
export async function fetchFor(source, address, signal) {
  const response = await fetch(address, { signal, headers: { "HX-Request": "true" } }).catch(() => Response.error());
  const detail = { status: response.status, signIn: response.headers.get("X-Sign-In") };
  if (!signal?.aborted) source.dispatchEvent(new CustomEvent("askgrc:reply", { bubbles: true, detail }));
  return response;
}
