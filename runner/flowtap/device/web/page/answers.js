// What the page does in answer to input: at once, or from a timer. It runs before the page's own scripts, in every frame.

const LONGEST_DELAY_MS = 500; // a reading waits for a timer of up to this length, such as a search's
const SHORTEST_NOTICE_MS = 1000; // a timer this long ends something that was meant to be seen, such as a toast
const ANSWER_MS = 3000; // a timer that starts later than this after input has another cause
const LOOP_TURNS = 2;
const INPUT = ["click", "dblclick", "input", "change", "submit", "keydown", "keyup"];
const ARRIVAL = /^((mouse|pointer)(over|out|enter|leave|move)|focus|focusin|focusout|blur)$/;

const { setTimeout: startTimer, clearTimeout: stopTimer } = window;
const timers = new Map(); // those that are part of the answer
const turns = new Map(); // how often each kind of timer has fired since the last input
const loops = new Set(); // kinds that keep firing with no input, as a clock or a poll does
let inputAt = -Infinity;
let ignoredPressAt; // when the last press came, until the page does something about it
let inArrivalTimer = false;

// Whether the running code only reacts to the pointer or the focus. A text field reports its change as it loses the focus.
const isArrival = () => inArrivalTimer || ARRIVAL.test(window.event?.type) || (window.event?.type === "change" && window.event.target.selectionStart != null);

function noteAnswer() {
  if (!isArrival()) ignoredPressAt = undefined;
}

function noteInput() {
  inputAt = performance.now();
  turns.clear();
}

for (const type of INPUT) addEventListener(type, noteInput, true);
addEventListener("pointerdown", () => (ignoredPressAt = performance.now()), true);
// The browser's own answers, which change no element.
for (const type of ["input", "invalid", "reset", "beforetoggle", "scroll", "play", "pause", "fullscreenchange"]) {
  addEventListener(type, noteAnswer, { capture: true, passive: true });
}

window.setTimeout = function (callback, delay = 0, ...given) {
  if (typeof callback !== "function") return startTimer(callback, delay, ...given);
  const [now, cause, wasArrival] = [performance.now(), window.event?.type, isArrival()];
  const kind = delay < SHORTEST_NOTICE_MS && `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
  const timer = startTimer(() => {
    timers.delete(timer);
    if (kind) turns.set(kind, (turns.get(kind) ?? 0) + 1);
    if (turns.get(kind) >= LOOP_TURNS) loops.add(kind);
    inArrivalTimer = wasArrival;
    try {
      callback.apply(window, given);
    } finally {
      queueMicrotask(() => (inArrivalTimer = false)); // after its mutations have been reported
    }
  }, delay);
  const isDirect = INPUT.includes(cause);
  if (kind && (isDirect || (now < inputAt + ANSWER_MS && !wasArrival && !loops.has(kind)))) {
    // A dialog follows its backdrop once that has faded in.
    const isPrompt = delay <= LONGEST_DELAY_MS && (isDirect || /^(transition|animation)end$/.test(cause));
    timers.set(timer, { isPrompt, due: now + Number(delay) });
  }
  return timer;
};
window.clearTimeout = function (timer) {
  timers.delete(timer);
  stopTimer(timer);
};

// One that is long overdue was cancelled in some other way.
const pendingTimers = () => [...timers.values()].filter((timer) => performance.now() < timer.due + LONGEST_DELAY_MS);
const awaitsPromptTimer = () => pendingTimers().some((timer) => timer.isPrompt);
const answerState = () => ({ isPending: pendingTimers().length > 0, ignoredMs: ignoredPressAt && performance.now() - ignoredPressAt });
