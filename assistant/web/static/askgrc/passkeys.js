// A form with `data-passkey` asks the browser for a passkey, and sends that.
const form = document.querySelector("[data-passkey]");
const given = () => JSON.parse(document.getElementById("passkey-options").textContent);

const ceremonies = {
  add() {
    const options = given().creation_options;
    if (form.elements.passwordless.checked) {
      const alone = { residentKey: "required", requireResidentKey: true, userVerification: "required" };
      Object.assign(options.publicKey.authenticatorSelection, alone);
    }
    return webauthnJSON.create(options);
  },
  show: () => webauthnJSON.get(given().request_options),
  async "sign-in"() {
    const reply = await fetch(form.action, { headers: { Accept: "application/json" } });
    return webauthnJSON.get((await reply.json()).request_options);
  },
};

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  event.stopPropagation(); // Nothing is sent yet, so another way in need not wait.
  try {
    form.elements.credential.value = JSON.stringify(await ceremonies[form.dataset.passkey]());
    form.submit();
  } catch {
    document.getElementById("passkey-failure").hidden = false;
  }
});
