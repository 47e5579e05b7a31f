// Uses the page of diagrams in headless Chromium. It needs `cargo doc --workspace --no-deps`, which `npm test` runs.
import { deepEqual, equal, match, ok } from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, before, beforeEach, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launch, program } from "./launch.mjs";

const output = (file, ...words) => execFileSync(file, words, { encoding: "utf8", stdio: "pipe" });
const address = pathToFileURL(output(program("throng-diagrams"), "--no-doc").trim()).href;
let browser, page;

before(async () => {
  browser = await launch();
  page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
});
beforeEach(() => page.goto(address));
after(() => browser?.close());

const box = (diagram, label) => page.locator(`#${diagram} .node`, { has: page.getByText(label, { exact: true }) });

// The arrows that a selector finds, as "from > to", sorted.
const arrows = (selector) =>
  page.$$eval(selector, (edges) => {
    const label = (edge, end) => edge.parentNode.querySelector(`[data-node="${edge.dataset[end]}"] text`).textContent;
    return edges.map((edge) => `${label(edge, "from")} > ${label(edge, "to")}`).sort();
  });

test("every link leads to a page that has its anchor", async () => {
  deepEqual(await page.$$eval("section", (all) => all.map((it) => it.id)), ["tick", "render", "lockstep", "crates"]);
  const links = await page.$$eval("a", (all) => all.map((it) => it.getAttribute("href")));
  ok(links.length > 100);
  for (const link of links) {
    const url = new URL(link, address);
    const [text, anchor] = [readFileSync(url, "utf8"), url.hash.slice(1)];
    ok(!text.includes("<title>Redirection</title>"), link);
    ok(!anchor || text.includes(`id="${anchor}"`) || text.includes(`id=${anchor} `), link);
  }
});

test("pointing at a box lights its arrows and no others", async () => {
  const boxes = { tick: "apply_damage", render: "Frame", lockstep: "Turn", crates: "throng-sim" };
  for (const [diagram, label] of Object.entries(boxes)) {
    await box(diagram, label).hover();
    const own = (await arrows(`#${diagram} .edge`)).filter((it) => it.split(" > ").includes(label));
    ok(own.length > 2, label);
    deepEqual(await arrows(".edge.lit"), own);
  }
  const stroke = (selector) => page.$eval(selector, (it) => getComputedStyle(it).stroke);
  ok((await stroke(".edge.lit")) !== (await stroke(".edge:not(.lit)")));
  await page.mouse.move(0, 0);
  deepEqual(await arrows(".edge.lit"), []);
});

test("a click opens the page of what it is on", async () => {
  const cases = [
    ["tick", "tally_shots", /^tally_shots\.rs/],
    ["tick", "step_bodies", /^step_bodies in throng_physics/],
    ["tick", "battle::Health", /^Health in throng_battle/],
    ["render", "Draw lists", /^DrawLists in throng_render/],
    ["lockstep", "Turn", /^Turn in throng_net/],
    ["crates", "throng-ecs", /^throng_ecs/],
  ];
  for (const [diagram, label, title] of cases) {
    await page.goto(address);
    await Promise.all([page.waitForURL((url) => url.href !== address), box(diagram, label).click()]);
    match(await page.title(), title);
  }
});

test("the processors are those that a run times, with what they write", async () => {
  const run = output(program("throng"), "run", "siege", "--ticks", "1", "--json");
  const timed = Object.keys(JSON.parse(run).ns_per_unit_tick_by_processor).filter((it) => !["flush", "hash"].includes(it));
  deepEqual(await page.locator("#tick .work text").allTextContents(), timed);
  const all = await arrows("#tick .edge");
  ok(all.includes("move_units > battle::Position") && all.includes("apply_damage > battle::Health"));
  ok(!all.includes("find_targets > battle::Position"));
});

test("a crate's arrows are those of `cargo tree`", async () => {
  const manifest = ["--manifest-path", new URL("../Cargo.toml", import.meta.url).pathname];
  const tree = output("cargo", "tree", ...manifest, "-p", "throng-battle", "-e", "normal", "--depth", "1");
  const used = [...tree.matchAll(/ (throng-\w+) /g)].map(([, name]) => `throng-battle > ${name}`);
  ok(used.length > 4);
  deepEqual((await arrows("#crates .edge")).filter((it) => it.startsWith("throng-battle >")), used.sort());
  equal(await box("crates", "throng-benches").count(), 0);
});
