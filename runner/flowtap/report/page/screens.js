// Screenshots, with the target or the evidence outlined.

/** Its shape is known ahead, so nothing moves when the file arrives. */
function picture({ file, size: [width, height], outlines = [] }, label, missing = "The screenshot is missing") {
  const outline = ([left, top, right, bottom]) => {
    const sides = {
      left: [left, width],
      top: [top, height],
      width: [right - left, width],
      height: [bottom - top, height],
    };
    const style = Object.entries(sides).map(([side, share]) => `${side}: ${percent(...share)}`);
    return h("span.outline", { style: style.join(";") });
  };
  const onerror = () => fill(frame, missing).classList.add("blank");
  const frame = h(
    "span.picture",
    { style: `--ratio: ${width / height}; aspect-ratio: ${width} / ${height}` },
    h("img", { loading: "lazy", src: file, alt: label, onerror }),
    outlines.map(outline),
  );
  return frame;
}

/** The screens around one action of a step, which is counted from 1. `choose(number)` goes to another. */
function screens(step, chosen, choose) {
  const actions = step.actions ?? [];
  const isLast = chosen >= actions.length;
  const before = actions.length ? actions[chosen - 1].before : step.before;
  const after = isLast ? step.after : actions[chosen].before && { ...actions[chosen].before, outlines: undefined };
  const marked = step.kind === "action" ? ", with the target" : ", with the evidence";
  const isCheck = step.kind === "assert" || step.kind === "wait";
  const shots = [
    before && [before, isCheck ? "As it was recorded" : before.outlines ? "Before, with the target" : "Before"],
    after && [after, (before && !isCheck ? "After" : "The screen") + (after.outlines ? marked : "")],
  ].filter(Boolean);
  const figure = ([shot, label]) =>
    h(
      "figure",
      null,
      h("figcaption", null, label),
      h("button", { title: "Enlarge", onclick: () => zoom(shot, label) }, picture(shot, label)),
    );
  const item = (action, index) =>
    h(
      "li",
      null,
      h("button", { "aria-pressed": String(index + 1 === chosen), onclick: () => choose(index + 1) }, action.text),
    );
  const wide = shots.some(([{ size }]) => size[0] > size[1]);
  return (
    (shots.length > 0 || actions.length > 1) &&
    h(
      "div.shown",
      { class: wide && "wide" },
      actions.length > 1 && h("ol.actions", { "aria-label": "Actions" }, actions.map(item)),
      h("div.screens", null, shots.map(figure)),
    )
  );
}

/** The enlarged picture is an entry in the history, so that Back closes it. */
function zoom(shot, label) {
  const close = () => dialog.close();
  const onclose = () => {
    removeEventListener("popstate", close);
    dialog.remove();
    if (history.state === "zoom") history.back();
  };
  const dialog = h("dialog.zoom", { "aria-label": label, onclick: close, onclose }, picture(shot, label));
  document.body.append(dialog);
  history.pushState("zoom", "");
  addEventListener("popstate", close);
  dialog.showModal();
}

/** A time axis with a span for each step, above a frame for each. `linkTo` makes the link to a step. */
function filmStrip(steps, linkTo) {
  const ran = steps.filter((step) => step.status !== "skipped");
  const total = ran.reduce((end, step) => Math.max(end, (step.start_ms ?? 0) + (step.duration_ms ?? 0)), 1);
  const aside = (step) => ({ tabindex: -1, title: printable(step.title) }); // the keyboard has the list of steps
  const span = (step) => {
    const style = `left: ${percent(step.start_ms ?? 0, total)}; width: ${percent(step.duration_ms ?? 0, total)}`;
    return linkTo(step, { ...aside(step), style });
  };
  const frame = (step) => {
    const shot = step.after ?? step.before;
    const image = shot ? picture({ ...shot, outlines: [] }, "", "?") : h("span.picture.blank", null, step.kind);
    const words = h("span.words", null, h("span", null, step.title));
    const time = h("span.time", null, icon(step.status), `${((step.start_ms ?? 0) / 1000).toFixed(1)} s`);
    return linkTo(step, { ...aside(step), style: `flex: ${step.duration_ms ?? 0} 0 0` }, image, words, time);
  };
  const tick = (ms) =>
    h("span", { style: `left: ${percent(ms, total)}` }, ms < 60_000 ? `${ms / 1000} s` : duration(ms));
  return (
    ran.length > 0 &&
    h(
      "div.strip.card",
      { "aria-hidden": "true" },
      h("div.ticks", null, roundTimes(total).map(tick)),
      h("div.axis", null, ran.map(span)),
      ran.some((step) => step.after ?? step.before) && h("div.frames", { tabindex: -1 }, ran.map(frame)),
    )
  );
}

function roundTimes(total) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, total / 10)));
  const gap = [1, 2, 5, 10].map((factor) => factor * power).find((each) => total / each <= 10);
  return Array.from({ length: Math.ceil((total * 0.9) / gap) }, (_, index) => index * gap);
}
