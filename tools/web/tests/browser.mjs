// Plays the browser build in headless Chromium, with software WebGL. Run `npm ci && npm test`.
//
// SCREENSHOT names a PNG file to keep a picture in.
import { deepEqual, equal, match, notDeepEqual, ok } from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";

import { launch, program } from "./launch.mjs";

const SMALL = "scenario=skirmish&units=200&spectate&json";
let server, address, browser;

before(async () => {
  server = spawn(program("throng-web"), ["--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  ok(line, "the server did not start");
  [address] = line.match(/http:\/\/127\.0\.0\.1:\d+\//);
  browser = await launch("--use-angle=swiftshader", "--enable-unsafe-swiftshader");
});

after(async () => {
  server?.kill();
  await browser?.close();
});

// Opens a page for a check, and fails if the console has an error or a warning.
async function visit(query, check, { prepare, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 640, height: 400 }, ...options });
  const complaints = [];
  page.setDefaultTimeout(90_000);
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (it) => ["error", "warning"].includes(it.type()) && complaints.push(it.text()));
  try {
    if (prepare) await page.addInitScript(prepare);
    await page.goto(`${address}?${query}`);
    await check(page);
  } finally {
    await page.close();
  }
  // Reading the picture back is the test's doing.
  deepEqual(complaints.filter((it) => !it.includes("GPU stall due to ReadPixels")), []);
}

// Waits until a function of the viewer's JSON is true, and gives that JSON.
async function until(page, holds) {
  for (let frame = 0; frame < 2000; frame++) {
    const { json, failure } = await page.evaluate(async () => {
      await new Promise(requestAnimationFrame);
      return { json: canvas.dataset.json, failure: hasFailed && message.textContent };
    });
    equal(failure, false);
    if (json && holds(JSON.parse(json))) return JSON.parse(json);
  }
  throw new Error(`gave up waiting for ${holds}`);
}

// Counts the pixels of each kind. A WebGL canvas can be read only in the frame that drew it.
const picture = (page) =>
  page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, width, height);
    const found = { width, height, ground: 0, blue: 0, red: 0, brightness: 0, checksum: 0 };
    // The panels at the top and the bottom have the teams' colours too.
    for (let at = 4 * width * Math.floor(0.25 * height); at < 0.6 * data.length; at += 4) {
      const [red, green, blue] = data.subarray(at, at + 3);
      found.ground += green > red && green > blue;
      found.blue += blue > 2 * red && blue > 1.5 * green;
      found.red += red > 2 * blue && red > 2 * green;
      found.brightness += red + green + blue;
      found.checksum = (31 * found.checksum + red + green + blue) | 0;
    }
    return found;
  });

async function failure(page) {
  await page.getByRole("alert").filter({ hasText: "error: " }).waitFor();
  return page.getByRole("alert").textContent();
}

test("it draws the ground and both teams, and they move", () =>
  visit(SMALL, async (page) => {
    const { tick } = await until(page, (it) => it.tick > 0);
    const first = await picture(page);
    ok(first.ground > 20_000 && first.blue > 100 && first.red > 100, JSON.stringify(first));
    await until(page, (it) => it.tick > tick + 10);
    notDeepEqual(await picture(page), first);
  }));

test("units cast shadows, which a canvas with no alpha cannot show", async () => {
  const withNoAlpha = () => {
    const usual = HTMLCanvasElement.prototype.getContext;
    HTMLCanvasElement.prototype.getContext = function (type, options) {
      return usual.call(this, type, { ...options, alpha: false });
    };
  };
  const brightness = [];
  for (const prepare of [undefined, withNoAlpha]) {
    await visit(`${SMALL}&paused`, async (page) => {
      await until(page, (it) => it.paused);
      brightness.push((await picture(page)).brightness);
    }, { prepare });
  }
  ok(brightness[0] < brightness[1] - 1000, `${brightness}`);
});

test("the default battle draws with every overlay", () =>
  visit("json&units=600&overlay=flow,grid,times", async (page) => {
    await until(page, (it) => it.tick > 5);
    if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });
    await page.keyboard.press("F1");
    await page.keyboard.press("F6");
    await page.keyboard.press("Space");
    await until(page, (it) => it.paused);
  }));

test("keys pause, step, save and load, and the hash is that of the native program", () =>
  visit(`${SMALL}&ticks=200&paused`, async (page) => {
    const saved = await until(page, (it) => it.tick === 200);
    await page.keyboard.press("F5");
    await page.keyboard.press(".");
    await until(page, (it) => it.tick === 201);
    await page.keyboard.press("Space");
    await until(page, (it) => it.tick > 210);
    await page.keyboard.press("Space");
    const { tick, hash } = await until(page, (it) => it.paused);
    const words = `run skirmish --units 200 --ticks ${tick} --json`.split(" ");
    equal(hash, JSON.parse(execFileSync(program("throng"), words, { stdio: "pipe" })).hash);
    let frames = 0;
    equal((await until(page, () => ++frames > 10)).tick, tick);
    await page.keyboard.press("F9");
    deepEqual(await until(page, (it) => it.tick !== tick), saved);
  }));

test("a key goes by what it types, or else by its place", () =>
  visit(`${SMALL}&paused`, async (page) => {
    await until(page, (it) => it.paused);
    // The full stop of a French keyboard, and the Russian letter in the place of a US one.
    for (const [at, stroke] of [{ code: "Comma", key: "." }, { code: "Period", key: "ю" }].entries()) {
      for (const type of ["keydown", "keyup"]) await page.dispatchEvent("canvas", type, stroke);
      await until(page, (it) => it.tick === at + 1);
    }
  }));

test("the mouse selects and orders", async () => {
  const hashes = [];
  for (const gives of [false, true]) {
    await visit("scenario=skirmish&units=200&json&paused", async (page) => {
      await until(page, (it) => it.tick === 0);
      await page.mouse.move(2, 2);
      await page.mouse.down();
      await page.mouse.move(gives ? 638 : 20, gives ? 398 : 20);
      await page.mouse.up();
      await page.mouse.click(500, 100, { button: "right" });
      await page.keyboard.press(".");
      hashes.push((await until(page, (it) => it.tick === 1)).hash);
    });
  }
  notDeepEqual(hashes[0], hashes[1]);
});

test("the game's input does not reach the browser", () =>
  visit(`${SMALL}&paused`, async (page) => {
    await until(page, (it) => it.paused);
    await page.evaluate(() => {
      window.claimed = [];
      for (const type of ["keydown", "wheel", "contextmenu"]) {
        addEventListener(type, (event) => claimed.push(event.defaultPrevented));
      }
    });
    const keys = ["Tab", "Space", "/", ...[1, 2, 3, 4, 5, 6, 7, 8, 9].map((it) => `F${it}`)];
    for (const key of keys) await page.keyboard.press(key);
    await page.mouse.click(400, 200, { button: "right" });
    await page.mouse.wheel(0, 100);
    await page.waitForFunction((count) => claimed.length === count, keys.length + 2);
    ok((await page.evaluate(() => claimed)).every(Boolean));
  }));

test("the canvas follows the page's size and density", () =>
  visit(`${SMALL}&paused`, async (page) => {
    await until(page, (it) => it.paused);
    equal((await picture(page)).width, 600);
    await page.setViewportSize({ width: 500, height: 320 });
    await page.waitForFunction(() => canvas.width === 750 && canvas.height === 480);
    ok((await picture(page)).ground > 20_000);
  }, { viewport: { width: 400, height: 300 }, deviceScaleFactor: 1.5 }));

test("a bad address shows its message as text", async () => {
  for (const [query, message] of [
    ["scenario=<b>nowhere</b>", /<b>nowhere<\/b>.*skirmish/s],
    ["units=many", /invalid value 'many' for '--units/],
    ["colour=red", /unexpected argument '--colour'/],
    ["screenshot=a.png", /`screenshot` cannot be used in a browser/],
  ]) {
    await visit(query, async (page) => match(await failure(page), message));
  }
});

test("a browser with no WebGL 2 is told so", () =>
  visit("", async (page) => match(await failure(page), /no WebGL 2/), {
    prepare: () => (HTMLCanvasElement.prototype.getContext = () => null),
  }));

test("a panic is shown", async () => {
  const page = await browser.newPage();
  // The viewer trusts the script's form of the query.
  await page.addInitScript(() => (window.URLSearchParams = Array.bind(null, true)));
  await page.goto(address);
  match(await failure(page), /panicked at .*the script sends a list of pairs/s);
  await page.close();
});

test("the server has only the site", async () => {
  equal((await fetch(`${address}throng.wasm`, { method: "HEAD" })).headers.get("content-type"), "application/wasm");
  equal((await fetch(`${address}Cargo.toml`)).status, 404);
  equal((await fetch(address, { method: "POST" })).status, 405);
});
