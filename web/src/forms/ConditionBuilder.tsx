import { useContext, useState } from "react";
import { SampleContext } from "../model/context";
import type { Place } from "../model/place";
import { identifier, literal, quoted } from "../model/sql";
import { asText } from "../model/tree";
import { Button } from "../widgets/Button";
import { Dialog } from "../widgets/Dialog";

const likeText = (value: string) => value.replace(/[\\%_]/g, "\\$&");

// What follows the column. One that takes no argument needs no value.
const TESTS: Record<string, (value: string, type: string) => string> = {
  is: (value, type) => `= ${literal(value, type)}`,
  "is not": (value, type) => `<> ${literal(value, type)}`,
  "is less than": (value, type) => `< ${literal(value, type)}`,
  "is at most": (value, type) => `<= ${literal(value, type)}`,
  "is more than": (value, type) => `> ${literal(value, type)}`,
  "is at least": (value, type) => `>= ${literal(value, type)}`,
  "starts with": (value) => `like ${quoted(`${likeText(value)}%`)}`,
  contains: (value) => `like ${quoted(`%${likeText(value)}%`)}`,
  "is in the past": () => "< current_date",
  "is in the future": () => "> current_date",
  "is NULL": () => "is null",
  "is not NULL": () => "is not null",
};

/** Writes a condition for those who would rather not write SQL. */
export function ConditionBuilder({ place }: { place: Place }) {
  const [open, setOpen] = useState(false);
  const { columns } = useContext(SampleContext);
  return (
    <>
      <Button disabled={columns.length === 0} onClick={() => setOpen(true)}>
        Build…
      </Button>
      {open && <ConditionDialog place={place} onClose={() => setOpen(false)} />}
    </>
  );
}

function ConditionDialog({ place, onClose }: { place: Place; onClose: () => void }) {
  const { columns, name_quote } = useContext(SampleContext);
  const names = columns.map(({ name }) => name);
  const [column, setColumn] = useState(names[0] ?? "");
  const [test, setTest] = useState("is");
  const [value, setValue] = useState("");
  const write = TESTS[test];
  // Only the filter of an export or a child goes to the database. To MySQL, "Name" would be a string.
  const forSource = place.path.at(-1) === "filter" && place.path.at(-3) !== "rule";
  const type = columns[names.indexOf(column)]?.type ?? "";
  const condition = `${identifier(column, forSource ? name_quote : undefined)} ${write?.(value, type) ?? ""}`;
  const existing = asText(place.value).trim();
  function finish(text: string) {
    place.set(text);
    onClose();
  }
  return (
    <Dialog title="Build a condition" onClose={onClose}>
      <div className="row">
        <select aria-label="Column" value={column} onChange={(event) => setColumn(event.target.value)}>
          {names.map((name, index) => (
            <option key={index} value={name}>
              {name}
            </option>
          ))}
        </select>
        <select aria-label="Test" value={test} onChange={(event) => setTest(event.target.value)}>
          {Object.keys(TESTS).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        {write?.length !== 0 && (
          <input
            aria-label="Value"
            placeholder="Value"
            value={value}
            onChange={(event) => setValue(event.target.value)}
          />
        )}
      </div>
      <pre className="log">{condition}</pre>
      <footer className="row">
        {existing && <Button onClick={() => finish(`(${existing}) and ${condition}`)}>Add with “and”</Button>}
        {existing && <Button onClick={() => finish(`${existing} or ${condition}`)}>Add with “or”</Button>}
        <Button className="primary" onClick={() => finish(condition)}>
          Use this condition
        </Button>
      </footer>
    </Dialog>
  );
}
