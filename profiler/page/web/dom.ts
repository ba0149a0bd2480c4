// Building elements. Text always goes in as text, never as markup.

export type Child = Node | string | null | false | undefined | Child[];
type Attributes = Record<string, string | number | undefined>;

function append(parent: Element, children: Child[]): void {
  for (const child of children) {
    if (Array.isArray(child)) append(parent, child);
    else if (child) parent.append(child);
  }
}

function fill<T extends Element>(element: T, attributes: Attributes, children: Child[]): T {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  append(element, children);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[K] {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function div(classes: string, ...children: Child[]): HTMLDivElement {
  return html("div", { class: classes }, children);
}

export function span(classes: string, ...children: Child[]): HTMLSpanElement {
  return html("span", { class: classes }, children);
}

export function replace(parent: Element, ...children: Child[]): void {
  parent.replaceChildren();
  append(parent, children);
}

export function panel(title: string, subtitle: string, ...children: Child[]): HTMLElement {
  return html(
    "section",
    { class: "panel" },
    html("header", {}, html("h2", {}, title), span("dim", subtitle)),
    div("body", children),
  );
}

export function note(text: string): HTMLElement {
  return html("p", { class: "dim" }, text);
}

export function button(label: string, press: () => void, title?: string): HTMLButtonElement {
  const element = html("button", { type: "button", title }, label);
  element.addEventListener("click", press);
  return element;
}

export function choice(
  label: string,
  options: [value: string, text: string][],
  chosen: string,
  choose: (value: string) => void,
): HTMLElement {
  const select = html(
    "select",
    { "aria-label": label },
    options.map(([value, text]) => html("option", { value }, text)),
  );
  select.value = chosen;
  select.addEventListener("change", () => choose(select.value));
  return html("label", {}, span("dim", label), select);
}

export function checkbox(label: string, checked: boolean, change: (checked: boolean) => void): HTMLElement {
  const input = html("input", { type: "checkbox" });
  input.checked = checked;
  input.addEventListener("change", () => change(input.checked));
  return html("label", {}, input, label);
}

export function legend(entries: [name: string, colour: string][]): HTMLElement {
  return div(
    "legend",
    entries.map(([name, colour]) => span("", html("i", { style: `background:${colour}` }), name)),
  );
}

/** Sizes a canvas for the screen's pixels, and clears it. Drawing is in CSS pixels. */
export function prepare(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  if (!context) throw new Error("this browser has no canvas");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** Calls `draw` once the element is on the page, and whenever its size or the colour scheme changes. */
export function onResize(element: Element, draw: () => void): void {
  const ifShown = (): void => {
    if (element.clientWidth > 0) draw();
  };
  new ResizeObserver(ifShown).observe(element);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", ifShown);
}
