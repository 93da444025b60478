// bench.js URLS: time the package beside a rough port on `URL` and `crypto`.

import { hash } from "node:crypto";
import { readFileSync } from "node:fs";

import { pageId } from "./dist/browser.js";

/** @param {string} text */
function port(text) {
  const url = new URL(text.toLowerCase());
  url.searchParams.sort();
  const form = url.host + (url.pathname === "/" ? "" : url.pathname) + url.search;
  return BigInt(`0x${hash("md5", form).slice(0, 16)}`);
}

const urls = readFileSync(process.argv[2], "utf8").split("\n", 200_000).filter(Boolean);

/** @param {(url: string) => bigint} call */
function nanoseconds(call) {
  const start = performance.now();
  urls.forEach((url) => call(url));
  return ((performance.now() - start) * 1e6) / urls.length;
}

const pairs = Array.from({ length: 7 }, () => [nanoseconds(pageId), nanoseconds(port)]);
const [ours, theirs] = [0, 1].map((side) => pairs.map((pair) => pair[side]).sort((a, b) => a - b)[3]);
console.log(`| \`pageId\` | ${ours.toFixed(0)} | ${theirs.toFixed(0)} | ${(theirs / ours).toFixed(1)} |`);
