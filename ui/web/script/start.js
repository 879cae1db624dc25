// Starts the viewer in place of the still page, which comes back if that fails.
/* global Course, Editor, Viewer, button, bytesOf, connect, el */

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

/**
 * The scenario's text outlasts the page, where the browser allows that.
 * @param {string} [text]
 */
function keptText(text) {
  try {
    if (text !== undefined) localStorage.setItem("streamscope-scenario", text);
    return localStorage.getItem("streamscope-scenario");
  } catch (refused) {
    return null;
  }
}

/**
 * @param {Viewer} viewer
 * @param {Payload} payload
 */
function sidebar(viewer, payload) {
  const course = new Course(viewer, payload);
  const [template] = viewer.offers.templates || [];
  /** @type {Editor} */
  const editor = new Editor(viewer, keptText() || template.argument, () => keptText(editor.area.value));
  const pane = el("div", {}, course.element);
  const picker = el("input", { type: "file", hidden: true });
  picker.onchange = () => Array.from(picker.files || [], (file) => openFile(viewer, file));
  const show = (/** @type {HTMLElement} */ element) => {
    viewer.title = "";
    course.showList();
    pane.replaceChildren(element);
  };
  const write = () => {
    show(editor.element);
    viewer.timeline.fitsRows = true;
    editor.predict();
  };
  return el("nav", {},
    el("p", {},
      button("Lessons", () => show(course.element)),
      button("Write a scenario", write),
      button("Open a trace", () => picker.click()),
      picker),
    pane);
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
  document.body.append(el("div", { id: "live" },
    ...(payload.lessons ? [sidebar(viewer, payload)] : []),
    el("div", { id: "stage" }, viewer.error, viewer.element)));
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    if (!event.dataTransfer || event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    openFile(viewer, event.dataTransfer.files[0]);
  };
  Object.assign(window, { viewer }); // for the tests, and for a course page's own script
  await viewer.open({ bytes }, payload.opening);
}

start().catch((error) => {
  document.body.className = "";
  document.body.prepend(el("p", { className: "warning" }, `The viewer did not start. ${error}`));
});
