// The admin follows the theme chosen in the dashboard, which django-unfold reads from its own key.
localStorage.adminTheme = JSON.stringify(localStorage.theme || "auto");

document.addEventListener("click", async ({ target }) => {
  const source = document.getElementById(target.dataset.copy);
  if (!source) return;
  getSelection().selectAllChildren(source);
  await navigator.clipboard?.writeText(source.textContent).then(() => (target.textContent = "Copied"), () => {});
});

function countTicked({ target }) {
  const boxes = [...document.querySelectorAll("tbody .action-select")];
  if (!boxes.length) return;
  if (target.matches?.(".action-toggle")) boxes.forEach((box) => (box.checked = target.checked));
  document.getElementById("ticked").textContent = boxes.filter((box) => box.checked).length;
}
addEventListener("change", countTicked);
addEventListener("pageshow", countTicked);

document.addEventListener("alpine:initialized", () =>
  requestAnimationFrame(() =>
    document.querySelector(".mh-tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" }),
  ),
);
