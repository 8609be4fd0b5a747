// The device's screen: its frames, the element under the pointer, and the steps offered for it.
"use strict";

const byId = (id) => document.getElementById(id);
const HOVER_HINT = "Point at an element to see it as the planner does. Click it for a step.";

function showFrame(blob) {
  const frame = byId("frame");
  URL.revokeObjectURL(frame.src);
  frame.src = URL.createObjectURL(blob);
  frame.hidden = false;
  outline(null);
}

function elementUnder(event) {
  if (!state || state.busy || state.trouble || !state.size) return null;
  const frame = byId("frame");
  const scale = state.size[0] / frame.clientWidth;
  const [x, y] = [event.offsetX * scale, event.offsetY * scale];
  const area = ({ bounds: [left, top, right, bottom] }) => (right - left) * (bottom - top);
  const holds = ({ bounds: [left, top, right, bottom] }) => left <= x && x < right && top <= y && y < bottom;
  return state.elements.filter(holds).sort((one, other) => area(one) - area(other))[0];
}

function outline(element) {
  const [frame, box] = [byId("frame"), byId("outline")];
  fill(byId("hovered"), element?.line ?? HOVER_HINT).classList.toggle("muted", !element);
  box.hidden = !element;
  if (!element) return;
  const [left, top, right, bottom] = element.bounds.map((each) => (each * frame.clientWidth) / state.size[0]);
  Object.assign(box.style, { left: `${left}px`, top: `${top}px`, width: `${right - left}px`, height: `${bottom - top}px` });
}

async function offerSteps(event) {
  const element = elementUnder(event);
  const reply = element && (await send({ do: "offer", number: element.number }));
  if (!reply?.offers) return;
  const menu = fill(byId("offers"), reply.offers.length ? reply.offers.map(offerItem) : h("p.muted", {}, "No step fits this."));
  menu.hidden = false;
  menu.querySelector("input")?.focus({ preventScroll: true });
  outline(element);
  menu.style.left = `${Math.max(0, Math.min(event.clientX, innerWidth - menu.offsetWidth - 8))}px`;
  menu.style.top = `${Math.min(event.clientY + 12, innerHeight - menu.offsetHeight - 8)}px`;
}

function offerItem(offer, index) {
  const take = (text) => (closeOffers(), sendAfterEdit({ do: "take", index, text }));
  const label = [h("b", {}, offer.verb), wording(offer.step)];
  if (!offer.asks) return h("button", { role: "menuitem", onclick: () => take("") }, label);
  const field = h("input", { type: offer.asks, "aria-label": "The text to type", autocomplete: "off", required: "" });
  const onsubmit = (event) => (event.preventDefault(), take(field.value));
  const onclick = (event) => (event.stopPropagation(), field.focus());
  return h("form", { role: "menuitem", onsubmit, onclick }, label, field);
}

function closeOffers() {
  byId("offers").hidden = true;
}

function watchPointer() {
  const frame = byId("frame");
  frame.addEventListener("mousemove", (event) => byId("offers").hidden && outline(elementUnder(event)));
  frame.addEventListener("mouseleave", () => byId("offers").hidden && outline(null));
  frame.addEventListener("click", offerSteps);
  document.addEventListener("click", closeOffers);
  outline(null);
}
