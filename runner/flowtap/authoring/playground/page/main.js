// The connection to the server, which holds all the state, and the controls around the flow.
"use strict";

const RECONNECT_MS = 1000;
const GONE = "The playground is not answering. If it was started again, open the new address that it printed.";
let state = null;

/** The reply, or null when the command was refused. */
async function send(command) {
  let response;
  try {
    response = await fetch("command", { method: "POST", body: JSON.stringify(command) });
  } catch {
    drawNotice("trouble", "unsure", GONE);
    return null;
  }
  if (response.status === 409) {
    const agreed = await ask(`${command.file} or its lock file already exists.`, "Replace");
    return agreed ? send({ ...command, overwrite: true }) : null;
  }
  const reply = await response.json().catch(() => ({ error: response.statusText }));
  drawNotice("refusal", reply.error && "failed", reply.error);
  return response.ok ? reply : null;
}

function ask(question, verb) {
  const dialog = byId("question");
  fill(dialog.querySelector("p"), question);
  fill(dialog.querySelector(".danger"), verb);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

async function mayDiscard() {
  return !state.unsaved || ask("The steps in this flow have not been saved.", "Discard them");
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
  if (changed("file")) byId("file").value = state.file;
  // Drawing only what changed keeps the focus, a selection and a click that is under way.
  if (changed("steps", "upcoming", "busy", "unsaved")) drawSteps();
  if (changed("activity")) drawActivity();
}

function on(id, type, listener) {
  byId(id).addEventListener(type, (event) => (event.preventDefault(), listener()));
}

on("ask", "submit", async () => {
  const box = byId("box");
  const text = box.value;
  if (text.trim() && (await send({ do: "submit", text })) && box.value === text) box.value = "";
});
on("stop", "click", () => send({ do: "stop" }));
on("run-all", "click", () => send({ do: "rerun" }));
on("clear", "click", async () => (await mayDiscard()) && send({ do: "drop" }));
on("files", "submit", () => send({ do: "save", file: byId("file").value }));
on("open", "click", async () => {
  const file = byId("file");
  if (file.reportValidity() && (await mayDiscard()) && (await send({ do: "open", file: file.value }))) file.value = state.file;
});
byId("box").addEventListener("keydown", submitOnEnter);
document.addEventListener("keydown", (event) => event.key === "Escape" && closeOffers());
watchPointer();
connect();
