// Starts the viewer in place of the still page, which comes back if that fails.
/* exported openFile */
/* global Site, Viewer, bytesOf, connect, el, kept */

/**
 * The file is read here, since WebKit does not let the worker of a local page read it.
 * @param {Viewer} viewer
 * @param {File} file
 */
async function openFile(viewer, file) {
  const mostBytes = 400e6;
  try {
    if (file.size > mostBytes) throw new Error("It is over 400 MB. Use the Streamscope program.");
    await viewer.open({ bytes: new Uint8Array(await file.arrayBuffer()), name: file.name });
  } catch (error) {
    viewer.complain(`Cannot open ${file.name}. ${/** @type {Error} */ (error).message}`);
  }
}

/** @param {string} id */
function dataOf(id) {
  return JSON.parse(/** @type {HTMLElement} */ (document.getElementById(id)).textContent || "");
}

async function start() {
  /** @type {Payload} */
  const payload = dataOf("payload");
  const viewer = new Viewer(connect(payload), payload);
  // The traces follow this script in the file.
  const read = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve)).then(() => {
    payload.traces = dataOf("traces");
    return bytesOf(payload.traces[0]);
  });
  const [bytes] = await Promise.all([read, viewer.start()]);
  const site = payload.lessons ? new Site(viewer, payload) : null;
  document.body.append(el("div", { id: "live" },
    ...(site ? [site.element] : []),
    el("div", { id: "stage" }, viewer.error, viewer.element)));
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    if (!event.dataTransfer || event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    if (site) site.open(event.dataTransfer.files[0]);
    else openFile(viewer, event.dataTransfer.files[0]);
  };
  Object.assign(window, { viewer }); // for the tests, and for a course page's own script
  await viewer.open({ bytes }, payload.opening);
  if (!site) return;
  if (!location.hash && kept("place", "")) history.replaceState(null, "", kept("place", ""));
  await site.route();
}

start().catch((error) => {
  document.body.className = "";
  document.body.prepend(el("p", { className: "warning" }, `The viewer did not start. ${error}`));
});
