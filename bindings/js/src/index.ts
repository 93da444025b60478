import { CompiledRules, initSync } from "../target/bound/native.js";
import wasm from "../target/bound/native_bg.wasm";

/** The text is not a URL that has an ID. */
export class UrlError extends Error {
  override name = "UrlError";
}

/** The command's rule options. Each changes IDs. */
export interface RuleOptions {
  /** The text of a rules file. The other options act as if they were written at its top. */
  toml?: string;
  rules?: "page" | "php";
  base?: string;
  keepCase?: boolean;
  keepFragment?: boolean;
  keepRoutes?: boolean;
  onlyParam?: readonly string[];
  stripExtension?: readonly string[];
  stripIndex?: boolean;
  stripParam?: readonly string[];
  stripPathParam?: readonly string[];
  stripQuery?: boolean;
  stripTracking?: boolean;
  stripTrailingSlash?: boolean;
  stripWww?: boolean;
}

/** Options that include a rules file. */
export type RulesFile = RuleOptions & { toml: string };

let compiled: (rules: Rules) => CompiledRules;

/** Which URLs count as one page. */
export class Rules {
  readonly #compiled: CompiledRules;

  constructor({ toml = "", ...others }: RuleOptions = {}) {
    // This compiles the module on first use, and does nothing after that.
    initSync({ module: wasm });
    // These JSON values are TOML too, so one parser checks options and files alike.
    const lines = Object.entries(others)
      .filter(([, value]) => value !== undefined && value !== false)
      .map(([key, value]) => `${JSON.stringify(dashed(key))} = ${JSON.stringify(value)}`);
    try {
      this.#compiled = new CompiledRules(checked(toml, "toml"), lines.join("\n"));
    } catch (error) {
      throw typeof error === "string" ? new TypeError(error) : error;
    }
  }

  static {
    compiled = (rules) => rules.#compiled;
  }
}

/** The ID of a URL, from 0 to 2^64 - 1. `BigInt.asIntN(64, id)` makes it signed. */
export function pageId(url: string, rules?: Rules): bigint {
  try {
    return chosen(rules).pageId(checked(url, "a URL"));
  } catch (error) {
    throw refusal(error);
  }
}

/** The canonical form of a URL, which is the text that its ID is the hash of. */
export function canonical(url: string, rules?: Rules): string {
  try {
    return chosen(rules).canonical(checked(url, "a URL"));
  } catch (error) {
    throw refusal(error);
  }
}

let defaultRules: Rules | undefined;

function chosen(rules: Rules = (defaultRules ??= new Rules())): CompiledRules {
  if (!(rules instanceof Rules)) {
    throw new TypeError("rules must come from new Rules(options)");
  }
  return compiled(rules);
}

/** Encoding would turn a lone surrogate into U+FFFD, and so merge different URLs. */
function checked(text: string, name: string): string {
  if (typeof text !== "string") {
    throw new TypeError(`${name} must be a string, not ${text === null ? "null" : typeof text}`);
  }
  if (!text.isWellFormed()) {
    throw refusal("a lone surrogate");
  }
  return text;
}

/** The module throws its causes as strings. */
function refusal(error: unknown): unknown {
  return typeof error === "string" ? new UrlError(`not a URL: it has ${error}`) : error;
}

function dashed(name: string): string {
  return name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}
