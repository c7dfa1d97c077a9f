import { useEffect, useId, useRef, type ReactNode } from "react";
import { IconButton } from "./Button";

export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    return () => {
      if (opener instanceof HTMLElement) opener.focus();
    };
  }, []);
  // The close button comes last so that focus starts on the dialog's content.
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <h2 id={heading}>{title}</h2>
      {children}
      <IconButton icon="remove" label="Close" onClick={onClose} />
    </dialog>
  );
}
