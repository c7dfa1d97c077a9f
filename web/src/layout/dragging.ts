import { useState, type DragEvent } from "react";

const TYPE = "application/x-outfeed";

/** Source columns to map, or a field of the grid with that id to move. */
export type Dragged = { columns: string[] } | { grid: string; index: number };

export function draggable(dragged: Dragged) {
  return {
    draggable: true,
    onDragStart: (event: DragEvent) => event.dataTransfer.setData(TYPE, JSON.stringify(dragged)),
  };
}

/** The properties that make an element take drops, and mark it while one is over it. */
export function useDropTarget(onDrop: (dragged: Dragged) => void) {
  const [over, setOver] = useState(false);
  const handle = (stillOver: boolean, then?: (event: DragEvent) => void) => (event: DragEvent) => {
    if (!event.dataTransfer.types.includes(TYPE)) return;
    event.preventDefault();
    setOver(stillOver);
    then?.(event);
  };
  return {
    "data-drop": over || undefined,
    onDragOver: handle(true),
    onDragLeave: handle(false),
    onDrop: handle(false, (event) => onDrop(JSON.parse(event.dataTransfer.getData(TYPE)) as Dragged)),
  };
}
