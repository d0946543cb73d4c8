import type { Workspace } from '../project/workspace';
import type { RunSummary } from '../protocol/run';
import { Engine } from './engine';
import { listRuns } from './run-lookup';
import { summaryOf } from './summary';

/** The latest runs, if the local server happens to be up. It starts nothing, and asks no cluster. */
export async function recentRuns(workspace: Workspace, limit: number): Promise<RunSummary[]> {
  const engine = new Engine(workspace, () => undefined);
  if (engine.remote || !engine.home.server.isAlive()) return [];
  try {
    return (await listRuns(engine, [], limit)).map(summaryOf);
  } finally {
    await engine.close();
  }
}
