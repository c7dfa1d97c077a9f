// Quoted, these are columns; bare, they would be read as SQL's own words.
const RESERVED = new Set(
  `all and as asc between case cast current_date current_time current_timestamp default desc distinct else end false
  filter from group ilike in is like limit not null or order select table then true user when where`.split(/\s+/),
);

export function identifier(name: string, quote = '"') {
  const plain = /^[a-z_][a-z0-9_]*$/.test(name) && !RESERVED.has(name);
  return plain ? name : quote + name.replaceAll(quote, quote + quote) + quote;
}

export const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

/** A value to compare with a column of that type. A code with leading zeros stays text. */
export const literal = (text: string, type: string) =>
  type !== "text" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text) ? text : quoted(text);
