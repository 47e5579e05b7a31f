// Where the programs and the browser are.
//
// CHROMIUM names the browser if it is not on PATH. THRONG_BIN names the folder of our programs if it is not
// target/debug.
import { ok } from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

const PROGRAMS = process.env.THRONG_BIN ?? fileURLToPath(new URL("../../../target/debug", import.meta.url));

export const program = (name) => join(PROGRAMS, name);

export function launch(...flags) {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = process.env.PATH.split(delimiter).flatMap((it) => names.map((name) => join(it, name)));
  const executablePath = process.env.CHROMIUM ?? paths.find(existsSync);
  ok(executablePath, "install Chromium, or name it in CHROMIUM");
  // No name resolves, so the browser can reach only a test's own server.
  const args = [...flags, "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath, args });
}
