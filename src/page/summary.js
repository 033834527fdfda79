// The Summary view: what -summary says, with each name a link.

/** @param {Child} heading @param {Child[]} rows */
const summarySection = (heading, rows) =>
  rows.some(Boolean) &&
  make(
    "article",
    "card",
    make("header", "", make("h2", "", heading), make("span", "")),
    make("table", "rows", make("tbody", "", ...rows)),
  );

/** @param {Scale} scale @param {number} value @param {Child[]} words */
const summaryRow = (scale, value, ...words) =>
  make("tr", "", ...valueCells(scale, value), make("td", "words", ...words));

/** @param {string} fn */
const functionLink = (fn) =>
  make("span", "name", link({ view: "peek", fn, g: "functions", q: null }, fn));

/** @param {Child} text */
const remark = (text) => text && make("span", "muted", text);

/** @param {Scale} scale @param {SummaryPlace} place */
function placeRows(scale, { name, value, lines, spent_in, ...goroutines }) {
  const { state: doing, longest_wait_seconds: wait, created_by: creators = [] } = goroutines;
  const spent = spent_in.slice(0, 3).map((part) => `${part.name} ${percent(part.value / value)}`);
  const heading = summaryRow(
    scale,
    value,
    functionLink(name),
    remark(doing),
    remark(wait ? `for up to ${counted(Math.round(wait / 60), "minute")}` : ""),
    remark(spent.length > 0 && `in ${spent.join(", ")}`),
  );
  const details = [
    ...lines.slice(0, 3).map((line) => {
      const place = link({ view: "source", fn: name, g: "functions", q: null }, placeText(line));
      return summaryRow(scale, line.value, remark(place), make("span", "name", line.source));
    }),
    ...creators.map((creator) =>
      summaryRow(scale, creator.value, remark("created by"), make("span", "name", creator.name)),
    ),
  ];
  for (const row of details) row.className = "detail";
  return [heading, ...details];
}

/** @param {Scale} scale @param {Summary["labels"][0]} label */
const labelRow = (scale, { key, count, values }) =>
  make(
    "tr",
    "",
    make(
      "td",
      "words",
      make("b", "name", link({ view: "breakdown", key }, key)),
      ...values.map(({ name, value }) => remark(`${name} ${shareOf(scale, value)}`)),
      remark(count > values.length && `and ${count - values.length} more`),
    ),
  );

/** @param {Scale} scale @param {NonNullable<Summary["change"]>["rows"][0]} row */
const changeRow = (scale, { name, old, difference, verdict }) =>
  make(
    "tr",
    "",
    make("td", `number ${verdict === "moved" ? "muted" : verdict}`, growth(scale, difference)),
    make(
      "td",
      "words",
      functionLink(name),
      remark(sidesOf({ ...scale, diff: "sides" }, { old, value: difference })),
      remark(verdict === "moved" && "only moved here"),
    ),
  );

async function loadSummary() {
  /** @type {{scale: Scale, report: Summary}} */
  const { scale: whole, report } = await askReport("summary");
  // With a base, the values are the new side's.
  /** @type {Scale} */
  const scale = { ...whole, total: report.total, diff: "none" };
  /** @param {SummaryPlace[]} places */
  const rowsOf = (places = []) => places.flatMap((place) => placeRows(scale, place));
  const runtime = report.runtime
    .filter(({ value, old_percent: old }) => value || old)
    .map(({ name, value, old_percent: old }) =>
      summaryRow(
        scale,
        value,
        make("span", "", name),
        remark(old !== undefined && `${percent(old / 100)} in the base`),
      ),
    );
  const commands = report.commands.map((command) => make("tr", "", make("td", "name", command)));
  const content = make(
    "div",
    "column wide",
    make("div", "", ...report.about.map((sentence) => make("p", "", sentence))),
    summarySection(
      "What changed beyond noise",
      report.change?.rows.map((row) => changeRow(scale, row)) ?? [],
    ),
    summarySection("The runtime, wherever it was called from", runtime),
    summarySection("Goroutines, by where they are", rowsOf(report.goroutines)),
    summarySection(
      `Your own code, with the libraries that it calls: ${shareOf(scale, report.own_total)}`,
      rowsOf(report.functions),
    ),
    summarySection("Stacks without your own code, by their outermost frame", rowsOf(report.others)),
    summarySection(
      "Labels",
      report.labels.map((label) => labelRow(scale, label)),
    ),
    summarySection("To look closer from a terminal", commands),
  );
  return () => showContent(whole, content);
}
