import { useState } from "react";
import { listJobs, type JobSummary } from "../api";
import { TopBar } from "../editor/TopBar";
import { useAnswer } from "../hooks/useAnswer";
import { addressOf } from "../model/address";
import { capitalised, counted, momentOf } from "../model/wording";
import { Status } from "../runs/Status";
import { Button } from "../widgets/Button";
import { Fault } from "../widgets/Fault";
import { NewJobDialog } from "./NewJobDialog";

export function JobsPage() {
  const { reply, error } = useAnswer("jobs", listJobs);
  const [making, setMaking] = useState<{ original?: string } | null>(null);
  return (
    <>
      <TopBar title={reply?.folder ?? ""} />
      <main className="page stack">
        <header className="row">
          <h2 className="grow">Jobs</h2>
          <Button className="primary" icon="add" onClick={() => setMaking({})}>
            New job
          </Button>
        </header>
        <Fault alert text={error} />
        {reply?.jobs.length === 0 && (
          <p className="card empty">
            This folder has no jobs yet. A job says where rows come from, and which files they become.
          </p>
        )}
        {reply && reply.jobs.length > 0 && (
          <table className="jobs">
            <thead>
              <tr>
                <th>Job</th>
                <th colSpan={2}>Last run</th>
                <th aria-label="Actions" />
              </tr>
            </thead>
            <tbody>
              {reply.jobs.map((summary) => (
                <JobRow key={summary.job} summary={summary} onCopy={() => setMaking({ original: summary.job })} />
              ))}
            </tbody>
          </table>
        )}
        {making && <NewJobDialog original={making.original} onClose={() => setMaking(null)} />}
      </main>
    </>
  );
}

function JobRow({ summary: { job, description, last_run: run }, onCopy }: { summary: JobSummary; onCopy: () => void }) {
  return (
    <tr>
      <td>
        <a href={addressOf(job)}>{job}</a>
        <small>{description}</small>
      </td>
      <td>
        {run ? (
          <a href={`${addressOf(job)}#runs`} title="Show its runs">
            <Status status={run.status} />
          </a>
        ) : (
          <span className="status muted">Never</span>
        )}
      </td>
      <td>
        {run && momentOf(run.started)}
        {run && (
          <small>
            {capitalised(run.error) || `${counted(run.rows_written, "row")} in ${counted(run.file_count, "file")}`}
          </small>
        )}
      </td>
      <td>
        <Button aria-label={`Copy ${job}`} onClick={onCopy}>
          Copy
        </Button>
      </td>
    </tr>
  );
}
