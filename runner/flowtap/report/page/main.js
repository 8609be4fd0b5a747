// Shows the view that the address names, and handles the keyboard.

const page = h("main");
const trail = h("nav.row", { "aria-label": "Back" });
const hints = h("span.muted.small.wide-only");
let view = null; // the open flow: {flow, attempt, element, select, keys}
// Where Escape and "All flows" lead back to. Its element and link are kept until a reload.
let overviewPlace = { address: "#", scroll: 0, ...recalled("sessionStorage", location.pathname)?.overview };

/** Storage is closed to a page in a sandbox, as some CI servers show it. */
function recalled(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(`flowtap ${key}`));
  } catch {
    return null;
  }
}

function remember(storage, key, value) {
  try {
    window[storage].setItem(`flowtap ${key}`, JSON.stringify(value));
  } catch {}
}

function show() {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (place.flow === undefined) showOverview(place);
  else if (document.readyState === "loading")
    addEventListener("DOMContentLoaded", show); // the flows come last
  else showFlow(place);
}

function showOverview(place) {
  const left = view?.flow;
  const { element, link, scroll, address: last } = overviewPlace;
  const same = left !== undefined && last === (location.hash || "#");
  view = null;
  fill(trail);
  fill(hints);
  fill(page, (same && element) || overview(place));
  if (left !== undefined) {
    scrollTo(0, same ? scroll : 0);
    const row = [...page.querySelectorAll(".flow-list td a")].find((each) => each.hash === address({ flow: left }));
    (page.contains(link ?? null) ? link : (row ?? page.querySelector("h1"))).focus({ preventScroll: same });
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
  view.select(Number(place.step), Number(place.action));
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
  remember("localStorage", "theme", style.colorScheme);
}

function keepPlace() {
  const overview = { address: overviewPlace.address, scroll: overviewPlace.scroll };
  remember("sessionStorage", location.pathname, { hash: location.hash, scroll: scrollY, overview });
}

function restorePlace() {
  const kept = recalled("sessionStorage", location.pathname);
  if (kept?.hash === location.hash) scrollTo(0, kept.scroll);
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
document.documentElement.style.colorScheme = recalled("localStorage", "theme") ?? "";
history.scrollRestoration = "manual";
history.replaceState(null, ""); // a reload has closed any enlarged picture
addEventListener("hashchange", ({ oldURL }) => {
  const [element, link] = [page.firstChild, document.activeElement.closest("main a")];
  if (!view) overviewPlace = { address: new URL(oldURL).hash || "#", scroll: scrollY, element, link };
  show();
});
addEventListener("keydown", onKey);
addEventListener("pagehide", keepPlace);
show();
addEventListener("DOMContentLoaded", restorePlace);
