// Where the views get their data: from the server, or from the file that holds the page.

const REMEMBERED_ANSWERS = 24;
/** @type {Map<string, Promise<any>>} */
const answers = new Map();

/** @param {string} url @param {RequestInit} [how] @returns {Promise<Response>} */
async function request(url, how) {
  const response = await fetch(url, how).catch(() => {
    throw new Error("cprof is no longer serving this page");
  });
  // An answer from a proxy has no such header.
  if ((response.headers.get("Cprof-Instance") ?? instance) !== instance) {
    location.reload();
    return new Promise(() => {});
  }
  // The server keeps only one earlier round, which another page may have taken.
  const round = Number(response.headers.get("Cprof-Round"));
  if (live && round > live.round) turnTo(round);
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/** @param {string} path @param {Record<string, string>} extra */
const urlFor = (path, extra = {}) =>
  `${siteRoot}${path}?${optionQuery({ ...extra, round: live ? String(live.round) : "" })}`;

/** Reloads the page if another cprof has taken over the port. */
const checkInstance = () => stored || request(siteRoot, { method: "HEAD" }).catch(() => {});

/**
 * Recent answers are kept, for Back and for the parts of the page that share one.
 * @template T
 * @param {string} name @param {Record<string, string>} extra @param {(text: string) => T} read
 * @returns {Promise<T>}
 */
function ask(name, extra, read) {
  const url = urlFor(`api/${name}`, extra);
  const answer = answers.get(url) ?? request(url).then(async (reply) => read(await reply.text()));
  answers.delete(url);
  answers.set(url, answer);
  if (answers.size > REMEMBERED_ANSWERS) answers.delete([...answers.keys()][0]);
  answer.catch(() => answers.delete(url));
  return answer;
}

/** @param {string} name @param {Record<string, string>} extra */
const askJson = (name, extra = {}) => ask(name, extra, JSON.parse);

/**
 * For an answer that refers to a list of names.
 * @template T
 * @param {string} name @param {Record<string, string>} extra
 * @param {(answer: any, names: Name[]) => T} unpack
 */
const askNamed = (name, extra, unpack) =>
  ask(name, extra, (text) => {
    const answer = JSON.parse(text);
    return unpack(answer, unpackNames(answer, answer.texts));
  });

/** A report's own JSON, with the scale for its values. @param {string} name @param {Record<string, string>} extra */
async function askReport(name, extra = {}) {
  const [{ scale }, report] = await Promise.all([askJson("scale"), askJson(name, extra)]);
  return { scale: applied(scale), report };
}

/** @param {Pick<Stored, "scale" | "top">} packed @param {Name[]} names @returns {TopTable} */
const unpackTop = ({ scale, top }, names) => ({
  scale,
  count: top.count,
  rows: top.rows.map(([name, flat, cum]) => ({ name: names[name], flat, cum })),
});

/**
 * @param {Pick<Stored, "scale" | "calls"> & {function?: string}} packed @param {Name[]} names
 * @param {(name: Name) => boolean} isWanted
 * @returns {Neighbourhoods}
 */
function unpackCalls({ scale, calls, function: functionName }, names, isWanted = () => true) {
  /** @type {Map<number, Neighbourhood>} */
  const rows = new Map();
  for (const [place, flat, cum, oldFlat, oldCum] of calls.rows)
    if (isWanted(names[place]))
      rows.set(place, {
        name: names[place],
        flat: { value: flat, old: oldFlat },
        cum: { value: cum, old: oldCum },
        callers: [],
        callees: [],
      });
  for (const [caller, callee, mark, value, old] of calls.edges) {
    const inlined = mark === 1;
    rows.get(callee)?.callers.push({ name: names[caller], inlined, value, old });
    rows.get(caller)?.callees.push({ name: names[callee], inlined, value, old });
  }
  const { count, pruned, sides } = calls;
  return { scale, count, pruned, sides, functionName, rows: [...rows.values()] };
}

/** @type {Backend} */
const server = {
  trees: (p, z) =>
    askNamed("flame", { p, z }, ({ scale, tree, callers }, names) => ({
      scale,
      tree: unpackTree(tree, names),
      callers: callers && unpackTree(callers, names),
    })),
  top: (q) => askNamed("top", { q }, unpackTop),
  calls: (label) => askNamed("calls", { p: exactly(label) }, unpackCalls),
  search: (q) =>
    askNamed("search", { q }, ({ scale, search }) => ({
      ...search,
      scale,
      keys: new Set(search.keys),
      isExact: true,
    })),
  async comparison() {
    // The page cuts the rows itself, after it has searched and sorted them.
    const { scale, report } = await askReport("compare", { n: "0" });
    return { scale, comparison: report };
  },
};

/** One sample type of a file. It unpacks its parts when they are first needed. */
class StoredType {
  /** @type {Branch | undefined} */
  inverted;
  /** The latest search, which several parts of the page ask for. @type {[string, Found] | undefined} */
  searched;

  /** @param {Stored} data */
  constructor(data) {
    this.data = data;
    this.names = unpackNames(data, texts);
    this.tree = unpackTree(data.tree, this.names);
    this.top = unpackTop(data, this.names);
  }

  /** @param {string} pattern @returns {Trees} */
  trees(pattern) {
    const { scale } = this.data;
    if (!pattern)
      return {
        scale,
        tree: isOn("inverted") ? (this.inverted ??= invertTree(this.tree)) : this.tree,
      };
    const matches = matcherFor(pattern, texts);
    const wanted = new Set(this.names.filter(({ label }) => matches(label)));
    const [callers, callees] = [new Regrouping(), new Regrouping()];
    for (const branch of outermostOf(this.tree, wanted).found) {
      callers.addUpward(branch, branch);
      callees.addDownward(branch);
    }
    const isPartial = this.data.tree.pruned;
    return { scale, tree: callees.finish(), callers: callers.finish(), isPartial };
  }

  /** @param {string} text @returns {Found} */
  search(text) {
    if (this.searched?.[0] === text) return this.searched[1];
    const { found, sure, isExact } = searchNames(text, this.data, this.names, texts);
    const outermost = outermostOf(this.tree, sure);
    const sum = addBranch(null, null, false);
    for (const branch of outermost.found) addTotal(sum, branch);
    // A single function's total is known even if the tree lacks some of its frames.
    const row = sure.size === 1 ? this.top.rows.find(({ name }) => sure.has(name)) : undefined;
    const result = {
      scale: this.data.scale,
      value: row?.cum ?? totalOf(sum),
      any: found.size > 0,
      keys: new Set([...found].map(({ key }) => key)),
      isExact: isExact && (!outermost.passedPruned || (row !== undefined && this.hasEveryName)),
    };
    this.searched = [text, result];
    return result;
  }

  get hasEveryName() {
    return this.data.calls.count === this.data.calls.rows.length;
  }
}

/** @implements {Backend} */
class FileBackend {
  /** @type {Map<Stored, StoredType>} */
  opened = new Map();

  /** @param {Stored[]} types the command line's choice first */
  constructor(types) {
    this.types = types;
  }

  get type() {
    const wanted = state.params.get("si");
    const isWanted = (/** @type {Stored} */ { scale }) =>
      wanted === about.sampleTypes[scale.sampleType] || wanted === String(scale.sampleType);
    const data = this.types.find(isWanted) ?? this.types[0];
    const type = this.opened.get(data) ?? new StoredType(data);
    this.opened.set(data, type);
    return type;
  }

  /** @param {string} pattern */
  trees = async (pattern) => this.type.trees(pattern);

  /** @param {string} text */
  search = async (text) => this.type.search(text);

  /** @param {string} text */
  async top(text) {
    const { top } = this.type;
    if (!text) return top;
    const { keys } = this.type.search(text);
    const rows = top.rows.filter(({ name }) => keys.has(name.key));
    return { ...top, rows, count: rows.length, isPartial: top.rows.length < top.count };
  }

  /** @param {string} label */
  async calls(label) {
    const { data, names, hasEveryName } = this.type;
    const calls = unpackCalls(data, names, (name) => name.label === label);
    return { ...calls, pruned: calls.pruned || (!calls.rows.length && !hasEveryName) };
  }

  async comparison() {
    const { scale, comparison, comparisonError } = this.type.data;
    if (!comparison) throw new Error(comparisonError);
    return { scale: applied(scale), comparison: JSON.parse(comparison) };
  }
}

/** @type {Backend} */
const backend = stored ? new FileBackend(stored) : server;
