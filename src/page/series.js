// Trend and Breakdown: each function over time, and over the values of a label or the inputs.

/** @type {Record<string, string>} */
const TREND_TONES = { grows: "grew", rose: "grew", shrinks: "shrank", fell: "shrank" };

/**
 * As on the command line, a row that moves one way fills the height, and any other stands on zero.
 * @param {Scale} scale @param {Trend} trend @param {TrendRow} row
 */
function sparkline(scale, { basis, points, timed }, { values, rates, verdict }) {
  const series =
    rates ??
    values.map((value, at) =>
      basis === "per_second" ? (value * 1e9) / points[at].duration_nanos : value,
    );
  const tone = TREND_TONES[verdict] ?? "noise";
  const floor = tone === "noise" ? [0] : [];
  const [low, high] = [Math.min(...series, ...floor), Math.max(...series, ...floor)];
  const bars = series.map((value, at) => {
    const bar = withBar(make("i", ""), 0.04 + (0.96 * (value - low)) / (high - low || 1), tone);
    const shown = amount(
      { ...scale, per: basis === "per_second" || (rates && timed) ? "/s" : "" },
      value,
    );
    bar.title = `${points[at + values.length - series.length].name}: ${shown}`;
    return bar;
  });
  return make("div", "sparkline", ...bars);
}

/** What a rate is best shown per, and how many of its own units that is. @param {Trend} trend @returns {[string, number]} */
function paceOf({ timed, points }) {
  const seconds = (points[points.length - 1].time_nanos - points[0].time_nanos) / 1e9;
  if (!timed) return ["step", 1];
  return seconds < 120 ? ["second", 1] : seconds < 7200 ? ["minute", 60] : ["hour", 3600];
}

/** @param {Scale} scale @param {Trend} trend @returns {Column<Named<TrendRow>>[]} */
function trendColumns(scale, trend) {
  const [pace, times] = paceOf(trend);
  /** @param {string} title @param {number} at @returns {Column<TrendRow>} */
  const valueColumn = (title, at) => ({
    title,
    key: title.toLowerCase(),
    by: ({ values }) => Number(values.at(at)),
    cells: ({ values }) => [make("td", "number extra", amount(scale, Number(values.at(at))))],
  });
  return [
    valueColumn("First", 0),
    valueColumn("Last", -1),
    {
      title: `Per ${pace}`,
      key: "rate",
      by: ({ rate }) => rate,
      cells: (row) => [
        make(
          "td",
          `number ${TREND_TONES[row.verdict] ?? "muted"}`,
          growth(scale, row.rate * times),
        ),
        make("td", "extra", sparkline(scale, trend, row)),
      ],
    },
    {
      title: "Verdict",
      key: "verdict",
      by: ({ verdict }) => verdict,
      cells: ({ verdict }) => [make("td", `number ${TREND_TONES[verdict] ?? "muted"}`, verdict)],
    },
    nameColumn,
  ];
}

/** @param {Scale} scale @param {Trend} trend */
function trendSummary(scale, trend) {
  const { total, points, finding, basis } = trend;
  const noun = trend.sliced
    ? "slice"
    : points[0].name.startsWith("round ") && live
      ? "round"
      : "profile";
  const [first, last] = [0, -1].map((at) => amount(scale, Number(total.values.at(at))));
  return summaryBar(
    [
      card("Total", `${first} → ${last}`, total.verdict),
      make("div", "card", sparkline(scale, trend, total)),
    ],
    [
      `${counted(points.length, noun)}. ${finding}`,
      basis === "increase" && "The values accumulate, so their rate is drawn and judged.",
      basis === "per_second" && "Each is drawn and judged per second.",
    ],
    [checkbox("With callees", "sort", "cum", "flat")],
  );
}

/**
 * The rows that the search leaves, with what is not shown.
 * @template {{name: string}} Row
 * @param {{rows: Row[], omitted: number}} report @param {Column<Row>[]} columns @param {Found | null} found
 */
function seriesTable({ rows, omitted }, columns, found) {
  const shown = rows.filter(({ name }) => isFound(found, name));
  const table = shown.length > 0 && sortedTable(shown, columns, ({ name }) => name, "");
  return [
    table || (found && !found.any ? noMatch() : message("No row is large enough to show")),
    table && leftOut(table.tBodies[0].rows.length, shown.length),
    omitted > 0 &&
      make(
        "p",
        "footnote",
        `Not shown: ${counted(omitted, "small row")}. `,
        link({ nf: "0" }, "Show them"),
      ),
  ];
}

async function loadTrend() {
  /** @type {[{scale: Scale, report: Trend}, Found | null]} */
  const [{ scale, report }, found] = await Promise.all([
    askReport("trend", { n: "0" }),
    currentSearch(),
  ]);
  const table = seriesTable(report, trendColumns(scale, report), found);
  return () => showContent(scale, make("div", "", trendSummary(scale, report), ...table));
}

/** A cell is shaded by its share of its group, so that a heavier load alone changes nothing. @param {Scale} scale @param {Breakdown} breakdown */
const groupColumns = (scale, { groups, rows }) =>
  groups.map(({ name, total, outlier }, at) => {
    const shares = rows.map(({ values }) => Math.abs(values[at] / total) || 0);
    const largest = shares.reduce((most, share) => Math.max(most, share), 0);
    /** @type {Column<BreakdownRow>} */
    const column = {
      title: make(
        "span",
        { className: outlier ? "group warning" : "group", title: name },
        clippedName(name),
        signedAmount(scale, total),
      ),
      key: `group${at}`,
      by: ({ values }) => values[at],
      cells: (row) => {
        const value = row.values[at];
        const cell = make(
          "td",
          `number heat ${value ? toneOf(scale, value) : "muted"}`,
          signedAmount(scale, value),
        );
        cell.title = `${percent(value / total)} of ${name}`;
        cell.style.setProperty("--heat", `${(36 * Math.abs(value / total)) / largest || 0}%`);
        cell.classList.toggle("odd", outlier?.name === row.name);
        return [cell];
      },
    };
    return column;
  });

/** @param {Scale} scale @param {Breakdown} breakdown @param {string[]} keys those that can be chosen */
function breakdownSummary(scale, { key, groups }, keys) {
  const count = groups.reduce((all, group) => all + group.count, 0);
  const findings = groups.map(
    ({ name, outlier }) =>
      outlier &&
      make(
        "span",
        "warning",
        `${name} is an outlier: ${outlier.name} is ${percent(outlier.percent / 100)} of it, and ${percent(outlier.usual_percent / 100)} of the others.`,
      ),
  );
  const choice = make(
    "select",
    { id: "key", ariaLabel: "Break down by", onchange: () => go({ key: choice.value, by: null }) },
    ...keys.map((each) => make("option", { selected: each === key }, each)),
  );
  const isJudged = count > 2 && scale.diff === "none" && !isOn("mean");
  const quiet = isJudged && !findings.some(Boolean) ? " None differs beyond noise." : "";
  return summaryBar(
    [make("label", "", "By", choice)],
    [`${counted(count, "group")}.${quiet}`, ...findings],
    [
      checkbox("With callees", "sort", "cum", "flat"),
      count > groups.length && link({ groups: String(4 * groups.length) }, "More groups"),
    ],
  );
}

async function loadBreakdown() {
  const USUAL_GROUPS = "12";
  /** @type {{scale: Scale, report: Tags}} */
  const { scale, report: labels } = await askReport("tags");
  const keys = [
    ...(about.sources.length > 1 ? ["source"] : []),
    ...labels.tags.map(({ key }) => key).filter((key) => !key.startsWith("pprof::")),
  ];
  const p = setting("key") || keys[0];
  const hint = make("p", "muted", "That takes samples with labels, or several profiles.");
  if (!p) return () => showContent(scale, message("Nothing to break down by", hint));
  const groups = Number(setting("groups")) < 0 ? USUAL_GROUPS : "";
  /** @type {[Breakdown, Found | null]} */
  const [report, found] = await Promise.all([
    askJson("breakdown", { p, groups, n: "0" }),
    currentSearch(),
  ]);
  // The inputs are shown without the base.
  /** @type {Scale} */
  const shown = p === "source" ? { ...scale, diff: "none" } : scale;
  const table = seriesTable(report, [nameColumn, ...groupColumns(shown, report)], found);
  return () =>
    showContent(scale, make("div", "breakdown", breakdownSummary(shown, report, keys), ...table));
}
