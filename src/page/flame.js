// The flame graph: the whole tree, a zoom into it, or one function between its callers and callees.

/** No screen can show a frame that is thinner. */
const THINNEST_SHARE = 1 / 5000;

/**
 * Lays out `top` across the canvas, and what is under it in the rows that follow.
 * @param {Frame[]} frames @param {Branch} top @param {number} row @param {1 | -1} direction
 */
function layOut(frames, top, row, direction) {
  /** @param {Branch} branch @param {number} x @param {number} at */
  function place(branch, x, at) {
    const width = widthOf(branch) / widthOf(top);
    if (!(width >= THINNEST_SHARE)) return;
    frames.push({ branch, x, width, row: at, dimmed: false });
    for (const child of branch.children) {
      place(child, x, at + direction);
      x += widthOf(child) / widthOf(top);
    }
  }
  place(top, 0, row);
  return frames;
}

/** @param {Branch} tree @param {Branch} target */
function zoomedFrames(tree, target) {
  const above = [tree, ...pathTo(target)].slice(0, -1);
  const frames = above.map((branch, row) => ({ branch, x: 0, width: 1, row, dimmed: true }));
  return layOut(frames, target, above.length, 1);
}

/** The two trees share the row of the function itself. @param {Branch} callers @param {Branch} callees */
function centredFrames(callers, callees) {
  const upper = layOut([], callers, 1, -1).filter(({ row }) => row < 0);
  const middle = upper.reduce((depth, { row }) => Math.max(depth, -row), 0);
  const lower = layOut([], callees, -1, 1).filter(({ row }) => row >= 0);
  return {
    middle,
    frames: [...upper, ...lower].map((frame) => ({ ...frame, row: frame.row + middle })),
  };
}

class FlameView {
  /** What is on the canvas. @type {{scale: Scale, middle: number, zoom: string, shape: string} | undefined} */
  shown;
  canvas = new FlameCanvas(this);
  trail = make("div", "trail");
  element = make("div", "fill", this.trail, this.canvas.element);

  /** @param {Frame} frame */
  choose({ branch }) {
    const named = branch.name || !branch.parent ? branch : branch.parent;
    const fn = named.name?.label ?? null;
    if (!setting("p")) go({ z: zoomTo(named), fn });
    else if (fn) go({ p: exactly(fn), fn });
  }

  /** @param {Frame} frame */
  describe({ branch, row }) {
    if (!this.shown) return [];
    const { scale, middle } = this.shown;
    const towardsCallers = setting("p") ? row < middle : isOn("inverted");
    const sides = `${amount(scale, branch.loss)} → ${amount(scale, branch.total + branch.loss)}`;
    const change = !branch.loss
      ? "new"
      : branch.total === -branch.loss
        ? "vanished"
        : plusSign(scale, branch.total) + percent(branch.total / branch.loss);
    return [
      make(
        "div",
        "name",
        branch.name?.label ?? (branch.parent ? "Frames too thin to draw" : "All samples"),
      ),
      make(
        "div",
        "figures",
        figure(scale, "Total", totalOf(branch)),
        branch.name && !towardsCallers && figure(scale, "Self", selfOf(branch)),
      ),
      scale.diff === "sides" && make("div", "muted", `${sides} (${change})`),
      branch.inlined && make("div", "muted", "Inlined"),
    ];
  }

  /** @param {Branch} target */
  showTrail(target) {
    const path = pathTo(target);
    const steps = path
      .slice(-3)
      .map((step) => link({ z: zoomTo(step), fn: step.name?.label ?? null }, step.name?.short));
    if (setting("p"))
      fill(this.trail, link({ p: null }, "All"), make("span", "", "Callers above, callees below"));
    else if (path.length)
      fill(
        this.trail,
        link({ z: null, fn: null }, "All"),
        path.length > steps.length && make("span", "", "…"),
        ...steps,
      );
    else
      fill(
        this.trail,
        make("span", "", "Click a frame to zoom in and to see its callers and callees"),
      );
  }

  /** The place of the frame that a zoom leads to. @param {string} zoom */
  placeOf(zoom) {
    const row = this.canvas.rows[zoom ? zoom.split(".").length : 0];
    return row?.find(({ branch, dimmed }) => !dimmed && zoomTo(branch) === zoom);
  }

  /** @param {Trees} trees */
  show({ scale, tree, callers }) {
    const { canvas, shown: before } = this;
    const target = callers ? tree : zoomTarget(tree, setting("z"));
    const zoom = zoomTo(target);
    const { frames, middle } = callers
      ? centredFrames(callers, tree)
      : { frames: zoomedFrames(tree, target), middle: pathTo(target).length };
    this.shown = { scale, middle, zoom, shape: String(optionQuery({ p: setting("p") })) };
    const reshaped = before?.shape !== this.shown.shape;
    const zoomed = !reshaped && before?.zoom !== zoom;
    const origin = zoomed && this.placeOf(zoom);
    const isNew = !this.element.isConnected;
    canvas.look = {
      isDiff: scale.diff !== "none",
      selected: setting("fn"),
      matches: setting("q") ? searchTest() : null,
    };
    this.showTrail(target);
    showContent(scale, this.element);
    canvas.show(frames);
    const destination = zoomed && before && this.placeOf(before.zoom);
    if (origin) canvas.playFrom(origin.x, origin.width);
    else if (destination)
      canvas.playFrom(-destination.x / destination.width, 1 / destination.width);
    const rowsInSight = canvas.element.clientHeight / ROW_HEIGHT;
    if (reshaped || zoomed || isNew)
      canvas.reveal(middle, callers ? rowsInSight / 2 : 2, rowsInSight * 0.7);
  }

  async load() {
    const pattern = setting("p");
    const trees = await backend.trees(pattern, pattern ? "" : setting("z"));
    return () => (widthOf(trees.tree) ? this.show(trees) : showContent(trees.scale, noSamples()));
  }
}

const flameView = new FlameView();
