// Tests the packed tarball, installed outside the checkout. Run `npm run build` first.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const folder = mkdtempSync(join(tmpdir(), "pageid-"));
after(() => rm(folder, { recursive: true, maxRetries: 10 }));

const packed = execFileSync("npm", ["pack", "--silent", "--pack-destination", folder]);
const tarball = join(folder, packed.toString().trim());
writeFileSync(join(folder, "package.json"), "{}");
execFileSync("npm", ["install", "--silent", "--offline", tarball], { cwd: folder });
writeFileSync(join(folder, "user.mjs"), 'export * from "pageid";');
const { Rules, UrlError, canonical, pageId } = await import(pathToFileURL(join(folder, "user.mjs")));

function rulesOf([...flags]) {
  const options = {};
  while (flags.length > 0) {
    const name = flags.shift().slice(2).replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    if (name.endsWith("Param")) {
      (options[name] ??= []).push(flags.shift());
    } else {
      options[name] = ["base", "rules"].includes(name) ? flags.shift() : true;
    }
  }
  return new Rules(options);
}

test("every vector gets its form and ID", () => {
  const vectors = readFileSync(new URL("../../../tests/vectors/urls.jsonl", import.meta.url), "utf8");
  const cases = vectors.trim().split("\n").map((line) => JSON.parse(line));
  assert.ok(cases.length >= 270);
  for (const { input, options, id, canonical: form } of cases) {
    const rules = rulesOf(options);
    if (id === null) {
      assert.throws(() => pageId(input, rules), UrlError, input);
    } else {
      assert.deepEqual([pageId(input, rules), canonical(input, rules)], [BigInt(id), form]);
    }
  }
});

test("errors name their cause", () => {
  assert.throws(() => pageId("/about"), { name: "UrlError", message: /no host/ });
  assert.throws(() => canonical("a.com/\ud800"), { name: "UrlError", message: /lone surrogate/ });
  assert.throws(() => pageId(5), { name: "TypeError", message: /a string, not number/ });
  assert.throws(() => pageId("a.com", { keepCase: true }), /new Rules/);
  assert.throws(() => new Rules({ keepKase: true }), /unknown key "keep-kase"/);
  assert.throws(() => new Rules({ toml: "\nstrip-www = 1" }), /line 2: strip-www takes/);
});

test("a rules file treats hosts apart", () => {
  const rules = new Rules({ toml: '[host."a.com"]\nkeep-case = true', base: "https://a.com/" });
  assert.deepEqual([canonical("/X", rules), canonical("//b.com/X", rules)], ["a.com/X", "b.com/x"]);
});

test("the package is under 200 KB gzipped", () => {
  assert.ok(statSync(tarball).size < 200_000, `${statSync(tarball).size} bytes`);
});

test("a page in Chromium computes its own ID", { timeout: 120_000 }, async () => {
  const page = `<script type="module">
    import { pageId } from "/dist/browser.js";
    fetch("/report?" + pageId(location.href));
  </script>`;
  const types = { js: "text/javascript", wasm: "application/wasm" };
  let browser, closed;
  const server = createServer();
  const reported = new Promise((resolve, reject) => {
    server.on("request", ({ url }, response) => {
      if (url.startsWith("/dist/")) {
        response.setHeader("Content-Type", types[url.split(".").pop()]);
        return response.end(readFileSync(join(folder, "node_modules/pageid/dist", basename(url))));
      }
      response.setHeader("Content-Type", "text/html").end(page);
      if (url.startsWith("/report?")) resolve(url.split("?")[1]);
    });
    server.listen(0, "127.0.0.1", () => {
      const flags = [
        "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
        "--disable-background-networking", "--disable-component-update", "--remote-debugging-port=0",
        `--user-data-dir=${join(folder, "profile")}`,
        ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      ];
      browser = execFile(process.env.CHROMIUM ?? "chromium", [...flags, address()], { timeout: 100_000 }, reject);
      closed = new Promise((resolve) => browser.on("close", resolve));
    });
  });
  const address = () => `http://127.0.0.1:${server.address().port}/Päge?b=1&a=2#top`;
  try {
    assert.equal(await reported, String(pageId(address())));
  } finally {
    browser?.kill();
    server.close().closeAllConnections();
    // Chromium writes to its profile as it ends, so the folder can go only afterwards.
    await closed;
  }
});
