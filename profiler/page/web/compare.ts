// A launch against its counterpart in the baseline.
import { codeAt, link } from "./code";
import { pipeColour } from "./colours";
import type { Line, Metric, Value } from "./data";
import { type Child, choice, div, html, legend, note, panel, replace, span } from "./dom";
import { change, figure, title, whole } from "./format";
import type { Launch, Report } from "./report";
import { cell, stackedBar, table } from "./tables";

/** The same launch of a kernel with that name, or else its longest, or else the baseline's main launch. */
export function counterpart(launch: Launch, baseline: Report): Launch | null {
  const { launches } = baseline.data;
  const named = launches.filter(({ kernel }) => kernel === launch.data.kernel);
  const head = named.find(({ index }) => index === launch.data.index) ?? named.at(0) ?? launches.at(0);
  return head ? baseline.launch(head.index) : null;
}

function comparison({ unit, better }: Metric, before: Value, after: Value): Child {
  const both = before !== null && after !== null;
  const verdict =
    !both || better === "neither" ? "" : after < before === (better === "lower") ? "better" : "worse";
  return [
    cell("num", figure(before, unit)),
    cell("num", figure(after, unit)),
    cell(`num ${verdict}`, both && change(before, after)),
  ];
}

function criticalPaths(launch: Launch, baseline: Launch): Child {
  const longest = Math.max(launch.data.cycles, baseline.data.cycles);
  const pipes = new Set<string>();
  const row = (name: string, one: Launch): Child => {
    const parts = one.rows("critical_path").map((part) => ({
      name: part.text("pipe"),
      value: part.number("cycles"),
      colour: pipeColour(part.text("pipe")),
    }));
    for (const part of parts) pipes.add(part.name.replace(/^.* /, ""));
    return [span("", name), stackedBar(parts, longest), span("num", `${whole(one.data.cycles)} cycles`)];
  };
  return [
    div("bars", row("Baseline", baseline), row("This run", launch)),
    legend([...pipes].map((pipe) => [pipe, pipeColour(pipe)])),
  ];
}

/** Lines are known by their text, so that they still match after they have moved. */
function linesByText({ report, data }: Launch): Map<string, Line> {
  const lines = new Map<string, Line>();
  for (const line of [...data.lines].sort((a, b) => a.line - b.line)) {
    let key = report.textAt(line).replace(/\s+/g, "") || report.label(line);
    while (lines.has(key)) key += "\n";
    lines.set(key, line);
  }
  return lines;
}

function lineChanges(launch: Launch, baseline: Launch, metric: Metric): Child {
  const [before, after] = [linesByText(baseline), linesByText(launch)];
  const changes = [...new Set([...after.keys(), ...before.keys()])].map((key) => {
    const [old, now] = [before.get(key), after.get(key)];
    return {
      old,
      now,
      from: (old && baseline.report.valueOf(old, metric.name)) ?? 0,
      to: (now && launch.report.valueOf(now, metric.name)) ?? 0,
    };
  });
  const rows = changes
    .filter(({ from, to }) => from !== to)
    .sort((a, b) => Math.abs(b.to - b.from) - Math.abs(a.to - a.from))
    .map(({ old, now, from, to }) =>
      html(
        "tr",
        {},
        comparison(metric, from, to),
        now && [cell("", link(launch, now)), cell("wide", codeAt(launch.report, now))],
        !now && old && [cell("dim", "gone"), cell("wide", codeAt(baseline.report, old))],
      ),
    );
  return rows.length > 0
    ? div("limited", table([">baseline", ">this run", ">change", "line", "source"], rows))
    : note("No line has changed in this.");
}

function linePanel(launch: Launch, baseline: Launch): HTMLElement {
  const { codeMetrics } = launch.report;
  const holder = div("");
  const draw = (name: string): void =>
    replace(
      holder,
      codeMetrics.map((metric) => metric.name === name && lineChanges(launch, baseline, metric)),
    );
  draw("critical_cycles");
  return panel(
    "Lines",
    "Matched by their text, the largest change first",
    div(
      "toolbar",
      choice(
        "Compare",
        codeMetrics.map(({ name }) => [name, name]),
        "critical_cycles",
        draw,
      ),
    ),
    holder,
  );
}

function metricPanel(launch: Launch, baseline: Launch): HTMLElement {
  const rows = launch.report.data.metrics
    .filter(({ name }) => launch.value(name) !== baseline.value(name))
    .map((metric) =>
      html(
        "tr",
        { "data-metric": metric.name },
        cell("mono", metric.name),
        comparison(metric, baseline.value(metric.name), launch.value(metric.name)),
        cell("wide text dim", metric.meaning.replace(/`/g, "")),
      ),
    );
  return panel(
    "Metrics",
    "Those that differ",
    rows.length > 0 ? table(["metric", ">baseline", ">this run", ">change", "meaning"], rows) : note("None."),
  );
}

/** What else differs, so that a change of chip is not taken for one of the kernel. */
function caveats(launch: Launch, baseline: Launch): string[] {
  const [now, old] = [launch.report.data, baseline.report.data];
  const before = new Set(old.config.split("\n"));
  const keys = now.config.split("\n").filter((line) => !before.has(line) && /^\w+ *=/.test(line));
  const rules = (one: Launch, other: Launch): string =>
    one.data.advice
      .filter(({ rule }) => !other.data.advice.some((advice) => advice.rule === rule))
      .map(({ rule }) => title(rule).toLowerCase())
      .join(", ");
  return [
    rules(baseline, launch) && `Advice that has gone: ${rules(baseline, launch)}.`,
    rules(launch, baseline) && `Advice that is new: ${rules(launch, baseline)}.`,
    launch.data.kernel === baseline.data.kernel
      ? ""
      : `The baseline has no launch of this kernel, so this is its ${baseline.data.kernel}.`,
    now.modelVersion === old.modelVersion
      ? ""
      : `The baseline was timed by model ${old.modelVersion}, and this run by ${now.modelVersion}.`,
    keys.length > 0
      ? `The config differs: ${keys.slice(0, 8).join("; ")}${keys.length > 8 ? "; and more" : ""}.`
      : "",
  ].filter(Boolean);
}

export function compareView(launch: Launch, baseline: Launch | null): Child {
  if (!baseline) return note("The baseline has no launch.");
  const ratio = (baseline.value("duration_us") ?? 0) / (launch.value("duration_us") ?? 1);
  const verdict =
    ratio === 1
      ? "As fast as"
      : ratio > 1
        ? `${ratio.toFixed(2)} times as fast as`
        : `Takes ${(1 / ratio).toFixed(2)} times as long as`;
  return [
    div(
      "verdict",
      `${verdict} the baseline (launch ${baseline.data.index} of ${baseline.report.data.command}).`,
      caveats(launch, baseline).map(note),
    ),
    panel("Critical path", "By pipe", criticalPaths(launch, baseline)),
    linePanel(launch, baseline),
    metricPanel(launch, baseline),
  ];
}
