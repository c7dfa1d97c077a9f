const STROKES = {
  up: "M4 10l4-4 4 4",
  down: "M4 6l4 4 4-4",
  remove: "M4 4l8 8M12 4l-8 8",
  add: "M8 3v10M3 8h10",
  more: "M2 5h12M2 11h12M6 3v4M10 9v4",
  grip: "M6 4v.1M10 4v.1M6 8v.1M10 8v.1M6 12v.1M10 12v.1",
  folder: "M2 4h4l1.5 1.5H14V13H2z",
  file: "M4 2h5l3 3v9H4zM9 2v3h3",
  download: "M8 2v8M5 7l3 3 3-3M3 13h10",
  run: "M5 3l8 5-8 5z",
};

export type IconName = keyof typeof STROKES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={STROKES[name]} />
    </svg>
  );
}

export function Triangle() {
  return (
    <svg className="triangle" viewBox="0 0 16 16" role="img" aria-label="Invalid">
      <path d="M8 1.5L15 14H1z" />
      <path d="M8 6v3.5M8 11.8v.1" />
    </svg>
  );
}
