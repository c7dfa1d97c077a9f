import type { Option } from "../api";
import { FieldGrid } from "../layout/FieldGrid";
import { FileHeader, RecordList } from "../layout/RecordList";
import type { Place } from "../model/place";
import { NamedValues, ValueList } from "./Collections";
import { OptionForm } from "./OptionForm";
import { ScalarControl } from "./ScalarControl";
import { TableList } from "./TableList";

/** Picks the editor that suits an option's shape and kind. */
export function Control({ place, option }: { place: Place; option: Option }) {
  const { key, shape, holds } = option;
  if (holds === "field") return <FieldGrid place={place} ofRows={key === "columns"} />;
  if (holds === "record") {
    const ofFile = key === "header" && !place.path.includes("group");
    return ofFile ? <FileHeader place={place} option={option} /> : <RecordList place={place} option={option} />;
  }
  if (shape === "map" || shape === "map_of_lists") return <NamedValues place={place.optional()} option={option} />;
  if (shape === "list")
    return holds ? <TableList place={place} section={holds} /> : <ValueList place={place} option={option} />;
  if (!holds) return <ScalarControl place={place} option={option} />;
  return (
    <div className="card">
      <OptionForm place={place.optional()} section={holds} />
    </div>
  );
}
