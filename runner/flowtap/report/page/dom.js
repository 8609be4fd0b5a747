// Building elements. Text only ever becomes a text node, so nothing in the data can become markup.

const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

function printable(text) {
  const escape = (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? "\\x" + code.toString(16).padStart(2, "0") : "\\u" + code.toString(16);
  };
  return String(text).replaceAll("\r\n", "\n").replace(UNPRINTABLE, escape);
}

/** h("a.chip", {href, onclick}, ...children). Children that are false, null or undefined are left out. */
function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value);
  }
  element.classList.add(...classes);
  return fill(element, children);
}

function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity).filter(isGiven)) {
    nodes.append(child instanceof Node ? child : printable(child));
  }
  element.replaceChildren(nodes);
  return element;
}

function isGiven(value) {
  return value !== false && value !== null && value !== undefined;
}
