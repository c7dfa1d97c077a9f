import type { KeyPath, Value } from "../api";
import { asList, asTable, asText, childOf, isTable, withChild, withKeys, type Key, type Maybe } from "./tree";

/** `typing` names the input that made the change, so that a run of keystrokes is undone as one. */
export type Update = (change: (old: Maybe) => Maybe, typing?: string) => void;

/** One key of the job being edited, whether or not it is set. Writing through a stale Place is safe. */
export class Place {
  constructor(
    readonly path: KeyPath,
    readonly value: Maybe,
    readonly update: Update,
    /** What applies when the key is not set, from the export or [defaults]. */
    readonly inherited?: Value,
  ) {}

  /** Unique on the page, and fit for an element's id. */
  get id() {
    return this.path.map(encodeURIComponent).join("/");
  }

  get text() {
    return asText(this.value ?? this.inherited);
  }

  get items() {
    return asList(this.value).map((_, index) => this.at(index));
  }

  get names() {
    return Object.keys(asTable(this.value));
  }

  at(key: Key): Place {
    const update: Update = (change, typing) =>
      this.update((old) => withChild(old, key, change(childOf(old, key))), typing);
    // Tables are inherited key by key, and lists only whole.
    const inherited = typeof key === "string" ? childOf(this.inherited, key) : undefined;
    return new Place([...this.path, key], childOf(this.value, key), update, inherited);
  }

  inheriting(from: Place) {
    return new Place(this.path, this.value, this.update, withKeys(asTable(from.inherited), asTable(from.value)));
  }

  /** The same key in another shape: `read` gives that shape, and `write` turns it back. */
  viewed(read: (stored: Maybe) => Maybe, write: (shown: Maybe) => Maybe) {
    const update: Update = (change, typing) => this.update((old) => write(change(read(old))), typing);
    return new Place(this.path, read(this.value), update, this.inherited);
  }

  /** A table that is removed with its last key. */
  optional() {
    return this.viewed(asTable, (table) => (Object.keys(asTable(table)).length > 0 ? table : undefined));
  }

  /** A table that may be written as just the value of `key`. */
  shortFor(key: string) {
    return this.viewed(
      (stored) => (isTable(stored) ? stored : { [key]: stored }),
      (table) => (Object.keys(asTable(table)).join() === key ? childOf(table, key) : table),
    );
  }

  set(value: Maybe) {
    this.update(() => value);
  }

  type(value: Maybe) {
    this.update(() => value, this.id);
  }

  /** By default, at the end of the list. */
  insert(values: Value[], index?: number) {
    this.update((old) => {
      const list = [...asList(old)];
      list.splice(index ?? list.length, 0, ...values);
      return list;
    });
  }

  move(from: number, to: number) {
    this.update((old) => {
      const list = [...asList(old)];
      list.splice(to, 0, ...list.splice(from, 1));
      return list;
    });
  }
}
