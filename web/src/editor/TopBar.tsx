import type { ReactNode } from "react";
import { addressOf } from "../model/address";

export function TopBar({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="top-bar row">
      <title>{title ? `${title} · Outfeed` : "Outfeed"}</title>
      <a href={addressOf()} title="All jobs">
        Outfeed
      </a>
      <h1>{title}</h1>
      {children}
    </header>
  );
}
