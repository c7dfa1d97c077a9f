import { useContext } from "react";
import { sampleSource, type Table } from "../api";
import { DraftContext } from "../model/context";
import { asTable, childOf } from "../model/tree";
import { useAnswer } from "./useAnswer";

const TYPING_PAUSE = 120;

/** False while the user has yet to say what the source reads. An included file may say it for them. */
export function isChosen(tree: Table, name: string) {
  const { path, table, query } = asTable(childOf(tree.source, name));
  return Boolean(path ?? table ?? query ?? tree.include);
}

export function useSample(name: string) {
  const draft = useContext(DraftContext);
  const { source, vars, include, timezone } = draft.tree;
  const question = JSON.stringify([draft.version, name, childOf(source, name), vars, include, timezone]);
  const ask = (signal: AbortSignal) => sampleSource(draft, name, signal);
  return useAnswer(isChosen(draft.tree, name) ? question : null, ask, TYPING_PAUSE);
}
