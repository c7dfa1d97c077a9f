import { useAction } from "../hooks/useAction";
import type { Editor } from "../hooks/useDraft";
import { Button } from "../widgets/Button";
import { Dialog } from "../widgets/Dialog";
import { Fault } from "../widgets/Fault";

export function ConflictDialog({ editor }: { editor: Editor }) {
  const { error, perform } = useAction();
  return (
    <Dialog title="This job was edited elsewhere" onClose={editor.ignoreConflict}>
      <p>
        Nothing was saved. You can bring your changes onto the newer file, look them over and save again. Where both
        changed the same setting or list, yours is kept.
      </p>
      <Fault alert text={error} />
      <footer className="row">
        <Button className="primary" onClick={() => perform(() => editor.reload("keep"))}>
          Combine the changes
        </Button>
        <Button onClick={() => perform(() => editor.reload("drop"))}>Discard mine</Button>
      </footer>
    </Dialog>
  );
}
