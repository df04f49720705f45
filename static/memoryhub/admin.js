// The admin follows the theme chosen in the dashboard, which django-unfold reads from its own key.
localStorage.adminTheme = JSON.stringify(localStorage.theme || "auto");

document.addEventListener("click", async ({ target }) => {
  const source = document.getElementById(target.dataset.copy);
  if (!source) return;
  getSelection().selectAllChildren(source);
  await navigator.clipboard?.writeText(source.textContent).then(() => (target.textContent = "Copied"), () => {});
});

document.addEventListener("alpine:initialized", () =>
  requestAnimationFrame(() =>
    document.querySelector(".mh-tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" }),
  ),
);
