// The tooltip that follows the pointer, and the list that stays until something is chosen from it.
import { type Child, div, html, replace } from "./dom";

const tooltip = div("popup tooltip");
const list = div("popup list");

function show(popup: HTMLElement, event: MouseEvent, content: Child): void {
  const margin = 14;
  replace(popup, content);
  document.body.append(popup);
  const below = event.clientY + margin + popup.offsetHeight < innerHeight;
  popup.style.left = `${Math.max(Math.min(event.clientX + margin, innerWidth - popup.offsetWidth - margin), 0)}px`;
  popup.style.top = `${below ? event.clientY + margin : Math.max(event.clientY - margin - popup.offsetHeight, 0)}px`;
}

export function closePopups(): void {
  tooltip.remove();
  list.remove();
}

export function showList(event: MouseEvent, content: Child): void {
  tooltip.remove();
  show(list, event, content);
}

/** `content` gives null where there is nothing to say. */
export function withTooltip<T extends HTMLElement | SVGElement>(
  element: T,
  content: (event: MouseEvent) => Child,
): T {
  element.addEventListener("mousemove", (event) => {
    const shown = list.isConnected ? null : content(event as MouseEvent);
    if (shown) show(tooltip, event as MouseEvent, shown);
    else tooltip.remove();
  });
  element.addEventListener("mouseleave", () => tooltip.remove());
  return element;
}

export function facts(heading: string, ...rest: Child[]): Child {
  return [html("b", {}, heading), rest.map((line) => line && div("", line))];
}

addEventListener("mousedown", (event) => list.contains(event.target as Node) || list.remove(), true);
addEventListener("keydown", (event) => event.key === "Escape" && closePopups());
