// The strip that shows cost over time. Dragging on it sets -time.

/** As -time takes it, and exact. @param {number} nanos */
function timeText(nanos) {
  const power = [9, 6, 3].find((each) => nanos >= 10 ** each) ?? 0;
  return nanos ? `${nanos / 10 ** power}${["ns", "us", "ms", "s"][power / 3]}` : "0";
}

class TimelineView {
  bars = make("div", { className: "bars", title: "Drag to keep a stretch of time" });
  readout = make("span", "");
  end = make("span", "");
  /** @type {Timeline | undefined} */
  shown;
  /** The bar at which a drag began. @type {number | undefined} */
  anchor;

  constructor() {
    const { bars } = this;
    fill(part("timeline"), bars, make("div", "axis muted", "0", this.readout, this.end));
    bars.onpointerdown = (event) => {
      if (event.button) return;
      this.anchor = this.barAt(event);
      bars.setPointerCapture(event.pointerId);
    };
    bars.onpointermove = (event) => {
      const [first, last] = this.spanTo(event);
      this.describe(first, last);
      if (this.anchor !== undefined) this.light((bar) => first <= bar && bar <= last);
    };
    bars.onpointerup = (event) => this.anchor !== undefined && this.choose(...this.spanTo(event));
    bars.onpointercancel = bars.onpointerleave = () => this.rest();
  }

  /** @param {PointerEvent} event */
  barAt({ clientX }) {
    const { left, width } = this.bars.getBoundingClientRect();
    const count = this.bars.childElementCount;
    return Math.min(Math.max(Math.floor(((clientX - left) / width) * count), 0), count - 1);
  }

  /** The first and the last bar of a drag. @param {PointerEvent} event @returns {[number, number]} */
  spanTo(event) {
    const bar = this.barAt(event);
    return [Math.min(this.anchor ?? bar, bar), Math.max(this.anchor ?? bar, bar)];
  }

  /** @param {number} first @param {number} last */
  describe(first, last) {
    if (!this.shown) return;
    const { scale, step, bars } = this.shown;
    const sum = bars.slice(first, last + 1).reduce((all, value) => all + value, 0);
    const cost = (first === last || !isOn("mean")) && `: ${signedAmount(scale, sum)}`;
    fill(this.readout, `${timeText(first * step)} to ${timeText((last + 1) * step)}`, cost);
  }

  /** @param {(bar: number) => boolean} isKept */
  light(isKept) {
    [...this.bars.children].forEach((bar, at) => bar.classList.toggle("outside", !isKept(at)));
  }

  /** A click without a drag keeps one bar, or else undoes the stretch. @param {number} first @param {number} last */
  choose(first, last) {
    if (!this.shown) return;
    const { step, bars } = this.shown;
    const from = first ? timeText(first * step) : "";
    const to = last + 1 < bars.length ? timeText((last + 1) * step) : "";
    const undoes = (first === last && setting("time")) || !(from || to);
    this.anchor = undefined;
    go({ time: undoes ? "" : `${from}:${to}` });
  }

  rest() {
    if (!this.shown) return;
    const { step, from, to } = this.shown;
    this.anchor = undefined;
    this.light((bar) => (bar + 1) * step > from && bar * step < to);
    fill(this.readout, setting("time") ? "Click to see all of it" : "Drag to keep a stretch");
  }

  /** @param {Timeline} timeline */
  show(timeline) {
    const { scale, step, bars } = timeline;
    const tallest = Math.max(...bars.map(Math.abs));
    const columns = bars.map((value) =>
      withBar(make("i", ""), value / tallest, toneOf(scale, value)),
    );
    this.shown = timeline;
    fill(this.bars, ...columns);
    fill(this.end, timeText(step * bars.length));
    if (this.anchor === undefined) this.rest();
  }

  /** It takes its room at once, so that the view is laid out only once. */
  open() {
    part("timeline").hidden = Boolean(stored) || !about.isTimed || !currentView().hasPanel;
  }

  async load() {
    // The view says what is wrong, if anything is.
    const timeline = !part("timeline").hidden && (await askJson("timeline").catch(() => null));
    return () => timeline && this.show(timeline);
  }
}

const timelineView = new TimelineView();
