import { memo, useContext, useState } from "react";
import { ItemActions } from "../forms/Card";
import { Settings } from "../forms/OptionForm";
import { ValueInput } from "../forms/ValueInput";
import { FixedContext, SampleContext, useOptions, useProblems } from "../model/context";
import { contentOf, expanded, withContent, withHeading, type Content } from "../model/fields";
import type { Place } from "../model/place";
import { asTable, asText, childOf } from "../model/tree";
import { labelOf } from "../model/wording";
import { IconButton } from "../widgets/Button";
import { Faults } from "../widgets/Fault";
import { Icon } from "../widgets/Icon";
import { draggable, useDropTarget, type Dragged } from "./dragging";

const CONTENTS: Record<Content, string> = { name: "Column", value: "Formula", text: "Text" };

/** The keys that have a column of the grid. */
export const cellKeys = (fixed: boolean) => (fixed ? ["format", "width", "align", "pad", "scale"] : ["format"]);

interface Props {
  list: Place;
  index: number;
  count: number;
  headed: boolean;
  onDrop: (dragged: Dragged, before: number) => void;
}

function Row({ list, index, count, headed, onDrop }: Props) {
  const field = expanded(list.at(index), useContext(SampleContext));
  const cells = cellKeys(useContext(FixedContext));
  const options = useOptions("field");
  const problems = useProblems(field.path);
  const target = useDropTarget((dragged) => onDrop(dragged, index));
  const [open, setOpen] = useState(false);

  const name = `field ${index + 1}`;
  const table = asTable(field.value);
  const content = contentOf(table);
  const inRow = ["value", "text", ...cells, ...(headed || content === "name" ? ["name"] : [])];
  const rest = options.map(({ key }) => key).filter((key) => !inRow.includes(key));

  function cell(key: string, label: string, suggestions?: string) {
    const option = options.find((candidate) => candidate.key === key);
    return (
      option && (
        <ValueInput
          place={field.at(key)}
          option={option}
          label={`${label} of ${name}`}
          list={suggestions && `${list.id}:${suggestions}`}
          invalid={problems.some(({ path }) => (path[field.path.length] ?? content) === key)}
          keepsBlank={key === "value" || key === "text"}
        />
      )
    );
  }

  return (
    <tbody {...target}>
      <tr>
        <th className="number" scope="row" title="Drag to move" {...draggable({ grid: list.id, index })}>
          <Icon name="grip" />
          {index + 1}
        </th>
        <td>
          <select
            aria-label={`Kind of ${name}`}
            value={content}
            onChange={({ target: { value } }) => field.update((old) => withContent(old, value as Content))}
          >
            {Object.entries(CONTENTS).map(([key, title]) => (
              <option key={key} value={key}>
                {title}
              </option>
            ))}
          </select>
        </td>
        <td>{cell(content, "Content", content === "name" ? "columns" : undefined)}</td>
        {headed && (
          <td>
            <input
              aria-label={`Heading of ${name}`}
              value={content === "name" ? "" : asText(table.name)}
              placeholder={asText(table.name)}
              onChange={({ target: { value } }) => field.update((old) => withHeading(old, value), field.id)}
            />
          </td>
        )}
        {cells.map((key) => (
          <td key={key}>{cell(key, labelOf(key), key === "format" ? "masks" : undefined)}</td>
        ))}
        <td className="actions">
          <IconButton
            icon="more"
            label={`More options of ${name}`}
            aria-expanded={open}
            data-marked={rest.some((key) => key in table) || undefined}
            onClick={() => setOpen(!open)}
          />
          <ItemActions list={list} index={index} count={count} name={name} />
        </td>
      </tr>
      {(open || problems.length > 0) && (
        <tr>
          <td />
          <td className="detail" colSpan={cells.length + (headed ? 4 : 3)}>
            {open ? <Settings place={field} section="field" keys={rest} /> : null}
            <Faults problems={problems.filter(({ path }) => !open || !rest.includes(String(path.at(-1))))} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

export const FieldRow = memo(
  Row,
  (old, next) =>
    old.list.id === next.list.id &&
    old.headed === next.headed &&
    old.count === next.count &&
    childOf(old.list.value, old.index) === childOf(next.list.value, next.index),
);
