import type { ComponentProps } from "react";
import { Icon, type IconName } from "./Icon";

type Props = ComponentProps<"button"> & { icon?: IconName };

export function Button({ icon, children, ...rest }: Props) {
  return (
    <button type="button" {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { label: string }) {
  return <Button className="bare" aria-label={label} title={label} {...rest} />;
}
