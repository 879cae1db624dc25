// Shows that the engine is busy, and lets the user cancel.
/* exported Work */
/* global button, el */

/**
 * The requests that make the chart. Each replaces those of its rank and above.
 * @type {Record<string, number>}
 */
const ranks = { open: 0, predict: 1, experiment: 1, phase: 2, edit: 3 };

class Work {
  /**
   * @param {Connection} connection
   * @param {() => void} onCancel
   */
  constructor(connection, onCancel) {
    this.connection = connection;
    /**
     * What would bring a new engine to the chart in view.
     * @type {{request: Order, trace?: TraceSource}[]}
     */
    this.history = [];
    this.count = 0;
    this.timer = 0;
    this.label = el("span", {});
    this.label.setAttribute("role", "status");
    this.element = el("div", { id: "busy", hidden: true },
      el("progress", { ariaLabel: "Progress" }), this.label, button("Cancel", onCancel));
  }

  /**
   * @param {Order} request
   * @param {TraceSource} [trace]
   */
  async ask(request, trace) {
    const blink = 400; // milliseconds; shorter work shows nothing
    const replace = () => (this.history = this.history.filter((old) => ranks[old.request.do] < ranks[request.do]));
    // The controls already show this edit, so the one before cannot come back.
    if (request.do === "edit") replace();
    this.label.textContent = trace instanceof File ? `Opening ${trace.name}`
      : request.do === "judge" ? "Finding causes" : trace ? "Opening" : "Predicting";
    if (this.count++ === 0) this.timer = setTimeout(() => (this.element.hidden = false), blink);
    const reply = await this.connection.ask(request, trace);
    if (--this.count === 0) {
      clearTimeout(this.timer);
      this.element.hidden = true;
    }
    if (reply.view && request.do in ranks) replace().push({ request, trace });
    return reply;
  }

  /**
   * Gives a new engine the chart that was in view. Cancelling this too leaves it with none.
   * @param {Order} start
   */
  async restart(start) {
    const again = [{ request: start }, ...this.history.splice(0)];
    this.connection.restart();
    const replies = await Promise.all(again.map(({ request, trace }) => this.ask(request, trace)));
    return { view: replies.pop()?.view, hasEdits: again.some(({ request }) => request.do === "edit") };
  }
}
