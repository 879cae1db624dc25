// The C++ engine, in a worker so that the page never blocks.
/* exported bytesOf, connect */

/** @param {string} base64 */
function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

/** All that the worker does. It is sent there as text, so it may use nothing else of the script. */
function serve() {
  /** @type {Engine} */
  let engine;

  /**
   * In slices, since a browser unpacks all of one before it hands any on.
   * @param {Uint8Array} bytes
   * @param {string} format of its compression; empty for none
   * @returns {ReadableStream<Uint8Array>}
   */
  function streamOf(bytes, format) {
    const slice = 1 << 16;
    let at = 0;
    const slices = new ReadableStream({
      pull: (to) => (at < bytes.length ? to.enqueue(bytes.subarray(at, (at += slice))) : to.close()),
    });
    return format ? slices.pipeThrough(new DecompressionStream(format)) : slices;
  }

  /**
   * As UTF-8 with no byte-order mark.
   * @param {Uint8Array} file
   */
  function textOf(file) {
    return streamOf(file, file[0] === 0x1f && file[1] === 0x8b ? "gzip" : "")
      .pipeThrough(new TextDecoderStream())
      .pipeThrough(new TextEncoderStream());
  }

  /** @param {Uint8Array} bytes */
  function give(bytes) {
    // Making room may replace the heap, so it comes first.
    const address = engine._roomFor(bytes.length) >>> 0;
    engine.HEAPU8.set(bytes, address);
  }

  /** @param {TraceSource} trace */
  async function read({ bytes, name }) {
    const pieces = (name ? textOf(bytes) : streamOf(bytes, "deflate")).getReader();
    engine._beginTrace(!name);
    for (let piece = await pieces.read(); !piece.done; piece = await pieces.read()) {
      give(piece.value);
      if (!engine._addToTrace()) return pieces.cancel();
    }
  }

  /** @param {Uint8Array} gzipped */
  async function load(gzipped) {
    const code = await WebAssembly.compile(await new Response(streamOf(gzipped, "gzip")).arrayBuffer());
    engine = await startEngine({
      /** @type {(imports: WebAssembly.Imports, done: Function) => void} */
      instantiateWasm: (imports, done) => done(new WebAssembly.Instance(code, imports), code),
    });
  }

  /**
   * @param {{request: object, trace?: TraceSource, wasm?: Uint8Array}} message
   * @returns {Promise<Reply>}
   */
  async function answer({ request, trace, wasm }) {
    let trouble = "This browser cannot run the viewer.";
    try {
      if (wasm) await load(wasm);
      trouble = "The file is damaged. Copy it again.";
      if (trace) await read(trace);
      trouble = "The viewer stopped, perhaps for lack of memory. Reload the page.";
      give(new TextEncoder().encode(JSON.stringify(request)));
      return JSON.parse(engine.UTF8ToString(engine._answer() >>> 0));
    } catch (error) {
      return { error: `${trouble} ${error}` };
    }
  }

  let last = Promise.resolve();
  self.onmessage = ({ data }) => {
    last = last.then(async () => self.postMessage(await answer(data)));
  };
}

/**
 * Requests are answered in turn.
 * @param {Payload} payload
 * @returns {Ask}
 */
function connect(payload) {
  const source = new Blob([payload.glue, `\n(${serve})();`], { type: "text/javascript" });
  const worker = new Worker(URL.createObjectURL(source));
  /** @type {((reply: Reply) => void)[]} */
  const waiting = [];
  worker.onmessage = ({ data }) => waiting.splice(0, 1).forEach((resolve) => resolve(data));
  // It goes with the first request.
  /** @type {Uint8Array | undefined} */
  let wasm = bytesOf(payload.engine);
  return (request, trace) =>
    new Promise((resolve) => {
      waiting.push(resolve);
      worker.postMessage({ request, trace, wasm }, trace ? [trace.bytes.buffer] : []);
      wasm = undefined;
    });
}
