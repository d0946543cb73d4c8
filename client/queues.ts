import { inTurn, QUEUE_MEMO_KEY, type Standing } from '../protocol/queues';
import { listRuns, OPEN } from './directory';
import type { Engine } from './engine';

export interface Place {
  name: string;
  /** 1 is next. */
  place: number;
}

export class Queues {
  constructor(private readonly engine: Engine) {}

  /** Where each run that waits in a queue stands, by its id. It needs no worker. */
  async places(): Promise<Map<string, Place>> {
    const waiting = (await listRuns(this.engine, [OPEN])).flatMap(
      ({ workflowId, taskQueue, startTime, memo }) => {
        const standing = memo?.[QUEUE_MEMO_KEY] as Standing | null | undefined;
        return standing ? { ...standing, workflowId, taskQueue, startedAt: startTime.getTime() } : [];
      },
    );
    const lengths = new Map<string, number>();
    const places = new Map<string, Place>();
    for (const { workflowId, taskQueue, name } of waiting.sort(inTurn)) {
      const line = `${taskQueue}/${name}`;
      const place = (lengths.get(line) ?? 0) + 1;
      lengths.set(line, place);
      places.set(workflowId, { name, place });
    }
    return places;
  }
}
