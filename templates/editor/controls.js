// The inputs for single values, and for lists of them.
import { button, element } from "./dom.js";
import { addItem, change, itemsAt, removeItem, valueAt } from "./draft.js";
import { resolved, suggestions, words } from "./schema.js";

export const idOf = (path) => `at:${JSON.stringify(path)}`;
const shown = (value) => (typeof value === "object" && value ? JSON.stringify(value) : value ?? "");

// The choices are looked up on focus, since the tables may be read after the field is drawn.
export function suggesting(input, choices) {
  const list = element("datalist", { id: `${input.id}:choices` });
  input.setAttribute("list", list.id);
  input.autocomplete = "off";
  input.onfocus = () => list.replaceChildren(...choices().map((value) => element("option", { value })));
  return [input, list];
}

export function text(path, field) {
  const isProse = (field.final || path.at(-1) === "description" || path.includes("text")) && !field.format;
  const input = element(isProse ? "textarea" : "input", {
    id: idOf(path),
    value: shown(valueAt(path)),
    placeholder: field.format === "date" ? "YYYY-MM-DD" : shown(field.default),
    oninput: () => change(path, input.value.trim() || null),
  });
  return isProse ? [input] : suggesting(input, () => suggestions(path, field.format));
}

export function choice(path, field, onChoice = change) {
  const truth = { true: "Yes", false: "No" };
  const value = valueAt(path);
  const known = (field.enum ?? (field.const ? [field.const] : Object.keys(truth))).map(String);
  const label = (option) => truth[option] ?? words(option);
  const blank = (field.default ?? null) === null ? "Choose…" : `${label(field.default)} (default)`;
  const options = [...new Set([...known, ...itemsAt(path).map(shown)])];
  const select = element(
    "select",
    { id: idOf(path), onchange: () => onChoice(path, select.value || null) },
    element("option", { value: "" }, blank),
    options.map((option) => element("option", { value: option }, label(option))),
  );
  select.value = shown(value);
  return [select];
}

export function values(path, field) {
  const items = itemsAt(path);
  const item = resolved(field.items ?? {});
  const chips = items.map((value, place) =>
    element(
      "span",
      { className: "chip" },
      shown(value),
      button("×", () => removeItem([...path, place]), { ariaLabel: `Remove ${shown(value)}` }),
    ),
  );
  const input = element("input", {
    id: idOf(path),
    placeholder: "Type, then press Enter",
    onchange: () => {
      const value = input.value.trim();
      input.value = "";
      if (value) addItem(path, value);
    },
  });
  const choices = () => item.enum ?? suggestions(path, item.format);
  const unused = () => choices().filter((value) => !items.includes(value));
  return [element("div", { className: "chips" }, chips, suggesting(input, unused))];
}
