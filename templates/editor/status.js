// Shows problems beside their fields, and in the side panel what a final report still needs.
import { button, element, plural, prose, sentence } from "./dom.js";
import { draft, itemsAt, restructure } from "./draft.js";
import { pageOf, startsWith } from "./pages.js";
import { fieldAt, resolved, trail } from "./schema.js";

// A final spec's gaps are listed as missing, and not again as problems.
const isGap = (problem) => draft.missing?.some((path) => String(path) === String(problem.key));
const faults = () => draft.problems.filter((problem) => !isGap(problem));

// The spec's loader names a part that is wholly absent; the form counts the fields in it.
function gaps() {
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
  const link = (path, target = path) => button(trail(path), () => goTo(target), { className: "link" });
  return [...problemList(link), ...(draft.missing ? gapList(link) : [])].filter(Boolean);
}

function problemList(link) {
  if (!faults().length) {
    const heading = element("h2", {}, draft.checked ? "The spec fits its tables" : "Reading the tables…");
    return [heading, ...draft.summary.map((line) => element("p", {}, line))];
  }
  const items = faults().map((problem) => {
    const path = problem.key.length ? problem.key : formatOf(problem.file);
    return element("li", { className: "fault" }, explained(problem), path && link(path));
  });
  return [element("h2", {}, `${plural(items.length, "problem")} to mend`), element("ul", {}, items)];
}

// Most problems in a table are settled by the format of the cohort that reads it.
function formatOf(file) {
  const place = itemsAt(["cohorts"]).findIndex((cohort) => file.startsWith(cohort?.file));
  return place >= 0 && ["cohorts", place, "format"];
}

function gapList(link) {
  const missing = gaps();
  if (!missing.length) {
    const finish = button("Mark as final", () => restructure(["status"], "final"));
    return [element("h2", {}, "Every scope statement is given"), draft.values.status !== "final" && finish];
  }
  const partOf = (path) => path.slice(0, path[0] === "subgroups" ? 2 : 3);
  const items = Object.values(Object.groupBy(missing, partOf)).map((paths) =>
    element("li", {}, link(partOf(paths[0]), paths[0]), ` (${paths.length})`),
  );
  const heading = element("h2", {}, `A final report needs ${plural(missing.length, "more statement")}`);
  return [heading, element("ul", {}, items)];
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
