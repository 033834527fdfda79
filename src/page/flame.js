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

/** All that decides which tree is drawn, but for the zoom. */
const flameShape = () => String(optionQuery({ p: setting("p") }));

class FlameView {
  /** What is on the canvas. @type {{trees: Trees, middle: number, zoom: string, shape: string} | undefined} */
  shown;
  /** The frames that the search matches, the widest first. @type {Frame[]} */
  matches = [];
  /** The one of them that Enter has come to. */
  matchAt = -1;
  canvas = new FlameCanvas(this);
  trail = make("div", "trail");
  note = make("div", "match-note");
  element = make("div", "fill", make("div", "heading", this.trail, this.note), this.canvas.element);

  /** @param {Frame} frame */
  choose({ branch, dimmed }) {
    const named = branch.name || !branch.parent ? branch : branch.parent;
    const fn = named.name?.label ?? null;
    if (setting("p")) {
      if (fn) go({ p: exactly(fn), fn });
      return;
    }
    go({ z: zoomTo(named), fn });
    // A zoom inward starts at once, and the frames that were too thin follow.
    if (!dimmed && this.shown?.shape === flameShape())
      this.show(this.shown.trees, this.canvas.look.found);
  }

  /** @param {Frame} frame */
  describe({ branch, row }) {
    if (!this.shown) return [];
    const { scale } = this.shown.trees;
    const towardsCallers = setting("p") ? row < this.shown.middle : isOn("inverted");
    /** @param {string} caption @param {number} value @param {number} old */
    const cost = (caption, value, old) =>
      figure(scale, caption, { value, old: scale.diff === "sides" ? old : undefined });
    return [
      make(
        "div",
        "name",
        branch.name?.label ?? (branch.parent ? "Frames too thin to draw" : "All samples"),
      ),
      make(
        "div",
        "figures",
        // "Total" and "Self" are a function's own, over all of its paths.
        cost(branch.parent ? "This path" : "All paths", totalOf(branch), branch.loss),
        branch.name && !towardsCallers && cost("Self here", selfOf(branch), branch.selfLoss),
      ),
      branch.inlined && make("div", "muted", "Inlined"),
    ];
  }

  showMatchNote() {
    fill(this.note, ...matchNote(this.canvas.look.found, this.matches.length, this.matchAt));
  }

  /** @param {1 | -1} direction */
  step(direction) {
    if (!this.matches.length) return;
    this.matchAt = nextPlace(this.matchAt, direction, this.matches.length);
    this.showMatchNote();
    this.canvas.reveal(this.matches[this.matchAt].row, 3, 6);
    this.canvas.point(this.matches[this.matchAt]);
  }

  /** @param {Branch} target */
  showTrail(target) {
    const path = pathTo(target);
    const steps = path
      .slice(-3)
      .map((step) => link({ z: zoomTo(step), fn: step.name?.label ?? null }, step.name?.short));
    const lack = this.shown?.trees.isPartial ? ", without the frames too thin for this file" : "";
    if (setting("p"))
      fill(
        this.trail,
        link({ p: null }, "All"),
        make("span", "", `Callers above, callees below${lack}`),
      );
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

  /** @param {Trees} trees @param {Found | null} found */
  show(trees, found) {
    const { scale, tree, callers } = trees;
    const { canvas, shown: before } = this;
    const target = callers ? tree : zoomTarget(tree, setting("z"));
    const zoom = zoomTo(target);
    const { frames, middle } = callers
      ? centredFrames(callers, tree)
      : { frames: zoomedFrames(tree, target), middle: pathTo(target).length };
    this.shown = { trees, middle, zoom, shape: flameShape() };
    const reshaped = before?.shape !== this.shown.shape;
    const zoomed = !reshaped && before?.zoom !== zoom;
    const origin = zoomed && this.placeOf(zoom);
    const isNew = !this.element.isConnected;
    canvas.look = { diff: scale.diff, selected: setting("fn"), found };
    this.matches = frames
      .filter((frame) => !frame.dimmed && canvas.isMatch(frame))
      .sort((a, b) => b.width - a.width);
    this.matchAt = -1;
    this.showMatchNote();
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
    const [trees, found] = await Promise.all([
      backend.trees(pattern, pattern ? "" : setting("z")),
      currentSearch(),
    ]);
    return () =>
      widthOf(trees.tree)
        ? this.show(trees, found)
        : showContent(trees.scale, pattern ? noSubject() : noSamples());
  }
}

const flameView = new FlameView();
