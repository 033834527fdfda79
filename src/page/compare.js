// The Compare view: old against new, and what is beyond noise.

/** @param {Change} change */
const relativeChange = ({ percent: size }) =>
  size === null ? "new" : `${size > 0 ? "+" : ""}${percent(size / 100)}`;

/** @param {Scale} scale @param {Comparison} comparison */
const comparedScale = (scale, { per_second }) => ({ ...scale, per: per_second ? "/s" : "" });

/**
 * A diff subtracts sums, while a comparison may be of means, rates or normalized values. This gives
 * each side of the calls the factor that its total has there. Null if the sides are not known.
 * @param {Neighbourhoods} calls @returns {Promise<Neighbourhoods | null>}
 */
async function asCompared(calls) {
  const { scale, comparison } = await backend.comparison();
  if (!calls.sides)
    return comparison.per_second || comparison.work || comparison.old.runs + comparison.new.runs > 2
      ? null
      : calls;
  const [oldSum, newSum] = calls.sides;
  const [oldFactor, newFactor] = [
    oldSum && comparison.total.old / oldSum,
    newSum && comparison.total.new / newSum,
  ];
  /** @template {Cost} T @param {T} cost */
  function convert(cost) {
    const old = cost.old ?? 0;
    return {
      ...cost,
      old: old * oldFactor,
      value: (old + cost.value) * newFactor - old * oldFactor,
    };
  }
  return {
    ...calls,
    scale: { ...comparedScale(scale, comparison), total: calls.scale.total * oldFactor },
    rows: calls.rows.map(({ name, flat, cum, callers, callees }) => ({
      name,
      flat: convert(flat),
      cum: convert(cum),
      callers: callers.map(convert),
      callees: callees.map(convert),
    })),
  };
}

/** @param {Scale} scale @param {Comparison} comparison */
function comparisonSummary(scale, { total, noise, ...comparison }) {
  const methods = {
    runs: "judged from the spread between runs",
    sampling: "judged from the number of samples",
    exact: "judged as none: the counts are exact",
    unknown: "unknown: measured times vary, and it takes three runs a side to show how much",
  };
  const verdict = total.beyond_noise || !total.difference ? "" : ", within noise";
  const change = relativeChange(total) + verdict;
  return summaryBar(
    [
      card("Old", amount(scale, total.old), counted(comparison.old.runs, "run")),
      card("New", amount(scale, total.new), counted(comparison.new.runs, "run")),
      card("Difference", growth(scale, total.difference), change, total.verdict),
    ],
    [
      `Rows show ${comparison.measure === "cum" ? "total" : "self"} cost. Noise is ${methods[noise]}.`,
      comparison.work !== null &&
        `The new side did about ${comparison.work.toFixed(2)} times the work; values are for the old side's.`,
      comparison.durations_differ &&
        make("span", "warning", "The durations differ, so rates may be fairer."),
    ],
    stored
      ? []
      : [
          checkbox("With callees", "sort", "cum", "flat"),
          checkbox("Per second", "persec"),
          checkbox("Show noise", "noise"),
          ruleInput(),
        ],
  );
}

/** Where a row's growth came from, and the program's own line that it came through. @param {Scale} scale @param {ComparedRow} row */
function originsOf(scale, { name, verdict, caller, moved_from: source, own }) {
  const blamed = own && own.function !== name && verdict !== "moved" && own;
  return present([
    source
      ? `${amount(scale, source.difference)} moved from ${source.name}`
      : caller && caller.name !== own?.function && `via ${caller.name}`,
    blamed && `through ${present([blamed.function, placeText(blamed)]).join(" ")}`,
  ]).join(", ");
}

/** @param {RuleOutcome} outcome */
function ruleLine({ rule, verdict, doubt, undetectable, rows, unsure_rows }) {
  const MOST_NAMES = 5;
  const doubts = {
    spread: "Measured times vary even if the code is the same. Record at least three runs a side.",
    caller: "The growth is on a new path, and may only have moved there. Record more runs.",
    machine: "Everything slowed alike, as on a busy machine. Record several runs a side.",
    work: "The sides did different amounts of work, so the total cannot be judged.",
  };
  const culprits = verdict === "failed" ? rows : unsure_rows;
  const rest = settings("rule").filter((other) => other !== rule);
  return make(
    "div",
    "rule",
    make("b", `verdict ${verdict}`, verdict),
    make("span", "name", rule),
    !stored &&
      Object.assign(
        button("×", () => go({ rule: rest })),
        { ariaLabel: `Remove ${rule}` },
      ),
    doubt && make("span", "muted", doubts[doubt]),
    verdict === "passed" &&
      undetectable > 0 &&
      make("span", "muted", `Too few samples to see the limit in ${counted(undetectable, "row")}.`),
    ...culprits
      .slice(0, MOST_NAMES)
      .map(({ name }) => name && make("span", "name", link({ fn: name }, name))),
    culprits.length > MOST_NAMES &&
      make("span", "muted", `and ${culprits.length - MOST_NAMES} more`),
  );
}

/** A rule is tried before it goes into the URL, so that a mistake does not take the view away. */
function ruleInput() {
  const input = make("input", {
    id: "rule",
    className: "control name",
    placeholder: "Try a rule: flat>10%",
    ariaLabel: "A rule, as -fail_if takes it",
    oninput: () => input.setCustomValidity(""),
  });
  input.onkeydown = async ({ key }) => {
    if (key !== "Enter" || !input.value) return;
    try {
      await askJson("compare", { rule: input.value });
      go({ rule: [...settings("rule"), input.value] });
    } catch (error) {
      input.setCustomValidity(errorText(error));
      input.reportValidity();
    }
  };
  return input;
}

/** @param {Scale} scale @param {ComparedRow[]} rows @returns {Column<ComparedRow>[]} */
function comparisonColumns(scale, rows) {
  const largest = rows.reduce((most, row) => Math.max(most, Math.abs(row.difference)), 0);
  return [
    {
      title: "Old",
      key: "old",
      by: (row) => row.old,
      cells: (row) => [make("td", "number extra", amount(scale, row.old))],
    },
    {
      title: "New",
      key: "new",
      by: (row) => row.new,
      cells: (row) => [make("td", "number extra", amount(scale, row.new))],
    },
    {
      title: "Difference",
      key: "difference",
      by: (row) => row.difference,
      cells: ({ difference, verdict }) => [
        make("td", `number ${verdict}`, growth(scale, difference)),
        gaugeCell(difference / largest, verdict),
      ],
    },
    {
      title: "Change",
      key: "change",
      by: (row) => row.percent ?? Number.MAX_VALUE,
      cells: (row) => [
        make("td", `number ${row.verdict}`, row.status === "gone" ? "gone" : relativeChange(row)),
      ],
    },
    {
      title: "Name",
      key: "name",
      by: (row) => row.name,
      cells: (row) => [
        nameCell(
          row.name,
          null,
          ["noise", "moved"].includes(row.verdict) && make("span", "badge", row.verdict),
          make(
            "span",
            { className: "name muted via", title: originsOf(scale, row) },
            originsOf(scale, row),
          ),
        ),
      ],
    },
  ];
}

/** @param {Comparison} comparison */
function omissions({ omitted }) {
  const parts = present([
    omitted.noise > 0 && `${counted(omitted.noise, "change")} within noise`,
    omitted.nodefraction > 0 && counted(omitted.nodefraction, "small row"),
    omitted.drop_negative > 0 && `${counted(omitted.drop_negative, "row")} that shrank`,
  ]);
  return parts.length > 0 && make("p", "footnote", `Not shown: ${parts.join(", ")}.`);
}

async function loadComparison() {
  const [{ scale, comparison }, found] = await Promise.all([backend.comparison(), currentSearch()]);
  const shownScale = comparedScale(scale, comparison);
  const rows = comparison.rows.filter(({ name }) => isFound(found, name));
  const table =
    rows.length > 0 &&
    sortedTable(rows, comparisonColumns(shownScale, rows), (row) => row.name, "");
  const body = table
    ? [table, leftOut(table.tBodies[0].rows.length, rows.length)]
    : [
        found && !found.any
          ? noMatch()
          : message(`Nothing ${found ? "that matches the search " : ""}changed beyond noise`),
      ];
  const summary = comparisonSummary(shownScale, comparison);
  return () =>
    showContent(
      scale,
      make("div", "", summary, ...comparison.rules.map(ruleLine), ...body, omissions(comparison)),
    );
}
