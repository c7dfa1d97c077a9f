import { useEffect, useRef, useState } from "react";
import { reasonOf } from "../model/wording";

export interface Answer<Reply> {
  /** The latest that arrived. While `pending`, it answers an earlier question. */
  reply: Reply | null;
  error: string;
  pending: boolean;
}

/**
 * Asks whenever `question` changes and has stood for `delay` milliseconds, and drops answers to earlier questions.
 * A null question asks nothing.
 */
export function useAnswer<Reply>(
  question: string | null,
  ask: (signal: AbortSignal) => Promise<Reply>,
  delay = 0,
): Answer<Reply> {
  const [last, setLast] = useState<{ question: string; reply: Reply | null; error: string }>();
  const latestAsk = useRef(ask);
  useEffect(() => {
    latestAsk.current = ask;
  });
  useEffect(() => {
    if (question === null) return undefined;
    const stale = new AbortController();
    const answered = (reply: Reply | null, error: string) => {
      if (!stale.signal.aborted) setLast({ question, reply, error });
    };
    const timer = setTimeout(() => {
      latestAsk.current(stale.signal).then(
        (reply) => answered(reply, ""),
        (error: unknown) => answered(null, reasonOf(error)),
      );
    }, delay);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [question, delay]);
  if (question === null) return { reply: null, error: "", pending: false };
  return { reply: last?.reply ?? null, error: last?.error ?? "", pending: last?.question !== question };
}
