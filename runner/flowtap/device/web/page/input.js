// What input needs from the page, and the functions that the driver calls.

const PICKER_STYLE = `
  select[data-flowtap-open], select[data-flowtap-open]::picker(select) { appearance: base-select !important; }`;

let openDropdown;
let typedInto = new Set();

addEventListener("input", (event) => typedInto.add(activeElement() === event.target ? event.target : event.composedPath()[0]), true);

// A native list opens outside the page, where it can be neither seen nor clicked. So it is drawn inside while open.
addEventListener("pointerdown", (event) => {
  const select = elementAt(event.clientX, event.clientY);
  if (!select || !isDropdown(select) || select.disabled || select === openDropdown) return;
  const root = select.getRootNode();
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`${PICKER_STYLE} select[data-flowtap-open] { width: ${select.offsetWidth}px; height: ${select.offsetHeight}px; box-sizing: border-box; }`);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  select.toggleAttribute("data-flowtap-open", true);
  openDropdown = select;
  getComputedStyle(select).appearance; // the style must be in force before the press opens the list
  const timer = setInterval(() => {
    if (select.matches(":open")) return;
    clearInterval(timer);
    select.removeAttribute("data-flowtap-open");
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet);
    if (openDropdown === select) openDropdown = undefined;
  }, 200);
}, true);

// The field that keys would go to. In an open list, the focus is on an option.
function focusedField() {
  const element = activeElement()?.closest("select") ?? activeElement();
  const control = element && document.hasFocus() && controlOf(element, getComputedStyle(element), false);
  return control?.editable || element?.type === "range" || element?.localName === "select" ? element : undefined;
}

// Equal at two moments if a reading would be too. A script can fill a field in with no event.
let lastStamp;
const stamp = () =>
  JSON.stringify([changes, shifts, leftAt, location.href, answerState().isPending, [...elements.values()].map((each) => [each.value, each.checked])]);

Object.defineProperty(window, Symbol.for("flowtap"), {
  value: {
    async read(patienceMs) {
      const isStill = await becomesStill(patienceMs);
      const reading = JSON.stringify({ ...readPage(), ...answerState(), isStill });
      lastStamp = stamp();
      return reading;
    },

    isAsRead: () => stamp() === lastStamp && !document.getAnimations().some((each) => each.playState === "running"),

    refOf,

    reveal(ref) {
      elements.get(ref)?.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    },

    focus: (ref) => elements.get(ref)?.focus(),

    // The part of a wheel's turn that the innermost scrolling area can take. The rest would move the one around it.
    roomFor([x, y, distance, axis]) {
      let element = elementAt(x, y);
      if (element?.matches("iframe, canvas")) return distance;
      while (element && !scrollsOn(element, overflowOf(element)[axis], axis)) element = parentOf(element);
      const room = element ? roomOf(element) : [Infinity, Infinity, Infinity, Infinity];
      return Math.max(-Math.ceil(room[axis]), Math.min(distance, Math.ceil(room[axis + 2])));
    },

    // Makes the focused field ready for keys, and describes it.
    prepareField(appends) {
      const field = focusedField();
      if (!field) return null;
      typedInto = new Set([field]);
      const type = field.localName === "select" ? "select" : (field.type ?? "text");
      if (field.isContentEditable) getSelection().selectAllChildren(field);
      else field.select?.();
      if (appends) getSelection().modify("move", "forward", "documentboundary");
      return { type, isPicker: isPicker(field), value: valueOf(field), isOpen: isOpen(field), isLocked: Boolean(field.readOnly) };
    },

    // What was typed may have run on into further boxes, as a one-time code does.
    typedValues() {
      const fields = [...typedInto].map((field) => (field.isConnected ? field : focusedField())).filter(Boolean);
      return [...new Set(fields)].map((field) => (field.localName === "select" ? [...field.selectedOptions].map((option) => option.label).join(", ") : valueOf(field)));
    },

    optionLabels: () => [...[...typedInto][0].options].map((option) => (option.disabled ? null : option.label)),

    // Sets what keys cannot: a list's option, a slider, or a date in ISO form. Returns false if the field refuses it.
    setValue(value) {
      const [field] = typedInto;
      if (field.localName === "select") {
        field.selectedIndex = value;
      } else {
        if (value && Object.assign(field.cloneNode(), { value }).value === "") return false;
        // Frameworks watch the element's own setter, and would take the change for theirs.
        Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, value);
      }
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
      return true;
    },

    // A date's keys start at its first part, wherever the click landed.
    refocus() {
      const [field] = typedInto;
      field.blur();
      field.focus();
    },
  },
});
