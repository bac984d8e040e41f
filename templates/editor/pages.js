// Divides the spec into pages: one for each model and cohort, and a few for the rest.
import { button, element, prose } from "./dom.js";
import { addItem, draft, itemsAt, restructure, valueAt } from "./draft.js";
import { draw, folded, frame, group, messages, strays } from "./form.js";
import { itemName, resolved } from "./schema.js";

const LISTED = { models: "Model", cohorts: "Cohort" };
const FIXED = {
  Subgroups: ["subgroups"],
  Claims: ["claims"],
  "Outcome and columns": ["outcome", "columns", "features"],
  "Title and status": ["title", "status", "simulated", "report"],
};

export const startsWith = (path, prefix) => prefix.every((key, depth) => path[depth] === key);

function itemPage(key, place) {
  const path = [key, place];
  const field = resolved(draft.schema.properties[key].items);
  const noun = LISTED[key].toLowerCase();
  const remove = () => confirm(`Remove this ${noun} from the spec?`) && restructure(path, null);
  return {
    id: String(path),
    title: `${LISTED[key]}: ${itemName(path, "number")}`,
    holds: (other) => startsWith(other, path),
    draw: () => [
      element("p", { className: "help" }, prose(field.description)),
      frame("div", path, messages(), group(path, field)),
      element("div", { className: "actions" }, addButton(key), button(`Remove this ${noun}`, remove)),
    ],
  };
}

function addButton(key) {
  return button(`Add a ${LISTED[key].toLowerCase()}`, () => addItem([key], {}));
}

function keyPage(title, keys, isOpen) {
  const { properties } = draft.schema;
  const drawn = (key) =>
    isOpen(key) ? draw([key], properties[key], keys.length > 1 ? undefined : "") : folded([key], properties[key]);
  return { id: title, title, holds: (path) => keys.includes(path[0]), draw: () => keys.map(drawn) };
}

export function pages() {
  const placed = [...Object.keys(LISTED), ...Object.values(FIXED).flat()];
  const rest = Object.keys(draft.schema.properties).filter((key) => !placed.includes(key));
  const advanced = keyPage("Advanced", rest, (key) => valueAt([key]) !== null);
  const more = () => element("div", { className: "actions" }, Object.keys(LISTED).map(addButton));
  return [
    ...Object.keys(LISTED).flatMap((key) => itemsAt([key]).map((_, place) => itemPage(key, place))),
    ...Object.entries(FIXED).map(([title, keys]) => keyPage(title, keys, (key) => key !== "report")),
    // The last page also takes keys that the schema does not know.
    { ...advanced, holds: () => true, draw: () => [strays([], draft.schema), advanced.draw(), more()].flat() },
  ];
}

export const pageOf = (path) => pages().find((page) => page.holds(path));
