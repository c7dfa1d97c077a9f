import type { Sample, Table } from "../api";
import type { Place } from "./place";
import { identifier } from "./sql";
import { asTable, asText, isTable, withKeys, type Maybe } from "./tree";

/** The key that gives a field its content. */
export type Content = "name" | "value" | "text";

export const DEFAULT_WIDTH = 10;

export function contentOf(field: Table): Content {
  if (field.text !== undefined) return "text";
  return field.value === undefined ? "name" : "value";
}

const folded = (name: string) => name.trim().toLowerCase();
const indexes = new WeakMap<Sample, Map<string, number>>();

/** Minus one if there is none. Each field of a layout asks on every keystroke, hence the index. */
export function columnIndex(sample: Sample, name: string) {
  const byName = indexes.get(sample) ?? new Map(sample.columns.map((column, index) => [folded(column.name), index]));
  indexes.set(sample, byName);
  return byName.get(folded(name)) ?? -1;
}

/** A field as a table. In a job it may also be just a column's name or an expression. */
export function expanded(field: Place, sample: Sample) {
  const isColumn = (name: Maybe) => typeof name === "string" && columnIndex(sample, name) >= 0;
  return field.viewed(
    (stored) => (isTable(stored) ? stored : { [isColumn(stored) ? "name" : "value"]: stored }),
    (shown) => (isTable(shown) && Object.keys(shown).length === 1 && isColumn(shown.name) ? shown.name : shown),
  );
}

export function withContent(old: Maybe, content: Content): Table {
  const field = asTable(old);
  const name = asText(field.name);
  return withKeys(field, {
    name: name || undefined,
    value: content === "value" ? name && identifier(name) : undefined,
    text: content === "text" ? "" : undefined,
  });
}

/** A column's name is its heading too, so under another heading it becomes a formula that names the column. */
export function withHeading(old: Maybe, heading: string): Table {
  const field = asTable(old);
  const content = contentOf(field) === "name" ? withContent(field, "value") : field;
  return withKeys(content, { name: heading || undefined });
}

/** The database's width, or else a round number with room to spare for the sampled values. */
export function suggestedWidth(sample: Sample, name: string) {
  const index = columnIndex(sample, name);
  const longest = Math.max(0, ...sample.rows.map((row) => new TextEncoder().encode(row[index] ?? "").length));
  return sample.columns[index]?.width ?? Math.max(DEFAULT_WIDTH, Math.ceil((longest + 1) / 5) * 5);
}
