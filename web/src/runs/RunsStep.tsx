import { useState } from "react";
import { cancelActivity, changeState, getHistory, startDelivery, type Verdict } from "../api";
import { useAction } from "../hooks/useAction";
import type { Follower } from "../hooks/useActivity";
import { useAnswer } from "../hooks/useAnswer";
import { Fault } from "../widgets/Fault";
import { Owed } from "./Owed";
import { Progress } from "./Progress";
import { RunCard } from "./RunCard";
import { Watermarks } from "./Watermarks";

export function RunsStep({ job, follower }: { job: string; follower: Follower }) {
  const { activity, running, ended, follow } = follower;
  const [stateChanges, setStateChanges] = useState(0);
  const { reply: history, error } = useAnswer(`${ended} ${stateChanges}`, () => getHistory(job));
  const action = useAction();
  const send = (verdict?: Verdict) => action.perform(async () => follow(await startDelivery(job, verdict)));
  const changeWatermarks = (change: "reset" | "keep") =>
    action.perform(async () => {
      await changeState(job, change);
      setStateChanges((count) => count + 1);
    });
  return (
    <>
      <Fault alert text={action.error || follower.error || error} />
      {activity && <Progress activity={activity} onCancel={() => action.perform(() => cancelActivity(job))} />}
      {history && history.owed.length > 0 && <Owed owed={history.owed} busy={running || action.busy} onSend={send} />}
      {history && history.watermarks.length > 0 && (
        <Watermarks watermarks={history.watermarks} onChange={changeWatermarks} />
      )}
      <section className="stack tight" aria-label="History">
        <h3>History</h3>
        {history?.runs.map((run, index) => (
          <RunCard key={run.id} job={job} run={run} later={history.runs.slice(0, index)} />
        ))}
        {history?.runs.length === 0 && <p className="empty">This job has not run yet.</p>}
      </section>
    </>
  );
}
