// The installed package, in Node.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";

import { run, tarball } from "./installed.js";

const { Rules, UrlError, canonical, pageId } = await run("user.mjs", 'export * from "pageid";');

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

test("options stand beside a rules file", () => {
  const rules = new Rules({ toml: "strip-index = true", stripExtension: ["php"] });
  assert.deepEqual(["a.com/index.html", "a.com/x.php"].map((url) => canonical(url, rules)), ["a.com", "a.com/x"]);
  assert.throws(() => new Rules({ toml: 'rules = "php"', stripIndex: true }), /no other rule option/);
});

test("the example in the docs gives what its comments say", async () => {
  const page = readFileSync(new URL("../../../docs/bindings.md", import.meta.url), "utf8");
  const example = page.match(/```js\n(.*?)```/s)[1];
  const checks = example.replace(/^(.*); \/\/ (.*)$/gm, "assert.equal($1, $2);");
  assert.notEqual(checks, example);
  await run("example.mjs", `import assert from "node:assert/strict";\n${checks}`);
});

test("the package is under 260 KB gzipped", () => {
  assert.ok(statSync(tarball).size < 260_000, `${statSync(tarball).size} bytes`);
});
