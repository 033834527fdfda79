// Draws frames, and follows the pointer and the keyboard over them. The canvas is only as tall as
// the window, and just the rows in sight are drawn, so a tree's size does not slow scrolling.

const ROW_HEIGHT = 21;
const TEXT_INSET = 5;
const ZOOM_MILLISECONDS = 180;
/** In pixels. A frame under the first has no corners or outline, and a match gets at least the second. */
const [NARROW_FRAME, NARROWEST_MATCH] = [4, 2];

/** As in the SVG: from blue for what vanished, through grey, to red for what is new. @param {Branch} branch */
function changeColor({ total, loss }) {
  const strength = (Math.abs(total) / Math.max(total + loss, loss, 1)) ** 0.75;
  const far = total > 0 ? about.colors.grew : about.colors.shrank;
  return [0, 8, 16].reduce((color, shift) => {
    const [from, to] = [(about.colors.same >> shift) & 255, (far >> shift) & 255];
    return color | (Math.round(from + (to - from) * strength) << shift);
  }, 0);
}

/** As in the SVG, for what has vanished. @param {CanvasRenderingContext2D} context */
function stripes(context) {
  const tile = make("canvas", { width: 6, height: 6 });
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  [about.colors.stripe, about.colors.shrank].forEach((color, half) => {
    pen.fillStyle = cssColor(color);
    pen.fillRect(3 * half, 0, 3, 6);
  });
  const pattern = /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
  pattern.setTransform(new DOMMatrix().rotate(45));
  return pattern;
}

class FlameCanvas {
  /** @type {Frame[][]} */
  rows = [];
  /** The frame under the pointer or the keyboard's cursor. @type {Frame | undefined} */
  current;
  /** While a zoom plays, how the frames' final places map to their present ones. */
  motion = { shift: 0, stretch: 1, start: -Infinity };
  /** The request for the next painting, or 0. */
  painting = 0;
  /** Where the pointer is, unless the keyboard has moved since. @type {MouseEvent | undefined} */
  pointer;
  /** @type {{diff: Scale["diff"], selected: string, found: Found | null}} */
  look = { diff: "none", selected: "", found: null };

  /** @param {{choose(frame: Frame): void, describe(frame: Frame): Child[]}} owner */
  constructor(owner) {
    this.owner = owner;
    this.canvas = make("canvas", {
      tabIndex: 0,
      role: "application",
      ariaLabel: "Flame graph. The arrow keys move between frames, and Enter opens one.",
    });
    this.sheet = make("div", "", this.canvas);
    this.tip = make("div", { className: "tip", hidden: true, role: "status" });
    this.element = make("div", "flame", this.sheet, this.tip);
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.stripes = stripes(this.context);
    new ResizeObserver(() => this.paint()).observe(this.element);
    this.element.onscroll = () => {
      this.draw();
      this.point(this.pointer ? this.frameAt(this.pointer) : this.current, this.pointer);
    };
    this.canvas.onpointermove = (event) => this.point(this.frameAt(event), event);
    this.canvas.onpointerleave = this.canvas.onblur = () => this.point(undefined);
    this.canvas.onkeydown = (event) => this.press(event);
    // The second click of a double one lands on whatever the zoom has moved under the pointer.
    this.canvas.onclick = (event) => event.detail < 2 && this.choose(this.frameAt(event));
  }

  /** @param {Frame[]} frames in order from left to right within each row */
  show(frames) {
    this.rows = [];
    for (const frame of frames) (this.rows[frame.row] ??= []).push(frame);
    this.sheet.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    // The pointer stays at its place, and the keyboard's cursor on its path.
    const { current: before, pointer } = this;
    const isSame = (/** @type {Frame} */ { branch }) =>
      before && zoomTo(branch) === zoomTo(before.branch);
    this.point(
      pointer ? this.frameAt(pointer) : this.rows[before?.row ?? -1]?.find(isSame),
      pointer,
    );
    this.draw();
  }

  /** @param {Frame} frame */
  isMatch = ({ branch }) => Boolean(branch.name && this.look.found?.keys.has(branch.name.key));

  /** Starts the frames where they would be if x became `shift + x * stretch`. @param {number} shift @param {number} stretch */
  playFrom(shift, stretch) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    this.motion = { shift, stretch, start: performance.now() };
    this.draw();
  }

  /** Scrolls until a row is in sight, with some rows around it. @param {number} row */
  reveal(row, above = 1, below = 1) {
    const { scrollTop, clientHeight } = this.element;
    const lowest = (Math.min(row + below, this.rows.length) + 1) * ROW_HEIGHT - clientHeight;
    this.element.scrollTop = Math.min(Math.max(scrollTop, lowest), (row - above) * ROW_HEIGHT);
  }

  /** Leaves the canvas clear. @param {number} width @param {number} height */
  resize(width, height) {
    const { canvas } = this;
    const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width === across && canvas.height === down) return this.context.reset();
    Object.assign(canvas, { width: across, height: down });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }

  /** However often this is called, the frames are painted once before the screen is. */
  draw() {
    this.painting ||= requestAnimationFrame(() => this.paint());
  }

  paint() {
    cancelAnimationFrame(this.painting);
    this.painting = 0;
    const { canvas, context, motion } = this;
    const width = this.sheet.clientWidth;
    const height = Math.min(this.element.clientHeight, this.rows.length * ROW_HEIGHT);
    if (!width || !height) return;
    this.resize(width, height);
    const style = getComputedStyle(canvas);
    const top = this.element.scrollTop;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, -top * devicePixelRatio);
    context.font = `${style.fontSize} ${style.fontFamily}`;
    const pen = {
      character: context.measureText("m").width,
      thin: style.getPropertyValue("--thin"),
      faded: style.getPropertyValue("--faded"),
      fadedText: style.getPropertyValue("--muted"),
      outline: style.color,
      matchEdge: style.getPropertyValue("--match-edge"),
    };
    const left = Math.max(1 - (performance.now() - motion.start) / ZOOM_MILLISECONDS, 0) ** 3;
    const [shift, stretch] = [motion.shift * left, 1 + (motion.stretch - 1) * left];
    const inSight = this.rows.slice(top / ROW_HEIGHT, (top + height) / ROW_HEIGHT + 1).flat();
    // A thin match is widened, and so must lie over its neighbours.
    const matches = inSight.filter(this.isMatch);
    for (const frame of [...inSight.filter((each) => !this.isMatch(each)), ...matches]) {
      const from = frame.dimmed ? 0 : Math.max(shift + frame.x * stretch, 0);
      const to = frame.dimmed ? 1 : Math.min(shift + (frame.x + frame.width) * stretch, 1);
      if (to > from) this.drawFrame(frame, from * width, (to - from) * width, pen);
    }
    if (left) this.draw();
  }

  /** @param {Frame} frame @param {boolean} faded @param {Pen} pen */
  fillOf(frame, faded, pen) {
    const { branch } = frame;
    const isDiff = this.look.diff !== "none";
    if (!branch.name && branch.parent && (faded || !isDiff)) return pen.thin;
    if (faded) return pen.faded;
    // In a diff, a match keeps the colour of its change, and has only the outline.
    if (isDiff) return this.hasVanished(branch) ? this.stripes : cssColor(changeColor(branch));
    return cssColor(
      this.isMatch(frame) ? about.colors.match : (branch.name?.color ?? about.colors.same),
    );
  }

  /** @param {Branch} branch */
  hasVanished = ({ total, loss }) => this.look.diff === "sides" && total === -loss;

  /** @param {Frame} frame @param {number} x @param {number} width @param {Pen} pen */
  drawFrame(frame, x, width, pen) {
    const { context, look } = this;
    const { name, parent } = frame.branch;
    const y = frame.row * ROW_HEIGHT;
    const [isMatch, isNarrow] = [this.isMatch(frame), width < NARROW_FRAME];
    const faded = look.found?.any ? !isMatch : frame.dimmed || (!name && look.diff === "none");
    context.fillStyle = isMatch && isNarrow ? pen.matchEdge : this.fillOf(frame, faded, pen);
    context.globalAlpha = !name && parent && !faded ? 0.45 : 1;
    if (isNarrow) {
      context.fillRect(x, y, Math.max(width * 0.8, isMatch ? NARROWEST_MATCH : 0), ROW_HEIGHT - 1);
    } else {
      context.beginPath();
      context.roundRect(x, y, width - 1, ROW_HEIGHT - 1, 3);
      context.fill();
    }
    context.globalAlpha = 1;
    const isOutlined = frame === this.current || (!isNarrow && name?.label === look.selected);
    if (isOutlined || (isMatch && !isNarrow)) {
      context.strokeStyle = isOutlined ? pen.outline : pen.matchEdge;
      context.lineWidth = frame === this.current ? 2 : 1;
      context.beginPath();
      context.roundRect(x + 0.5, y + 0.5, Math.max(width - 2, 1), ROW_HEIGHT - 2, 2.5);
      context.stroke();
    }
    const room = Math.floor((width - 2 * TEXT_INSET) / pen.character);
    if (room < 3 || (!name && parent)) return;
    const text = name ? fittingLabel(name, room) : "all";
    context.fillStyle = faded ? pen.fadedText : "#1c1d21";
    context.fillText(text, x + TEXT_INSET, y + 14, width - 2 * TEXT_INSET);
  }

  /** @param {MouseEvent} event */
  frameAt({ clientX, clientY }) {
    const { left, top, width } = this.sheet.getBoundingClientRect();
    const x = (clientX - left) / width;
    const row = this.rows[Math.floor((clientY - top) / ROW_HEIGHT)];
    return row?.find((frame) => frame.x <= x && x < frame.x + frame.width);
  }

  /** Outlines a frame, and describes it. @param {Frame | undefined} frame @param {MouseEvent} [pointer] */
  point(frame, pointer) {
    const { tip } = this;
    this.pointer = pointer;
    if (frame !== this.current) {
      this.current = frame;
      fill(tip, ...(frame ? this.owner.describe(frame) : []));
      this.draw();
    }
    this.canvas.style.cursor = frame ? "pointer" : "";
    tip.hidden = !frame;
    if (!frame) return;
    const box = this.sheet.getBoundingClientRect();
    const sight = this.element.getBoundingClientRect();
    const y = box.top + frame.row * ROW_HEIGHT;
    tip.hidden = y + ROW_HEIGHT < sight.top || y > sight.bottom;
    const x = (pointer?.clientX ?? box.left + frame.x * box.width) + 12;
    const fitsBelow = y + ROW_HEIGHT + tip.offsetHeight + 16 < innerHeight;
    tip.style.left = `${Math.max(Math.min(x, innerWidth - tip.offsetWidth - 12), 0)}px`;
    tip.style.top = `${fitsBelow ? y + ROW_HEIGHT + 8 : y - tip.offsetHeight - 8}px`;
  }

  /** @param {Frame | undefined} frame */
  choose(frame) {
    if (frame) this.owner.choose(frame);
  }

  /** @param {Frame} from @param {string} key */
  neighbour(from, key) {
    const row = this.rows[from.row];
    if (key === "ArrowLeft") return row[row.indexOf(from) - 1];
    if (key === "ArrowRight") return row[row.indexOf(from) + 1];
    const overlaps = (/** @type {Frame} */ { x, width }) =>
      Math.min(x + width, from.x + from.width) - Math.max(x, from.x) > 1e-9;
    return this.rows[from.row + (key === "ArrowUp" ? -1 : 1)]?.find(overlaps);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Enter") this.choose(this.current);
    if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const start =
      this.rows.findLast(
        (row) => row[0].width === 1 && row[0].branch.name?.label === this.look.selected,
      ) ?? this.rows[0];
    const next = this.current
      ? (this.neighbour(this.current, event.key) ?? this.current)
      : start[0];
    this.reveal(next.row);
    this.point(next);
  }
}
