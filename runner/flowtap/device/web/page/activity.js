// Whether the page has come to rest.

const LEAVING_MS = 1000; // a navigation that never commits, such as a download, is not waited for longer
const LONGEST_TRANSITION_MS = 1000; // a longer animation is decoration, such as a toast's countdown

const closedRoots = new WeakMap();
let changes = 0;
let leftAt = -Infinity;

const mutations = new MutationObserver(() => {
  changes++;
  noteAnswer();
});
const observe = (root) => mutations.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
addEventListener("scroll", () => changes++, { capture: true, passive: true });
window.navigation?.addEventListener("navigate", (event) => {
  if (!event.destination.sameDocument && event.downloadRequest === null) leftAt = performance.now();
});
// A router that takes the navigation over stays in this document.
window.navigation?.addEventListener("currententrychange", () => (leftAt = -Infinity));

// These may move things with no change to any element.
let shifts = 0;
for (const type of ["load", "error", "toggle", "transitionend", "animationend", "focusin", "focusout"]) document.addEventListener(type, () => shifts++, true);
addEventListener("resize", () => shifts++);
document.fonts.addEventListener("loadingdone", () => shifts++);

const attachShadow = Element.prototype.attachShadow;
Element.prototype.attachShadow = function (options) {
  const root = attachShadow.call(this, options);
  closedRoots.set(this, root);
  observe(root);
  return root;
};

const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);

// A hidden frame is never painted, so a timer stands in.
const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => startTimer(resolve));
    startTimer(resolve, 100);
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
  const started = performance.now();
  while (awaitsPromptTimer() && performance.now() < started + LONGEST_DELAY_MS) await new Promise((resolve) => startTimer(resolve, 5));
  let isMoving = false;
  do {
    const before = changes;
    await nextFrame();
    const isLeaving = performance.now() < leftAt + LEAVING_MS;
    // The end of a transition is reported a frame after it, and may start the next.
    const wasMoving = isMoving;
    isMoving = document.getAnimations().some(isInTransition);
    if (changes === before && !(isLeaving || wasMoving || isMoving || awaitsPromptTimer())) return true;
  } while (performance.now() < started + patienceMs);
  return false;
}
