// The C++ engine, in a worker so that the page never blocks.
/* exported blobOf, Connection */

/** @param {string} base64 */
function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

/** @param {string} base64 */
function blobOf(base64) {
  return new Blob([bytesOf(base64)]);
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

  /**
   * @param {Uint8Array} bytes
   * @param {boolean} isUsers
   */
  async function read(bytes, isUsers) {
    const pieces = (isUsers ? textOf(bytes) : streamOf(bytes, "deflate")).getReader();
    engine._beginTrace(!isUsers);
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
   * @param {{request: object, bytes?: Uint8Array, isUsers: boolean, wasm?: Uint8Array, failure?: string}} message
   * @returns {Promise<Reply>}
   */
  async function answer({ request, bytes, isUsers, wasm, failure }) {
    if (failure) return { error: failure };
    let trouble = "This browser cannot run the viewer.";
    try {
      if (wasm) await load(wasm);
      trouble = "The file is damaged. Copy it again.";
      // The site's engine reads a user's file itself, whatever its format.
      const files = bytes && isUsers ? engine.FS : undefined;
      if (bytes && files) files.writeFile("/file", bytes, { canOwn: true });
      else if (bytes) await read(bytes, isUsers);
      trouble = "The viewer stopped, perhaps for lack of memory. Reload the page.";
      give(new TextEncoder().encode(JSON.stringify(files ? { ...request, path: "/file" } : request)));
      const reply = JSON.parse(engine.UTF8ToString(engine._answer() >>> 0));
      files?.unlink("/file");
      return reply;
    } catch (error) {
      return { error: `${trouble} ${error}` };
    }
  }

  let last = Promise.resolve();
  self.onmessage = ({ data }) => {
    last = last.then(async () => self.postMessage(await answer(data)));
  };
}

/** Requests are answered in turn. */
class Connection {
  /** @param {Payload} payload */
  constructor(payload) {
    this.payload = payload;
    this.script = URL.createObjectURL(new Blob([payload.glue, `\n(${serve})();`], { type: "text/javascript" }));
    /** @type {((reply: Reply) => void)[]} */
    this.waiting = [];
    this.sending = Promise.resolve();
    this.worker = this.startWorker();
  }

  startWorker() {
    const worker = new Worker(this.script);
    worker.onmessage = ({ data }) => this.waiting.shift()?.(data);
    /** It goes with the first request. @type {Uint8Array | undefined} */
    this.wasm = bytesOf(this.payload.engine);
    return worker;
  }

  /** A worker can be stopped only by ending it, so the engine forgets all. Requests under way get empty replies. */
  restart() {
    this.worker.onmessage = null;
    this.worker.terminate();
    this.waiting.splice(0).forEach((resolve) => resolve({}));
    this.sending = Promise.resolve();
    this.worker = this.startWorker();
  }

  /**
   * A file is read here, since WebKit does not let the worker of a local page read it.
   * @param {object} request
   * @param {TraceSource} [trace]
   * @returns {Promise<Reply>}
   */
  ask(request, trace) {
    const { worker, wasm } = this;
    this.wasm = undefined;
    this.sending = this.sending.then(async () => {
      const bytes = trace && new Uint8Array(await trace.arrayBuffer());
      worker.postMessage({ request, bytes, isUsers: trace instanceof File, wasm }, bytes ? [bytes.buffer] : []);
    }).catch((error) => worker.postMessage({ failure: error.message }));
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}
