// One step in full.

const PLANNERS = {
  flow: "spelled out in the flow",
  recording: "replayed from its recording",
  shared: "from another step's recording",
  rules: "planned by rules",
  model: "planned by the model",
};
const SPENT_ON = { read: "Reading", model: "Model", act: "Acting", wait: "Waiting" };
const MOST_TABLE_ROWS = 1000;

/** `shown` is the part with its screens. */
function stepDetail(step, flow, navigation, shown) {
  const facts = [`Step ${step.number}`, step.kind, summary.words[step.status], PLANNERS[step.planner]];
  const content = [
    step.failure && failureBox(step.failure, step.status),
    section(`${step.file}:${step.line}`, step.source && h("pre", null, step.source)),
    section("Evidence", (!step.failure || step.after?.outlines) && listOf(step.evidence)),
    section(
      "Healed",
      step.repairs?.map((repair) =>
        versus([
          ["Was", repair.before],
          ["Now", repair.after === repair.before ? "the same, worked out anew" : repair.after],
        ]),
      ),
    ),
    section("Why it still needs a model", step.needs_model && h("p", null, capitalized(step.needs_model))),
    section("Pop-ups handled", listOf(step.handled)),
    section("Unconfirmed", listOf(step.actions?.filter((each) => each.unconfirmed).map((each) => `${each.text}: ${each.outcome}`))),
    section("Notes", listOf(step.notes)),
    timing(step),
    step.failure && rerun(flow),
    section(
      "The failing screen's tree",
      step.failure?.tree && h("a.small", { href: step.failure.tree }, step.failure.tree),
    ),
    drawers(step),
  ];
  return [
    h(
      "header",
      null,
      icon(step.status),
      h("div", null, h("h2.few-lines", { title: printable(step.title) }, step.title), h("p.muted.small", null, facts.filter(Boolean).join(" · "))),
      navigation,
    ),
    h("div.step-body", null, h("div.stack", null, content), shown),
  ];
}

function section(heading, ...content) {
  return content.some(Boolean) && h("section.stack", null, h("h3", null, heading), content);
}

function listOf(texts) {
  return (
    texts &&
    h(
      "ul",
      null,
      texts.map((text) => h("li", null, text)),
    )
  );
}

function failureBox(failure, status) {
  const [actor, advice] = summary.actors[failure.blame];
  return h(
    `div.failure.notice.${status}`,
    null,
    status !== "interrupted" && h("p", null, h("span.actor", null, actor), " ", h("span.muted.small", null, advice)),
    h("p.message", null, failure.message),
    versus([
      ["On", failure.screen],
      ["Expected", failure.expected],
      ["Seen", failure.seen],
      ["Error", failure.error],
      ["Recorded", failure.recorded !== failure.expected && failure.recorded],
      ["Closest", failure.candidates?.join("\n")],
      ["Last change", failure.changes],
    ]),
  );
}

function rerun(flow) {
  if (!flow.rerun) return null;
  const command = h("pre", null, flow.rerun);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(flow.rerun);
      fill(target, "Copied");
    } catch {
      fill(target, "Press Ctrl+C"); // the clipboard is closed to a page served over plain HTTP
    }
  };
  return section("Run it again", h("div.command", null, command, h("button", { onclick: copy }, "Copy")));
}

function timing(step) {
  const parts = Object.keys(SPENT_ON).filter((name) => step.timing_ms?.[name]);
  const share = (name) => h(`span.spent-${name}`, { style: `flex: ${step.timing_ms[name]}` });
  const key = (name) => h(`span.spent-${name}`, null, h("i"), `${SPENT_ON[name]} ${duration(step.timing_ms[name])}`);
  const cost = step.usage?.calls
    ? `, ${counted(step.usage.calls, "model call")}, ${counted(tokens(step.usage), "token")}`
    : "";
  const bar = [h("div.timing", null, parts.map(share)), h("p.legend.row", null, parts.map(key))];
  return parts.length > 0 && section(`Took ${duration(step.duration_ms)}${cost}`, bar);
}

function drawers({ rounds, data, name, failure }) {
  const all = [
    isGivenData(data) &&
      drawer(name ? `Result: ${name}` : "Result", () => h("div.data", { tabindex: 0 }, dataView(data, true)), true),
    rounds &&
      drawer(`Plan and outcome (${counted(rounds.length, "round")})`, () => h("ol", null, rounds.map(roundView))),
    logDrawer(failure),
  ];
  return all.some(Boolean) && h("div.drawers.stack", null, all);
}

function logDrawer(failure) {
  return failure?.log && drawer("Device log", () => longText(failure.log));
}

/** Built when first opened, since logs and views are long. */
function drawer(label, build, open = false) {
  const ontoggle = () => details.children.length === 1 && details.append(build());
  const details = h("details", { open, ontoggle }, h("summary", null, label), open && build());
  return details;
}

function longText(text) {
  return h("pre", { tabindex: 0 }, text);
}

function roundView(round, index) {
  return h(
    "li.round.stack",
    null,
    h(
      "p.row",
      null,
      h("b", null, `Round ${index + 1}`),
      chip(round.planner, round.planner === "model" ? "model" : "neutral"),
    ),
    versus([
      ["Thought", round.thought],
      ["Plan", round.plan?.join("\n")],
      ["Outcome", round.outcome],
    ]),
    round.view && drawer("What the model saw", () => longText(round.view)),
  );
}

function isGivenData(value) {
  return value !== undefined && value !== null;
}

/** A list of records is a table with a column for each field. */
function dataView(value, outermost = false) {
  const isRecord = (each) => isGivenData(each) && typeof each === "object" && !Array.isArray(each);
  const table = (head, rows) => {
    const rest = rows.length - MOST_TABLE_ROWS;
    const foot = rest > 0 && h("caption.muted", null, `results.json has ${counted(rest, "more row")}`);
    return h(
      "table",
      null,
      foot,
      head,
      h(
        "tbody",
        null,
        rows.slice(0, MOST_TABLE_ROWS).map((cells) => h("tr", null, cells)),
      ),
    );
  };
  const cell = (each) => h("td", null, each === undefined ? "" : dataView(each));
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return outermost ? h("pre", null, text) : text;
  }
  if (isRecord(value))
    return table(
      null,
      Object.entries(value).map(([key, each]) => [h("th", null, key), cell(each)]),
    );
  if (!value.every(isRecord))
    return table(
      null,
      value.map((each) => [cell(each)]),
    );
  const columns = [...new Set(value.flatMap(Object.keys))];
  const head = h(
    "thead",
    null,
    h(
      "tr",
      null,
      columns.map((column) => h("th", null, column)),
    ),
  );
  return table(
    head,
    value.map((row) => columns.map((column) => cell(Object.hasOwn(row, column) ? row[column] : undefined))),
  );
}
