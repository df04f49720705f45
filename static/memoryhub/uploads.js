// Sends chosen or dropped files one after another, each with its own progress and refusal.
(() => {
  const form = document.getElementById("uploads");
  if (!form) return;
  const input = form.elements.file;
  const zone = form.querySelector(".dropzone");
  const megabytes = Number(form.dataset.megabytes);
  let queue = Promise.resolve();

  function finish(row, className, textContent) {
    const outcome = Object.assign(document.createElement("span"), { className, textContent });
    row.querySelector("progress").replaceWith(outcome);
  }

  function ask(file, row, isPublic, question) {
    const asking = document.getElementById("name-taken").content.firstElementChild.cloneNode(true);
    const progress = row.querySelector("progress");
    asking.querySelector("p").textContent = question;
    asking.addEventListener("click", ({ target }) => {
      if (!target.matches("button")) return;
      input.focus(); // The button goes.
      if (!target.value) return row.remove();
      asking.replaceWith(Object.assign(progress, { value: 0 }));
      queue = queue.then(() => send(file, row, isPublic, target.value));
    });
    progress.replaceWith(asking);
  }

  function send(file, row, isPublic, ifExists = "refuse") {
    const request = new XMLHttpRequest();
    const body = new FormData();
    body.append("shown_to", form.elements.shown_to.value);
    if (isPublic) body.append("public", "on");
    body.append("if_exists", ifExists);
    body.append("file", file);
    request.open("POST", form.action);
    request.setRequestHeader("X-CSRFToken", form.elements.csrfmiddlewaretoken.value);
    request.setRequestHeader("HX-Request", "true"); // so that a refusal comes as plain text
    request.upload.onprogress = ({ loaded, total }) => (row.querySelector("progress").value = loaded / total);
    request.onerror = () => finish(row, "error", "Not sent. It may be a folder, or the server is out of reach.");
    request.onload = () => {
      if (request.status === 204) {
        finish(row, "badge good", ifExists === "replace" ? "Replacing" : "Uploaded");
        htmx.trigger(document.body, "documents-changed");
        setTimeout(() => row.remove(), 4000);
      } else if (request.getResponseHeader("Content-Type") === "application/json") {
        const { code, detail } = JSON.parse(request.responseText);
        if (code === "name_taken") ask(file, row, isPublic, detail);
        else finish(row, "hint", detail);
      } else {
        const explained = request.getResponseHeader("X-Problem");
        finish(row, "error", explained ? request.responseText : "Not stored. Reload the page and try again.");
      }
    };
    return new Promise((resolve) => {
      request.onloadend = resolve;
      request.send(body);
    });
  }

  function add(files) {
    const isPublic = form.elements.public?.checked;
    for (const file of files) {
      const row = form.querySelector("template").content.firstElementChild.cloneNode(true);
      row.querySelector("bdi").textContent = file.name;
      row.querySelector("progress").setAttribute("aria-label", `Uploading ${file.name}`);
      form.querySelector("ul").append(row);
      if (file.size > megabytes * 2 ** 20) finish(row, "error", `Over ${megabytes} MiB. Split it into smaller files.`);
      else queue = queue.then(() => send(file, row, isPublic));
    }
  }

  input.addEventListener("change", () => {
    add([...input.files]);
    input.value = "";
  });
  // The whole page takes a drop: a near miss would otherwise open the file in the browser.
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files") || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      zone.classList.toggle("over", name === "dragover");
      if (name === "drop") add([...event.dataTransfer.files]);
    });
  }
})();
