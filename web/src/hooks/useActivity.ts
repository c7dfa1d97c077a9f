import { useEffect, useState } from "react";
import { getActivity, type Activity } from "../api";
import { reasonOf } from "../model/wording";

const POLL_INTERVAL = 250;

/** Follows the job's run or delivery, also one that began before the page was opened. */
export function useActivity(job: string) {
  // Undefined until the server has been asked.
  const [activity, setActivity] = useState<Activity | null>();
  const [error, setError] = useState("");
  const [ended, setEnded] = useState(0);
  const [polling, setPolling] = useState(true);

  useEffect(() => {
    if (!polling) return undefined;
    let stale = false;
    const poll = async () => {
      const latest = await getActivity(job);
      if (stale) return;
      setActivity(latest);
      if (latest?.running) return;
      setPolling(false);
      if (latest) setEnded((count) => count + 1);
    };
    const giveUp = (thrown: unknown) => {
      setError(reasonOf(thrown));
      setPolling(false);
    };
    const timer = setTimeout(() => void poll().catch(giveUp), activity ? POLL_INTERVAL : 0);
    return () => {
      stale = true;
      clearTimeout(timer);
    };
  }, [job, polling, activity]);

  function follow(started: Activity) {
    setError("");
    setActivity(started);
    setPolling(true);
  }
  /** `ended` changes whenever the history may have. */
  return { activity, running: polling && activity?.running === true, error, ended, follow };
}

export type Follower = ReturnType<typeof useActivity>;
