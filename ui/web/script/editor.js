// The scenario editor. Each keystroke asks for a prediction, and an error keeps the last good chart.
/* exported Editor */
/* global choice, el, latestOnly, slider */

class Editor {
  /**
   * @param {Viewer} viewer
   * @param {string} text
   * @param {(reply: Reply) => void} onPredicted
   * @param {number} goal in nanoseconds, for a puzzle; else 0
   */
  constructor(viewer, text, onPredicted, goal = 0) {
    this.viewer = viewer;
    this.goal = goal;
    this.onPredicted = onPredicted;
    this.profile = "ideal";
    /** "KEY=VALUE" from a slider, which the engine writes into the text. */
    this.set = "";
    this.predict = latestOnly(() => this.predictOnce());
    this.area = el("textarea", { value: text, spellcheck: false, wrap: "off", oninput: this.predict });
    this.area.setAttribute("aria-label", "Scenario");
    this.params = el("div", { id: "params" });
    const { templates = [], profiles = [] } = viewer.offers;
    const choices = [
      choice("Start from", [{ text: "…", argument: "" }, ...templates], (chosen) => this.retype(chosen)),
      choice("Predict for", profiles, (id) => {
        this.profile = id;
        this.predict();
      }, this.profile),
    ];
    this.element = el("div", {}, ...(goal > 0 ? [] : choices), this.area, this.params);
  }

  /**
   * As typing would, so that Undo brings the old text back.
   * @param {string} text
   */
  retype(text) {
    if (!text) return;
    this.area.focus();
    this.area.select();
    document.execCommand("insertText", false, text);
  }

  async removeRaces() {
    const text = this.area.value;
    const reply = await this.viewer.send({ do: "remove-races", text });
    if (reply.text && this.area.value === text) this.retype(reply.text);
  }

  async predictOnce() {
    const { set, profile, goal, viewer } = this;
    const text = this.area.value;
    this.set = "";
    viewer.forgetEdits();
    viewer.fixText = () => this.removeRaces();
    const reply = await viewer.send({ do: "predict", text, set, profile, goal });
    if (reply.text !== undefined && this.area.value === text) this.area.value = reply.text;
    // A slider that is being dragged must stay.
    if (reply.params && !set)
      this.params.replaceChildren(...reply.params.map((param) => slider(param, (argument) => {
        this.set = argument;
        this.predict();
      })));
    this.onPredicted(reply);
  }
}
