import type { SymbolKind } from '../facts/shapes';

// What the dashboard's Code screen is sent. It is only what is open, however large the project is.

export interface Item {
  /** `src/`, `src/cart.ts` or `src/cart.ts:Cart.total`. */
  id: string;
  label: string;
  /** `more` stands for the items that were left out. */
  kind: 'folder' | 'file' | SymbolKind | 'more';
  /** Its size, or where it is. */
  detail: string;
}

export interface Box extends Item {
  /** The open box that it is in. */
  parent?: string;
  /** Set if the drawing has columns, and no nesting. */
  column?: number;
  canOpen?: boolean;
  change?: Change['status'];
  isGuess?: boolean;
}

/** `from` depends on `to`. */
export interface Link {
  from: string;
  to: string;
  count: number;
  isGuess: boolean;
}

export interface Drawing {
  boxes: Box[];
  links: Link[];
  /** The titles of the columns. */
  columns?: string[];
}

export interface Neighbor extends Item {
  count: number;
  isGuess: boolean;
}

/** The first of a list that may be long. */
export interface Some<T> {
  items: T[];
  total: number;
}

export interface Details extends Item {
  /** The boxes to open to reach it. */
  trail: Item[];
  usedBy: Some<Neighbor>;
  uses: Some<Neighbor>;
  /** How many files surely depend on it, directly or not. */
  reach: number;
}

export interface Change {
  path: string;
  status: 'added' | 'modified' | 'deleted';
}

export interface RunImpact {
  changed: Some<Box>;
  dependents: Some<Neighbor>;
  /** How many changed files are not code, or are ignored or hidden. */
  others: number;
}

export interface CodeView extends Drawing {
  files: number;
  symbols: number;
  /** Of the chosen item. */
  details?: Details;
  /** Its links to the other boxes. */
  chosenLinks: Link[];
  impact?: RunImpact;
  /** On a run's changes. */
  notes?: string[];
}

export interface ViewRequest {
  open: string[];
  /** Boxes that show more of their items. */
  more: string[];
  chosen?: string;
  focus?: string;
  changes?: Change[];
}
