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
   * @param {string} format
   */
  function inflate(bytes, format) {
    const slice = 1 << 16;
    let at = 0;
    return new ReadableStream({
      pull: (to) => (at < bytes.length ? to.enqueue(bytes.subarray(at, (at += slice))) : to.close()),
    }).pipeThrough(new DecompressionStream(format));
  }

  /**
   * @param {TraceSource} trace
   * @returns {Promise<ReadableStream<Uint8Array>>} UTF-8 with no byte-order mark
   */
  async function textOf(trace) {
    if (trace instanceof Uint8Array) return inflate(trace, "deflate");
    const [first, second] = new Uint8Array(await trace.slice(0, 2).arrayBuffer());
    const bytes = /** @type {ReadableStream} */ (/** @type {unknown} */ (trace.stream()));
    return (first === 0x1f && second === 0x8b ? bytes.pipeThrough(new DecompressionStream("gzip")) : bytes)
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
  async function read(trace) {
    const pieces = (await textOf(trace)).getReader();
    engine._beginTrace(trace instanceof Uint8Array);
    for (let piece = await pieces.read(); !piece.done; piece = await pieces.read()) {
      give(piece.value);
      if (!engine._addToTrace()) return pieces.cancel();
    }
  }

  /** @param {Uint8Array} gzipped */
  async function load(gzipped) {
    const code = await WebAssembly.compile(await new Response(inflate(gzipped, "gzip")).arrayBuffer());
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
      trouble = "The file is damaged or cannot be read. Copy it again.";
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
      worker.postMessage({ request, trace, wasm });
      wasm = undefined;
    });
}
