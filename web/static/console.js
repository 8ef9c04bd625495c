// Comforts for the console. Every page works without them, and all HTML comes from the server.
import "./session.js";

const find = (selector, within = document) => within.querySelector(selector);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function addCopyButton(block) {
  const code = find("code", block);
  const button = Object.assign(document.createElement("button"), { type: "button", className: "button", textContent: "Copy", ariaLive: "polite" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  block.prepend(button);
}

// A button with data-busy says so while the server works.
function showBusy({ submitter }) {
  if (!submitter?.dataset.busy || submitter.ariaDisabled) return;
  const label = submitter.textContent;
  Object.assign(submitter, { textContent: submitter.dataset.busy, ariaDisabled: "true" });
  addEventListener("pageshow", () => Object.assign(submitter, { textContent: label, ariaDisabled: null }), { once: true }); // on Back
}

// Uploads. The file is kept, to be sent again once its column or sheet is picked.
let chosenFile;

function prepareUpload() {
  const form = find("#upload");
  const asking = "asking" in form.dataset;
  form.classList.add("scripted");
  find("[type=file]", form).required = !(asking && chosenFile);
  form.classList.toggle("has-file", asking && Boolean(chosenFile));
  form.addEventListener("change", ({ target }) => {
    if (!target.files?.length) return;
    upload(target.files[0], asking);
    target.value = ""; // so that choosing the same file again is a change
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    upload(chosenFile, asking);
  });
}

function upload(file, withChoices) {
  const form = find("#upload");
  if (form.ariaBusy) return;
  if (file.size > Number(form.dataset.limit)) return showProblem(form.dataset.tooLarge);
  chosenFile = file;
  const body = withChoices ? new FormData(form) : new FormData();
  body.delete("file");
  body.append("file", file); // last, as the server reads it as a stream

  const status = find(".sending", form);
  const bar = find("progress", status);
  find("span", status).textContent = `Sending ${file.name}…`;
  find("#problem", form)?.remove();
  form.ariaBusy = "true";

  const request = new XMLHttpRequest(); // fetch does not report an upload's progress
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.upload.onload = () => {
    find("span", status).textContent = `Reading ${file.name}…`;
    bar.removeAttribute("value");
  };
  request.onloadend = () => {
    form.ariaBusy = null;
    if (request.status === 200) return location.assign(request.responseURL);
    const answer = find("#upload", parse(request.responseText));
    if (!answer && request.status === 413) return showProblem("A proxy in front of the server refused a file of this size. Its owner can raise that limit: in nginx, client_max_body_size.");
    if (!answer) return showProblem("The file did not arrive. Check that the server is running, and try again.");
    form.replaceWith(answer);
    prepareUpload();
    find("[type=radio], [type=file]", answer).focus();
  };
  request.open("POST", form.action);
  request.setRequestHeader("Accept", "text/html");
  request.send(body);
}

function showProblem(textContent) {
  find("#upload #problem")?.remove();
  find("#upload").append(Object.assign(document.createElement("p"), { id: "problem", className: "notice bad", role: "alert", textContent }));
}

// A file may be dropped anywhere on the page.
function acceptDrops() {
  const highlight = (on) => find("#upload").classList.toggle("dragging", on);
  const carriesFile = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => carriesFile(event) && (event.preventDefault(), highlight(true)));
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || highlight(false));
  addEventListener("drop", (event) => {
    if (!carriesFile(event)) return;
    event.preventDefault();
    highlight(false);
    const { files } = event.dataTransfer;
    if (files.length === 1) upload(files[0], false);
    else showProblem("Drop one file at a time.");
  });
}

// While the page has a [data-running] element, its [data-live] parts are read again each second.
async function followProgress() {
  const shown = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
  let behind = false;
  while (behind || find("[data-running]")) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const fresh = await readAgain();
    document.body.classList.toggle("offline", !fresh);
    if (!fresh) continue;
    document.title = fresh.title;
    behind = false;
    for (const [id, html] of shown) {
      const next = fresh.getElementById(id);
      if (!next) return location.reload(); // the list was deleted, or the owner signed out
      if (next.innerHTML === html) continue;
      if (replaceGently(document.getElementById(id), next.cloneNode(true))) shown.set(id, next.innerHTML);
      else behind = true;
    }
  }
}

async function readAgain() {
  try {
    const response = await fetch(location.href);
    return response.status < 500 ? parse(await response.text()) : null;
  } catch {
    return null; // the server is restarting, and the list will go on
  }
}

// replaceGently keeps the focus where it was, and leaves alone what is being pressed or selected.
function replaceGently(part, next) {
  const selection = getSelection();
  if (part.matches(":active") || (!selection.isCollapsed && selection.containsNode(part, true))) return false;
  const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
  part.replaceChildren(...next.childNodes);
  if (focused) find(`[href="${CSS.escape(focused)}"]`, part)?.focus({ preventScroll: true });
  return true;
}

document.querySelectorAll("[data-copy]").forEach(addCopyButton);
addEventListener("submit", showBusy);
if (find("#upload")) {
  prepareUpload();
  acceptDrops();
}
followProgress();
