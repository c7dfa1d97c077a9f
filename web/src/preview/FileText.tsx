import type { FieldPosition, PreviewFile } from "../api";

/** A file's first lines, under a ruler if it is of fixed width. */
export function FileText({ file }: { file: PreviewFile }) {
  const lines = file.text.split(/\r\n|\r|\n/);
  if (lines.at(-1) === "") lines.pop();
  const length = lines.reduce((longest, line) => Math.max(longest, line.length), 0);
  return (
    <div className="file-text" role="region" aria-label={`Text of ${file.path}`} tabIndex={0}>
      {file.format === "fixed" && <Ruler fields={file.fields} length={length} />}
      {lines.map((line, index) => (
        <div className="line" key={index}>
          {line}
        </div>
      ))}
      {lines.length === 0 && <p className="empty">This file is empty.</p>}
    </div>
  );
}

/** Counts from 0, as `start` does. */
function Ruler({ fields, length }: { fields: FieldPosition[]; length: number }) {
  const tens = Array.from({ length: Math.ceil(length / 10) }, (_, index) => String(index * 10));
  return (
    <div className="ruler" role="img" aria-label="Ruler">
      <div className="bands">
        {fields.map(({ name, start, width }, index) => {
          const size = width ?? Math.max(length - start, 1);
          return (
            <span
              key={index}
              title={`${name}: start ${start}, width ${size}`}
              style={{ left: `${start}ch`, width: `${size}ch` }}
            >
              {name}
            </span>
          );
        })}
      </div>
      <div>{tens.map((mark) => mark + "·····+····".slice(mark.length)).join("")}</div>
    </div>
  );
}
