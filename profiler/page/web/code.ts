// Source text and links to it.
import type { Place } from "./data";
import { type Child, div, html, span } from "./dom";
import type { Launch, Report } from "./report";
import { address } from "./route";

const KEYWORDS =
  "alignas auto bool break case char class const constexpr continue default do double else enum extern false float " +
  "for half if inline int long namespace new nullptr private public return short sizeof static static_cast struct " +
  "switch template this true typename unsigned using void volatile while u?int\\d+_t size_t __\\w+__";
const TOKEN = new RegExp(
  `(//.*|/\\*.*?(?:\\*/|$))|("(?:[^"\\\\]|\\\\.)*"|\\b\\d[\\w.']*)|(^\\s*#\\s*\\w+|\\b(?:${KEYWORDS.replace(/ /g, "|")})\\b)`,
  "g",
);
const TOKEN_CLASSES = ["comment", "literal", "keyword"];

export function highlighted(line: string): Child {
  const parts: Child[] = [];
  let done = 0;
  for (const match of line.matchAll(TOKEN)) {
    parts.push(
      line.slice(done, match.index),
      span(TOKEN_CLASSES[match.slice(1).findIndex(Boolean)], match[0]),
    );
    done = match.index + match[0].length;
  }
  return [parts, line.slice(done)];
}

export function sourceAddress(launch: Launch, place: Place): string {
  return address(launch.data.index, "source", place);
}

export function openSource(launch: Launch, place: Place): void {
  location.hash = sourceAddress(launch, place);
}

export function link(launch: Launch, place: Place): HTMLElement {
  return html("a", { href: sourceAddress(launch, place), class: "mono" }, launch.report.label(place));
}

export function codeAt(report: Report, place: Place): HTMLElement {
  return html("code", {}, highlighted(report.textAt(place)));
}

/** For a tooltip. */
export function quoted(report: Report, place: Place): Child {
  return (
    (place.line > 0 || place.site >= 0) &&
    div("quote", span("mono dim", report.label(place), " "), codeAt(report, place))
  );
}

/** The line with its neighbours, as a link. */
export function excerpt(launch: Launch, place: Place): Child {
  const lines = launch.report.linesOf(place.file);
  if (place.line === 0 || place.line > lines.length) return null;
  const numbers = [place.line - 1, place.line, place.line + 1].filter(
    (number) => number >= 1 && number <= lines.length,
  );
  return html(
    "a",
    { class: "excerpt", href: sourceAddress(launch, place) },
    numbers.map((number) =>
      div(
        number === place.line ? "chosen" : "",
        span("number", String(number)),
        html("code", {}, highlighted(lines[number - 1])),
      ),
    ),
  );
}
