// The call graph: Graphviz's SVG, which can be dragged and zoomed.

/** Pixels to one of Graphviz's points. Its smallest text has eight of those. */
const READABLE_ZOOM = 1.3;

/** Graphviz is given pprof's green for what shrank, and the page's legend says blue. @param {string} color */
function greenToBlue(color) {
  const [, red, green, blue] = /^#(..)(..)(..)$/.exec(color) ?? [];
  return green > red ? `#${blue}${red}${green}` : color;
}

class GraphView {
  sheet = make("div", {
    className: "graph",
    tabIndex: 0,
    ariaLabel: "Call graph. The arrow keys move it, + and - zoom, and = fits it to the window.",
  });
  note = make("div", "match-note");
  element = make("div", "fill", make("div", "heading", this.buttons(), this.note), this.sheet);
  /** All that Graphviz drew, and its size in points. @type {{group: Element, width: number, height: number} | undefined} */
  drawing;
  /** Where that is on the sheet, in pixels. */
  place = { x: 0, y: 0, zoom: 1 };
  source = "";
  /** The options that it was drawn for. Under a watch it changes while they do not. */
  drawnFor = "";
  dragged = 0;
  /** @type {Found | null} */
  found = null;
  /** The boxes that the search matches, and the one that Enter has come to. @type {Element[]} */
  matches = [];
  matchAt = -1;

  constructor() {
    const { sheet } = this;
    sheet.onpointerdown = () => (this.dragged = 0);
    sheet.onpointermove = ({ buttons, movementX, movementY }) => {
      if (buttons !== 1) return;
      this.dragged += Math.abs(movementX) + Math.abs(movementY);
      this.pan(movementX, movementY);
    };
    sheet.onwheel = (event) => {
      event.preventDefault();
      const { left, top } = sheet.getBoundingClientRect();
      this.zoom(Math.exp(-event.deltaY / 400), event.clientX - left, event.clientY - top);
    };
    sheet.onclick = ({ target }) => {
      const node = target instanceof Element ? target.closest("[data-name]") : null;
      if (this.dragged < 5) go({ fn: node?.getAttribute("data-name") ?? null });
    };
    sheet.onkeydown = (event) => this.press(event.key);
  }

  buttons() {
    return make(
      "div",
      "actions",
      button("Fit", () => this.fit()),
      button("Reset", () => this.reset()),
      Object.assign(
        button("−", () => this.press("-")),
        { ariaLabel: "Zoom out" },
      ),
      Object.assign(
        button("+", () => this.press("+")),
        { ariaLabel: "Zoom in" },
      ),
    );
  }

  /** @param {string} key */
  press(key) {
    const STEP = 60;
    const { clientWidth, clientHeight } = this.sheet;
    const towards = (/** @type {string} */ back, /** @type {string} */ forth) =>
      key === back ? STEP : key === forth ? -STEP : 0;
    this.pan(towards("ArrowLeft", "ArrowRight"), towards("ArrowUp", "ArrowDown"));
    if ("+-".includes(key)) this.zoom(key === "-" ? 0.8 : 1.25, clientWidth / 2, clientHeight / 2);
    if (key === "=") this.fit();
  }

  /** @param {number} x @param {number} y @param {number} zoom */
  moveTo(x, y, zoom) {
    this.place = { x, y, zoom };
    this.drawing?.group.setAttribute("transform", `translate(${x} ${y}) scale(${zoom})`);
  }

  /** @param {number} right @param {number} down in pixels */
  pan(right, down) {
    const { x, y, zoom } = this.place;
    this.moveTo(x + right, y + down, zoom);
  }

  /** Keeps one point of the sheet in its place. @param {number} factor @param {number} left @param {number} top */
  zoom(factor, left, top) {
    const { x, y, zoom } = this.place;
    this.moveTo(left + (x - left) * factor, top + (y - top) * factor, zoom * factor);
  }

  fit() {
    if (!this.drawing) return;
    const { width, height } = this.drawing;
    const { clientWidth, clientHeight } = this.sheet;
    const zoom = Math.min(clientWidth / width, clientHeight / height, READABLE_ZOOM);
    this.moveTo((clientWidth - width * zoom) / 2, (clientHeight - height * zoom) / 2, zoom);
  }

  /** Makes the text readable, and brings a box to the middle unless it is in sight. @param {Element | null | undefined} box */
  reveal(box) {
    if (!box) return;
    this.zoom(Math.max(READABLE_ZOOM / this.place.zoom, 1), 0, 0);
    const [inner, outer] = [box, this.sheet].map((each) => each.getBoundingClientRect());
    const isInside = (/** @type {"left" | "top"} */ from, /** @type {"right" | "bottom"} */ to) =>
      inner[from] >= outer[from] && inner[to] <= outer[to];
    if (isInside("left", "right") && isInside("top", "bottom")) return;
    this.pan(
      (outer.left + outer.right - inner.left - inner.right) / 2,
      (outer.top + outer.bottom - inner.top - inner.bottom) / 2,
    );
  }

  /** The first box is the one that cprof ranks as the most telling. */
  reset() {
    this.fit();
    this.reveal(this.sheet.querySelector(".chosen") ?? this.sheet.querySelector("#node1"));
  }

  /** @param {1 | -1} direction */
  step(direction) {
    if (!this.matches.length) return;
    this.matchAt = nextPlace(this.matchAt, direction, this.matches.length);
    this.showMatch(this.matches[this.matchAt]);
  }

  /** @param {Element | undefined} box */
  showMatch(box) {
    for (const each of this.matches) each.classList.toggle("current", each === box);
    fill(this.note, ...matchNote(this.found, this.matches.length, this.matchAt));
    this.reveal(box);
  }

  /** @param {string} source */
  adopt(source) {
    const svg = new DOMParser().parseFromString(source, "image/svg+xml").querySelector("svg");
    if (!svg) throw new Error("Graphviz drew nothing");
    this.source = source;
    // The white background goes, and so does any link, which would come from the profile.
    for (const extra of svg.querySelectorAll(".graph > polygon, title")) extra.remove();
    for (const anchor of svg.querySelectorAll("a")) {
      const tooltip = anchor.getAttribute("xlink:title") ?? "";
      anchor.removeAttribute("xlink:href");
      const name = /^(.*) \([^()]*\)$/s.exec(tooltip)?.[1];
      if (name) anchor.closest(".node")?.setAttribute("data-name", name);
    }
    for (const paint of ["fill", "stroke"])
      for (const shape of svg.querySelectorAll(`[${paint}]`))
        shape.setAttribute(paint, greenToBlue(String(shape.getAttribute(paint))));
    const { width, height } = svg.viewBox.baseVal;
    const group = document.createElementNS(svg.namespaceURI, "g");
    group.append(...svg.childNodes);
    svg.append(group);
    svg.removeAttribute("viewBox");
    this.drawing = { group, width, height };
    fill(this.sheet, svg);
  }

  /** @param {Scale} scale @param {string} source @param {Found | null} found */
  show(scale, source, found) {
    const isNew = source !== this.source;
    if (isNew) this.adopt(source);
    const searched = isNew || found !== this.found;
    for (const box of this.sheet.querySelectorAll("[data-name]")) {
      const name = String(box.getAttribute("data-name"));
      box.classList.toggle("match", found !== null && isFound(found, name));
      box.classList.toggle("faded", !isFound(found, name));
      box.classList.toggle("chosen", name === setting("fn"));
    }
    showContent(scale, this.element);
    const isReshaped = isNew && (!live || this.drawnFor !== `?${optionQuery()}`);
    this.drawnFor = `?${optionQuery()}`;
    this.pan(0, 0);
    if (isReshaped) this.reset();
    else this.reveal(this.sheet.querySelector(".chosen"));
    if (!searched) return;
    const rank = (/** @type {Element} */ box) => Number(box.id.replace("node", ""));
    const matches = [...this.sheet.querySelectorAll(".match")].sort((a, b) => rank(a) - rank(b));
    Object.assign(this, { found, matches, matchAt: -1 });
    this.showMatch(matches[0]);
  }

  async load() {
    const [{ scale }, source, found] = await Promise.all([
      askJson("scale"),
      ask("graph", {}, String),
      currentSearch(),
    ]);
    return () => this.show(scale, source, found);
  }
}

const graphView = new GraphView();
