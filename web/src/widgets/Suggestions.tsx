export function Suggestions({ id, values }: { id: string; values: string[] }) {
  return (
    <datalist id={id}>
      {values.map((value, index) => (
        <option key={index} value={value} />
      ))}
    </datalist>
  );
}
