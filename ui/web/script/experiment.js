// A built-in workload's settings, the GPU that it is predicted for, and sweeps.
/* exported Experiment */
/* global choice, el, latestOnly, linkButton, paragraphs, slider, table */

class Experiment {
  /**
   * @param {Viewer} viewer
   * @param {Record<string, string>} place its `workload`, its `gpu` and any settings
   * @param {(place: Record<string, string>) => void} onMoved
   */
  constructor(viewer, { workload, gpu = "h100", ...settings }, onMoved) {
    viewer.owner = this;
    this.viewer = viewer;
    /** The key of the parameter to sweep; empty for none. */
    this.vary = "";
    /** It changed while the chart was not its own. */
    this.isBehind = false;
    this.request = { workload, profile: gpu, settings };
    this.onMoved = onMoved;
    this.predict = latestOnly(() => this.predictOnce());
    this.form = el("div", { id: "settings" });
    this.device = el("div", { id: "device" });
    this.swept = el("div", { id: "sweep" });
    this.swept.setAttribute("aria-live", "polite");
    const { workloads = [], profiles = [] } = viewer.offers;
    this.element = el("div", {},
      choice("Workload", workloads, (id) => {
        Object.assign(this.request, { workload: id, settings: {} });
        this.vary = "";
        this.form.replaceChildren();
        this.predict();
      }, workload),
      choice("Predict for", profiles, (id) => {
        this.request.profile = id;
        this.predict();
      }, gpu),
      this.form, this.swept, linkButton(() => this.place()), el("h2", {}, "Device"), this.device);
    this.predict();
  }

  place() {
    const { workload, profile, settings } = this.request;
    return { workload, gpu: profile, ...settings };
  }

  async predictOnce() {
    const { viewer, request: { workload } } = this;
    this.isBehind = viewer.owner !== this;
    if (this.isBehind) return;
    viewer.forgetEdits();
    viewer.timeline.fitsRows = true;
    const { params = [], device, text = "", error } = await viewer.send({ do: "experiment", ...this.request });
    this.swept.replaceChildren();
    if (viewer.owner !== this) return;
    if (error) viewer.element.hidden = true;
    if (!device) return;
    this.onMoved(this.place());
    this.device.replaceChildren(table(device));
    if (!error) await this.sweep();
    // A control that is in use must stay.
    if (this.form.hasChildNodes() || workload !== this.request.workload) return;
    const control = (/** @type {Slider} */ param) => {
      const take = (/** @type {string} */ value) => {
        this.request.settings[param.key] = value;
        this.predict();
      };
      const { label, stops, at } = param;
      return param.is_choice ? choice(label, stops, take, stops[at].argument) : slider(param, take);
    };
    const sweeps = params.map(({ label, key }) => ({ text: label, argument: key }));
    this.form.append(...paragraphs("muted", text), ...params.map(control),
      choice("Sweep", [{ text: "nothing", argument: "" }, ...sweeps], (key) => {
        this.vary = key;
        this.predict();
      }));
  }

  async sweep() {
    const { vary } = this;
    const { sweep } = vary ? await this.viewer.send({ do: "sweep", ...this.request, vary }) : { sweep: null };
    if (!sweep) return;
    const max = Math.max(...sweep.points.map(({ time }) => time));
    this.swept.replaceChildren(el("h2", {}, "Predicted GPU time"),
      ...sweep.points.map(({ label, time, text }) => el("label", { className: "knob" },
        el("span", {}, label), el("meter", { max, value: time }), el("span", {}, text))),
      ...paragraphs("", ...sweep.advice));
  }
}
