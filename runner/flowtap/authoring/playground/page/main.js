// The connection to the server, which holds all the state, and the controls around the flow.
"use strict";

const RECONNECT_MS = 1000;
const GONE = "The playground is not answering. If it was started again, open the new address that it printed.";
let state = null;
let lastSent = Promise.resolve();

/** The reply, or null when the command was refused. Commands arrive in the order in which they were given. */
function send(command) {
  return (lastSent = lastSent.then(() => post(command)));
}

async function post(command) {
  let response;
  try {
    response = await fetch("command", { method: "POST", body: JSON.stringify(command) });
  } catch {
    drawNotice("trouble", "unsure", GONE);
    return null;
  }
  const reply = await response.json().catch(() => ({ error: response.statusText }));
  if (response.status === 409) {
    const agreed = await ask(`${reply.error}. Saving replaces all that is in it.`, "Replace");
    return agreed ? post({ ...command, overwrite: true }) : null;
  }
  drawNotice("refusal", reply.error && "failed", reply.error);
  return response.ok ? reply : null;
}

function ask(question, verb) {
  const dialog = byId("question");
  fill(dialog.querySelector("p"), question);
  fill(dialog.querySelector(".danger"), verb);
  return answerTo(dialog);
}

/** The value of the button that closes a dialog, or "". */
function answerTo(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** The name in the box if it is another flow's, and else one from the project's list. */
async function flowToOpen() {
  const typed = byId("file").value.trim();
  if (typed && typed !== state.file) return typed;
  const flows = (await send({ do: "flows" }))?.flows;
  if (!flows) return "";
  const items = flows.map((name) => h("li", {}, h("button", { value: name }, name)));
  fill(byId("flows").querySelector("ul"), flows.length ? items : h("li.muted", {}, "This project has no flows yet."));
  return answerTo(byId("flows"));
}

async function mayDiscard() {
  return !(state.unsaved || editing) || ask("This flow has changes that are not saved.", "Discard them");
}

function connect() {
  const socket = new WebSocket(new URL("live", location.href.replace("http", "ws")));
  socket.onmessage = ({ data }) => (typeof data === "string" ? draw(JSON.parse(data)) : showFrame(data));
  socket.onclose = () => {
    drawNotice("trouble", "unsure", GONE);
    byId("phone").classList.add("stale");
    setTimeout(connect, RECONNECT_MS);
  };
}

function draw(next) {
  const last = state;
  const changed = (...names) => names.some((name) => JSON.stringify(last?.[name]) !== JSON.stringify(next[name]));
  const { device, model, busy, steps, trouble } = (state = next);
  fill(byId("facts"),
    h(`span.chip.${trouble ? "unsure" : "passed"}`, {}, device.serial),
    h(`span.chip.${model ? "model" : "neutral"}`, {}, model ?? "no model"));
  drawNotice("trouble", trouble && "unsure", h("b", {}, "The screen cannot be shown. Your steps are kept."), trouble);
  byId("phone").classList.toggle("stale", Boolean(trouble));
  byId("phone").classList.toggle("busy", busy);
  byId("box").placeholder = model ? "A whole request, or a single step" : 'A step, such as: tap "Cart"';
  fill(byId("hint"), model
    ? "Say what to do, find out and check. Name a secret as ${NAME}."
    : "Plainly worded and recorded steps work now. For whole requests, start with --model.");
  byId("run").hidden = busy;
  byId("stop").hidden = !busy;
  byId("open").disabled = busy;
  for (const id of ["run-all", "clear", "save"]) byId(id).disabled = busy || !steps.length;
  byId("undo").disabled = busy || !state.can_undo;
  byId("prove").disabled = busy || !state.file || state.edited;
  document.body.classList.toggle("wide", state.size?.[0] > state.size?.[1]);
  if (changed("file")) byId("file").value = state.file;
  // Drawing only what changed keeps the focus, a selection and a click that is under way.
  if (changed("steps", "tasks", "upcoming", "busy", "unsaved")) drawSteps();
  if (changed("activity")) drawActivity();
}

/** The second click of a double-click would land on whatever button has moved under the pointer. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button:not(#undo)")) return;
  event.preventDefault();
  event.stopPropagation();
}

function on(id, type, listener) {
  byId(id).addEventListener(type, (event) => (event.preventDefault(), listener()));
}

on("ask", "submit", async () => {
  const box = byId("box");
  const text = box.value;
  if (text.trim() && (await sendAfterEdit({ do: "submit", text })) && box.value === text) box.value = "";
});
on("stop", "click", () => send({ do: "stop" }));
on("undo", "click", () => send({ do: "undo" }));
on("run-all", "click", () => sendAfterEdit({ do: "rerun" }));
on("prove", "click", () => sendAfterEdit({ do: "prove" }));
on("clear", "click", async () => (await mayDiscard()) && send({ do: "drop" }));
on("files", "submit", () => sendAfterEdit({ do: "save", file: byId("file").value }));
on("open", "click", async () => {
  const file = await flowToOpen();
  if (file && (await mayDiscard())) send({ do: "open", file });
});
byId("box").addEventListener("keydown", submitOnEnter);
document.addEventListener("keydown", (event) => event.key === "Escape" && closeOffers());
document.addEventListener("click", ignoreSecondClick, { capture: true });
watchPointer();
connect();
