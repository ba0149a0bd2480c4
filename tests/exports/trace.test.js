// The --trace timeline.
import assert from "node:assert/strict";
import fs from "node:fs";
import { before, test } from "node:test";
import { lineWith, mixedSource, sum, Workspace } from "./workspace.js";

const workspace = new Workspace();

before(() => {
  workspace.buildMixed();
  workspace.pemsim("run", "-o", "run", "--trace", "trace.json", "--json", "run.json", "./mixed", "2");
});

test("a trace has a track for each core and pipe, on which slices nest", () => {
  const { traceEvents: events, otherData } = workspace.json("trace.json");
  assert.equal(otherData.dropped, "");
  const names = (kind) => events.filter(({ name }) => name === kind).map(({ args }) => args.name);
  assert.equal(names("process_name").filter((name) => / core \d+$/.test(name)).length, 12);
  assert.equal(names("thread_name").filter((name) => name === "MTE2").length, 12);
  const slices = events
    .filter(({ ph }) => ph === "X")
    .sort((a, b) => a.tid - b.tid || a.ts - b.ts || b.dur - a.dur);
  let open = [];
  for (const { tid, ts, dur } of slices) {
    const [start, end] = [Math.round(ts * 1000), Math.round((ts + dur) * 1000)];
    open = open.filter((outer) => outer.tid === tid && outer.end > start);
    assert.ok(
      open.every((outer) => outer.end >= end),
      `the slice at ${ts} on ${tid}`,
    );
    open.push({ tid, end });
  }
  const { launches } = workspace.json("run.json");
  assert.equal(
    sum(slices, ({ args }) => args?.bytes ?? 0),
    sum(launches, ({ metrics }) => metrics.gm_bytes),
  );
  assert.equal(
    slices.filter(({ args }) => args?.bytes && args.line === `mixed.asc:${lineWith(mixedSource, "@load")}`)
      .length,
    2 * 8 * 3,
  );
  assert.ok(events.some(({ ph, name, args }) => ph === "C" && name === "L2 to L1" && args["GB/s"] > 0));
});

test("arrows join host calls to their kernels, and sets to their waits", () => {
  const events = workspace.json("trace.json").traceEvents;
  const slices = events.filter(({ ph }) => ph === "X");
  const under = (end) =>
    slices.findLast(({ tid, ts, dur }) => tid === end.tid && ts <= end.ts && end.ts < ts + dur);
  const ends = (name, phase) => events.filter((event) => event.name === name && event.ph === phase);
  assert.deepEqual(
    ends("launch", "s").map((end) => under(end).cat),
    ["host", "host"],
  );
  assert.deepEqual(
    ends("launch", "f").map((end) => under(end).args.launch),
    [0, 1],
  );
  assert.ok(ends("flag", "s").length > 100);
  assert.ok(ends("flag", "s").every(under) && ends("flag", "f").every((end) => under(end).cat === "flag"));
});

test("a trace keeps to its limit, and says what it dropped", () => {
  const { stderr } = workspace.expect(
    0,
    "pemsim",
    "report",
    "run",
    "--trace",
    "small.json",
    "--trace-limit",
    "0.1",
  );
  assert.ok(fs.statSync(workspace.path("small.json")).size <= 100_000);
  const { dropped } = workspace.json("small.json").otherData;
  assert.match(dropped, /joined with their neighbours/);
  assert.ok(stderr.includes(dropped));
});
