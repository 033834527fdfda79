// Call trees. A server sends each one ready to draw. A file has room for only one, and so regroups
// it here to invert it or to centre it on a function.

/** @param {Branch | null} parent @param {Name | null} name @param {boolean} inlined */
function addBranch(parent, name, inlined) {
  const weights = { total: 0, self: 0, loss: 0, selfLoss: 0, count: 0, selfCount: 0 };
  /** @type {Branch} */
  const branch = { name, inlined, parent, children: [], ...weights };
  parent?.children.push(branch);
  return branch;
}

/** @param {PackedTree} packed @param {Name[]} names */
function unpackTree({ branches, stride }, names) {
  /** @type {Branch[]} */
  const path = [];
  for (let at = 0; at < branches.length; at += stride) {
    const [depth, name, inlined, total, self, loss = 0, selfLoss = 0, count = 0, selfCount = 0] =
      branches.slice(at, at + stride);
    path[depth] = addBranch(path[depth - 1] ?? null, names[name] ?? null, inlined === 1);
    Object.assign(path[depth], { total, self, loss, selfLoss, count, selfCount });
  }
  return path[0];
}

/** Both sides of a diff take room. @param {Weights} branch */
const widthOf = (branch) => branch.total + 2 * branch.loss;
/** @param {Weights} branch */
const totalOf = (branch) => branch.total / (branch.count || 1);
/** @param {Weights} branch */
const selfOf = (branch) => branch.self / (branch.selfCount || 1);

/** From the root's child down to `branch`. @param {Branch} branch */
function pathTo(branch) {
  const path = [];
  for (let at = branch; at.parent; at = at.parent) path.push(at);
  return path.reverse();
}

/** @param {Branch} branch */
const zoomTo = (branch) =>
  pathTo(branch)
    .map((each) => each.name?.key.toString(36))
    .join(".");

/** The end of as much of the zoom as the tree has. @param {Branch} tree @param {string} zoom */
function zoomTarget(tree, zoom) {
  for (const key of zoom.split(".")) {
    const next = tree.children.find((child) => child.name?.key === parseInt(key, 36));
    if (!next) break;
    tree = next;
  }
  return tree;
}

/** Visits a branch and, if that returns true, its children. @param {Branch} branch @param {(branch: Branch) => boolean} visit */
function descend(branch, visit) {
  if (visit(branch)) for (const child of branch.children) descend(child, visit);
}

/** @param {Weights} sum @param {Pick<Weights, "total" | "loss" | "count">} part */
function addTotal(sum, part) {
  sum.total += part.total;
  sum.loss += part.loss;
  sum.count += part.count;
}

/** @param {Weights} branch */
const ownPart = (branch) => ({
  total: branch.self,
  loss: branch.selfLoss,
  count: branch.selfCount,
});

class Regrouping {
  root = addBranch(null, null, false);
  /** @type {Map<Branch, Map<Name | null, Branch>>} */
  index = new Map();

  /** @param {Branch} parent @param {Pick<Branch, "name" | "inlined">} like */
  child(parent, like) {
    const children = this.index.get(parent) ?? new Map();
    const child = children.get(like.name) ?? addBranch(parent, like.name, true);
    child.inlined &&= like.inlined;
    this.index.set(parent, children.set(like.name, child));
    return child;
  }

  /** Adds the path from `from` up to its root. @param {Branch} from @param {ReturnType<typeof ownPart>} weight */
  addUpward(from, weight) {
    let to = this.root;
    addTotal(to, weight);
    for (let at = from; at.parent && (to.name || !to.parent); at = at.parent) {
      to = this.child(to, at);
      addTotal(to, weight);
    }
  }

  /** Adds `from` and all below it. @param {Branch} from */
  addDownward(from, parent = this.root) {
    const to = this.child(parent, from);
    if (!parent.parent) addTotal(parent, from);
    addTotal(to, from);
    to.self += from.self;
    to.selfLoss += from.selfLoss;
    to.selfCount += from.selfCount;
    for (const child of from.children) this.addDownward(child, to);
  }

  finish() {
    for (const { children } of this.index.keys())
      children.sort((a, b) => Number(!a.name) - Number(!b.name) || widthOf(b) - widthOf(a));
    return this.root;
  }
}

/** @param {Branch} tree */
function invertTree(tree) {
  const inverted = new Regrouping();
  descend(tree, (branch) => {
    const weight = branch.name || !branch.parent ? ownPart(branch) : branch;
    if (weight.total || weight.loss) inverted.addUpward(branch, weight);
    return true;
  });
  return inverted.finish();
}

/**
 * The branches with these names that are under no other such, and whether pruned ones may hide more.
 * @param {Branch} tree @param {Set<Name>} names
 */
function outermostOf(tree, names) {
  /** @type {Branch[]} */
  const found = [];
  let passedPruned = false;
  descend(tree, (branch) => {
    passedPruned ||= !branch.name && branch !== tree;
    return !(branch.name && names.has(branch.name) && found.push(branch));
  });
  return { found, passedPruned };
}
