// One attempt at one flow: its heading, film strip and steps.

/** `select(step, action)` shows a step without building the rest again. With no step, it shows the first trouble. */
function flowView(flow, attemptNumber) {
  const attempts = flow.attempts ?? [];
  const attempt = attempts[attemptNumber - 1] ?? attempts.at(-1);
  const header = flowHeader(flow, attempt);
  const steps = (attempt?.tasks ?? []).flatMap((task) => task.steps ?? []);
  const notices = attempt ? attemptNotices(attempt, flow) : notice("skipped", "the run ended before this flow had a result");
  if (steps.length === 0) return { element: h("div.flow.stack", null, header, notices), select() {}, keys: {} };

  steps.forEach((step, index) => Object.assign(step, { number: index + 1, links: [] }));
  const addressOfStep = (step, action) =>
    address({ flow: flow.id, attempt: attempts.indexOf(attempt) + 1, step: step.number, action });
  const linkTo = (step, attributes, ...children) => {
    step.links.push(h(`a.${step.status}`, { href: addressOfStep(step), ...attributes }, children));
    return step.links.at(-1);
  };
  const goTo = (step) => step && location.replace(addressOfStep(step));
  const move = (by) => goTo(steps[current.number - 1 + by]);
  const failures = steps.filter((step) => step.failure);
  const strip = filmStrip(steps, linkTo);
  const list = stepList(attempt.tasks, linkTo);
  const detail = h("article.step.card");
  const arrows = [
    h("button", { "aria-label": "Previous step", title: "Previous step (←)", onclick: () => move(-1) }, "←"),
    h("button", { "aria-label": "Next step", title: "Next step (→)", onclick: () => move(1) }, "→"),
  ];
  let current;

  function select(number, action) {
    const [focused, was] = [document.activeElement, current];
    const onAction = focused.closest(".actions");
    for (const link of current?.links ?? []) link.removeAttribute("aria-current");
    current = steps[number - 1] ?? failures[0] ?? steps[0];
    for (const link of current.links) {
      link.setAttribute("aria-current", "step");
      reveal(link);
    }
    arrows[0].disabled = current === steps[0];
    arrows[1].disabled = current === steps.at(-1);
    const actions = current.actions ?? [];
    const chosen = actions[action - 1] ? action : current.failure ? actions.length : 1;
    const shown = screens(current, chosen, (other) => location.replace(addressOfStep(current, other)));
    fill(detail, stepDetail(current, flow, h("nav", { "aria-label": "Neighbouring steps" }, arrows), shown));
    if (list.contains(focused)) current.links.at(-1).focus({ preventScroll: true });
    else if (arrows.includes(focused)) focused.focus();
    else if (onAction) detail.querySelector(".actions [aria-pressed=true]")?.focus({ preventScroll: true });
    if (current !== was && detail.getBoundingClientRect().top < 0) detail.scrollIntoView();
  }

  const keys = {
    ArrowLeft: () => move(-1),
    ArrowRight: () => move(1),
    k: () => move(-1),
    j: () => move(1),
    f: () => goTo(failures.find((step) => step.number > current.number) ?? failures[0]),
  };
  return {
    element: h("div.flow.stack", null, header, notices, strip, h("div.workspace", null, list, detail)),
    select,
    keys,
  };
}

function flowHeader(flow, attempt) {
  const brief = flowsById.get(flow.id);
  const device = attempt?.device;
  const facts = [
    ["File", flow.file],
    ["Took", attempt && duration(attempt.duration_ms)],
    ["Tokens", attempt && number(tokens(brief.usage))],
    ["App", attempt?.app],
    ["Device", device && [device.model, device.serial].filter(Boolean).join(", ")],
    ["API level", device?.api_level],
    ["Locale", device?.locale],
    ["Reader", device?.reader],
  ];
  const tab = (each, index) => {
    const attributes = {
      href: address({ flow: flow.id, attempt: index + 1 }),
      "aria-current": each === attempt && "page",
    };
    return h(
      "a.button",
      attributes,
      icon(each.status),
      `Attempt ${index + 1}`,
      each.device_lost && h("span.muted", null, " device lost"),
    );
  };
  return [
    h(
      "header.row",
      null,
      h("h1.few-lines", { tabindex: -1 }, flow.name),
      chip(summary.words[flow.status], flow.status),
      Object.entries(TRAITS).map(([trait, [label, tone]]) => brief[trait] && chip(label, tone)),
      brief.tags.map((tag) => chip(tag)),
      brief.attempts > 1 && h("nav.row.push", { "aria-label": "Attempts" }, flow.attempts.map(tab)),
    ),
    h(
      "dl.facts.row",
      null,
      facts.map(([label, value]) => (value ? h("div", null, h("dt", null, label), h("dd", null, value)) : null)),
    ),
  ];
}

function attemptNotices({ failure, status, notes = [] }, flow) {
  const outsideSteps = failure && [
    failureBox(failure, status),
    h("div.drawers.stack", null, logDrawer(failure)),
    rerun(flow),
  ];
  return [outsideSteps, notes.map((note) => h("p.notice.neutral", null, note))];
}

function stepList(tasks, linkTo) {
  const item = (step) => {
    const content = [
      icon(step.status),
      h("span.title.few-lines", null, step.kind !== "action" && h("span.muted", null, `${step.kind} `), step.title),
      step.status === "passed" && step.actions?.some((action) => action.unconfirmed) && chip("unconfirmed", "flaky"),
      step.repairs ? chip("healed", "healed") : step.planner === "model" && chip("model", "model"),
      step.status !== "skipped" && h("span.number", null, duration(step.duration_ms)),
    ];
    return h("li", null, linkTo(step, null, content));
  };
  const group = (task) => [h("h2", null, task.name), h("ol", null, (task.steps ?? []).map(item))];
  return h("nav.steps.card", { "aria-label": "Steps" }, tasks.map(group));
}

/** Scrolls only the link's own box, where scrollIntoView would move the page too. */
function reveal(link) {
  const box = link.closest(".steps, .frames");
  if (!box) return;
  const [outer, inner] = [box.getBoundingClientRect(), link.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.left < outer.left || inner.right > outer.right) box.scrollLeft += inner.left - outer.left - outer.width / 2;
}
