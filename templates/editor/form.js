// Draws any part of the spec from its schema: scope statements first, seldom used keys folded away.
import { choice, idOf, suggesting, text, values } from "./controls.js";
import { button, element, prose } from "./dom.js";
import { addItem, itemsAt, removeItem, restructure, valueAt } from "./draft.js";
import { itemName, kindOf, resolved, suggestions, titleOf, words } from "./schema.js";

const EVERYDAY = new Set(
  `name column positive threshold patient site date file version cuts at_least at_most comparison value
   kind levels`.split(/\s+/),
);
const CONTROLS = { text, choice, values };
const unfolded = new Set();

// What a fold holds is drawn when it opens: the whole schema would be thousands of fields.
function fold(path, summary, contents) {
  const id = `${idOf(path)}:${summary}`;
  const details = element("details", {}, element("summary", {}, summary));
  const fill = () => details.open && details.children.length === 1 && details.append(...contents());
  details.ontoggle = () => {
    unfolded[details.open ? "add" : "delete"](id);
    fill();
  };
  details.open = unfolded.has(id);
  fill();
  return details;
}

function help(field) {
  const example = !field.word && field.examples && element("i", {}, ` For example: ${field.examples[0]}`);
  return element("p", { className: "help" }, prose(field.description), example);
}

export function frame(tag, path, ...children) {
  const node = element(tag, { className: "field" }, ...children);
  node.dataset.path = JSON.stringify(path);
  return node;
}

export const messages = () => element("div", { className: "messages" });

export function draw(path, raw, title) {
  const field = resolved(raw);
  const kind = kindOf(field);
  title ??= titleOf(path.at(-1), field);
  if (kind in CONTROLS) {
    const label = element("label", { htmlFor: idOf(path) }, title);
    return frame("div", path, label, help(field), CONTROLS[kind](path, field), messages());
  }
  const contents = { group, list, pairs }[kind](path, field);
  return frame("fieldset", path, element("legend", {}, title), help(field), messages(), contents);
}

export function group(path, field) {
  if (field.word && !isMapping(valueAt(path))) return wordOrGroup(path, field);
  const { statements = [], plain = [], seldom = [] } = Object.groupBy(Object.keys(field.properties), (key) =>
    prominence(path, field, key),
  );
  const drawn = (key) => draw([...path, key], field.properties[key]);
  const more = () => seldom.map((key) => folded([...path, key], field.properties[key]));
  const settings = [
    strays(path, field),
    plain.map(drawn),
    seldom.length > 0 && fold(path, moreTitle(path), more),
    field.word && button(`Change to “${field.word}”`, () => restructure(path, field.word)),
  ];
  const heading = statements.length > 0 && plain.length > 0 && element("h3", {}, "Data and settings");
  // A new item has nothing to make statements about yet.
  const isNew = typeof path.at(-1) === "number" && keysAt(path).length === 0;
  const parts = isNew ? [settings, statements.map(drawn)] : [statements.map(drawn), heading, settings];
  return parts.flat(2).filter(Boolean);
}

function moreTitle(path) {
  const key = path.at(-1);
  return `More about ${typeof key === "number" ? itemName(path, "item") : words(key).toLowerCase()}`;
}

function prominence(path, field, key) {
  if (field.properties[key].final) return "statements";
  const isUsed = field.required?.includes(key) || keysAt(path).includes(key);
  const isEveryday = EVERYDAY.has(key) && !(key === "file" && path.includes("frozen"));
  // Whoever has opened a fold wants to see what it holds.
  const isInFold = unfolded.has(`${idOf(path)}:${words(path.at(-1))}`);
  return isUsed || isEveryday || isInFold ? "plain" : "seldom";
}

// A key with keys of its own, behind its title.
export function folded(path, raw) {
  const field = resolved(raw);
  if (kindOf(field) in CONTROLS) return draw(path, raw);
  const details = fold(path, titleOf(path.at(-1), field), () => [draw(path, raw)]);
  return Object.assign(details, { className: "part" });
}

const isMapping = (value) => value?.constructor === Object;
const keysAt = (path) => (isMapping(valueAt(path)) ? Object.keys(valueAt(path)) : []);

// `adaptation` is the word "none", or a group of keys.
function wordOrGroup(path, field) {
  const key = field.required[0];
  const chosen = (_, word) => restructure(path, word === field.word || !word ? word : { [key]: word });
  const [select] = choice(path, resolved(field.properties[key]), chosen);
  return [Object.assign(select, { ariaLabel: field.title })];
}

// Keys that the schema does not know, so that they can be removed.
export function strays(path, field) {
  const unknown = keysAt(path).filter((key) => !(key in field.properties));
  return unknown.map((key) => {
    const remove = button("Remove", () => restructure([...path, key], null));
    return frame("div", [...path, key], element("label", {}, key), messages(), remove);
  });
}

function list(path, field) {
  const item = resolved(field.items);
  const cards = itemsAt(path).map((_, place) => {
    const at = [...path, place];
    const remove = button("Remove", () => removeItem(at), { className: "remove" });
    const legend = element("legend", {}, itemName(at, "Item"));
    const card = frame("fieldset", at, legend, remove, messages(), group(at, item));
    card.classList.add("card");
    return card;
  });
  return [...cards, button(`Add to ${words(path.at(-1)).toLowerCase()}`, () => addItem(path, {}))];
}

// A mapping whose keys the user chooses. A new key enters the spec when it gets a value.
function pairs(path, field) {
  const pair = (key) => draw([...path, key], field.additionalProperties || {}, key);
  const input = element("input", {
    id: idOf(path),
    ariaLabel: `Add to ${words(path.at(-1))}`,
    placeholder: "Name another, then press Enter",
    onchange: () => {
      const key = input.value.trim();
      input.value = "";
      if (key && !document.getElementById(idOf([...path, key]))) input.before(pair(key));
      document.getElementById(idOf([...path, key]))?.focus();
    },
  });
  const format = field.propertyNames?.format;
  return [...keysAt(path).map(pair), ...suggesting(input, () => suggestions(path, format))];
}
