import { useState } from "react";
import { reasonOf } from "../model/wording";

/** For what a click starts: whether it is under way, and why it failed. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState("");
  function perform(action: () => Promise<unknown>) {
    setBusy(true);
    setError("");
    action()
      .catch((thrown: unknown) => setError(reasonOf(thrown)))
      .finally(() => setBusy(false));
  }
  return { busy, error, perform };
}
