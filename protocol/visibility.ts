import { TASK_QUEUE_PREFIX } from './names';

/** The filter for every run and every agent. */
export const ALL_WORKFLOWS = `TaskQueue STARTS_WITH ${quoted(TASK_QUEUE_PREFIX)}`;

/** A text as a literal in a Temporal list filter. */
export function quoted(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}
