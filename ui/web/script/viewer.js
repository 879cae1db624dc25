// One trace: its figures, phases, timeline, findings and what-ifs.
/* exported Viewer */
/* global Editor, Timeline, Work, button, choice, download, el, latestOnly, paragraphs, slider, table */

class Viewer {
  /**
   * @param {Connection} connection
   * @param {Payload} payload
   */
  constructor(connection, payload) {
    this.ask = connection.ask.bind(connection);
    this.work = new Work(connection, () => this.cancel());
    this.title = payload.title;
    this.timeline = new Timeline((request) => this.askFrame(request), payload.inks);
    /** @type {Reply} */
    this.offers = {};
    /** By a slider's key or a fix, in the order in which they were made. @type {Map<string, string>} */
    this.edits = new Map();
    this.profile = "";
    /**
     * The panel whose text or settings the chart is of.
     * @type {Editor | Experiment | null}
     */
    this.owner = null;
    /**
     * Null while the chart is of a place that the user has left.
     * @type {View | null}
     */
    this.view = null;
    /** Why the chart is not of the owner's present text or settings. It outlasts other requests. */
    this.fault = "";
    this.simulate = latestOnly(async () =>
      this.view && this.send({ do: "edit", edits: [...this.edits.values()], profile: this.profile }),
    );

    this.error = el("p", { id: "error", hidden: true });
    this.error.setAttribute("role", "alert");
    this.header = el("header", {});
    this.phases = el("span", { id: "phases" });
    this.findings = el("div", { id: "findings" });
    this.knobs = el("div", { id: "knobs" });
    const search = el("input", { type: "search", placeholder: "Search names", ariaLabel: "Search names" });
    this.search = search;
    search.oninput = () => this.send({ do: "search", text: search.value });
    search.onkeydown = ({ key }) => {
      // A handler that returns false swallows the key.
      if (key === "Enter") this.send({ do: "search", text: search.value, next: true });
    };
    this.timeline.canvas.addEventListener("keydown", (event) => {
      if (!this.editor || !(event.ctrlKey || event.metaKey) || !/^[yz]$/i.test(event.key)) return;
      event.preventDefault();
      this.editor.write(event.shiftKey || /y/i.test(event.key) ? "redo" : "undo");
      this.editor.predict();
    });
    const keys = [["−", "-"], ["+", "+"], ["Fit", "f"], ["All", "0"]];
    const tools = keys.map(([text, key]) => button(text, () => this.timeline.pressKey(key)));
    tools.push(button("Picture", () => this.savePicture()));
    this.program = el("pre", { className: "code", tabIndex: 0 });
    this.cuda = el("details", { id: "cuda", className: "telling", ontoggle: () => this.showCuda() },
      el("summary", {}, "The whole program in CUDA"),
      button("Download it", () => download("program.cu", this.program.textContent || "")), this.program);
    /** A lesson's, to stand for that of the trace. */
    this.ownProgram = "";
    const hint = "Scroll to zoom, drag to pan, and Shift-drag to measure. Click a bar to see why it waited.";
    this.element = el("div", { id: "view", hidden: true },
      this.header,
      el("div", { id: "tools" }, this.phases, this.timeline.inView, ...tools, search),
      this.timeline.element,
      ...paragraphs("muted", hint),
      el("div", { id: "below" },
        el("div", {}, this.timeline.details, this.cuda, this.findings),
        el("div", { id: "what-if" }, el("h2", {}, "What if"), this.knobs)));
  }

  get editor() {
    return this.owner instanceof Editor ? this.owner : null;
  }

  /** Drops the chart and any work under way, so that neither shows beside another place's panel. */
  leave() {
    this.work.history = [];
    if (this.work.count > 0) this.work.restart(this.startRequest());
    this.owner = this.view = null;
    if (this.search.value) this.ask({ do: "search", text: "" });
    this.title = this.ownProgram = this.search.value = this.fault = "";
    this.element.classList.add("stale");
  }

  startRequest() {
    return { do: "start", letter_widths: this.timeline.painter.letterWidths() };
  }

  async start() {
    const offers = await this.ask(this.startRequest());
    if (offers.error) throw new Error(offers.error);
    this.offers = offers;
  }

  async showCuda() {
    if (this.cuda.open) this.program.textContent = this.ownProgram || (await this.ask({ do: "cuda" })).text || "";
  }

  /** With its title and its origin, which the chart itself does not draw. */
  savePicture() {
    const { canvas } = this.timeline;
    const scale = canvas.width / canvas.clientWidth;
    const picture = el("canvas", { width: canvas.width, height: canvas.height + 32 * scale });
    const pen = /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d"));
    const style = getComputedStyle(document.body);
    pen.fillStyle = style.getPropertyValue("--paper");
    pen.fillRect(0, 0, picture.width, picture.height);
    pen.drawImage(canvas, 0, 32 * scale);
    pen.fillStyle = style.color;
    pen.font = `${14 * scale}px sans-serif`;
    const heading = Array.from(this.header.querySelectorAll("h1 span"), (part) => part.textContent).join(" · ");
    pen.fillText(heading, 8 * scale, 21 * scale, picture.width - 16 * scale);
    picture.toBlob((blob) => blob && download("timeline.png", blob));
  }

  /** @param {Order} request */
  async send(request) {
    const reply = await this.work.ask(request);
    if (request.do === "predict" || request.do === "experiment") this.fault = reply.error || "";
    return this.follow(reply);
  }

  /**
   * A gesture on the bars of an editor's text gives a new text.
   * @param {object} request
   */
  async askFrame(request) {
    const { editor } = this;
    const text = editor?.area.value;
    const reply = await this.ask({ ...request, text });
    if (editor && reply.error) this.complain(reply.error);
    if (editor && reply.text !== undefined && editor.area.value === text) editor.retype(reply.text || "\n");
    return reply;
  }

  async cancel() {
    const { view, hasEdits } = await this.work.restart(this.startRequest());
    if (!hasEdits) this.forgetEdits();
    this.element.hidden = !view;
    this.complain(view ? "Cancelled. The chart is from before that." : "Cancelled.");
    if (!view) return;
    this.show(view, button("Find the causes", () => this.send({ do: "judge" })));
    this.timeline.canvas.focus({ preventScroll: true });
    this.timeline.draw();
  }

  /**
   * Shows what the reply changes.
   * @param {Reply} reply
   * @returns {Promise<Reply>}
   */
  async follow(reply) {
    this.complain(reply.error || this.fault);
    if (reply.view) this.show(reply.view);
    const drawn = this.timeline.draw();
    if (!reply.view || reply.view.is_judged) return reply;
    await drawn;
    if (this.view === reply.view) await this.send({ do: "judge" });
    return reply;
  }

  /** @param {string} message */
  complain(message) {
    this.error.textContent = message;
    this.error.hidden = !message;
  }

  /**
   * One that is refused leaves the chart, its title and its edits as they are.
   * @param {TraceSource} trace
   * @param {object} opening
   * @returns {Promise<View | undefined>} as soon as it is open
   */
  async open(trace, opening = {}) {
    const name = trace instanceof File ? trace.name : "";
    // The engine would refuse it too, but only once it has been read.
    /** @type {Reply} */
    const reply = trace.size > 400 << 20 ? { error: "It is over 400 MiB. Use the Streamscope program." }
      : await this.work.ask({ do: "open", ...opening }, trace);
    if (reply.error) this.complain(name ? `Cannot open ${name}. ${reply.error}` : reply.error);
    if (!reply.view) return undefined;
    this.search.value = this.fault = "";
    if (name) {
      this.title = name;
      this.ownProgram = "";
    }
    this.timeline.fitsRows = true;
    this.forgetEdits();
    this.follow(reply);
    return reply.view;
  }

  forgetEdits() {
    this.edits.clear();
    this.profile = "";
    const gpus = [{ text: "as it is", argument: "" }, ...(this.offers.profiles || [])];
    this.knobs.replaceChildren(
      ...(this.offers.sliders || []).map((one) => slider(one, (argument) => this.edit(one.key, argument))),
      // A panel has its own choice of GPU.
      ...(this.owner ? [] : [choice("GPU", gpus, (id) => {
        this.profile = id;
        this.simulate();
      })]),
      button("Undo all edits", () => {
        this.forgetEdits();
        this.simulate();
      }),
    );
  }

  /**
   * @param {string} key
   * @param {string} argument empty to remove the edit
   */
  edit(key, argument) {
    if (argument) this.edits.set(key, argument);
    else this.edits.delete(key);
    this.simulate();
  }

  /** @param {number} phase */
  async choosePhase(phase) {
    this.forgetEdits();
    await this.send({ do: "phase", phase });
  }

  /**
   * @param {Finding} finding
   * @param {number} index
   */
  card(finding, index) {
    const bars = button("Show the bars", () => {
      const isOn = !bars.classList.contains("on");
      this.findings.querySelectorAll("button").forEach((other) => other.classList.toggle("on", isOn && other === bars));
      this.send({ do: "light", finding: isOn ? index : undefined });
    });
    const tryFix = () => {
      // The button goes with its finding.
      this.timeline.canvas.focus();
      if (finding.is_fixed_in_text && this.editor) this.editor.removeRaces();
      else this.edit(finding.fix, finding.fix);
    };
    const fix = finding.fix ? [button("Try the fix", tryFix)] : [];
    return el("section", { className: finding.is_limit ? "limit" : "problem" },
      el("h3", {}, el("span", {}, finding.title), bars, ...fix),
      ...paragraphs("", finding.text),
      ...paragraphs("code", finding.code),
      ...paragraphs("", finding.safety, finding.cost),
      ...paragraphs("muted", ...finding.caveats));
  }

  /**
   * @param {View} view
   * @param {Node | string} unjudged stands for the findings of a large trace, which come later
   */
  show(view, unjudged = "Finding causes…") {
    this.view = view;
    this.element.hidden = false;
    this.element.classList.remove("stale");
    this.header.replaceChildren(
      el("h1", {}, el("span", { className: "telling" }, this.title || view.title),
        el("span", { id: "origin", className: view.is_predicted ? "predicted" : "" }, view.origin)),
      ...paragraphs("muted telling", view.settings),
      el("div", { id: "figures" }, ...view.figures.map(({ value, caption, tone }) =>
        el("span", {}, el("b", { className: ["", "good", "warning"][tone] }, value), ` ${caption}`))),
      ...paragraphs("warning", ...view.warnings));
    this.phases.replaceChildren(...(view.phases.length < 2 ? [] : view.phases).map((name, index) =>
      el("button", { className: index === view.phase ? "on" : "", onclick: () => this.choosePhase(index) }, name)));
    this.knobs.hidden = !view.has_work;
    this.cuda.hidden = !this.ownProgram && !view.has_code;
    this.showCuda();
    this.findings.replaceChildren(
      ...(view.edits.length > 0 ? [el("h2", {}, "Edits")] : []),
      ...view.edits.map((edit) => el("section", { className: "edit" },
        el("h3", {}, edit.title),
        ...paragraphs("", edit.outcome, edit.safety),
        ...paragraphs("code", edit.code),
        ...paragraphs("muted", edit.assumes))),
      el("h2", {}, "Findings"),
      el("p", {}, view.is_judged ? view.verdict : unjudged),
      ...view.findings.map(this.card, this),
      ...(view.path.length > 0 ? [el("h2", {}, "Critical path"), table(view.path)] : []),
      ...paragraphs("", view.floor),
      ...paragraphs("muted", ...view.notes));
  }
}
