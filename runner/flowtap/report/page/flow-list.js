// The list of flows, with its search box and filters.

const ROWS_AT_ONCE = 100;
const STATUS_ORDER = ["failed", "unsure", "interrupted", "skipped", "passed"];
const TRAITS = { flaky: ["flaky", "flaky"], healed: ["healed", "healed"], needs_model: ["needs a model", "model"] };

function flowList(place) {
  const fits = (flow, filter) => !filter || flow.status === filter || (Object.hasOwn(TRAITS, filter) && flow[filter]);
  const flows = summary.flows.toSorted((a, b) => STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status));
  const results = h("div.card");
  const found = h("span.muted.small", { role: "status" });
  let { show = "", search = "" } = place;

  const filters = ["", ...STATUS_ORDER, ...Object.keys(TRAITS)].flatMap((filter) => {
    const count = flows.filter((flow) => fits(flow, filter)).length;
    const label = filter ? (summary.words[filter] ?? TRAITS[filter][0]) : "all";
    const onclick = () => change(filter, search);
    const button = h(
      "button",
      { value: filter, onclick },
      capitalized(label),
      " ",
      h("span.muted", null, number(count)),
    );
    return count || !filter ? [button] : [];
  });

  function change(filter, text) {
    [show, search] = [filter, text];
    history.replaceState(null, "", address({ show, search }));
    draw(ROWS_AT_ONCE);
  }

  function draw(most) {
    const isFound = searchFor(search);
    const shown = flows.filter((flow) => fits(flow, show) && isFound(flow));
    const showMore = () => {
      history.replaceState(null, "", address({ show, search, rows: most * 4 }));
      draw(most * 4);
      results.querySelectorAll("td a")[most].focus();
    };
    for (const button of filters) button.setAttribute("aria-pressed", button.value === show);
    fill(found, `${number(shown.length)} of ${number(flows.length)}`);
    fill(
      results,
      shown.length ? flowTable(shown.slice(0, most)) : h("p.last.muted", null, "No flow fits."),
      shown.length > most && h("p.last", null, h("button", { onclick: showMore }, "Show more")),
    );
  }

  draw(Number(place.rows) || ROWS_AT_ONCE);
  const box = h("input", {
    type: "search",
    value: search,
    placeholder: "Search names and failures, or tag:NAME  ( / )",
    "aria-label": "Search flows",
    oninput: () => change(show, box.value),
  });
  return h(
    "section.flow-list.stack",
    { "aria-label": "Flows" },
    h("div.row", null, h("h2", null, "Flows"), found),
    h("div.row", null, box, filters),
    results,
  );
}

/** A flow must hold every word, or "quoted phrase". One after tag: must be the whole of a tag. */
function searchFor(search) {
  const terms = [...search.toLowerCase().matchAll(/(tag:)?(?:"([^"]*)"|(\S+))/g)];
  return ({ name, file, tags, troubles }) => {
    const text = [name, file, ...tags, troubles].join("\n").toLowerCase();
    return terms.every(([, isTag, phrase, word = phrase]) =>
      isTag ? tags.some((tag) => tag.toLowerCase() === word) : text.includes(word),
    );
  };
}

function flowTable(flows) {
  const head = [
    h("th", { "aria-label": "Status" }, h("span.wide-only", null, "Status")),
    h("th", null, "Flow"),
    h("th.number.wide-only", null, "Tokens"),
    h("th.number", null, "Time"),
  ];
  return h("table", null, h("thead", null, h("tr", null, head)), h("tbody", null, flows.map(flowRow)));
}

function flowRow(flow) {
  const word = h("span.wide-only", { "aria-hidden": "true" }, capitalized(summary.words[flow.status]));
  const name = [
    h("a", { href: address({ flow: flow.id }) }, flow.name),
    flow.file !== flow.name && h("span.muted.small", null, flow.file),
    Object.entries(TRAITS).map(([trait, [label, tone]]) => flow[trait] && chip(label, tone)),
    flow.tags.map((tag) => chip(tag)),
  ];
  return h(
    "tr",
    null,
    h("td", null, h("span.status", null, icon(flow.status), word)),
    h("td", null, h("div.row", null, name)),
    h("td.number.muted.wide-only", null, number(tokens(flow.usage))),
    h("td.number.muted", null, flow.attempts ? duration(flow.duration_ms) : "no result"),
  );
}
