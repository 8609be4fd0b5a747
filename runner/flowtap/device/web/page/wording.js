// What a page really prints and pictures, which may not be what its markup says.

const WORDS = /\p{L}.*\p{L}|\p{Ideographic}/u; // a single letter, such as X, is an icon
const SIGN = /^[-+−–(\p{Sc}%)\s]+$/u;
const CSS_STRING = /url\("(?:\\.|[^"\\])*"\)|"((?:\\.|[^"\\])*)"|\/.*/g; // what follows a slash is for screen readers

// Such a font draws a word as a picture.
const isIconFont = (style) => /icon|symbol|awesome/i.test(style.fontFamily.split(",")[0]);
const figuresIn = (text) => (text.match(/\d+/g) ?? []).map(Number);

// What the style sheet prints before or after an element, as a text node. Bullets, arrows and separators are left out.
function drawnText(element, side) {
  const style = getComputedStyle(element, side);
  const { content } = style;
  if (!content.includes('"') || content === '""') return [];
  const strings = [...content.matchAll(CSS_STRING)].map((match) => match[1] ?? "");
  const text = strings.join("").replace(/\\([\da-f]{1,6} ?|.)/g, (_, escaped) => (/^[\da-f]/.test(escaped) ? " " : escaped));
  const isSign = text.trim() && SIGN.test(text) && /\d/.test(element.textContent) && !/\p{L}{4}/u.test(element.textContent);
  const shows = style.display !== "none" && style.visibility === "visible" && style.opacity !== "0" && parseFloat(style.fontSize) > 0;
  const isSqueezed = style.overflow !== "visible" && (parseFloat(style.width) <= 1 || parseFloat(style.height) <= 1);
  const isShrunk = isSqueezed || style.transform.startsWith("matrix(0, 0, 0, 0") || style.scale === "0" || isClear(style.webkitTextFillColor);
  if (!(isSign || WORDS.test(text) || /\d/.test(text)) || !shows || isShrunk || isIconFont(style)) return [];
  const floats = !isSign && /absolute|fixed/.test(style.position);
  const gap = isSign || (style.display === "inline" && !parseFloat(style.marginLeft) && !parseFloat(style.marginRight)) ? "" : " ";
  return [{ nodeType: Node.TEXT_NODE, data: side === "::before" ? text + gap : gap + text, drawnBy: element, floats }];
}

const printedChildrenOf = (element) => [...drawnText(element, "::before"), ...childrenOf(element), ...drawnText(element, "::after")];

// Whether a control prints something of its own, for which its name for screen readers is then no evidence.
function printsOtherThanName(element, node) {
  const textsIn = (each) => {
    const isPrinted = each.text && !isIconFont(getComputedStyle(elements.get(each.ref)));
    return [...(isPrinted ? [each.text] : []), ...(each.children ?? []).flatMap(textsIn)];
  };
  if (node.editable || node.checkable || node.widget === "slider") return false;
  const [printed, named] = [textsIn(node).join(" "), figuresIn(node.description)];
  // The name of a menu is its caption, and that of an icon with a count says what is counted.
  const hasValue = roleOf(element) === "combobox" || element.hasAttribute("aria-haspopup");
  if (WORDS.test(printed) && !hasValue) return true;
  return named.length > 0 && figuresIn(printed).length > 0 && !figuresIn(printed).some((figure) => named.includes(figure));
}

// Whether a picture failed to load, be it an img, a background or the only content of a wrapper.
function isBroken(element) {
  if (element.localName === "img") return element.complete && element.naturalWidth === 0;
  const inner = element.querySelectorAll("img, svg, canvas");
  if (inner.length) return [...inner].every(isBroken);
  const source = element.querySelector("image")?.href.baseVal ?? getComputedStyle(element).backgroundImage.match(/^url\("(.*)"\)$/)?.[1];
  const load = source && performance.getEntriesByName(URL.parse?.(source, document.baseURI)?.href ?? source).pop();
  return Boolean(load) && (load.responseStatus >= 400 || load.contentType === "text/html");
}

// One that loads lazily is not asked for until it is near the window.
const isLoading = (element, node) => element.complete === false && !element.naturalWidth && node.exposure !== "offscreen";
