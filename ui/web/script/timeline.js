// The canvas: it passes the pointer and the keys to the engine, and paints what comes back.
/* exported Timeline */
/* global Painter, el, latestOnly, paragraphs, table */

class Timeline {
  /**
   * @param {(request: object) => Promise<Reply>} ask
   * @param {string[]} inks
   */
  constructor(ask, inks) {
    this.ask = ask;
    this.canvas = el("canvas", { tabIndex: 0 });
    this.canvas.setAttribute("aria-label", "Timeline. Arrow keys step through the bars.");
    this.painter = new Painter(this.canvas, inks);
    this.tooltip = el("div", { id: "tooltip", hidden: true });
    this.details = el("section", { id: "details", hidden: true });
    this.details.setAttribute("aria-live", "polite");
    this.inView = el("span", { id: "in-view" });
    this.element = el("div", { id: "timeline" }, this.canvas, this.tooltip);
    /** @type {object[]} */
    this.events = [];
    this.fitsRows = true;
    this.draw = latestOnly(() => this.drawOnce());
    this.listen();
    new ResizeObserver(this.draw).observe(this.element);
  }

  listen() {
    const { canvas } = this;
    /** @type {(type: string) => (event: MouseEvent) => void} */
    const pass = (type) => (event) => {
      const { deltaX, deltaY, deltaMode } = /** @type {WheelEvent} */ (event);
      const pixels = deltaMode ? 33 : 1;
      const turn = type === "wheel" ? { dx: deltaX * pixels, dy: deltaY * pixels } : {};
      const { offsetX: x, offsetY: y, shiftKey: shift, ctrlKey: control, buttons } = event;
      this.events.push({ type, x, y, shift, control, buttons, ...turn });
      if (type === "wheel") event.preventDefault();
      this.draw();
    };
    canvas.onpointerdown = (event) => {
      if (event.button > 1) return;
      canvas.setPointerCapture(event.pointerId);
      pass("press")(event);
    };
    canvas.onpointermove = pass("move");
    canvas.onpointerup = pass("release");
    canvas.onpointercancel = pass("cancel");
    canvas.onpointerleave = pass("leave");
    canvas.ondblclick = pass("double");
    canvas.addEventListener("wheel", pass("wheel"), { passive: false });
    canvas.onkeydown = (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key.startsWith("Arrow")) event.preventDefault();
      this.pressKey(event.key);
    };
  }

  /** @param {string} key */
  pressKey(key) {
    this.events.push({ type: "key", key });
    this.draw();
  }

  async drawOnce() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (width === 0) return;
    const { frame } = await this.ask({ do: "frame", width, height, events: this.events.splice(0) });
    if (!frame) return;
    this.painter.paint(frame.scene, width, height);
    // Only a new trace changes the height, since a slider must not move under the pointer.
    if (this.fitsRows)
      this.element.style.height = `${Math.min(frame.wanted_height + 60, Math.max(320, 0.62 * innerHeight))}px`;
    this.fitsRows = false;
    this.canvas.style.cursor = frame.cursor;
    this.inView.textContent = `${frame.in_view} in view`;
    const { tooltip, details } = frame;
    this.tooltip.hidden = !tooltip;
    if (tooltip) {
      this.tooltip.replaceChildren(el("b", {}, tooltip.title), ...paragraphs("", ...tooltip.lines));
      const x = Math.max(0, Math.min(tooltip.x + 14, width - this.tooltip.offsetWidth));
      this.tooltip.style.transform = `translate(${x}px, ${tooltip.y + 18}px)`;
    }
    // Text that the user is selecting must outlast a move of the pointer.
    if (this.details.dataset.of === JSON.stringify(details)) return;
    this.details.dataset.of = JSON.stringify(details);
    this.details.hidden = !details;
    if (details)
      this.details.replaceChildren(
        el("h2", {}, details.title),
        ...paragraphs("", details.explanation),
        table(details.facts),
      );
  }
}
