import type { Entry } from './conversation';

const HEADING = '\n\n<current_task>\n';

/** The task that outlasts a compaction. A step with `continue=` has its prompt in mid-conversation, and needs it whole. */
export function withFollowUp(task: string, entries: Entry[]): string {
  const latest = entries.findLast((entry) => 'text' in entry && entry.isFollowUp);
  if (!latest || !('text' in latest)) return task;
  return `${task.split(HEADING)[0]}${HEADING}${latest.text}\n</current_task>`;
}
