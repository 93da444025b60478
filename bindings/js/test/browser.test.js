// The installed package in Chromium: in a plain page, and through each bundler with no settings.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";

import * as esbuild from "esbuild";
import { chromium } from "playwright-core";
import * as vite from "vite";
import webpack from "webpack";

import { folder } from "./installed.js";

const docs = readFileSync(new URL("../../../docs/bindings.md", import.meta.url), "utf8");
const policy = docs.match(/`(script-src [^`]*)`/)[1];

const script = (from) => `import { pageId } from "${from}";
document.title = pageId("http://domain.com?y=2&x=1");`;
const html = (source) => `<!doctype html><script type="module" src="${source}"></script>`;
const entry = join(folder, "main.js");
writeFileSync(entry, script("pageid"));
writeFileSync(join(folder, "index.html"), html("/main.js"));

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(() => browser.close());

async function checkPage(address) {
  const page = await browser.newPage();
  const failure = new Promise((_, reject) => page.on("pageerror", reject));
  await Promise.race([failure, page.goto(address).then(() => page.waitForFunction("document.title"))]);
  assert.equal(await page.title(), "13766650532828456759");
  await page.close();
}

/** Serves the folder under the policy that the docs give, with a page that loads one script. */
async function checkScript(path) {
  const server = createServer(({ url }, response) => {
    const isScript = url.endsWith(".js");
    response.writeHead(200, {
      "Content-Security-Policy": `default-src 'none'; ${policy}`,
      "Content-Type": isScript ? "text/javascript" : "text/html",
    });
    response.end(isScript ? readFileSync(join(folder, url)) : html(path));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    await checkPage(`http://127.0.0.1:${server.address().port}/`);
  } finally {
    server.close().closeAllConnections();
  }
}

test("a plain page", async () => {
  writeFileSync(join(folder, "plain.js"), script("/node_modules/pageid/dist/browser.js"));
  await checkScript("/plain.js");
});

test("esbuild", async () => {
  await esbuild.build({ entryPoints: [entry], bundle: true, outfile: join(folder, "esbuild.js") });
  await checkScript("/esbuild.js");
});

test("webpack", async () => {
  const stats = await promisify(webpack)({ entry, output: { path: folder, filename: "webpack.js" } });
  assert.deepEqual(stats.toJson().errors, []);
  await checkScript("/webpack.js");
});

test("Vite's build", async () => {
  const { output } = await vite.build({ root: folder, logLevel: "error" });
  await checkScript(`/dist/${output[0].fileName}`);
});

test("Vite's dev server", async () => {
  const server = await vite.createServer({ root: folder, logLevel: "error", server: { host: "127.0.0.1" } });
  try {
    await checkPage((await server.listen()).resolvedUrls.local[0]);
  } finally {
    await server.close();
  }
});
