import { useContext, useState } from "react";
import { listTables } from "../api";
import { BrowseButton } from "../forms/FileBrowser";
import { Settings } from "../forms/OptionForm";
import { useAnswer } from "../hooks/useAnswer";
import { DraftContext } from "../model/context";
import type { Place } from "../model/place";
import { asTable, withKeys } from "../model/tree";
import { counted } from "../model/wording";
import { Button } from "../widgets/Button";
import { Fault } from "../widgets/Fault";

/** A database's address, a test of it, and its tables to pick from. */
export function Connection({ source, name }: { source: Place; name: string }) {
  const draft = useContext(DraftContext);
  const { url, password, password_file, table } = asTable(source.value);
  const connection = JSON.stringify([url, password, password_file]);
  const [test, setTest] = useState({ connection: "", count: 0 });
  const question = test.connection === connection ? `${test.count} ${connection}` : null;
  const { reply: tables, error, pending } = useAnswer(question, () => listTables(draft, name));
  const pick = (picked: string) => source.update((old) => withKeys(asTable(old), { table: picked, query: undefined }));
  return (
    <>
      <Settings place={source} section="source" keys={["url", "password", "table"]} />
      <div className="row">
        <BrowseButton label="SQLite file…" onPick={(file) => source.at("url").set(`sqlite:${file}`)} />
        <Button onClick={() => setTest({ connection, count: test.count + 1 })}>Test the connection</Button>
        <span role="status" className={pending ? "muted" : "good"}>
          {pending ? "Connecting…" : tables && `Connected: ${counted(tables.length, "table")}`}
        </span>
      </div>
      {!pending && <Fault alert text={error} />}
      {!pending && tables && (
        <div className="chips wrapped" role="group" aria-label="Tables">
          {tables.map((each) => (
            <Button key={each} aria-pressed={each === table} onClick={() => pick(each)}>
              {each}
            </Button>
          ))}
        </div>
      )}
    </>
  );
}
