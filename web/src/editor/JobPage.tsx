import { getOptions, loadJob } from "../api";
import { useAnswer } from "../hooks/useAnswer";
import { OptionsContext } from "../model/context";
import { describe } from "../model/wording";
import { Fault } from "../widgets/Fault";
import { JobEditor } from "./JobEditor";
import { TopBar } from "./TopBar";

/** Loads a job, and shows its editor or the reason why it cannot be opened. */
export function JobPage({ job }: { job: string }) {
  const { reply, error } = useAnswer(job, () => Promise.all([getOptions(), loadJob(job)]));
  const [options, file] = reply ?? [];
  if (options && file?.tree) {
    return (
      <OptionsContext value={options}>
        <JobEditor file={file} />
      </OptionsContext>
    );
  }
  return (
    <>
      <TopBar title={job} />
      <main className="page stack">
        <Fault alert text={file?.problem ? describe(file.problem) : error} />
        {file && <p className="muted">Mend the file in a text editor, then reload this page.</p>}
      </main>
    </>
  );
}
