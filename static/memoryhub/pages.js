// Behaviour that every page shares. Pages opt in with data attributes; nothing is inline.
(() => {
  const dialog = document.getElementById("dialog");

  const clearErrors = () => document.querySelectorAll("[data-passing]").forEach((error) => error.remove());

  function showError(source, text) {
    clearErrors(); // A list that refreshes itself would otherwise add one on every try.
    const place = source.closest("form, .actions, td") || source;
    const error = Object.assign(document.createElement("p"), { className: "error", textContent: text });
    error.setAttribute("role", "alert");
    error.dataset.passing = "";
    if (place === source && place.tagName !== "FORM") place.after(error);
    else place.append(error);
  }

  document.addEventListener("htmx:beforeRequest", ({ detail }) => {
    if (detail.requestConfig.verb !== "get") clearErrors();
  });
  document.addEventListener("htmx:responseError", ({ detail: { elt, xhr } }) => {
    const explained = xhr.getResponseHeader("X-Problem");
    showError(elt, explained ? xhr.responseText : `The server answered ${xhr.status}. Reload the page and try again.`);
  });
  document.addEventListener("htmx:sendError", ({ detail }) => {
    showError(detail.elt, "The server could not be reached.");
  });
  document.addEventListener("htmx:afterSwap", ({ detail }) => {
    if (detail.target === dialog && !dialog.open) dialog.showModal();
  });
  dialog.addEventListener("close", () => dialog.replaceChildren());

  async function copy(button) {
    const source = document.getElementById(button.dataset.copy);
    const label = button.textContent;
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source); // The clipboard needs HTTPS.
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = label), 1500);
  }

  function switchTheme() {
    const root = document.documentElement;
    const now = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
    localStorage.theme = root.dataset.theme = now === "dark" ? "light" : "dark";
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    if ("close" in button.dataset) dialog.close();
    if ("copy" in button.dataset) copy(button);
    if ("themeSwitch" in button.dataset) switchTheme();
    if (button.matches(".menu-button")) {
      const open = button.closest(".sidebar").classList.toggle("open");
      button.setAttribute("aria-expanded", open);
    }
  });

  // A message leaves its box as it is sent, so that the next can be typed. A refused one comes back.
  document.addEventListener("htmx:beforeSend", ({ detail: { elt, xhr } }) => {
    const box = elt.matches("form") && elt.querySelector("[data-enter-sends]");
    if (!box) return;
    const sent = box.value;
    box.value = "";
    xhr.addEventListener("loadend", () => {
      if (xhr.status !== 200) box.value = [sent, box.value].filter(Boolean).join("\n");
    });
  });

  document.addEventListener("keydown", (event) => {
    const sends = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (!sends || !event.target.matches("[data-enter-sends]")) return;
    event.preventDefault();
    event.target.form.requestSubmit();
  });

  // Not scrollIntoView, which would also move the page and the keyboard's starting point.
  for (const tab of document.querySelectorAll(".tabs [aria-current]")) {
    const [own, strip] = [tab, tab.parentElement].map((element) => element.getBoundingClientRect());
    tab.parentElement.scrollLeft = own.left - strip.left - (strip.width - own.width) / 2;
  }
})();
