// The first screen: the verdict, the causes, and what else is worth knowing.

function overview(place) {
  const { causes, verdict, run } = summary;
  const remarks = Object.entries(summary.remarks).map(([heading, list]) => remarkCard(heading, list));
  const results = summary.results.length > 0 && remarkCard("Query results", summary.results);
  const main = [
    undoneCard(),
    causes.length > 0 && [h("h2", null, "Failures by likely cause"), firstFew(h("div.stack"), causes, 20, causeCard)],
    flowList(place),
  ];
  const notices = [
    ...verdict.gaps.map((gap) => notice(gap.status, gap.message)),
    ...(run.notes ?? []).map((note) => h("p.notice.neutral", null, note)),
  ];
  return h(
    "div.overview.stack",
    null,
    h("div.stack", null, verdictCard(), notices),
    h("div.columns", null, h("div.stack", null, main), h("div.stack", null, results, remarks, slowestCard(), usageCard())),
  );
}

function verdictCard() {
  const { run, verdict } = summary;
  const present = STATUS_ORDER.filter((status) => verdict.counts[status]);
  const shards = run.merged_shards ?? [];
  const facts = [
    moment(run.started_at),
    run.duration_ms && duration(run.duration_ms),
    run.mode && `${run.mode} mode`,
    run.shard && `shard ${run.shard.join("/")}`,
    shards.length && `${shards.length} of ${counted(shards[0][1], "shard")}`,
    run.flowtap && `flowtap ${run.flowtap}`,
  ];
  const count = (status) =>
    h(
      "a",
      { href: address({ show: status }) },
      icon(status),
      h("b", null, number(verdict.counts[status])),
      " ",
      summary.words[status],
    );
  return h(
    `header.verdict.card.${verdict.status}`,
    null,
    icon(verdict.status),
    h(
      "div",
      null,
      h(
        "h1",
        { tabindex: -1 },
        h("strong", null, capitalized(summary.words[verdict.status])),
        h("span", null, `: ${outcomeInWords()}`),
      ),
      h("p.muted.small", null, facts.filter(Boolean).join(" · ")),
    ),
    h(
      "div.shares",
      null,
      present.map((status) => h(`span.${status}`, { style: `flex: ${verdict.counts[status]}` })),
    ),
    h("div.counts.row", null, present.map(count)),
  );
}

function outcomeInWords() {
  const { flows, verdict, causes } = summary;
  const { passed, skipped } = verdict.counts;
  const [all, red] = [counted(flows.length, "flow"), flows.length - passed - skipped];
  const why = counted(causes.length, causes.every((cause) => cause.known) ? "cause" : "likely cause");
  const undone = `${skipped === 1 ? "has" : "have"} no result`;
  if (red > 0) {
    const outcome = `${number(red)} of ${all} did not pass` + (causes.length ? `, with ${why}` : "");
    return outcome + (skipped ? `, and ${number(skipped)} ${undone}` : "");
  }
  if (skipped) return `${number(skipped)} of ${all} ${undone}`;
  if (!passed) return "no flow has a result";
  return verdict.status === "passed" ? all : `${all} passed, but the run as a whole did not`;
}

function undoneCard() {
  const undone = summary.flows.filter((flow) => !flow.attempts);
  const link = (flow) => h("a", { href: address({ flow: flow.id }) }, flow.name);
  return undone.length > 0 && sideCard("Flows with no result", undone.length, firstFew(h("p.affected.row"), undone, 12, link));
}

function causeCard(cause) {
  const flows = new Set(cause.symptoms.flatMap(({ problems }) => problems.map((problem) => problem.flow)));
  return h(
    `article.cause.card.stack.${cause.status}`,
    null,
    h(
      "p.row",
      null,
      icon(cause.status),
      h("span.actor", null, cause.actor),
      chip(counted(flows.size, "flow"), cause.status),
      !cause.known && flows.size > 1 && chip("likely one cause"),
      h("span.muted.small", null, cause.advice),
    ),
    cause.clue ? h("p.clue", null, cause.clue) : null,
    firstFew(h("div.stack"), cause.symptoms, 4, symptomView),
  );
}

/** A group's failures on one screen. */
function symptomView({ message, details, picture: shot, problems }) {
  const href = addressOf(problems[0]);
  const byFlow = [...new Map(problems.toReversed().map((problem) => [problem.flow, problem])).values()].reverse();
  const link = (problem) =>
    h("a", { href: addressOf(problem), title: problem.message }, flowsById.get(problem.flow).name);
  return h(
    "div.symptom",
    null,
    h(
      "div.stack",
      null,
      h("h3.few-lines", null, h("a", { href }, message)),
      versus(details.map(([label, text]) => [capitalized(label), text])),
      firstFew(h("p.affected.row"), byFlow, 6, link),
    ),
    shot && h("a.preview.wide-only", { href, tabindex: -1, "aria-hidden": "true" }, picture(shot, "", "?")),
  );
}

function sideCard(heading, count, ...content) {
  return h(
    "section.side.card.stack",
    null,
    h("h2", null, heading, count && h("span.muted", null, number(count))),
    content,
  );
}

function remarkCard(heading, remarks) {
  const item = (remark) =>
    h(
      "li",
      null,
      h("a", { href: addressOf(remark) }, remark.text, h("span.muted.small", null, `${remark.file}:${remark.line}`)),
    );
  return sideCard(heading, remarks.length, firstFew(h("ul"), remarks, 3, item));
}

function slowestCard() {
  const slowest = summary.flows.filter((flow) => flow.attempts).sort((a, b) => b.duration_ms - a.duration_ms);
  const item = (flow) => {
    const attributes = {
      href: address({ flow: flow.id }),
      style: `--share: ${percent(flow.duration_ms, slowest[0].duration_ms)}`,
    };
    return h(
      "li",
      null,
      h("a.meter", attributes, h("span.one-line", null, flow.name), h("span.number", null, duration(flow.duration_ms))),
    );
  };
  return slowest.length > 1 && sideCard("Slowest flows", null, h("ul", null, slowest.slice(0, 5).map(item)));
}

function usageCard() {
  const { calls, input_tokens, output_tokens } = summary.usage;
  const figure = (label, value) => h("div", null, h("dt", null, label), h("dd", null, number(value)));
  const figures = [figure("Calls", calls), figure("Tokens in", input_tokens), figure("Tokens out", output_tokens)];
  return sideCard("Model use", null, h("dl.figures", null, figures));
}
