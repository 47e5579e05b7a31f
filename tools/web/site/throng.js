// Loads the viewer, and supplies what miniquad's gl.js lacks. `canvas`, `gl`, `importObject` and the
// names with underscores are that script's globals.
"use strict";

const message = document.querySelector("#message");
let hasFailed = false;

// The first failure is the cause: a panic is followed by a trap.
function fail(cause) {
  if (hasFailed) return;
  hasFailed = true;
  message.textContent = `error: ${cause}`;
  message.hidden = false;
}

// WebAssembly passes addresses past 2 GiB as negative numbers.
const bytes = (address, length) => new Uint8Array(wasm_memory.buffer, address >>> 0, length);
const text = (address, length) => new TextDecoder().decode(bytes(address, length));

// The other side is tools/viewer/src/browser/page.rs.
const supplied = {
  throng_query(address, capacity) {
    const json = new TextEncoder().encode(JSON.stringify([...new URLSearchParams(location.search)]));
    if (json.length <= capacity) bytes(address, capacity).set(json);
    return json.length;
  },
  throng_fail: (address, length) => fail(text(address, length)),
  throng_show_json: (address, length) => (canvas.dataset.json = text(address, length)),
  throng_density: () => devicePixelRatio,
  glDepthMask: (isOn) => gl.depthMask(isOn !== 0),
  // gl.js gives the time of day, which is too coarse for a processor and can go back.
  now: () => performance.now() / 1000,
};

// Dependencies import functions that the viewer never calls, some from modules other than `env`.
function importsOf(module) {
  const [known, imports] = [{ env: { ...importObject.env, ...supplied } }, {}];
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    const missing = () => {
      throw new Error(`the page does not supply ${from}.${name}`);
    };
    (imports[from] ??= {})[name] = known[from]?.[name] ?? missing;
  }
  return imports;
}

// After a panic its state is broken, so nothing calls it again.
function guarded(exports) {
  const guard = (call) => (...values) => (hasFailed ? undefined : call(...values));
  const functions = Object.entries(exports).filter(([, it]) => typeof it === "function");
  return Object.fromEntries(functions.map(([name, call]) => [name, guard(call)]));
}

// A move to a screen of another density sends no resize event.
function followDensity() {
  const changed = () => {
    window.onresize?.();
    followDensity();
  };
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, { once: true });
}

// gl.js already keeps the wheel, Space, Tab, the arrows and F1 to F10 from the browser.
function claimInput() {
  const usual = into_sapp_keycode;
  into_sapp_keycode = (code) => (code === "Slash" ? 47 : usual(code));
  const claim = (type, test) =>
    canvas.addEventListener(type, (event) => test(event) && event.preventDefault());
  claim("contextmenu", () => true);
  // The middle button would scroll, Alt would open the menu, and Ctrl with a digit would change tabs.
  claim("mousedown", (event) => event.button === 1);
  claim("keyup", (event) => event.key === "Alt");
  claim("keydown", (event) => event.ctrlKey && /^Digit[1-9]$/.test(event.code));
  // A drag may end outside the page.
  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
}

// The viewer wants what a key types just before its press. gl.js gives that later, not at all with Ctrl,
// and for some keys as on a US keyboard. Its own listener is added after this one.
function reportTyping() {
  const report = wasm_exports.key_press;
  wasm_exports.key_press = () => {};
  canvas.addEventListener("keydown", ({ key }) => [...key].length === 1 && report(key.codePointAt(0)));
}

async function start() {
  // gl.js gets this same context. Shadows need its alpha, which each picture leaves opaque.
  if (!canvas.getContext("webgl2", { alpha: true, powerPreference: "high-performance" })) {
    return fail("there is no WebGL 2 in this browser, or it is turned off");
  }
  canvas.addEventListener("webglcontextlost", () => fail("WebGL has been lost; reload the page"));
  const response = await fetch("throng.wasm");
  if (!response.ok) return fail(`cannot fetch throng.wasm: status ${response.status}`);
  // Streaming would fail on a server that does not know the media type.
  const module = await WebAssembly.compile(await response.arrayBuffer());
  const { exports } = await WebAssembly.instantiate(module, importsOf(module));
  [wasm_memory, wasm_exports] = [exports.memory, guarded(exports)];
  claimInput();
  reportTyping();
  followDensity();
  message.hidden = true;
  exports.main();
}

addEventListener("error", (event) => fail(event.message));
start().catch((error) => fail(error.message));
