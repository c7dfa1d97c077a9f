import type { KeyPath, Table, Value } from "../api";

export type Maybe = Value | undefined;
export type Key = KeyPath[number];

export const isTable = (value: Maybe): value is Table => typeof value === "object" && !Array.isArray(value);
export const asTable = (value: Maybe): Table => (isTable(value) ? value : {});
export const asText = (value: Maybe) => (value === undefined || typeof value === "object" ? "" : String(value));
export const same = (left: unknown, right: unknown) => JSON.stringify(left) === JSON.stringify(right);
export const startsWith = (path: KeyPath, prefix: KeyPath) => prefix.every((key, index) => path[index] === key);

/** In a job, a single value stands for a list of one. */
export function asList(value: Maybe): Value[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

export function childOf(parent: Maybe, key: Key): Maybe {
  if (typeof key === "number") return asList(parent)[key];
  return isTable(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}

/** A copy with one child replaced, or removed when `child` is undefined. A list that loses its last item goes too. */
export function withChild(parent: Maybe, key: Key, child: Maybe): Maybe {
  if (typeof key === "string") return withKeys(asTable(parent), { [key]: child });
  const list = [...asList(parent)];
  list.splice(key, 1, ...(child === undefined ? [] : [child]));
  return list.length > 0 ? list : undefined;
}

/** Keys keep their order, and those set to undefined are left out. */
export function withKeys(table: Table, changes: Table): Table {
  return Object.fromEntries(Object.entries({ ...table, ...changes }).filter(([, value]) => value !== undefined));
}

/** Makes in `theirs` the changes that led from `base` to `mine`. Where both changed one key, mine wins. */
export function merge(base: Maybe, mine: Maybe, theirs: Maybe, key?: string): Maybe {
  if (same(base, mine)) return theirs;
  if (isTable(mine) && isTable(theirs)) {
    const merged = Object.keys({ ...theirs, ...mine }).map((name): [string, Maybe] => [
      name,
      merge(childOf(base, name), childOf(mine, name), childOf(theirs, name), name),
    ]);
    return withKeys({}, Object.fromEntries(merged));
  }
  // Other lists are taken whole: their items move, and matching them by position would blend two fields into one.
  const count = asList(base).length;
  if (key === "export" && asList(mine).length === count && asList(theirs).length === count) {
    return asList(mine).map((item, index) => merge(childOf(base, index), item, childOf(theirs, index)) ?? item);
  }
  return mine;
}
