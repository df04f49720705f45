// The chat widget, and the public page. The only markup that it takes from the server is a reply's
// `html`, which the server makes from Markdown. Everything else is shown as text.
(() => {
  const script = document.currentScript;
  const door = new URL(script.dataset.chat, location.href).href;
  const isPage = "fullPage" in script.dataset;
  const isPlain = door.endsWith("/plain");
  const storageKey = `memoryhub:${door}`;

  const host = document.createElement("div");
  const root = host.attachShadow({ mode: "open" });
  const icon = (path) => `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${path}"/></svg>`;
  root.innerHTML = `
    <link rel="stylesheet">
    <button id="launcher" type="button" aria-label="Open chat" aria-expanded="false" hidden>
      ${icon("M21 12a8 8 0 0 1-8 8H4l2-3.3A8 8 0 1 1 21 12Z")}
    </button>
    <section id="panel" aria-label="Chat" hidden>
      <header>
        <h2 id="name">Chat</h2>
        <button id="show-memory" type="button" aria-expanded="false" aria-controls="memory">Memory <span id="count">0</span></button>
        <button id="close" type="button" aria-label="Close chat">${icon("m6 6 12 12M18 6 6 18")}</button>
      </header>
      <div id="log" role="log" aria-label="Messages" tabindex="0"></div>
      <div id="memory" role="region" aria-label="What is remembered" tabindex="0" hidden>
        <h3>What is remembered about you</h3>
        <ul id="remembered"></ul>
        <p id="nothing" class="quiet">Nothing yet.</p>
        <div class="actions">
          <button id="manage" type="button" ${isPlain ? "hidden" : ""}>Correct, pause or export</button>
          <button id="forget" type="button" class="danger">Forget me</button>
        </div>
        <div id="confirm" class="confirm" hidden>
          <p>This erases your memory and your messages for good.</p>
          <div class="actions">
            <button id="erase" type="button" class="destroy">Erase everything</button>
            <button id="keep" type="button">Keep</button>
          </div>
        </div>
      </div>
      <p id="error" role="alert" hidden></p>
      <form>
        <textarea id="text" rows="1" maxlength="4000" dir="auto" aria-label="Message" placeholder="Write a message"></textarea>
        <button id="send" type="submit" aria-label="Send" disabled>${icon("M12 19V5m-6 6 6-6 6 6")}</button>
      </form>
      <footer id="promise"></footer>
    </section>`;
  const part = (id) => root.getElementById(id);

  // Storage is read on each call, so that two tabs share one memory. It may also be blocked.
  let unsaved = null;
  function load() {
    try {
      return unsaved ?? JSON.parse(localStorage.getItem(storageKey)) ?? {};
    } catch {
      return {};
    }
  }
  function save(kept) {
    try {
      if (kept.token || kept.memory) localStorage.setItem(storageKey, JSON.stringify(kept));
      else localStorage.removeItem(storageKey);
      unsaved = null;
    } catch {
      unsaved = kept;
    }
  }

  const refusal = ({ detail, code }) => Object.assign(new Error(detail || "Something went wrong. Try again."), { code });

  async function post(action, more = {}) {
    const { token, memory } = load();
    const body = JSON.stringify({ token, memory, ...more });
    const response = await fetch(`${door}/${action}`, { method: "POST", body, credentials: "omit" }).catch(() => {
      throw new Error("The chat cannot be reached from this site just now.");
    });
    if (response.ok) return response;
    throw refusal(await response.json().catch(() => ({})));
  }
  const call = async (action) => (await post(action)).json();

  // Hands each piece of the reply to `show`, and gives the last event, which has the outcome.
  async function streamed(text, show) {
    const reader = (await post("say", { text, stream: true })).body.pipeThrough(new TextDecoderStream()).getReader();
    let [unread, outcome] = ["", null];
    for (;;) {
      const { value, done } = await reader.read().catch(() => ({ done: true }));
      if (done) break;
      const events = (unread + value).split("\n\n");
      unread = events.pop();
      for (const event of events.map((line) => JSON.parse(line.slice("data: ".length)))) {
        if (event.detail) throw refusal(event);
        if (event.remembered) outcome = event;
        else show(event);
      }
    }
    if (outcome) return outcome;
    throw new Error("The connection was lost before the reply was whole.");
  }

  // The log follows what is added, unless the visitor has scrolled up to read.
  function following(change) {
    const log = part("log");
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
    change();
    if (isAtEnd) log.scrollTop = log.scrollHeight;
  }

  function add(kind, text) {
    const line = Object.assign(document.createElement("div"), { className: kind, textContent: text, dir: "auto" });
    following(() => part("log").append(line));
    return line;
  }

  function write(line, { text = "", html }) {
    following(() => {
      if (html !== undefined) Object.assign(line, { className: "assistant formatted", innerHTML: html });
      let last = line;
      while (last.lastElementChild?.matches("p, ul, ol, li, blockquote, pre, pre > code, h3")) last = last.lastElementChild;
      last.append(html === undefined ? text : text.endsWith(" ") ? " " : ""); // Markdown drops a last space.
    });
  }

  function showError(text) {
    Object.assign(part("error"), { textContent: text, hidden: !text });
  }

  const reporting = (work) => async (event) => {
    event?.preventDefault();
    showError("");
    await work().catch((error) => showError(error.message));
  };

  let chat = null; // what "open" answered
  let remembered = [];
  function showRemembered({ remembered: texts, learns }) {
    remembered = texts;
    const promise = isPlain ? "Memory stays in this browser." : "This chat remembers what you tell it.";
    const rest = isPlain ? "The site keeps a transcript." : learns ? "See or erase that under Memory." : "Your messages are kept. Erase them under Memory.";
    part("promise").textContent = `${learns ? promise : "Memory is paused or off, so nothing new is noted."} ${rest}`;
    const row = (text) => Object.assign(document.createElement("li"), { textContent: text, dir: "auto" });
    part("remembered").replaceChildren(...texts.map(row));
    part("count").textContent = texts.length;
    part("nothing").hidden = texts.length > 0;
  }

  async function open() {
    try {
      chat = await call("open");
    } catch (error) {
      const unusable = { bad_token: "token", bad_memory: "memory" }[error.code];
      if (!unusable) throw error;
      save({ ...load(), [unusable]: undefined });
      await open();
      return add("notice", "What this browser had saved could not be read, so the chat starts afresh.");
    }
    save({ ...load(), token: chat.token });
    part("name").textContent = chat.name;
    part("log").replaceChildren();
    add("assistant", chat.greeting || "Hello. How can I help?");
    if (!chat.has_model) {
      const learns = chat.learns ? " It still notes what you tell it." : "";
      add("notice", `This assistant has no language model yet, so it cannot answer.${learns}`);
    }
    chat.messages.forEach(({ role, content, html }) => write(add(role, ""), { text: content, html }));
    part("log").scrollTop = part("log").scrollHeight;
    showRemembered(chat);
    part("send").disabled = false;
  }

  async function say() {
    const text = part("text").value.trim();
    if (!text || part("send").disabled) return;
    showMemory(false);
    part("text").value = "";
    part("send").disabled = true;
    const [asked, reply] = [add("user", text), add("assistant waiting", "…")];
    part("log").scrollTop = part("log").scrollHeight;
    reply.setAttribute("aria-busy", true); // or a screen reader would start again with each piece
    try {
      const { token } = load();
      const answer = await streamed(text, (piece) => write(reply, piece));
      if (answer.html) write(reply, answer);
      else reply.remove();
      reply.removeAttribute("aria-busy");
      // "Forget me" ends the token. An answer that was on its way must not bring the memory back.
      if (load().token !== token) return;
      if (isPlain) save({ token, memory: answer.memory });
      showOutcome(answer);
    } catch (error) {
      [asked, reply].forEach((line) => line.remove());
      part("text").value ||= text;
      if (error.code?.startsWith("bad_") || !load().token) await open();
      throw error;
    } finally {
      part("send").disabled = false;
    }
  }

  function showOutcome(answer) {
    const noted = answer.remembered.filter((text) => !remembered.includes(text));
    const dropped = remembered.filter((text) => !answer.remembered.includes(text));
    if (!answer.reply && chat.has_model) add("notice", "The assistant cannot answer just now. Try again later.");
    else if (!answer.reply && !noted.length && !dropped.length) add("change", "Nothing new to note.");
    dropped.forEach((text) => add("change", `No longer remembered: ${text}`));
    noted.forEach((text) => add("change noted", `Noted: ${text}`));
    showRemembered(answer);
  }

  function showMemory(shown) {
    part("memory").hidden = !shown;
    part("log").hidden = shown;
    part("confirm").hidden = true;
    part("show-memory").setAttribute("aria-expanded", shown);
  }

  async function toggleMemory() {
    showMemory(part("memory").hidden);
    // The server goes on learning after it has replied.
    if (!isPlain && !part("memory").hidden) showRemembered(await call("open"));
  }

  async function erase() {
    await call("forget");
    save({});
    showMemory(false);
    await open();
    add("notice", "Everything about you has been erased.");
  }

  async function showPanel(shown) {
    part("panel").hidden = !shown;
    part("launcher").hidden = shown;
    part("launcher").setAttribute("aria-expanded", shown);
    part(shown ? "text" : "launcher").focus();
    if (shown && !chat) await open();
  }

  const onClick = (id, work) => part(id).addEventListener("click", reporting(async () => work()));
  onClick("launcher", () => showPanel(true));
  onClick("close", () => showPanel(false));
  onClick("show-memory", toggleMemory);
  onClick("forget", () => (part("confirm").hidden = false));
  onClick("keep", () => (part("confirm").hidden = true));
  onClick("erase", erase);
  onClick("manage", async () => location.assign(new URL((await call("link")).path, door)));
  root.querySelector("form").addEventListener("submit", reporting(say));
  part("text").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) reporting(say)(event);
  });
  part("panel").addEventListener("keydown", (event) => {
    event.stopPropagation(); // A site's shortcuts cannot tell that someone is typing in here.
    if (event.key === "Escape" && !isPage) showPanel(false);
  });

  const styles = root.querySelector("link");
  styles.addEventListener("load", () => (isPage ? reporting(() => showPanel(true))() : (part("launcher").hidden = false)));
  styles.href = new URL("widget.css", script.src);
  host.toggleAttribute("data-full-page", isPage);
  if (isPage) script.after(host);
  else if (document.body) document.body.append(host);
  else document.addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
