// Does on wasm32 what tests/pin.rs does elsewhere. Both keep their snapshots in PIN_SNAPSHOTS.
//
//   node check.mjs MODULE.wasm play      each run must give its pin; writes the snapshots
//   node check.mjs MODULE.wasm play-on   the other platforms' snapshots must play on to the pins
import { deepEqual, fail, ok } from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [file, task] = process.argv.slice(2);
const folder = process.env.PIN_SNAPSHOTS;
ok(folder, "PIN_SNAPSHOTS names the folder of snapshots");
const { exports: wasm } = (await WebAssembly.instantiate(readFileSync(file))).instance;

// The view holds until the next call into the module.
function buffer(length = wasm.buffer_length()) {
  // To resize may grow the memory, which replaces its `buffer`.
  const address = wasm.resize_buffer(length);
  return new Uint8Array(wasm.memory.buffer, address, length);
}

wasm.name_simd();
deepEqual(new TextDecoder().decode(buffer()), "simd128");
wasm.list_scenarios();
const names = new TextDecoder().decode(buffer()).split("\n");
const pins = readFileSync(new URL(`../pins/scenarios-${wasm.rules_version()}.txt`, import.meta.url), "utf8");
const snapshotPath = (platform, name) => join(folder, platform, `${name}.battle`);
const physicsPin = readFileSync(new URL(`../pins/physics-${wasm.physics_version()}.txt`, import.meta.url), "utf8");
const scriptPin = readFileSync(new URL(`../pins/scripts-${wasm.script_version()}.txt`, import.meta.url), "utf8");
const physicsPath = (platform) => join(folder, platform, "physics.world");
const hex = (bits) => BigInt.asUintN(64, bits).toString(16).padStart(16, "0");

function assertPinned(run, hash) {
  process.stdout.write(`${run}: `);
  const found = names.map((name, index) => `${name} ${hex(hash(name, index))}`);
  deepEqual(found, pins.trimEnd().split(/\r?\n/));
  console.log(`${found.length} pins`);
}

function assertPhysicsPinned(run, digest) {
  process.stdout.write(`${run}: `);
  deepEqual(hex(digest), physicsPin.trimEnd());
  console.log("the physics pin");
}

function load(path) {
  const snapshot = readFileSync(path);
  buffer(snapshot.length).set(snapshot);
}

if (task === "play") {
  mkdirSync(join(folder, "wasm32"), { recursive: true });
  deepEqual(hex(wasm.play_script()), scriptPin.trimEnd());
  console.log("wasm32: the script pin");
  assertPhysicsPinned("wasm32", wasm.play_physics());
  writeFileSync(physicsPath("wasm32"), buffer());
  assertPinned("wasm32", (name, index) => {
    const hash = wasm.play(index);
    writeFileSync(snapshotPath("wasm32", name), buffer());
    return hash;
  });
} else if (task === "play-on") {
  for (const writer of ["x86_64", "aarch64", "windows"]) {
    load(physicsPath(writer));
    assertPhysicsPinned(`wasm32, from ${writer}`, wasm.play_physics_on());
    assertPinned(`wasm32, from ${writer}`, (name, index) => {
      load(snapshotPath(writer, name));
      return wasm.play_on(index);
    });
  }
} else {
  fail(`the task is \`play\` or \`play-on\`, not \`${task}\``);
}
