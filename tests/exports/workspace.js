// A scratch folder in which a test runs the installed commands as a user would.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const home = process.env.PEMSIM_HOME ?? path.join(root, "bazel-bin/home");
export const mixedSource = path.join(root, "tests/exports/mixed.asc");

export class Workspace {
  folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "pemsim-test-")));

  constructor() {
    process.on("exit", () => fs.rmSync(this.folder, { recursive: true }));
  }

  path(...names) {
    return path.resolve(this.folder, ...names);
  }

  read(...names) {
    return fs.readFileSync(this.path(...names), "utf8");
  }

  json(...names) {
    return JSON.parse(this.read(...names));
  }

  /** Requires that status, and returns both streams. */
  expect(status, program, ...words) {
    const env = { ...process.env, XDG_CACHE_HOME: this.path("cache") };
    const ran = spawnSync(path.join(home, "bin", program), words, {
      cwd: this.folder,
      env,
      encoding: "utf8",
      maxBuffer: 1 << 28,
    });
    assert.equal(ran.status, status, ran.stdout + ran.stderr);
    return ran;
  }

  pemsim(...words) {
    return this.expect(0, "pemsim", ...words).stdout;
  }

  buildMixed() {
    this.pemsim("cc", "-g", `-I${root}/examples`, mixedSource, "-o", "mixed");
  }
}

/** The number of the line that has this text. */
export function lineWith(file, text) {
  const index = fs
    .readFileSync(file, "utf8")
    .split("\n")
    .findLastIndex((line) => line.includes(text));
  assert.ok(index >= 0, text);
  return index + 1;
}

export function sum(rows, value) {
  return rows.reduce((total, row) => total + Number(value(row)), 0);
}
