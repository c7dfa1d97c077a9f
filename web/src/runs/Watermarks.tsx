import { useState } from "react";
import type { History } from "../api";
import { Button } from "../widgets/Button";
import { Dialog } from "../widgets/Dialog";

interface Props {
  watermarks: History["watermarks"];
  onChange: (change: "reset" | "keep") => void;
}

/** How far each incremental export has got. */
export function Watermarks({ watermarks, onChange }: Props) {
  const [asking, setAsking] = useState(false);
  function reset() {
    setAsking(false);
    onChange("reset");
  }
  return (
    <section className="card" aria-label="Incremental state">
      <div className="row">
        <div className="grow">
          {watermarks.map(({ export: name, watermark, changed }) => (
            <p key={name}>
              Export {name} {watermark === null ? "has no watermark yet" : `has sent changes up to ${watermark}`}.{" "}
              {changed && (
                <span className="warning">It was edited since, and waits for you to go on or start over.</span>
              )}
            </p>
          ))}
        </div>
        {watermarks.some(({ changed }) => changed) && (
          <Button onClick={() => onChange("keep")}>Go on from there</Button>
        )}
        <Button onClick={() => setAsking(true)}>Start over…</Button>
      </div>
      {asking && (
        <Dialog title="Start over?" onClose={() => setAsking(false)}>
          <p>The job forgets which rows it has sent, and its next run sends every row again.</p>
          <footer className="row">
            <Button onClick={() => setAsking(false)}>Leave it</Button>
            <Button className="primary" onClick={reset}>
              Forget what was sent
            </Button>
          </footer>
        </Dialog>
      )}
    </section>
  );
}
