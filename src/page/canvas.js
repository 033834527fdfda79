// Draws frames, and follows the pointer and the keyboard over them. The canvas is only as tall as
// the window, and just the rows in sight are drawn, so a tree's size does not slow scrolling.

const ROW_HEIGHT = 21;
const TEXT_INSET = 5;
const ZOOM_MILLISECONDS = 180;

/** As in the SVG: from blue for what vanished, through grey, to red for what is new. @param {Branch} branch */
function changeColor({ total, loss }) {
  const strength = (Math.abs(total) / Math.max(total + loss, loss, 1)) ** 0.75;
  const far = total > 0 ? about.colors.grew : about.colors.shrank;
  return [0, 8, 16].reduce((color, shift) => {
    const [from, to] = [(about.colors.same >> shift) & 255, (far >> shift) & 255];
    return color | (Math.round(from + (to - from) * strength) << shift);
  }, 0);
}

class FlameCanvas {
  /** @type {Frame[][]} */
  rows = [];
  /** The frame under the pointer or the keyboard's cursor. @type {Frame | undefined} */
  current;
  /** While a zoom plays, how the frames' final places map to their present ones. */
  motion = { shift: 0, stretch: 1, start: -Infinity };
  look = {
    isDiff: false,
    selected: "",
    matches: /** @type {((name: string) => boolean) | null} */ (null),
  };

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
    new ResizeObserver(() => this.draw()).observe(this.element);
    this.element.onscroll = () => this.draw();
    this.canvas.onpointermove = (event) => this.point(this.frameAt(event), event.clientX);
    this.canvas.onpointerleave = this.canvas.onblur = () => this.point(undefined);
    this.canvas.onkeydown = (event) => this.press(event);
    this.canvas.onclick = (event) => this.choose(this.frameAt(event));
  }

  /** @param {Frame[]} frames in order from left to right within each row */
  show(frames) {
    this.rows = [];
    for (const frame of frames) (this.rows[frame.row] ??= []).push(frame);
    this.sheet.style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.point(undefined);
    this.draw();
  }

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

  draw() {
    const { canvas, context, motion } = this;
    const width = this.sheet.clientWidth;
    const height = Math.min(this.element.clientHeight, this.rows.length * ROW_HEIGHT);
    if (!width || !height) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const style = getComputedStyle(canvas);
    const top = this.element.scrollTop;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, -top * devicePixelRatio);
    context.font = `${style.fontSize} ${style.fontFamily}`;
    context.strokeStyle = style.color;
    const pen = {
      character: context.measureText("m").width,
      thin: style.getPropertyValue("--thin"),
      faded: style.getPropertyValue("--faded"),
      fadedText: style.getPropertyValue("--muted"),
    };
    const left = Math.max(1 - (performance.now() - motion.start) / ZOOM_MILLISECONDS, 0) ** 3;
    const [shift, stretch] = [motion.shift * left, 1 + (motion.stretch - 1) * left];
    for (const row of this.rows.slice(top / ROW_HEIGHT, (top + height) / ROW_HEIGHT + 1)) {
      for (const frame of row ?? []) {
        const from = frame.dimmed ? 0 : Math.max(shift + frame.x * stretch, 0);
        const to = frame.dimmed ? 1 : Math.min(shift + (frame.x + frame.width) * stretch, 1);
        if (to > from) this.drawFrame(frame, from * width, (to - from) * width, pen);
      }
    }
    if (left) requestAnimationFrame(() => this.draw());
  }

  /**
   * @param {Frame} frame @param {number} x @param {number} width
   * @param {{character: number, thin: string, faded: string, fadedText: string}} pen
   */
  drawFrame(frame, x, width, pen) {
    const { context, look } = this;
    const { name, parent } = frame.branch;
    const y = frame.row * ROW_HEIGHT;
    const isPruned = !name && parent;
    const faded = look.matches
      ? !name || !look.matches(name.label)
      : frame.dimmed || (!name && !look.isDiff);
    const color = look.isDiff ? changeColor(frame.branch) : (name?.color ?? about.colors.same);
    context.fillStyle =
      isPruned && (faded || !look.isDiff) ? pen.thin : faded ? pen.faded : cssColor(color);
    context.globalAlpha = isPruned && !faded ? 0.45 : 1;
    context.beginPath();
    if (width < 4) context.rect(x, y, width * 0.8, ROW_HEIGHT - 1);
    else context.roundRect(x, y, width - 1, ROW_HEIGHT - 1, 3);
    context.fill();
    context.globalAlpha = 1;
    if (frame === this.current || (width >= 4 && name?.label === look.selected)) {
      context.lineWidth = frame === this.current ? 2 : 1;
      context.beginPath();
      context.roundRect(x + 0.5, y + 0.5, Math.max(width - 2, 1), ROW_HEIGHT - 2, 2.5);
      context.stroke();
    }
    const room = Math.floor((width - 2 * TEXT_INSET) / pen.character);
    if (room < 3 || isPruned) return;
    const text = !name
      ? "all"
      : ([name.label, name.short].find((each) => each.length <= room) ?? name.bare);
    context.fillStyle = faded ? pen.fadedText : "#1c1d21";
    context.fillText(
      text.length <= room ? text : `${text.slice(0, room - 1)}…`,
      x + TEXT_INSET,
      y + 14,
    );
  }

  /** @param {MouseEvent} event */
  frameAt({ offsetX, offsetY }) {
    const x = offsetX / this.sheet.clientWidth;
    const row = this.rows[Math.floor((offsetY + this.element.scrollTop) / ROW_HEIGHT)];
    return row?.find((frame) => frame.x <= x && x < frame.x + frame.width);
  }

  /** Outlines a frame, and describes it beside `pointerX`. @param {Frame | undefined} frame @param {number} [pointerX] */
  point(frame, pointerX) {
    const { tip } = this;
    if (frame !== this.current) {
      this.current = frame;
      fill(tip, ...(frame ? this.owner.describe(frame) : []));
      this.draw();
    }
    tip.hidden = !frame;
    this.canvas.style.cursor = frame ? "pointer" : "";
    if (!frame) return;
    const box = this.sheet.getBoundingClientRect();
    const x = (pointerX ?? box.left + frame.x * box.width) + 12;
    const y = box.top + frame.row * ROW_HEIGHT;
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
