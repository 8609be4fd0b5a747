// Whether a person can see a thing and reach it with the pointer, by the browser's own hit test.

const LEAST_SHOWING = 12; // pixels each way, or half of a smaller thing
const VEIL = 0.5; // of the viewport: a cover this large is another page or a backdrop, not a bar or a toast
const PROBES = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.2], [0.5, 0.8]];

const toBox = (rect) => [rect.left, rect.top, rect.right, rect.bottom];
const boxOf = (element) => toBox(element.getBoundingClientRect());
const overlap = (a, b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
const around = (a, b) => [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
const areaOf = (box) => Math.max(0, box[2] - box[0]) * Math.max(0, box[3] - box[1]);
// Text for screen readers is squeezed into one pixel.
const isSizeable = (box) => box[2] - box[0] > 1.5 && box[3] - box[1] > 1.5;

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (let inner; element && (inner = shadowOf(element)?.elementFromPoint(x, y)) && inner !== element; ) element = inner;
  return element;
}

// Things that scroll or float together. Its parts that are out of view are covered if all those in view are.
class Layer {
  clear = 0;
  covered = 0;

  constructor(parent) {
    this.parent = parent;
  }

  get isCovered() {
    return this.clear + this.covered ? !this.clear : Boolean(this.parent?.isCovered);
  }
}

// What lies over the element at this point: nothing, or the layers from there up to their common ancestor.
function coverAt(point, element) {
  const hit = elementAt(...point);
  if (!hit || isWithin(hit, element) || hit.closest("label")?.control === element) return undefined;
  const cover = { painted: false, pinned: false, large: false, translucent: false, near: false };
  let part = hit;
  for (; part && !isWithin(element, part); part = parentOf(part)) {
    const style = getComputedStyle(part);
    const alpha = Number(style.backgroundColor.match(/(?:rgba\(.*,|\/) *([\d.]+)\)/)?.[1] ?? 1) * style.opacity;
    const paints = alpha > 0 || style.backgroundImage !== "none" || part.matches("img, canvas, video, iframe");
    const large = areaOf(boxOf(part)) > VEIL * innerWidth * innerHeight;
    cover.painted ||= paints;
    cover.pinned ||= style.position === "fixed" || style.position === "sticky";
    cover.large ||= large && (paints || cover.pinned);
    cover.translucent ||= large && alpha > 0 && alpha < 1;
  }
  // A widget often lays its own styled parts over the real control.
  cover.near = !cover.pinned && (part === parentOf(element) || part === parentOf(parentOf(element)));
  return part === hit ? undefined : cover;
}

// Sets the node's bounds, exposure and point. Returns false if no scrolling would bring it into view.
function expose(node, element, boxes, scope, reading) {
  const parts = boxes.map((box) => overlap(box, scope.reach)).filter(isSizeable);
  if (!parts.length) return false;
  node.bounds = parts.reduce(around);
  const isControl = node.clickable || node.editable;
  const enough = (part, whole) => [0, 1].every((axis) => part[axis + 2] - part[axis] >= Math.min(LEAST_SHOWING, (whole[axis + 2] - whole[axis]) / 2));
  const showing = parts.map((part) => overlap(part, scope.view)).filter((part, index) => enough(part, parts[index]));
  const points = showing.slice(0, 3).flatMap(([left, top, right, bottom]) => PROBES.map(([x, y]) => [left + x * (right - left), top + y * (bottom - top)]));
  if (reading.modal && !isWithin(element, reading.modal)) {
    node.exposure = "covered";
  } else if (!points.length) {
    node.exposure = "offscreen";
    reading.undecided.push([node, scope.layer]);
  } else {
    let cover;
    const passes = (point) => {
      cover = coverAt(point, element);
      return !cover || (!cover.painted && (cover.near || !isControl));
    };
    // A tap on a card must not land on a button in it.
    const isOwn = (point) => !isControl || !innerControlAt(point, element);
    const point = points.find((each) => passes(each) && isOwn(each)) ?? points.find(passes);
    node.point = point ?? points[0];
    const isHidden = !point && cover.painted && (cover.large || !(isControl || cover.pinned));
    node.exposure = point ? "clear" : isHidden ? "covered" : "blocked";
    if (node.exposure !== "blocked") scope.layer[node.exposure]++;
    reading.hasClear ||= node.exposure === "clear";
    reading.veiled ||= isHidden && cover.translucent;
  }
  return true;
}

// Whether a text is drawn in no colour, or in that of all that lies behind it.
function isInkless(text, parent) {
  if (text.drawnBy) return false;
  const style = getComputedStyle(parent);
  const ink = style.webkitTextFillColor;
  if (style.textShadow !== "none" || parseFloat(style.webkitTextStrokeWidth)) return false;
  if (!isClear(ink) && ink !== groundOf(parent)) return false;
  const lineage = [];
  for (let each = parent; each; each = parentOf(each)) lineage.push(each);
  if (isClear(ink)) return !lineage.some((each) => getComputedStyle(each).backgroundClip.includes("text"));
  // A picture or a shape may lie between the text and that ground, and the hit test does not find them all.
  const ground = lineage.findIndex((each) => !isClear(getComputedStyle(each).backgroundColor));
  const above = ground < 0 ? lineage : lineage.slice(0, ground + 1);
  const [box] = boxesOfText(text);
  const isBetween = (each) => !lineage.includes(each) && areaOf(overlap(boxOf(each), box)) > 0;
  const paints = (each) => paintsOtherThan(ink, each);
  return Boolean(box) && !above.some(paints) && ![...above.at(-1).querySelectorAll("*")].some((each) => isBetween(each) && paints(each));
}

const isClear = (colour) => /(^rgba\(.*,|\/) 0\)$/.test(colour);

function groundOf(element) {
  const style = getComputedStyle(element);
  if (!isClear(style.backgroundColor)) return style.backgroundColor;
  if (parentOf(element)) return groundOf(parentOf(element));
  const isWhite = window === top && !style.colorScheme.includes("dark") && !document.querySelector("meta[name=color-scheme]");
  return isWhite ? "rgb(255, 255, 255)" : undefined;
}

function paintsOtherThan(colour, element) {
  const paints = (style) =>
    !(isClear(style.backgroundColor) || style.backgroundColor === colour) ||
    [style.backgroundImage, style.borderImageSource, style.filter, style.backdropFilter].some((each) => each !== "none") ||
    style.boxShadow.includes("inset") ||
    style.mixBlendMode !== "normal";
  const drawn = ["::before", "::after"].map((side) => getComputedStyle(element, side)).filter((style) => style.content !== "none");
  return element.matches("img, svg, canvas, video, iframe, object, embed, progress, input") || Boolean(shadowOf(element)) || [getComputedStyle(element), ...drawn].some(paints);
}

function innerControlAt(point, element) {
  const inner = element.firstElementChild && elementAt(...point)?.closest("a[href], button, input, select, textarea");
  return inner && inner !== element && element.contains(inner);
}

const scrollsOn = (element, overflow, axis) =>
  /auto|scroll/.test(overflow) && (axis ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth) > 1;

// The window scrolls by the root's overflow, or by the body's if the root leaves it open.
function overflowOf(element) {
  if (element !== document.scrollingElement && element !== document.documentElement) {
    const style = getComputedStyle(element);
    const isWindows = element === document.body && getComputedStyle(document.documentElement).overflow === "visible";
    const clips = !isWindows && style.display !== "inline";
    return clips ? [style.overflowX, style.overflowY] : ["visible", "visible"];
  }
  const styles = [document.documentElement, document.body].filter(Boolean).map((each) => getComputedStyle(each));
  return ["overflowX", "overflowY"].map((name) => styles.map((style) => style[name]).find((each) => each !== "visible") ?? "auto");
}

// How far the element can still scroll: left, up, right and down.
function roomOf(element) {
  const across = element.scrollWidth - element.clientWidth;
  const left = getComputedStyle(element).direction === "rtl" ? across + element.scrollLeft : element.scrollLeft;
  const down = element.scrollHeight - element.clientHeight;
  // A list that starts at its end, as a chat does, counts backwards.
  const up = element.scrollTop < 0 || getComputedStyle(element).flexDirection === "column-reverse" ? down + element.scrollTop : element.scrollTop;
  return [left, up, across - left, down - up];
}

// What shows of an element's content now, and what scrolling could show. Also sets the node's own scrolling.
function clipped(element, box, outer, node) {
  const overflow = overflowOf(element);
  const inner = { view: [...outer.view], reach: [...outer.reach] };
  for (const axis of [0, 1].filter((each) => overflow[each] !== "visible")) {
    for (const region of [inner.view, inner.reach]) {
      region[axis] = Math.max(region[axis], box[axis]);
      region[axis + 2] = Math.min(region[axis + 2], box[axis + 2]);
    }
    if (scrollsOn(element, overflow[axis], axis) && isSizeable(overlap(box, outer.reach))) {
      const room = roomOf(element);
      inner.reach[axis] -= room[axis];
      inner.reach[axis + 2] += room[axis + 2];
      node.scrollable = true;
      node.horizontal = axis === 0;
    }
  }
  return inner;
}
