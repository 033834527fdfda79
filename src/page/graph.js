// The call graph: Graphviz's SVG, which can be dragged and zoomed.

class GraphView {
  element = make("div", {
    className: "graph",
    tabIndex: 0,
    ariaLabel: "Call graph. The arrow keys move it, and + and - zoom.",
  });
  /** @type {SVGSVGElement | undefined} */
  svg;
  source = "";
  dragged = 0;

  constructor() {
    const { element } = this;
    element.onpointerdown = () => (this.dragged = 0);
    element.onpointermove = ({ buttons, movementX, movementY }) => {
      if (buttons !== 1) return;
      this.dragged += Math.abs(movementX) + Math.abs(movementY);
      this.pan(movementX, movementY);
    };
    element.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 400), event.clientX, event.clientY);
    };
    element.onclick = ({ target }) => {
      const node = target instanceof Element ? target.closest("[data-name]") : null;
      if (this.dragged < 5) go({ fn: node?.getAttribute("data-name") ?? null });
    };
    element.onkeydown = (event) => this.press(event.key);
  }

  /** @param {string} key */
  press(key) {
    const STEP = 60;
    const { x, y, width, height } = this.element.getBoundingClientRect();
    const towards = (/** @type {string} */ back, /** @type {string} */ forth) =>
      key === back ? STEP : key === forth ? -STEP : 0;
    this.pan(towards("ArrowLeft", "ArrowRight"), towards("ArrowUp", "ArrowDown"));
    if ("+=-".includes(key)) this.zoom(key === "-" ? 1.25 : 0.8, x + width / 2, y + height / 2);
  }

  /** @param {number} x @param {number} y in pixels */
  pan(x, y) {
    const toScreen = this.svg?.getScreenCTM();
    if (!this.svg || !toScreen) return;
    this.svg.viewBox.baseVal.x -= x / toScreen.a;
    this.svg.viewBox.baseVal.y -= y / toScreen.d;
  }

  /** Keeps the point at `x`, `y` in its place. @param {number} factor @param {number} x @param {number} y */
  zoom(factor, x, y) {
    if (!this.svg) return;
    const box = this.svg.viewBox.baseVal;
    const fixed = new DOMPoint(x, y).matrixTransform(this.svg.getScreenCTM()?.inverse());
    box.x = fixed.x + (box.x - fixed.x) * factor;
    box.y = fixed.y + (box.y - fixed.y) * factor;
    box.width *= factor;
    box.height *= factor;
  }

  /** @param {string} source */
  adopt(source) {
    this.source = source;
    const svg = new DOMParser().parseFromString(source, "image/svg+xml").querySelector("svg");
    if (!svg) throw new Error("Graphviz drew nothing");
    // The white background goes, and so does any link, which would come from the profile.
    for (const extra of svg.querySelectorAll(".graph > polygon, title")) extra.remove();
    for (const anchor of svg.querySelectorAll("a")) {
      const tooltip = anchor.getAttribute("xlink:title") ?? "";
      anchor.removeAttribute("xlink:href");
      const name = /^(.*) \([^()]*\)$/s.exec(tooltip)?.[1];
      if (name) anchor.closest(".node")?.setAttribute("data-name", name);
    }
    this.svg = svg;
    fill(this.element, svg);
  }

  /** A graph starts out fitted to the window, which can be tiny or huge. */
  makeReadable() {
    const [SMALLEST, LARGEST] = [0.6, 1.5];
    const fitted = this.svg?.getScreenCTM()?.a ?? 1;
    const { x, y, width } = this.element.getBoundingClientRect();
    this.zoom(fitted / Math.min(Math.max(fitted, SMALLEST), LARGEST), x + width / 2, y);
  }

  async load() {
    const [{ scale }, source] = await Promise.all([askJson("scale"), ask("graph")]);
    return () => {
      const isNew = source !== this.source;
      if (isNew) this.adopt(source);
      const matches = searchTest();
      for (const node of this.element.querySelectorAll("[data-name]")) {
        const name = String(node.getAttribute("data-name"));
        node.classList.toggle("faded", !matches(name));
        node.classList.toggle("chosen", name === setting("fn"));
      }
      showContent(scale, this.element);
      if (isNew) this.makeReadable();
    };
  }
}

const graphView = new GraphView();
