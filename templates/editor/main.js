import { button, element } from "./dom.js";
import { draft, flush, isSaved, open, preview, save } from "./draft.js";
import { pageOf, pages } from "./pages.js";
import { badges, explained, fieldFor, markFields, panel } from "./status.js";

const one = (selector) => document.querySelector(selector);
let pageId;

const currentPage = () => pages().find((page) => page.id === pageId) ?? pages()[0];

function drawPage() {
  const page = currentPage();
  const focused = document.activeElement.id;
  one("main").replaceChildren(element("h2", {}, page.title), ...page.draw());
  document.getElementById(focused)?.focus({ preventScroll: true });
  drawStatus();
}

function drawStatus() {
  const link = (page) => {
    const node = button(page.title, () => show(page), { ariaCurrent: String(page.id === currentPage().id) });
    node.append(...badges(page).filter(Boolean));
    return node;
  };
  one("nav").replaceChildren(...pages().map(link));
  one("aside").replaceChildren(...panel(goTo));
  markFields();
  drawSaved();
}

function drawSaved() {
  one("#saved").textContent = isSaved() ? "Saved" : "Not saved yet";
}

// Fields are drawn from the draft's values, so what was just typed must have arrived there.
async function show(page) {
  await flush();
  pageId = page.id;
  drawPage();
  scrollTo(0, 0);
}

async function goTo(path) {
  await show(pageOf(path));
  const field = fieldFor(path);
  field?.scrollIntoView({ block: "center" });
  field?.querySelector("input, textarea, select, button")?.focus({ preventScroll: true });
}

function showRefusal({ detail: problems }) {
  one("#notice-text").replaceChildren(...problems.map(explained));
  one("#notice").hidden = false;
  Object.assign(one("#download"), {
    hidden: isSaved(),
    download: draft.name,
    href: URL.createObjectURL(new Blob([draft.text])),
  });
}

async function showPreview({ target }) {
  const label = target.textContent;
  Object.assign(target, { disabled: true, textContent: "Running the analyses…" });
  if (await preview()) {
    one("iframe").src = "preview";
    one("dialog").showModal();
  }
  Object.assign(target, { disabled: false, textContent: label });
}

draft.addEventListener("refusal", showRefusal);
one("#dismiss").onclick = () => (one("#notice").hidden = true);

if (await open()) {
  document.title = one("#file").textContent = draft.name;
  draft.addEventListener("typed", drawSaved);
  draft.addEventListener("reviewed", drawStatus);
  draft.addEventListener("restructured", ({ detail: path }) => {
    if (path.length === 2) pageId = pageOf(path).id;
    drawPage();
  });
  one("#save").onclick = save;
  one("#preview").onclick = showPreview;
  one("#close").onclick = () => one("dialog").close();
  addEventListener("beforeunload", (event) => isSaved() || event.preventDefault());
  addEventListener("keydown", (event) => {
    if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      save();
    }
  });
  drawPage();
}
