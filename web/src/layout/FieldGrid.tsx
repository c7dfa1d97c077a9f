import { useCallback, useContext, useEffect, useRef } from "react";
import type { Table } from "../api";
import { MASKS } from "../forms/suggestions";
import { FixedContext, SampleContext } from "../model/context";
import { columnIndex, contentOf, DEFAULT_WIDTH, expanded, suggestedWidth } from "../model/fields";
import type { Place } from "../model/place";
import { identifier } from "../model/sql";
import { asList, asTable, asText } from "../model/tree";
import { labelOf } from "../model/wording";
import { Button } from "../widgets/Button";
import { Suggestions } from "../widgets/Suggestions";
import { ColumnPalette } from "./ColumnPalette";
import { useDropTarget, type Dragged } from "./dragging";
import { cellKeys, FieldRow } from "./FieldRow";

const COUNTERS = ["count(*)", "record_count()", "row_number()", "group_number()", "group_count()"];

/** The layout of a row (`ofRows`), or of any other record. */
export function FieldGrid({ place, ofRows }: { place: Place; ofRows: boolean }) {
  const sample = useContext(SampleContext);
  const fixed = useContext(FixedContext);
  const headed = ofRows && !fixed;
  const { items } = place;
  const fields = items.map((item) => asTable(expanded(item, sample).value));
  const names = sample.columns.map((column) => column.name);

  const add = (field: Table) => place.insert([fixed ? { ...field, width: DEFAULT_WIDTH } : field]);
  const map = (columns: string[], index?: number) =>
    place.insert(
      columns.map((name) => (fixed ? { name, width: suggestedWidth(sample, name) } : name)),
      index,
    );
  function drop(dragged: Dragged, before: number) {
    if ("columns" in dragged) map(dragged.columns, before);
    else if (dragged.grid === place.id) place.move(dragged.index, dragged.index < before ? before - 1 : before);
  }
  // Rows are drawn again only when their own field changes, so they need a handler that never does.
  const latestDrop = useRef(drop);
  useEffect(() => {
    latestDrop.current = drop;
  });
  const onDrop = useCallback((dragged: Dragged, before: number) => latestDrop.current(dragged, before), []);
  const atEnd = useDropTarget((dragged) => drop(dragged, items.length));

  const fillWidths = () =>
    place.set(fields.map((field) => ({ ...field, width: field.width ?? suggestedWidth(sample, asText(field.name)) })));
  const used = fields.map((field) => columnIndex(sample, asText(field[contentOf(field)])));

  return (
    <div className="mapping">
      {ofRows && <ColumnPalette used={new Set(used)} onAdd={map} />}
      <div className="grow">
        {items.length > 0 && (
          <table className="grid">
            <thead>
              <tr>
                <th className="number" aria-label="Position" />
                <th className="kind">From</th>
                <th>Content</th>
                {headed && <th className="heading">Heading</th>}
                {cellKeys(fixed).map((key) => (
                  <th key={key} className={key}>
                    {labelOf(key)}
                  </th>
                ))}
                <th className="actions" aria-label="Actions" />
              </tr>
            </thead>
            {items.map((_, index) => (
              <FieldRow key={index} list={place} index={index} count={items.length} headed={headed} onDrop={onDrop} />
            ))}
          </table>
        )}
        <div className="drop-zone" {...atEnd}>
          {ofRows && items.length === 0 && <Unmapped place={place} />}
          <div className="row">
            <Button icon="add" onClick={() => add({ name: names[0] ?? "" })}>
              Column
            </Button>
            <Button icon="add" onClick={() => add({ value: "" })}>
              Formula
            </Button>
            <Button icon="add" onClick={() => add({ text: "" })}>
              Text
            </Button>
            {!ofRows && (
              <select aria-label="Add a total" value="" onChange={(event) => add({ value: event.target.value })}>
                <option value="">Add a total…</option>
                {[...COUNTERS, ...names.map((name) => `sum(${identifier(name)})`)].map((total, index) => (
                  <option key={index}>{total}</option>
                ))}
              </select>
            )}
            {fixed && fields.some((field) => field.width === undefined) && (
              <Button onClick={fillWidths}>Fill in widths</Button>
            )}
          </div>
        </div>
        <Suggestions id={`${place.id}:columns`} values={names} />
        <Suggestions id={`${place.id}:masks`} values={MASKS} />
      </div>
    </div>
  );
}

function Unmapped({ place }: { place: Place }) {
  const fixed = useContext(FixedContext);
  if (place.inherited === undefined) {
    const lead = fixed
      ? "Each field needs a width. To lay them out"
      : "Every column is written as it is. To choose them";
    return <p className="empty">{lead}, drag columns here or map them automatically.</p>;
  }
  return (
    <p className="empty">
      The layout is inherited. <Button onClick={() => place.set(asList(place.inherited))}>Change a copy of it</Button>
    </p>
  );
}
