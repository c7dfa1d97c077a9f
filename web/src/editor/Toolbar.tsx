import { useEffect, useState } from "react";
import { startRun, type Activity } from "../api";
import { useAction } from "../hooks/useAction";
import type { Editor } from "../hooks/useDraft";
import { asTable } from "../model/tree";
import { RunDialog, type RunOptions } from "../runs/RunDialog";
import { Button } from "../widgets/Button";
import { Fault } from "../widgets/Fault";
import { ConflictDialog } from "./ConflictDialog";
import { TopBar } from "./TopBar";

interface Props {
  editor: Editor;
  running: boolean;
  onStart: (activity: Activity) => void;
}

/** Saves and runs the job. */
export function Toolbar({ editor, running, onStart }: Props) {
  const { draft, changed, editable, undo } = editor;
  const { busy, error, perform } = useAction();
  const [asking, setAsking] = useState(false);
  const save = () => perform(editor.save);
  const run = (options?: RunOptions) =>
    perform(async () => {
      if (await editor.save()) onStart(await startRun(draft.job, options));
    });

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      if (!busy) save();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <div className="toolbar">
      <TopBar title={draft.job}>
        <small className="grow" role="status">
          {!editable
            ? "Read only: copy it in the list of jobs to edit it as TOML"
            : changed
              ? "Unsaved changes"
              : "Saved"}
        </small>
        <Button className="bare" disabled={!undo} onClick={undo}>
          Undo
        </Button>
        <Button disabled={!changed || busy} aria-keyshortcuts="Control+S" onClick={save}>
          Save
        </Button>
        <Button disabled={running || busy} onClick={() => setAsking(true)}>
          Run with options…
        </Button>
        <Button className="primary" icon="run" disabled={running || busy} onClick={() => run()}>
          {changed ? "Save and run" : "Run"}
        </Button>
      </TopBar>
      <Fault alert text={error} />
      {asking && <RunDialog variables={asTable(draft.tree.vars)} onRun={run} onClose={() => setAsking(false)} />}
      {editor.conflict && <ConflictDialog editor={editor} />}
    </div>
  );
}
