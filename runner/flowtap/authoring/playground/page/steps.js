// The flow as it builds up, and what came of the last thing that was asked for.
"use strict";

let editing = null; // the step that is being reworded: {id, form}

function drawSteps() {
  const { steps, upcoming } = state;
  const empty = h("li.empty.muted", {}, "No steps yet. Type above, click on the screen, or open a flow below.");
  const typing = editing?.form.contains(document.activeElement) && document.activeElement;
  fill(byId("steps"), steps.map(stepItem), upcoming.map(upcomingItem), !steps.length && !upcoming.length && empty);
  if (typing) typing.focus();
  byId("steps").querySelector("li.running")?.scrollIntoView({ block: "nearest" });
  fill(byId("count"), steps.length > 0 && `${steps.length} step${steps.length > 1 ? "s" : ""}`, state.unsaved && " · not saved");
}

function icon(status) {
  return h(`span.icon.${status}`, { role: "img", "aria-label": state?.words[status] ?? status });
}

function stepItem(step) {
  if (editing?.id === step.id) return h("li", {}, icon(step.status), editing.form);
  const tool = (label, onclick) => h("button", { onclick, disabled: state.busy }, label);
  const details = [
    step.actions?.length > 0 && h("p.muted.small", {}, step.actions.join(" → ")),
    isGiven(step.data) && h("details", {}, h("summary.one-line", {}, JSON.stringify(step.data)),
      h("pre", {}, JSON.stringify(step.data, null, 2))),
    step.failure?.map((line) => h("p.why.small", {}, line)),
    step.needs_model && !step.failure.length && h("p.why.small.unsure", {}, `Replay needs a model: ${step.needs_model}`),
  ].flat().filter(isGiven);
  const planner = step.planner === "flow" ? null : step.planner;
  return h(`li.${step.status}`, {},
    icon(step.status),
    wording(step.text),
    h("div.row.tools", {},
      planner && h(`span.chip.${planner === "model" ? "model" : "neutral"}`, {}, planner),
      h("span.muted.small", {}, step.cost),
      tool("Edit", () => edit(step)),
      tool("Run again", () => send({ do: "rerun", id: step.id })),
      tool("Drop", () => send({ do: "drop", id: step.id }))),
    details.length > 0 && h("div.stack.details", {}, details));
}

/** A step's YAML for reading: its key, its words without YAML's own quotes, and then its options. */
function wording(text) {
  const [, key, words, options] = /^(?:(\w+): ?)?(.*)\n?([^]*)$/.exec(text);
  const bare = words.replace(/^'(.*)'$/, (_, inner) => inner.replaceAll("''", "'"));
  return h("div.wording", {}, key && h("code.key", {}, key), bare, " ", options && h("code.option", {}, options));
}

function upcomingItem(text) {
  return h("li.upcoming", {}, icon("skipped"), wording(text));
}

function edit(step) {
  const rows = step.text.split("\n").length;
  const field = h("textarea", { rows, "aria-label": "The step's wording", onkeydown: submitOnEnter }, step.text);
  const finish = () => ((editing = null), drawSteps());
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await send({ do: "reword", id: step.id, text: field.value })) finish();
  };
  const buttons = [h("button.primary", {}, "Apply"), h("button", { type: "button", onclick: finish }, "Cancel")];
  editing = { id: step.id, form: h("form.stack", { onsubmit }, field, h("div.row", {}, buttons)) };
  drawSteps();
  field.focus();
}

function submitOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

function drawNotice(id, status, ...lines) {
  const notice = byId(id);
  notice.hidden = !status;
  notice.className = `notice ${status}`;
  fill(notice, status && [icon(status), h("div.stack", {}, lines)]);
}

function drawActivity() {
  const { asked, status, message, notes = [], answers = {} } = state.activity ?? {};
  drawNotice("activity", state.activity && (status ?? "running"),
    h("b", {}, asked),
    message && h("p", {}, status === "interrupted" ? "Stopped. The steps so far are kept." : message),
    Object.entries(answers).map(([name, value]) => answer(name, value)),
    notes.map((note) => h("p.muted.small", {}, note)));
}

function answer(name, value) {
  const text = (each) => (typeof each === "string" ? each : JSON.stringify(each));
  const isRecord = (each) => each?.constructor === Object;
  if (!Array.isArray(value) || !value.length || !value.every(isRecord)) return h("p", {}, h("code.key", {}, name), text(value));
  const columns = [...new Set(value.flatMap(Object.keys))];
  return h("table", { "aria-label": name },
    h("thead", {}, h("tr", {}, columns.map((column) => h("th", {}, column)))),
    h("tbody", {}, value.map((row) => h("tr", {}, columns.map((column) => h("td", {}, text(row[column])))))));
}
