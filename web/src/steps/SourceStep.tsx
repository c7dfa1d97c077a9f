import { useState } from "react";
import { OptionForm, Settings } from "../forms/OptionForm";
import { useSample } from "../hooks/useSample";
import { NO_SAMPLE, SampleContext, useOptionGroups, useProblems } from "../model/context";
import type { Place } from "../model/place";
import { asTable } from "../model/tree";
import { Button } from "../widgets/Button";
import { Choices } from "../widgets/Choices";
import { Dialog } from "../widgets/Dialog";
import { Fault } from "../widgets/Fault";
import { NameForm } from "../widgets/NameForm";
import { Connection } from "./Connection";
import { SampleRows } from "./SampleRows";

const FILE_KEYS = new Map([
  ["fixed", ["columns"]],
  ["ebcdic", ["copybook", "encoding", "framing"]],
  ["xlsx", ["sheet"]],
]);

/** `read` names the source that `output` reads. */
export function SourceStep({ root, output, read }: { root: Place; output: Place; read: string }) {
  const sources = root.at("source");
  const [picked, setPicked] = useState(read);
  const [adding, setAdding] = useState(false);
  const names = [...new Set([...sources.names, read])];
  const name = names.includes(picked) ? picked : read;
  function add(added: string) {
    // With several sources, an export must say which it reads.
    if (!output.at("source").text) output.at("source").set(read);
    sources.at(added).set({});
    setPicked(added);
    setAdding(false);
  }
  const included = root.names.includes("include") && !sources.names.includes(read);
  return (
    <>
      {(names.length > 1 || included) && <Settings place={output} section="export" keys={["source"]} />}
      {names.length > 1 && (
        <Choices label="Sources" choices={names.map((each) => [each, each])} chosen={name} onChoose={setPicked} />
      )}
      {included && name === read ? (
        <IncludedSource source={sources.at(name)} name={name} />
      ) : (
        name && <SourceForm key={name} source={sources.at(name)} name={name} />
      )}
      <div className="row">
        {name !== read && <Button onClick={() => sources.at(name).set(undefined)}>Remove this source</Button>}
        <Button icon="add" disabled={!read} onClick={() => setAdding(true)}>
          Another source
        </Button>
      </div>
      {adding && (
        <Dialog title="Another source" onClose={() => setAdding(false)}>
          <NameForm label="Its name" taken={names} onAdd={add} />
        </Dialog>
      )}
    </>
  );
}

/** The job does not hold its keys, and a blank form would suggest that it has none. */
function IncludedSource({ source, name }: { source: Place; name: string }) {
  const { reply, error } = useSample(name);
  if (!name) return <p className="muted">The sources are in an included file. Name one to see its columns.</p>;
  return (
    <>
      <div className="row">
        <p className="muted">This source is in an included file.</p>
        <Button onClick={() => source.set({})}>Override some of its keys</Button>
      </div>
      <Fault text={error} />
      {reply && <SampleRows sample={reply} />}
    </>
  );
}

function SourceForm({ source, name }: { source: Place; name: string }) {
  const [wanted, setWanted] = useState<"file" | "database">(source.names.includes("url") ? "database" : "file");
  const groups = useOptionGroups("source");
  const { reply, error } = useSample(name);
  const problems = useProblems(source.path).filter(({ path }) => path.length > source.path.length);
  const keys = asTable(source.value);
  const kind = keys.url !== undefined ? "database" : keys.path !== undefined ? "file" : wanted;
  // The option table keeps each kind's keys in one group.
  const groupOf = (of: typeof kind) =>
    groups.find(({ options }) => options.some(({ key }) => key === (of === "file" ? "path" : "url")));
  const otherGroup = groupOf(kind === "file" ? "database" : "file");

  function choose(chosen: typeof kind) {
    if (chosen === kind) return;
    const stale = groupOf(kind)?.options.map(({ key }) => key) ?? [];
    source.set(Object.fromEntries(Object.entries(keys).filter(([key]) => !stale.includes(key))));
    setWanted(chosen);
  }
  const connectionKeys = ["url", "password", "table"];
  return (
    <SampleContext value={reply ?? NO_SAMPLE}>
      <Choices
        label="Kind of source"
        choices={[
          ["file", "File"],
          ["database", "Database"],
        ]}
        chosen={kind}
        onChoose={choose}
      />
      {kind === "database" && <Connection source={source} name={name} />}
      <OptionForm
        key={kind}
        place={source}
        section="source"
        common={kind === "file" ? ["path", "format", ...(FILE_KEYS.get(source.at("format").text) ?? [])] : ["query"]}
        has={(key, group) => group !== otherGroup?.title && !connectionKeys.includes(key)}
      />
      {problems.length === 0 && <Fault text={error} />}
      {reply && <SampleRows sample={reply} types={kind === "file" ? source.at("types").optional() : undefined} />}
    </SampleContext>
  );
}
