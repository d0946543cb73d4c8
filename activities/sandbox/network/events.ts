import { appendFileSync } from 'node:fs';
import { readText } from '../../../storage/files';

/** What a command's proxy tells the activity that watches the command. */
export type NetworkEvent = { type: 'asked'; host: string } | { type: 'refused'; reason: string };

export function appendEvent(log: string, event: NetworkEvent): void {
  appendFileSync(log, `${JSON.stringify(event)}\n`);
}

/** A line that is still being written is left for later. */
export function readEvents(log: string): NetworkEvent[] {
  return (readText(log) ?? '')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line) as NetworkEvent);
}
