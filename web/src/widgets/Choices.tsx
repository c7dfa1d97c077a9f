interface Props<Choice> {
  label: string;
  /** Each value, and what the user sees of it. */
  choices: [Choice, string][];
  chosen: Choice;
  onChoose: (choice: Choice) => void;
}

/** A few choices side by side. */
export function Choices<Choice extends string>({ label, choices, chosen, onChoose }: Props<Choice>) {
  return (
    <div className="choices" role="group" aria-label={label}>
      {choices.map(([choice, title]) => (
        <button key={choice} type="button" aria-pressed={choice === chosen} onClick={() => onChoose(choice)}>
          {title}
        </button>
      ))}
    </div>
  );
}
