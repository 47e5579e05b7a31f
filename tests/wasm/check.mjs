// Usage: node check.mjs MODULE.wasm. Fails unless the module gives the pinned hash.
import { equal } from "node:assert/strict";
import { readFileSync } from "node:fs";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const { rules_version, pinned_hash } = instance.exports;
const pin = readFileSync(new URL(`../pins/rules-${rules_version()}.txt`, import.meta.url), "utf8");
const hash = BigInt.asUintN(64, pinned_hash()).toString(16).padStart(16, "0");
equal(hash, pin.trim());
console.log(`wasm32 gives the pinned hash, ${hash}`);
