// Shows problems beside their fields, and in the side panel what a final report still needs.
import { button, element, plural, prose, sentence } from "./dom.js";
import { draft, restructure } from "./draft.js";
import { pageOf, startsWith } from "./pages.js";
import { fieldAt, resolved, trail } from "./schema.js";

const MOST_LISTED = 8;

// A final spec's gaps are listed as missing, and not again as problems.
const isGap = (problem) => draft.missing?.some((path) => String(path) === String(problem.key));
export const faults = () => draft.problems.filter((problem) => !isGap(problem));

// The spec's loader names a part that is wholly absent; the form counts the fields in it.
export function gaps() {
  const within = (path, field) => {
    const keys = Object.keys(field.properties ?? {}).filter((key) => field.properties[key].final);
    return keys.length ? keys.flatMap((key) => within([...path, key], resolved(field.properties[key]))) : [path];
  };
  return (draft.missing ?? []).flatMap((path) => within(path, fieldAt(path)));
}

export function explained(problem) {
  const elsewhere = problem.file && problem.file !== draft.name;
  const place = elsewhere ? `${problem.file}${problem.line ? `, line ${problem.line}` : ""}: ` : "";
  return element("p", {}, place, prose(`${sentence(problem.message)}. ${problem.remedy}`));
}

// The innermost drawn field that holds this path.
export function fieldFor(path) {
  const fields = [...document.querySelectorAll("[data-path]")];
  return fields.findLast((field) => startsWith(path, JSON.parse(field.dataset.path)));
}

export function markFields() {
  for (const field of document.querySelectorAll("[data-path]")) {
    field.classList.remove("faulty", "needed");
    field.querySelector(":scope > .messages").replaceChildren();
  }
  for (const path of gaps()) fieldFor(path)?.classList.add("needed");
  for (const problem of faults()) {
    const field = fieldFor(problem.key);
    field?.classList.add("faulty");
    field?.querySelector(":scope > .messages").append(explained(problem));
  }
}

export function panel(goTo) {
  const link = (path) => button(trail(path), () => goTo(path), { className: "link" });
  const problems = faults().map((problem) =>
    element("li", { className: "fault" }, problem.key.length > 0 && link(problem.key), explained(problem)),
  );
  const sound = draft.checked ? "The spec fits its tables" : "Reading the tables…";
  const missing = gaps();
  const needed = missing.length ? `A final report needs ${plural(missing.length, "more statement")}` : "Every scope statement is given";
  const isDraft = draft.values.status !== "final";
  return [
    element("h2", {}, problems.length ? `${plural(problems.length, "problem")} to mend` : sound),
    element("ul", {}, problems.length ? problems : draft.summary.map((line) => element("li", {}, line))),
    draft.missing && element("h2", {}, needed),
    element("ul", {}, missing.slice(0, MOST_LISTED).map((path) => element("li", {}, link(path)))),
    missing.length > MOST_LISTED && element("p", { className: "help" }, `and ${missing.length - MOST_LISTED} more`),
    draft.missing?.length === 0 && isDraft && button("Mark as final", () => restructure(["status"], "final")),
  ].filter(Boolean);
}

export function badges(page) {
  const count = (paths) => paths.filter((path) => path.length && pageOf(path).id === page.id).length;
  const badge = (className, number, noun) =>
    number > 0 && element("span", { className, title: plural(number, noun) }, String(number));
  return [
    badge("badge fault", count(faults().map((problem) => problem.key)), "problem"),
    badge("badge", count(gaps()), "missing statement"),
  ];
}
