// Where the views get their data: from the server, or from the file that holds the page.

const REMEMBERED_ANSWERS = 24;
/** @type {Map<string, Promise<string>>} */
const answers = new Map();

/** @param {string} url */
async function download(url) {
  const response = await fetch(url).catch(() => {
    throw new Error("cprof is no longer serving this page");
  });
  const text = await response.text();
  if (!response.ok) throw new Error(text.trim());
  return text;
}

/** The profile never changes, so recent answers are kept for Back. @param {string} name @param {Record<string, string>} extra */
function ask(name, extra = {}) {
  const url = `${siteRoot}api/${name}?${optionQuery(extra)}`;
  const answer = answers.get(url) ?? download(url);
  answers.delete(url);
  answers.set(url, answer);
  if (answers.size > REMEMBERED_ANSWERS) answers.delete([...answers.keys()][0]);
  answer.catch(() => answers.delete(url));
  return answer;
}

/** @param {string} name @param {Record<string, string>} extra */
const askJson = async (name, extra = {}) => JSON.parse(await ask(name, extra));

/** A report's own JSON, with the scale for its values. @param {string} name @param {Record<string, string>} extra */
async function askReport(name, extra = {}) {
  const [{ scale }, report] = await Promise.all([askJson("scale"), askJson(name, extra)]);
  return { scale: applied(scale), report };
}

/** @param {string} name @param {Record<string, string>} extra */
async function askTrees(name, extra) {
  const { tree, callers, ...rest } = await askJson(name, extra);
  return { ...rest, tree: unpackTree(tree), callers: callers && unpackTree(callers) };
}

/** @type {Backend} */
const server = {
  trees: (p, z) => askTrees("flame", { p, z }),
  calls: (p) => askTrees("calls", { p }),
  top: (p) => askJson("top", { p }),
  matched: (p) => askJson("scale", { p }),
  async comparison() {
    const { scale, report } = await askReport("compare");
    return { scale, comparison: report };
  },
};

/** @implements {Backend} */
class FileBackend {
  /** @type {Map<Stored, {upright: Branch, inverted?: Branch}>} */
  unpacked = new Map();

  /** @param {Stored[]} types the command line's choice first */
  constructor(types) {
    this.types = types;
  }

  get data() {
    const wanted = state.params.get("si");
    const isWanted = (/** @type {Stored} */ { scale }) =>
      wanted === about.sampleTypes[scale.sampleType] || wanted === String(scale.sampleType);
    return this.types.find(isWanted) ?? this.types[0];
  }

  get forms() {
    const forms = this.unpacked.get(this.data) ?? { upright: unpackTree(this.data.tree) };
    this.unpacked.set(this.data, forms);
    return forms;
  }

  /** @param {string} pattern */
  async trees(pattern) {
    const { forms } = this;
    const { scale } = this.data;
    if (!pattern) {
      const tree = isOn("inverted")
        ? (forms.inverted ??= invertTree(forms.upright))
        : forms.upright;
      return { scale, tree };
    }
    const [callers, callees] = [new Regrouping(), new Regrouping()];
    for (const branch of outermostMatches(forms.upright, compile(pattern))) {
      callers.addUpward(branch, branch);
      callees.addDownward(branch);
    }
    const { matched } = await this.matched(pattern);
    if (this.data.tree.pruned && scale.diff === "none" && !callers.root.count)
      for (const half of [callers, callees]) half.widenTo(matched.cum);
    return { scale, matched, tree: callees.finish(), callers: callers.finish() };
  }

  calls = this.trees;

  /** @param {string} pattern */
  async top(pattern) {
    const { scale, top } = this.data;
    const wanted = compile(pattern);
    const rows = top.rows.filter(([name]) => wanted.test(name));
    return { scale, top: { count: pattern ? rows.length : top.count, rows } };
  }

  /** @param {string} pattern */
  async matched(pattern) {
    const { scale, top } = await this.top(pattern);
    const [row] = top.rows;
    if (row && pattern === exactly(row[0]))
      return { scale, matched: { flat: row[1], cum: row[2] } };
    const wanted = compile(pattern);
    const [cum, flat] = [addBranch(null, null, false), addBranch(null, null, false)];
    for (const match of outermostMatches(this.forms.upright, wanted)) {
      addTotal(cum, match);
      descend(match, (branch) => {
        if (branch.name && wanted.test(branch.name.label)) addTotal(flat, ownPart(branch));
        return true;
      });
    }
    const atLeast = this.data.tree.pruned;
    return { scale, matched: { flat: totalOf(flat), cum: totalOf(cum), atLeast } };
  }

  async comparison() {
    const { scale, comparison, comparisonError } = this.data;
    if (!comparison) throw new Error(comparisonError);
    return { scale: applied(scale), comparison: JSON.parse(comparison) };
  }
}

/** @type {Backend} */
const backend = stored ? new FileBackend(stored) : server;
