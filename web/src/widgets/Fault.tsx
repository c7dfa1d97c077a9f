import type { Problem } from "../api";
import { describe } from "../model/wording";
import { Triangle } from "./Icon";

/** Messages name keys in backticks. */
export function Message({ text }: { text: string }) {
  return (
    <span>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</span>
  );
}

/** Nothing, when there is no text. */
export function Fault({ text, alert }: { text: string; alert?: boolean }) {
  if (!text) return null;
  return (
    <p className="fault" role={alert ? "alert" : undefined}>
      <Triangle />
      <Message text={text} />
    </p>
  );
}

export function Faults({ problems }: { problems: Problem[] }) {
  return problems.map((problem, index) => <Fault key={index} text={describe(problem)} />);
}
