// Starts the viewer in place of the still page, which comes back if that fails.
/* global Connection, Site, Viewer, blobOf, el, kept */

/** @param {string} id */
function dataOf(id) {
  return JSON.parse(/** @type {HTMLElement} */ (document.getElementById(id)).textContent || "");
}

async function start() {
  /** @type {Payload} */
  const payload = dataOf("payload");
  const viewer = new Viewer(new Connection(payload), payload);
  // The traces follow this script in the file.
  const read = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve)).then(() => {
    payload.traces = dataOf("traces");
    return blobOf(payload.traces[0]);
  });
  const [trace] = await Promise.all([read, viewer.start()]);
  const site = payload.lessons ? new Site(viewer, payload) : null;
  document.body.append(el("div", { id: "live" },
    ...(site ? [site.element] : []),
    el("main", { id: "stage" }, viewer.work.element, viewer.error, viewer.element)));
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    if (!event.dataTransfer || event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    (site || viewer).open(event.dataTransfer.files[0]);
  };
  Object.assign(window, { viewer }); // for the tests, and for a course page's own script
  await viewer.open(trace, payload.opening);
  if (!site) return;
  if (!location.hash && kept("place", "")) history.replaceState(null, "", kept("place", ""));
  await site.route();
}

start().catch((error) => {
  document.body.className = "";
  document.body.prepend(el("p", { className: "warning" }, `The viewer did not start. ${error}`));
});
