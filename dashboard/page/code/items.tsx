import {
  Box,
  Braces,
  Ellipsis,
  FileCode,
  Folder,
  type LucideIcon,
  Shapes,
  SquareFunction,
  Type,
  Variable,
} from 'lucide-react';
import type { ReactNode } from 'react';
import type { Item } from '../../../features/search/graph/view/shapes';

const ICONS: Record<Item['kind'], LucideIcon> = {
  folder: Folder,
  file: FileCode,
  class: Box,
  interface: Shapes,
  type: Type,
  function: SquareFunction,
  method: SquareFunction,
  variable: Variable,
  namespace: Braces,
  more: Ellipsis,
};

export function KindIcon({ kind }: Pick<Item, 'kind'>): ReactNode {
  const Icon = ICONS[kind];
  return <Icon size={15} className={`code-icon ${kind}`} aria-hidden />;
}

/** An item's icon, name and detail. */
export function ItemText({ item: { kind, label, detail } }: { item: Item }): ReactNode {
  return (
    <>
      <KindIcon kind={kind} />
      <span className="code-text">
        <b>{label}</b> {detail && <small>{detail}</small>}
      </span>
    </>
  );
}

export function GuessMark(): ReactNode {
  return (
    <span className="status asking" title="Only the name matches. The type of the value is not known.">
      guess
    </span>
  );
}

const CHANGE_TONES = { added: 'good', modified: 'busy', deleted: 'bad' };

export function ChangeMark({ change }: { change: keyof typeof CHANGE_TONES }): ReactNode {
  return <span className={`status ${CHANGE_TONES[change]}`}>{change}</span>;
}
