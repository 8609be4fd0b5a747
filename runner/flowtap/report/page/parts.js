// The summary, and the small parts and wording that the views share.

const summary = JSON.parse(document.getElementById("summary").textContent);
const flowsById = new Map(summary.flows.map((flow, index) => [flow.id, { ...flow, index }]));

/** Every view has an address, such as #flow=login.yaml&attempt=1&step=3. */
function address(place) {
  return "#" + new URLSearchParams(Object.entries(place).filter(([, value]) => value));
}

function addressOf({ flow, attempt, step }) {
  return address({ flow, attempt, step });
}

function icon(status) {
  return h(`span.icon.${status}`, { role: "img", "aria-label": summary.words[status], title: summary.words[status] });
}

function chip(text, tone = "neutral") {
  return h(`span.chip.${tone}`, null, text);
}

function notice(status, text) {
  return h(`p.notice.${status}`, null, status !== "neutral" && icon(status), capitalized(text));
}

/** Rows of a label and a text. A row with no text is left out. */
function versus(rows) {
  const given = rows.filter(([, text]) => text);
  return (
    given.length > 0 &&
    h(
      "dl.versus",
      null,
      given.map(([label, text]) => [h("dt", null, label), h("dd", null, text)]),
    )
  );
}

/** Fills a container with the first few items, and a button for the rest. */
function firstFew(container, items, few, render) {
  const showAll = () => {
    fill(container, items.map(render));
    const next = container.children[few];
    (next.querySelector("a") ?? next).focus();
  };
  const more = items.length > few && h("button.more", { onclick: showAll }, `Show ${number(items.length - few)} more`);
  return fill(
    container,
    items.slice(0, few).map(render),
    more && (container.matches("ul") ? h("li", null, more) : more),
  );
}

function number(value) {
  return (value ?? 0).toLocaleString("en");
}

function counted(value, noun) {
  return `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
}

function duration(ms = 0) {
  const seconds = Math.round(ms / 1000);
  if (ms < 1000) return `${ms} ms`;
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

function moment(iso) {
  const date = new Date(iso);
  return isNaN(date) ? null : date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

function tokens(usage) {
  return (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0);
}

function percent(part, whole) {
  return `${(100 * part) / (whole || 1)}%`;
}

function capitalized(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
