// Packs the package and installs it outside the checkout. Run `npm run build` first.

import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

export const folder = mkdtempSync(join(tmpdir(), "pageid-"));
after(() => rm(folder, { recursive: true, maxRetries: 10 }));

const packed = execFileSync("npm", ["pack", "--silent", "--pack-destination", folder]);
export const tarball = join(folder, packed.toString().trim());
writeFileSync(join(folder, "package.json"), "{}");
execFileSync("npm", ["install", "--silent", "--offline", tarball], { cwd: folder });

/** Runs a module beside the installed package, and gives its exports. */
export function run(name, source) {
  writeFileSync(join(folder, name), source);
  return import(pathToFileURL(join(folder, name)));
}
