import { type PlanRecord, taskIn } from './record';

// What the agents of a plan's running tasks say to each other.

/** Throws if nobody would hear it. */
export function post(record: PlanRecord, from: string, to: string | undefined, text: string): void {
  const others = record.tasks
    .filter(({ id, state }) => state === 'running' && id !== from)
    .map(({ id }) => id);
  if (others.length === 0) throw new Error('No other task is running.');
  if (to !== undefined && !others.includes(to))
    throw new Error(`${to} is not running. These are: ${others.join(', ')}`);
  record.messages.push({ from, to, text, at: new Date().toISOString() });
}

export function unread(record: PlanRecord, task: string): string {
  return record.messages
    .slice(taskIn(record, task).heard)
    .filter(({ from, to = task }) => from !== task && to === task)
    .map(({ from, text }) => `<message from="${from}">\n${text}\n</message>`)
    .join('\n');
}

export function collect(record: PlanRecord, task: string): string {
  const messages = unread(record, task);
  taskIn(record, task).heard = record.messages.length;
  return messages;
}
