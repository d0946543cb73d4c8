import type { Reader, Values } from '../analysis/options';

/** One `@on(…)`, as its source reads it. */
export interface TriggerSite {
  /** Reads the source's own options. Any other is reported as unknown. */
  read: <R extends Record<string, Reader<unknown>>>(readers: R) => Values<R>;
  /** Reports a problem that no single option shows. */
  refuse: (reason: string, help: string) => void;
}
