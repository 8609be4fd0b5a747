// The flow as it builds up, and what came of the last thing that was asked for.
"use strict";

let editing = null; // the step that is being reworded: {id, form, field, sent}
let redrawing = false; // which takes the focus from a field, though nobody has left it

function drawSteps() {
  const { steps, upcoming, tasks } = state;
  if (!steps.some((step) => step.id === editing?.id)) editing = null;
  const typing = byId("steps").contains(document.activeElement) && document.activeElement;
  const part = (name, number) => {
    const own = steps.filter((step) => step.part === number);
    const isTask = number > 0 && number <= tasks.length;
    const heading = isTask ? taskName(name, number, typing) : own.length > 0 && h("span.muted", {}, name);
    return [heading && h("div.task", {}, heading), own.map(stepItem), number === tasks.length && upcoming.map(upcomingItem)];
  };
  const empty = h("li.empty.muted", {}, "No steps yet. Type above, click on the screen, or open a flow below.");
  redrawing = true;
  fill(byId("steps"), steps.length || upcoming.length ? ["set-up", ...tasks, "tear-down"].map(part) : empty);
  redrawing = false;
  if (typing) typing.focus();
  byId("steps").querySelector("li.running")?.scrollIntoView({ block: "nearest" });
  fill(byId("count"), steps.length > 0 && `${steps.length} step${steps.length > 1 ? "s" : ""}`, state.unsaved && " · not saved");
}

/** A name that is being typed keeps its field. */
function taskName(name, part, typing) {
  if (typing?.dataset?.part === String(part)) return typing;
  const field = h("input", {
    value: name,
    "data-part": part,
    "aria-label": "Task name",
    disabled: state.busy && "",
    onkeydown: (event) => event.key === "Enter" && field.blur(),
    onblur: () => redrawing || field.value === field.defaultValue || send({ do: "rename", part, name: field.value }),
  });
  return field;
}

function icon(status) {
  return h(`span.icon.${status}`, { role: "img", "aria-label": state?.words[status] ?? status });
}

function stepItem(step) {
  if (editing?.id === step.id) return h("li", {}, icon(step.status), editing.form);
  const tool = (label, onclick) => h("button", { onclick, disabled: state.busy }, label);
  const details = [
    step.outdated && h("p.muted.small", {}, "Not run since the steps before it changed, or not in their order. Use Run all."),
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
      tool("Run again", () => sendAfterEdit({ do: "rerun", id: step.id })),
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

async function edit(step) {
  if (!(await applyEdit())) return;
  const rows = step.text.split("\n").length;
  const field = h("textarea", { rows, "aria-label": "The step's wording", onkeydown: submitOnEnter }, step.text);
  const onsubmit = (event) => (event.preventDefault(), applyEdit());
  const buttons = [h("button.primary", {}, "Apply"), h("button", { type: "button", onclick: endEdit }, "Cancel")];
  editing = { id: step.id, field, form: h("form.stack", { onsubmit }, field, h("div.row", {}, buttons)) };
  drawSteps();
  field.focus();
}

function endEdit() {
  editing = null;
  drawSteps();
}

/** Whether no edit is left open. One that is refused stays open. */
async function applyEdit() {
  if (!editing) return true;
  const edit = editing;
  edit.sent ??= send({ do: "reword", id: edit.id, text: edit.field.value }); // once, however many wait for it
  const applied = await edit.sent;
  edit.sent = null;
  if (applied && editing === edit) endEdit();
  return Boolean(applied);
}

async function sendAfterEdit(command) {
  return (await applyEdit()) ? send(command) : null;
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
  const { asked, status, message, notes = [], answers = {}, alternatives = [], can_retry } = state.activity ?? {};
  const instead = (offer, index) =>
    h("button", { onclick: () => sendAfterEdit({ do: "take", index, instead: true }) }, wording(offer.step));
  drawNotice("activity", state.activity && (status ?? "running"),
    h("b.few-lines", {}, asked),
    message && h("p", {}, status === "interrupted" ? "Stopped. The steps so far are kept." : message),
    Object.entries(answers).map(([name, value]) => answer(name, value)),
    notes.map((note) => h("p.muted.small", {}, note)),
    alternatives.length > 0 && h("div.row", {}, "These work here:", alternatives.map(instead)),
    can_retry && h("div.row", {}, h("button", { onclick: () => send({ do: "retry" }) }, "Try again")));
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
