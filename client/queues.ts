import { byPriority, QUEUE_MEMO_KEY, QUEUE_WORKFLOW, type QueueMemo } from '../protocol/queues';
import { quoted } from '../protocol/visibility';
import type { Engine } from './engine';
import { listRuns, OPEN } from './run-lookup';

export interface QueuePosition {
  name: string;
  /** 1 is next. */
  place: number;
}

export class Queues {
  constructor(private readonly engine: Engine) {}

  /** Where each run that waits in a queue stands, by its id. It needs no worker. */
  async positions(): Promise<Map<string, QueuePosition>> {
    // Listing every open run is slow where there are many.
    const query = `WorkflowType = ${quoted(QUEUE_WORKFLOW)} AND ${OPEN}`;
    if ((await this.engine.call(({ workflow }) => workflow.count(query))).count === 0) return new Map();
    const waiting = (await listRuns(this.engine, [OPEN])).flatMap(
      ({ workflowId, taskQueue, startTime, memo }) => {
        const standing = memo?.[QUEUE_MEMO_KEY] as QueueMemo | null | undefined;
        return standing ? { ...standing, workflowId, taskQueue, startedAt: startTime.getTime() } : [];
      },
    );
    const lengths = new Map<string, number>();
    const places = new Map<string, QueuePosition>();
    for (const { workflowId, taskQueue, name } of waiting.sort(byPriority)) {
      const line = `${taskQueue}/${name}`;
      const place = (lengths.get(line) ?? 0) + 1;
      lengths.set(line, place);
      places.set(workflowId, { name, place });
    }
    return places;
  }
}
