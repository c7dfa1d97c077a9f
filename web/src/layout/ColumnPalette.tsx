import { useContext, useState } from "react";
import { SampleContext } from "../model/context";
import { Button } from "../widgets/Button";
import { draggable } from "./dragging";

const SEARCH_FROM = 12;

/** The source's columns, to drag into a layout or add with a click. `used` holds the indexes of those already there. */
export function ColumnPalette({ used, onAdd }: { used: Set<number>; onAdd: (names: string[]) => void }) {
  const { columns } = useContext(SampleContext);
  const [search, setSearch] = useState("");
  const found = columns
    .map((column, index) => ({ ...column, index }))
    .filter(({ name }) => name.toLowerCase().includes(search.toLowerCase()));
  const unused = found.filter(({ index }) => !used.has(index)).map(({ name }) => name);
  return (
    <aside className="palette" aria-label="Source columns">
      <h4>Source columns</h4>
      {columns.length >= SEARCH_FROM && (
        <input
          type="search"
          aria-label="Find a column"
          placeholder={`Find among ${columns.length}`}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <div className="chips">
        {found.map(({ name, type, index }) => (
          <Button
            key={index}
            className={used.has(index) ? "used" : undefined}
            icon="grip"
            aria-label={`Map ${name}`}
            title={name}
            onClick={() => onAdd([name])}
            {...draggable({ columns: [name] })}
          >
            <span className="grow">{name}</span>
            {type !== "untyped" && <small>{type}</small>}
          </Button>
        ))}
        {found.length === 0 && (
          <small>{search ? "No column matches." : "They appear once the source can be read."}</small>
        )}
      </div>
      <Button disabled={unused.length === 0} onClick={() => onAdd(unused)} {...draggable({ columns: unused })}>
        Map automatically
      </Button>
    </aside>
  );
}
