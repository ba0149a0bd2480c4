// Numbers as text.
import { format } from "d3";
import type { Value } from "./data";

export const whole: (value: number) => string = format(",d");

export function percent(value: number): string {
  return `${value.toFixed(1)}%`;
}

export function real(value: number): string {
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return whole(value);
  return Math.abs(value) >= 1 ? value.toFixed(2) : value.toPrecision(3);
}

export function bytes(count: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), 4);
  return `${format(".4~r")(count / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Without its unit, unless that is a percentage. */
export function figure(value: Value, unit: string): string {
  if (value === null) return "";
  return unit === "%" ? percent(value) : real(value);
}

export function change(before: number, after: number): string {
  if (before === after) return "";
  return before === 0 ? "new" : format("+.1%")(after / before - 1);
}

/** "bank_conflicts" as "Bank conflicts", and "PipeUtilization" as "Pipe utilization". */
export function title(name: string): string {
  const words = name
    .replace(/_/g, " ")
    .replace(/([a-z])([A-Z])/g, (_, end: string, start: string) => `${end} ${start.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}
