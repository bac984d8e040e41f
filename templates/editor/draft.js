// The draft is YAML text. The server applies each edit to it, so comments and spelling survive.
const TYPING_PAUSE = 300;
const CHECKING_PAUSE = 500;

export const draft = Object.assign(new EventTarget(), {
  values: {},
  problems: [],
  missing: null,
  summary: [],
  offered: {},
  checked: false,
});

let savedText;
let waiting = [];
let queue = Promise.resolve();
let typingTimer;
let checkingTimer;
let checking = false;
let hadOwnProblems = false;

const announce = (name, detail) => draft.dispatchEvent(new CustomEvent(name, { detail }));

async function call(address, body) {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(address, post).catch(() => null);
  if (response?.ok) return response.json();
  const silent = {
    message: "reportgen did not answer",
    remedy: "Look at the terminal in which `reportgen edit` was started.",
  };
  const problems = response?.status === 422 ? (await response.json()).problems : [silent];
  announce("refusal", problems);
  return null;
}

export async function open() {
  Object.assign(draft, await call("spec"));
  savedText = draft.text;
  if (!draft.schema) return false;
  await send();
  return true;
}

export const isSaved = () => draft.text === savedText && !waiting.length;

export function valueAt(path) {
  // One value may stand for a list of one.
  const step = (value, key) => (key === 0 && !Array.isArray(value) ? value : value?.[key]);
  return path.reduce(step, draft.values) ?? null;
}

export function change(path, value) {
  waiting = [...waiting.filter((edit) => edit.sent || String(edit.path) !== String(path)), { path, value }];
  clearTimeout(typingTimer);
  typingTimer = setTimeout(flush, TYPING_PAUSE);
  announce("typed");
}

// For an edit that changes which fields there are. Typing must land first, since positions may shift.
export async function restructure(path, value) {
  await flush();
  change(path, value);
  while (waiting.length) await flush();
  announce("restructured", path);
}

export const itemsAt = (path) => [valueAt(path) ?? []].flat();
export const addItem = (path, value) => flush().then(() => restructure([...path, itemsAt(path).length], value));

// A list goes with its last item, so that an emptied statement counts as missing.
export function removeItem(path) {
  const list = path.slice(0, -1);
  return restructure(itemsAt(list).length > 1 ? path : list, null);
}

export function flush() {
  queue = queue.then(() => waiting.length && send());
  return queue;
}

async function send() {
  const edits = waiting.map((edit) => Object.assign(edit, { sent: true }));
  const answer = await call("edit", { text: draft.text, edits });
  waiting = waiting.filter((edit) => !edit.sent);
  if (!answer) return announce("restructured", []);
  // What the tables showed stays on the page until they have been read again.
  const problems = answer.problems.length || hadOwnProblems ? answer.problems : draft.problems;
  hadOwnProblems = answer.problems.length > 0;
  Object.assign(draft, answer, { problems, summary: draft.summary, checked: false });
  announce("reviewed");
  clearTimeout(checkingTimer);
  checkingTimer = setTimeout(check, CHECKING_PAUSE);
}

async function check() {
  if (checking) return;
  checking = true;
  const text = draft.text;
  const answer = await call("check", { text });
  checking = false;
  if (text !== draft.text) return check();
  if (!answer) return;
  Object.assign(draft, answer, { checked: true });
  announce("reviewed");
}

export async function save() {
  await flush();
  const text = draft.text;
  const answer = await call("save", { text, revision: draft.revision });
  if (answer) [draft.revision, savedText] = [answer.revision, text];
  announce("typed");
}

export async function preview() {
  await flush();
  return call("preview", { text: draft.text });
}
