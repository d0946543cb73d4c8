import { Check, Circle, CircleHelp, LoaderCircle, type LucideIcon, Minus, Pause, X } from 'lucide-react';
import type { FormEvent, ReactNode } from 'react';
import { url } from '../data/api';

const STATUS_STYLES: Record<string, [tone: string, LucideIcon]> = {
  running: ['busy', LoaderCircle],
  waiting: ['asking', CircleHelp],
  cleaning: ['busy', LoaderCircle],
  paused: ['asking', Pause],
  passed: ['good', Check],
  completed: ['good', Check],
  merged: ['good', Check],
  ready: ['good', Check],
  failed: ['bad', X],
  blocked: ['bad', X],
  rejected: ['bad', X],
  cancelled: ['idle', Minus],
  unavailable: ['idle', Minus],
  skipped: ['idle', Minus],
};

/** By the first word, as in `waiting for ci`. */
function styleOf(status: string): [tone: string, LucideIcon] {
  return STATUS_STYLES[status.split(' ')[0] ?? ''] ?? ['idle', Circle];
}

export function statusClass(status = ''): string {
  return styleOf(status)[0];
}

export function Mark({ status = 'pending' }: { status?: string }): ReactNode {
  const [, Icon] = styleOf(status);
  return (
    <Icon
      size={14}
      strokeWidth={2.5}
      className={`mark ${statusClass(status)}`}
      role="img"
      aria-label={status}
    />
  );
}

export function Status({ status }: { status: string }): ReactNode {
  return (
    <span className={`status ${statusClass(status)}`}>
      <Mark status={status} />
      {status}
    </span>
  );
}

export function Page({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="page">
      <header className="row">
        <h1 className="grow">{title}</h1>
        {tools}
      </header>
      {children}
    </div>
  );
}

export function Empty({
  Icon,
  title,
  children,
}: {
  Icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon size={28} strokeWidth={1.5} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

/** Stands where something is still being read. It fades in late, so that a quick answer does not flash. */
export function Loading({ what }: { what: string }): ReactNode {
  return (
    <div className="loading" role="progressbar" aria-label={`Loading ${what}`}>
      <LoaderCircle size={16} className="mark busy" /> Loading {what}…
    </div>
  );
}

export function Problem({ error }: { error?: { message: string } | null }): ReactNode {
  return (
    error && (
      <p className="problem" role="alert">
        {error.message}
      </p>
    )
  );
}

export function RunLink({ id }: { id: string }): ReactNode {
  return <a href={url`#/runs/${id}`}>{id}</a>;
}

export function Table({
  heads,
  className = '',
  children,
}: {
  heads: string[];
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={`card table ${className}`}>
      <table>
        <thead>
          <tr>
            {heads.map((head) => (
              <th key={head}>{head}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

/** An `onSubmit` that is given the form's texts by name. */
export function submitted(
  use: (values: Record<string, string>) => void,
): (event: FormEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    use(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
  };
}
