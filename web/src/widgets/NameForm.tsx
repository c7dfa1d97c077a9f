import { useId, useState } from "react";
import { Button } from "./Button";
import { Suggestions } from "./Suggestions";

interface Props {
  label: string;
  taken: string[];
  suggestions?: string[];
  onAdd: (name: string) => void;
}

/** Asks for the name of something new. */
export function NameForm({ label, taken, suggestions = [], onAdd }: Props) {
  const [typed, setTyped] = useState("");
  const list = useId();
  const name = typed.trim();
  return (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault();
        onAdd(name);
        setTyped("");
      }}
    >
      <input
        className="short"
        aria-label={label}
        placeholder={label}
        list={suggestions.length > 0 ? list : undefined}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <Suggestions id={list} values={suggestions.filter((suggestion) => !taken.includes(suggestion))} />
      <Button type="submit" icon="add" disabled={!name || taken.includes(name)}>
        Add
      </Button>
    </form>
  );
}
