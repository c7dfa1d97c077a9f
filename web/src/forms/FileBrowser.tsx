import { useContext, useState } from "react";
import { listFolder } from "../api";
import { useAnswer } from "../hooks/useAnswer";
import { foldersOf, relativeTo } from "../model/address";
import { DraftContext } from "../model/context";
import { sizeOf } from "../model/wording";
import { Button } from "../widgets/Button";
import { Dialog } from "../widgets/Dialog";
import { Fault } from "../widgets/Fault";

/** `onPick` gets the file's path from the job's folder. */
export function BrowseButton({ label = "Browse…", onPick }: { label?: string; onPick: (file: string) => void }) {
  const { job } = useContext(DraftContext);
  const [open, setOpen] = useState(false);
  function pick(file: string) {
    onPick(relativeTo(job, file));
    setOpen(false);
  }
  return (
    <>
      <Button icon="folder" onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && (
        <Dialog title="Choose a file" onClose={() => setOpen(false)}>
          <FileBrowser start={foldersOf(job)} onPick={pick} />
        </Dialog>
      )}
    </>
  );
}

function FileBrowser({ start, onPick }: { start: string[]; onPick: (file: string) => void }) {
  const [folders, setFolders] = useState(start);
  const folder = folders.join("/");
  const { reply, error, pending } = useAnswer(folder, () => listFolder(folder));
  const entries = pending ? null : reply;
  return (
    <>
      <nav className="row crumbs" aria-label="Folders">
        {["Top folder", ...folders].map((name, depth) => (
          <Button key={depth} className="bare" onClick={() => setFolders(folders.slice(0, depth))}>
            {name}
          </Button>
        ))}
      </nav>
      <Fault alert text={error} />
      <div className="entries">
        {entries?.map(({ name, is_folder, bytes }) => (
          <Button
            key={name}
            className="bare"
            icon={is_folder ? "folder" : "file"}
            onClick={() => (is_folder ? setFolders([...folders, name]) : onPick([...folders, name].join("/")))}
          >
            <span className="grow">{name}</span>
            {!is_folder && <small>{sizeOf(bytes)}</small>}
          </Button>
        ))}
        {entries?.length === 0 && <p className="empty">This folder is empty.</p>}
      </div>
    </>
  );
}
