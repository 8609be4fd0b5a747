// What the page is doing. It runs before the page's own scripts, in every frame.

const LEAVING_MS = 1000; // a navigation that never commits, such as a download, is not waited for longer
const LONGEST_TRANSITION_MS = 1000; // a longer animation is decoration, such as a toast's countdown
const LONGEST_DELAY_MS = 500; // a longer timer is no part of the answer to input, such as one that hides a toast

const closedRoots = new WeakMap();
let changes = 0;
let leftAt = -Infinity;

const mutations = new MutationObserver(() => changes++);
const observe = (root) => mutations.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
addEventListener("scroll", () => changes++, { capture: true, passive: true });
window.navigation?.addEventListener("navigate", (event) => {
  if (!event.destination.sameDocument && event.downloadRequest === null) leftAt = performance.now();
});
// A router that takes the navigation over stays in this document.
window.navigation?.addEventListener("currententrychange", () => (leftAt = -Infinity));

const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  closedRoots.set(this, root);
  observe(root);
  return root;
};

// What a handler of input puts off briefly, as a search does, is still its answer.
const delayed = new Map(); // when each timer is due
const { setTimeout: startTimer, clearTimeout: stopTimer } = window;
window.setTimeout = function (...given) {
  const timer = startTimer.apply(window, given);
  const isAnswer = /^(click|dblclick|input|change|submit|keydown|keyup)$/.test(window.event?.type);
  if (isAnswer && given[1] <= LONGEST_DELAY_MS) delayed.set(timer, performance.now() + Number(given[1]));
  return timer;
};
window.clearTimeout = function (timer) {
  delayed.delete(timer);
  stopTimer.call(window, timer);
};

async function delayedWork() {
  const left = Math.max(0, ...delayed.values()) - performance.now();
  delayed.clear();
  if (left > 0) await new Promise((resolve) => setTimeout(resolve, left + 1));
}

const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);

// A hidden frame is never painted, so a timer stands in.
const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100);
  });

function isInTransition(animation) {
  const left = (animation.effect?.getComputedTiming().endTime ?? Infinity) - animation.currentTime;
  return animation.playState === "running" && left <= LONGEST_TRANSITION_MS && moves(animation);
}

// A change of colour, as on hover, neither moves nor hides anything.
const moves = (animation) => !/color|shadow|background|outline|decoration|fill|stroke/.test(animation.transitionProperty ?? "");

// Waits for one frame in which nothing changes. Returns whether there was one.
async function becomesStill(patienceMs) {
  observe(document); // each time, since a pop-up keeps its window when its first page arrives
  const deadline = performance.now() + patienceMs;
  await delayedWork();
  do {
    const before = changes;
    await nextFrame();
    const isLeaving = performance.now() < leftAt + LEAVING_MS;
    if (changes === before && !isLeaving && !document.getAnimations().some(isInTransition)) return true;
  } while (performance.now() < deadline);
  return false;
}
