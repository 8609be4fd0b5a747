// What an element is and what it is called, from HTML and ARIA.

const BUTTON_INPUTS = new Set(["button", "submit", "reset", "image", "file"]);
const BUTTON_ROLES = new Set(["button", "link", "menuitem", "option", "treeitem", "tab", "combobox"]);
const TOGGLE_ROLES = { checkbox: "checkbox", menuitemcheckbox: "checkbox", radio: "radio", menuitemradio: "radio", switch: "switch" };
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy"];
const CURRENT = /^(?!.*\b(?:not|non|un|in)-)(?:[\w-]+-)?(?:active|selected|current)$/; // as most pages mark it, without ARIA
const MOST_OPTIONS = 300;
const MOST_CLASSES = 3;
const LARGEST_SPINNER = 120;

const collapsed = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const roleOf = (element) => element.getAttribute("role")?.split(" ")[0] ?? "";
const isTrue = (element, state) => element.getAttribute(`aria-${state}`) === "true";
const isDropdown = (element) => element.localName === "select" && !element.multiple && element.size <= 1;
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;

function childrenOf(element) {
  if (element.localName === "details" && !element.open) return [...element.querySelectorAll(":scope > summary")];
  if (element.shadowRoot) observe(element.shadowRoot); // one that the HTML declares was never attached
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  return assigned.length ? assigned : [...(shadowOf(element) ?? element).childNodes];
}

function isWithin(node, ancestor) {
  while (node && node !== ancestor) node = parentOf(node);
  return Boolean(node);
}

function activeElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

// An id that a framework counts out differs from run to run, and so does one that numbers a row.
function idOf(element, inRow) {
  const given = [...TEST_IDS, "id", "name"].map((name) => element.getAttribute(name));
  const unstable = inRow ? /\d|[^\w.-]/ : /\d\d|[^\w.-]/;
  return given.find((id, index) => id && (index < TEST_IDS.length && !inRow ? true : !unstable.test(id)));
}

// An element as a CSS selector would name it, without names that are counted out or hashed.
function markupOf(element) {
  const isPlain = (name) => /^[a-z][a-z_-]*$/i.test(name);
  const classes = [...element.classList].filter(isPlain).slice(0, MOST_CLASSES);
  const id = [...TEST_IDS, "id"].map((name) => element.getAttribute(name) ?? "").find(isPlain);
  return element.localName + (id ? `#${id}` : "") + classes.map((name) => `.${name}`).join("");
}

// For a control with no words, such as an icon, its classes are all that says what it does.
function iconName(element) {
  const icon = element.querySelector("i, svg, img, span") ?? element;
  const picture = (icon.querySelector("use")?.getAttribute("href") ?? icon.getAttribute("src"))?.match(/([\w-]+)(\.\w+)?$/);
  const names = [...new Set([...icon.classList, ...element.classList])].filter((name) => !/\d/.test(name));
  return picture?.[1] ?? names.slice(0, 3).join(".");
}

// The words of a label, without those of the control inside it.
function wordsOf(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.floats ? "" : node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("select, textarea, button, script, style, option, ul, ol, [role=listbox]")) return "";
  const display = getComputedStyle(node).display;
  const words = display === "none" ? "" : (node.getAttribute("alt") ?? printedChildrenOf(node).map(wordsOf).join(""));
  return display === "inline" ? words : ` ${words} `;
}

function labelOf(element) {
  const named = (element.getAttribute("aria-labelledby") ?? "").split(/\s+/).filter(Boolean);
  const labels = named.length ? named.map((id) => element.getRootNode().getElementById(id)) : [...(element.labels ?? [])];
  return [...new Set(labels.filter(Boolean).map(wordsOf).map(collapsed))].join(" ");
}

function drawnSymbol(element) {
  const contents = ["::before", "::after"].map((side) => getComputedStyle(element, side).content);
  return contents.map((content) => content.match(/^"([^\p{Co}]*)"/u)?.[1] ?? "").join("");
}

// The fields of a control, or undefined for anything else.
function controlOf(element, style, inControl) {
  const tag = element.localName;
  const role = roleOf(element);
  const type = tag === "input" ? element.type : "";
  const toggle = TOGGLE_ROLES[role] ?? TOGGLE_ROLES[type];
  if (toggle) {
    return { widget: toggle, clickable: true, checkable: true, checked: element.checked ?? isTrue(element, "checked") };
  }
  if (type === "range" || role === "slider") {
    const text = element.getAttribute("aria-valuenow") ?? String(element.value ?? "");
    return { widget: "slider", clickable: true, text };
  }
  if (BUTTON_INPUTS.has(type)) {
    const files = [...(element.files ?? [])].map((file) => file.name).join(", ");
    const text = type === "file" ? files || "Choose file" : element.value || element.alt || type;
    return { clickable: true, text };
  }
  if (isDropdown(element)) {
    const options = [...element.options].filter((option) => !option.disabled && !option.hidden).slice(0, MOST_OPTIONS);
    const text = element.selectedOptions[0]?.label ?? "";
    return { widget: "dropdown", editable: true, text, options: options.map((option) => option.label) };
  }
  if (tag === "input" || tag === "textarea" || (element.isContentEditable && !parentOf(element)?.isContentEditable)) {
    const password = type === "password";
    const text = password ? "•".repeat(element.value.length) : valueOf(element);
    const hint = element.placeholder || element.getAttribute("aria-placeholder") || (isPicker(element) ? type : "");
    return { editable: true, password, text, hint };
  }
  if (tag === "option") return { clickable: true, selected: element.selected, text: element.label };
  // The pointer's shape is inherited, so only the element that sets it counts.
  const invites = !inControl && tag !== "label" && style.cursor === "pointer" && cursorAround(element) !== "pointer";
  const isNative = tag === "button" || tag === "summary" || (tag === "a" && element.hasAttribute("href"));
  const holdsField = role === "combobox" && element.querySelector("input");
  if (isNative || (BUTTON_ROLES.has(role) && !holdsField) || element.hasAttribute("onclick") || invites) {
    const styled = [element, element.parentElement?.closest("li")].flatMap((each) => [...(each?.classList ?? [])]);
    const isCurrent = (element.getAttribute("aria-current") ?? "false") !== "false" || styled.some((name) => CURRENT.test(name));
    const selected = isCurrent || isTrue(element, "selected") || isTrue(element, "pressed");
    return { widget: role === "tab" ? "tab" : "", clickable: true, selected };
  }
}

const cursorAround = (element) => parentOf(element) && getComputedStyle(parentOf(element)).cursor;
const isPicker = (element) => ["date", "time", "datetime-local", "month", "week", "color"].includes(element.type);
const valueOf = (element) => (element.isContentEditable ? element.innerText.replace(/\n+$/, "") : element.value);

// The fields of something that holds or shows content.
function structureOf(element, style, box, scope) {
  const tag = element.localName;
  const role = roleOf(element);
  const live = element.getAttribute("aria-live");
  if (tag === "dialog" || role === "dialog" || role === "alertdialog") return { widget: "dialog" };
  if (tag === "canvas" || tag === "video" || tag === "embed" || tag === "object") return { widget: "surface" };
  if (tag === "progress" || role === "progressbar") {
    const value = tag === "progress" ? element.getAttribute("value") : element.getAttribute("aria-valuenow");
    return { widget: "progress", text: value ?? "" };
  }
  if (isSpinning(element, style, box)) return { widget: "progress" };
  // Words that are marked up as a picture, to be read out as others, are still what a person reads.
  const isPrinted = () => !element.querySelector("img, svg, canvas") && /\d|\p{L}{2}/u.test(element.innerText) && !isIconFont(style);
  if (tag === "img" || tag === "svg" || (role === "img" && !isPrinted())) {
    return { widget: "image", description: element.getAttribute("alt") ?? element.querySelector(":scope > title")?.textContent };
  }
  if (role === "alert" || live === "assertive") return { purpose: "alert" };
  if (role === "status" || tag === "output" || (live === "polite" && !element.querySelector("ul, ol, table"))) return { purpose: "status" };
  if (element.matches("nav, aside, body > header, body > footer") || /^(navigation|banner|contentinfo|menubar|tablist)$/.test(role)) {
    return { purpose: "navigation" };
  }
  if (tag === "li" || tag === "tr" || role === "row" || role === "listitem") return scope.inList ? { purpose: "row" } : {};
  const isList = element.matches("ul, ol, select") || /^(list|listbox|feed|tree)$/.test(role);
  const isBody = (tag === "tbody" || role === "rowgroup" || /^(table|grid)$/.test(role)) && holdsDataRows(element);
  return (isList || isBody) && !scope.purpose ? { widget: "list" } : {};
}

function isSpinning(element, style, box) {
  const [width, height] = [box[2] - box[0], box[3] - box[1]];
  if (!style.animationIterationCount.includes("infinite") || Math.max(width, height) > LARGEST_SPINNER) return false;
  const frames = element.getAnimations().flatMap((animation) => animation.effect.getKeyframes());
  return frames.some((frame) => frame.rotate || /rotate/.test(frame.transform ?? ""));
}

const cellsOf = (row) => [...(row.cells ?? row.querySelectorAll("[role$=cell], [role$=header]"))];
const isHeaderCell = (cell) => (cell.localName === "th" && cell.scope !== "row") || roleOf(cell) === "columnheader";
const isHeaderRow = (row) => Boolean(row.closest("thead")) || (cellsOf(row).length > 1 && cellsOf(row).every(isHeaderCell));

function holdsDataRows(element) {
  const rows = [...element.children].filter((child) => child.localName === "tr" || roleOf(child) === "row");
  return rows.some((row) => !isHeaderRow(row)) && !element.closest("[role=presentation], [role=none]") && !laysOutPage(element.closest("table"));
}

// Older pages are arranged with a table. It has no column headers, and holds what no row of data would.
const laysOutPage = (table) => Boolean(table?.querySelector("table, h1, h2")) && ![...table.rows].slice(0, 3).some(isHeaderRow);

// Each column's header with its span across the page, since cells can be merged, hidden or reordered.
function columnsOf(table) {
  const rows = [...(table.rows ?? table.querySelectorAll("[role=row]"))].slice(0, 3);
  const headers = rows.filter(isHeaderRow).flatMap(cellsOf).reverse();
  const columns = headers.map((cell) => ({ name: collapsed(cell.textContent), box: boxOf(cell) }));
  return columns.filter(({ name, box }) => name && box[2] > box[0]);
}
