// Shows the view that the address names, and handles the keyboard.

const page = h("main");
const trail = h("nav.row", { "aria-label": "Back" });
const hints = h("span.muted.small.wide-only");
let view = null; // the open flow: {flow, attempt, element, select, keys}
let overviewPlace = { address: "#", scroll: 0 }; // where Escape and "All flows" lead back to

function show() {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (place.flow === undefined) showOverview(place);
  else if (document.readyState === "loading")
    addEventListener("DOMContentLoaded", show); // the flows come last
  else showFlow(place);
}

function showOverview(place) {
  const returning = view !== null;
  view = null;
  fill(trail);
  fill(hints);
  fill(page, overview(place));
  if (returning) {
    page.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, overviewPlace.scroll);
  } else if (place.show) {
    page.querySelector(".flow-list").scrollIntoView();
    page.querySelector(".flow-list [aria-pressed=true]")?.focus();
  }
}

function showFlow(place) {
  const brief = flowsById.get(place.flow);
  const attempt = Number(place.attempt ?? brief?.attempts);
  if (view?.flow !== place.flow || view.attempt !== attempt) {
    const data = brief && document.getElementById(`flow-${brief.index}`);
    const missing = { element: notice("unsure", `this report has no flow ${place.flow}`), select() {}, keys: {} };
    view = { flow: place.flow, attempt, ...(data ? flowView(JSON.parse(data.textContent), attempt) : missing) };
    fill(trail, h("a", { href: overviewPlace.address }, "‹ All flows"));
    const hint = (keys, what) => [keys.map((each) => [h("kbd", null, each), " "]), what, "\u2003"];
    fill(hints, hint(["←", "→"], "step"), hint(["f"], "failure"), hint(["Esc"], "back"));
    fill(page, view.element);
    page.querySelector("h1")?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  view.select(Number(place.step));
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, dialog")) return;
  if (event.key.startsWith("Arrow") && event.target.matches("pre, .data")) return; // these scroll
  const inList = event.target.closest(".steps") && { ArrowUp: view.keys.k, ArrowDown: view.keys.j };
  const keys = view
    ? { ...view.keys, ...inList, Escape: () => location.assign(overviewPlace.address) }
    : { "/": () => page.querySelector("input")?.focus() };
  if (Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

document.body.prepend(
  h(
    "header.top-bar",
    null,
    h("a.brand", { href: "#" }, "flowtap"),
    trail,
    h("span.push"),
    hints,
    h("button", { onclick: switchTheme, title: "Light or dark", "aria-label": "Switch between light and dark" }, "◐"),
  ),
  page,
);
history.scrollRestoration = "manual";
addEventListener("hashchange", ({ oldURL }) => {
  if (!view) overviewPlace = { address: new URL(oldURL).hash || "#", scroll: scrollY };
  show();
});
addEventListener("keydown", onKey);
show();
