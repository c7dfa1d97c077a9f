import type { Activity, Run } from "../api";
import { capitalised, counted } from "../model/wording";
import { Button } from "../widgets/Button";
import { Message } from "../widgets/Fault";
import { Status } from "./Status";

const OUTCOMES = new Map<number | null, Run["status"]>([
  [null, "running"],
  [0, "done"],
  [4, "unfinished"],
  [130, "interrupted"],
]);

const withoutProgram = (line: string) => capitalised(line.replace(/^outfeed: /, ""));

/** The run or delivery that was last started from the page. */
export function Progress({ activity, onCancel }: { activity: Activity; onCancel: () => void }) {
  const { running, rows_read, fraction, seconds, exit, messages } = activity;
  return (
    <section className="card" aria-label="Progress">
      <div className="row">
        <span role="status">
          <Status status={OUTCOMES.get(exit) ?? "failed"} />
        </span>
        {running && (
          <>
            <progress className="grow" aria-label="Share of the source read" value={fraction ?? undefined} />
            <span>
              {counted(rows_read, "row")} in {seconds.toFixed(0)} s
            </span>
            <Button onClick={onCancel}>Cancel</Button>
          </>
        )}
        {!running && (
          <div className="grow messages">
            <Message text={messages.map(withoutProgram).join("\n")} />
          </div>
        )}
      </div>
    </section>
  );
}
