// The page as a tree of nodes, with the field names of flowtap's Node.

const SKIPPED = new Set(["script", "style", "noscript", "template", "head", "datalist"]);
const NO_PHRASE = new Set(["br", "img", "svg", "input", "select", "textarea", "button", "iframe", "canvas", "video", "progress", "slot"]);
const CLIPPED_AWAY = /^(inset\((50|100)%\)|circle\(0(px|%))/;
const PIXELS_READ = 8000; // each way from the viewport; the rest of a long page is reached by scrolling
const LONGEST_TEXT = 4000;

const elements = new Map(); // by ref, from the last reading
const refs = new WeakMap();
let lastRef = 0;

function refOf(element) {
  if (!refs.has(element)) refs.set(element, ++lastRef);
  elements.set(refs.get(element), element);
  return refs.get(element);
}

function readPage() {
  elements.clear();
  const view = [0, 0, innerWidth, innerHeight];
  const modal = [...document.querySelectorAll(":modal")].pop();
  const reading = { modal, undecided: [], veiled: false, focus: activeElement() };
  const page = { kind: "page", bounds: view, exposure: "clear", ref: refOf(document) };
  const root = document.scrollingElement ?? document.documentElement;
  if (root) {
    const inner = clipped(root, view, { view, reach: view }, page);
    const scope = { ...inner, positioned: inner, layer: new Layer(), reading };
    page.children = contentOf(document.documentElement, scope);
  }
  for (const [node, layer] of reading.undecided) if (layer.isCovered) node.exposure = "covered";
  const isModal = Boolean(modal) || reading.veiled || Boolean(reading.hasModal);
  const isBareBackdrop = isModal && !reading.hasClear;
  return { page, isModal, isBareBackdrop, isBusy: Boolean(reading.isBusy), url: location.href, title: document.title, state: document.readyState };
}

// An element's nodes: none if it does not show, and its content's if it only wraps that.
function visit(element, outer) {
  if (SKIPPED.has(element.localName)) return [];
  const style = getComputedStyle(element);
  if (style.display === "contents") return contentOf(element, outer);
  // A styled checkbox or file picker is a transparent real one.
  const isTransparent = (style.opacity === "0" || CLIPPED_AWAY.test(style.clipPath)) && !element.matches("input, select");
  if (style.display === "none" || isTransparent || !element.checkVisibility()) return [];
  const box = boxOf(element);
  if (box[1] > innerHeight + PIXELS_READ || box[3] < -PIXELS_READ) return [];

  const scope = placed(element, style, outer);
  const stands = standsFor(element, scope);
  const control = controlOf(stands, style, scope.inControl);
  const node = { kind: roleOf(stands) || stands.localName, ...(control ?? structureOf(element, style, box, scope)) };
  const isShown = style.visibility === "visible";
  scope.reading.isBusy ||= isShown && isTrue(element, "busy") && areaOf(box) > 0;
  if (element.localName === "iframe") return isShown ? frameOf(element, node, box, scope) : [];

  const isLeaf = node.editable || node.text !== undefined || /^(image|surface|progress)$/.test(node.widget);
  const children = isLeaf && !isOpen(element) ? [] : contentOf(element, innerScope(element, style, box, node, scope));
  const own = { id: idOf(stands, scope.inRow), column: scope.column, markup: markupOf(element), ref: refOf(element) };
  if (isOpen(element)) return [{ kind: "listbox", widget: "list", bounds: box, children }];
  if (!(control || isLeaf)) return grouped(element, { ...node, ...own, children }, box, scope);

  const boxes = style.display === "inline" ? [...element.getClientRects()].map(toBox) : [box];
  const reaches = expose(node, element, boxes, scope, scope.reading) || expose(node, element, children.map((child) => child.bounds), scope, scope.reading);
  if (!(isShown && reaches)) return children;
  Object.assign(node, own, { children }, control ? namesOf(stands, node, children, scope) : {});
  node.description ||= element.getAttribute("aria-label") ?? "";
  node.purpose ??= scope.purpose;
  if (control && !hasWords(node)) node.id ??= iconName(element);
  // A picture that failed to load does not show what its words say, though they still name a control.
  if (node.widget === "image") {
    if (!node.description || (isBroken(element) && !scope.inControl)) return [];
    node.unseen = isBroken(element) || isLoading(element, node);
  } else if (control && node.description) {
    node.unseen = printsOtherThanName(element, node) || (!node.text && element.querySelector("img") !== null && isBroken(element));
  }
  return [node];
}

const isOpen = (element) => element === openDropdown && element.matches(":open");
const hasWords = (node) => Boolean(node.text || node.label || node.description || node.hint) || (node.children ?? []).some(hasWords);

// A label stands for its checkbox or file picker where that is hidden.
function standsFor(element, scope) {
  const control = element.localName === "label" && element.control;
  const isHidden = control && (!isSizeable(overlap(boxOf(control), scope.reach)) || !control.checkVisibility({ visibilityProperty: true }));
  return isHidden && /^(checkbox|radio|file)$/.test(control.type) ? control : element;
}

// That is how a link is disabled. The style is inherited, so only the element that sets it counts.
const ignoresPointer = (element) =>
  element.matches("a, button") && getComputedStyle(element).pointerEvents === "none" && getComputedStyle(parentOf(element)).pointerEvents !== "none";

function namesOf(element, node, children, scope) {
  const label = labelOf(element);
  const isWordless = !label && !children.some(hasWords) && !(node.text && !node.editable);
  const unseen = isWordless && !node.editable && (collapsed(element.innerText ?? element.textContent) || (!node.checkable && drawnSymbol(element)));
  return {
    label,
    description: element.getAttribute("aria-label") || (isWordless && (element.getAttribute("title") || unseen)) || "",
    enabled: !element.matches(":disabled") && !element.closest("[aria-disabled=true], [inert]") && (scope.inControl || !ignoresPointer(element)),
    focused: element === scope.reading.focus,
  };
}

// A positioned element escapes the clipping of the boxes between it and its containing block.
function placed(element, style, outer) {
  const view = [0, 0, innerWidth, innerHeight];
  const floats = style.position === "fixed" || element.matches(":modal, :popover-open");
  if (floats) return { ...outer, view, reach: view, layer: new Layer() };
  if (style.position !== "absolute") return outer;
  return { ...outer, ...outer.positioned, layer: style.zIndex === "auto" ? outer.layer : new Layer(outer.layer) };
}

function innerScope(element, style, box, node, scope) {
  const view = [0, 0, innerWidth, innerHeight];
  const regions = isOpen(element) ? { view, reach: [0, -1e5, innerWidth, 1e5] } : clipped(element, box, scope, node);
  const inner = { ...scope, ...regions };
  if (style.position !== "static" || style.transform !== "none") inner.positioned = regions;
  if (node.scrollable) inner.layer = new Layer(scope.layer);
  const role = roleOf(element);
  const level = role === "heading" ? (element.getAttribute("aria-level") ?? 2) : element.localName.match(/^h([1-6])$/)?.[1];
  if (level) inner.heading = Number(level);
  if (element.localName === "table" || /^(table|grid)$/.test(role)) Object.assign(inner, { columns: columnsOf(element), column: undefined });
  if (scope.inRow && scope.purpose !== "header" && (element.matches("td, th") || /cell$|^rowheader$/.test(role))) {
    const column = scope.columns?.find((each) => each.box[0] - 2 <= box[0] && box[2] <= each.box[2] + 2);
    inner.column = column?.name;
  }
  if (node.purpose === "row" && isHeaderRow(element)) node.purpose = undefined;
  if (node.purpose && node.purpose !== "row") inner.purpose = node.purpose;
  if ((element.localName === "tr" || role === "row") && isHeaderRow(element)) inner.purpose = "header";
  inner.struck ||= style.textDecorationLine.includes("line-through");
  if (node.widget === "dialog") inner.purpose = inner.inRow = undefined;
  if (element.localName === "label" && element.control?.checkVisibility() && !node.clickable) inner.purpose = "label";
  inner.inList = node.widget === "list";
  inner.inRow ||= node.purpose === "row";
  inner.inControl ||= node.clickable;
  return inner;
}

function grouped(element, node, box, scope) {
  const isHeader = (child) => /^(tr|row)$/.test(child.kind) && child.purpose !== "row";
  if (node.widget === "list" && node.children.some(isHeader)) {
    const rows = node.children.filter((child) => !isHeader(child));
    return [...node.children.filter(isHeader), ...grouped(element, { ...node, children: rows }, box, scope)];
  }
  const { children } = node;
  if (!children.length) return [];
  if (node.widget === "dialog" && isTrue(element, "modal")) scope.reading.hasModal = true;
  // Outside tables, only its tag or class tells a row's text from the others, as an id does in an app.
  if (scope.inRow && !element.closest("td, th") && children.length === 1 && children[0].kind === "text") {
    node.id ??= [...element.classList].find((name) => /^[a-z_-]+$/i.test(name)) ?? element.localName;
  }
  if (children.length === 1 && !(node.widget || node.scrollable || node.purpose === "row")) {
    const [only] = children;
    if (only.kind === "text") only.kind = node.kind;
    if (!only.clickable && !only.editable) only.id ??= node.id;
    only.markup = `${only.markup ?? ""} ${node.markup}`.trim();
    return children;
  }
  node.bounds = areaOf(box) ? box : children.map((child) => child.bounds).reduce(around);
  if (node.scrollable) {
    node.widget ??= "scroll_view";
    const showing = overlap(box, scope.view);
    if (isSizeable(showing)) node.bounds = showing;
    else node.exposure = "offscreen";
  }
  return [node];
}

function frameOf(element, node, box, scope) {
  const style = getComputedStyle(element);
  const origin = [box[0] + element.clientLeft + parseFloat(style.paddingLeft), box[1] + element.clientTop + parseFloat(style.paddingTop)];
  const frame = { origin, view: overlap(box, scope.view) };
  return expose(node, element, [box], scope, scope.reading) ? [{ ...node, frame, ref: refOf(element), id: idOf(element) }] : [];
}

// The nodes of an element's children. Words that run on as one sentence become one text.
function contentOf(element, scope) {
  const nodes = [];
  let run = [];
  for (const child of printedChildrenOf(element)) {
    if (child.floats) {
      nodes.push(...sentenceOf([child], element, scope));
    } else if (isPhrase(child)) {
      run.push(child);
    } else {
      nodes.push(...sentenceOf(run, element, scope), ...visit(child, scope));
      run = [];
    }
  }
  return [...nodes, ...sentenceOf(run, element, scope)];
}

function isPhrase(node) {
  if (node.nodeType !== Node.ELEMENT_NODE) return true;
  const display = getComputedStyle(node).display;
  const isPlain = !NO_PHRASE.has(node.localName) && !(node.localName === "label" && node.control);
  return display === "none" || (display === "inline" && isPlain && childrenOf(node).every(isPhrase));
}

function sentenceOf(run, parent, scope) {
  const parts = run.filter((part) => (part.nodeType === Node.TEXT_NODE ? part.data.trim() : part.nodeType === Node.ELEMENT_NODE));
  const inner = parts.filter((part) => part.nodeType === Node.ELEMENT_NODE);
  const controls = inner.flatMap((part) => controlsIn(part, scope));
  const own = parts.filter((part) => !inner.includes(part)).map((part) => part.data).join("");
  const standApart = controls.length ? !/[\p{L}\p{N}]/u.test(own) : !own && (inner.length < 2 || inner.some(isSpacedOut));
  if (standApart) return inner.flatMap((part) => visit(part, scope));

  // Links at the end of a row's text are its buttons, and no part of its name.
  const isControl = (part) => controls.some((control) => isWithin(control, part));
  const last = parts.findLastIndex((part) => !isControl(part));
  const keepsTail = parts.length - last === 2 && !scope.inRow;
  const texts = (keepsTail ? run : run.slice(0, run.indexOf(parts[last]) + 1)).flatMap((part) => shownTexts(part, parent));
  // What is crossed out is no part of what the rest says, as an old price is not.
  const struck = scope.struck ? texts : texts.filter((text) => isStruck(text, parent));
  const standing = texts.filter((text) => !struck.includes(text));
  return [...textOf(standing, parent, scope), ...textOf(struck, parent, { ...scope, struck: true }), ...controls.flatMap((control) => visit(control, scope))];
}

function textOf(texts, parent, scope) {
  const text = collapsed(texts.map((each, index) => gapBefore(each, texts[index - 1]) + each.data).join("")).slice(0, LONGEST_TEXT);
  const node = { kind: "text", text, heading: scope.heading, column: scope.column, purpose: scope.purpose, struck: scope.struck, ref: refOf(parent) };
  return text && expose(node, parent, texts.flatMap(boxesOfText), scope, scope.reading) ? [node] : [];
}

function isStruck(text, sentence) {
  let each = text.drawnBy ?? parentOf(text);
  while (each && each !== sentence && !getComputedStyle(each).textDecorationLine.includes("line-through")) each = parentOf(each);
  return Boolean(each) && each !== sentence;
}

// A margin or a drawn separator parts two words as a space does.
function gapBefore(text, previous) {
  if (!previous || text.drawnBy || previous.drawnBy || /\s$/.test(previous.data) || /^\s/.test(text.data)) return "";
  const [before, after] = [boxesOfText(previous).pop(), boxesOfText(text)[0]];
  return before && after && Math.max(after[0] - before[2], before[0] - after[2]) > 2.5 && after[1] < before[3] ? " " : "";
}

function controlsIn(element, scope) {
  const style = getComputedStyle(element);
  if (style.display === "none") return [];
  return controlOf(element, style, scope.inControl) ? [element] : [...element.children].flatMap((child) => controlsIn(child, scope));
}

function isSpacedOut(element) {
  const style = getComputedStyle(element);
  return ["marginLeft", "marginRight", "paddingLeft", "paddingRight"].some((side) => parseFloat(style[side]) > 2);
}

function shownTexts(node, parent) {
  if (node.nodeType === Node.TEXT_NODE) return getComputedStyle(parent).visibility === "visible" && !(node.data.trim() && isInkless(node, parent)) ? [node] : [];
  if (node.nodeType !== Node.ELEMENT_NODE || !node.checkVisibility({ opacityProperty: true })) return [];
  return printedChildrenOf(node).flatMap((child) => (child.floats ? [] : shownTexts(child, node)));
}

function boxesOfText(text) {
  if (text.drawnBy) return [...text.drawnBy.getClientRects()].map(toBox);
  const range = document.createRange();
  range.selectNodeContents(text);
  return [...range.getClientRects()].map(toBox);
}
