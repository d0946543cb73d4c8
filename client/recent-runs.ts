import type { RunSummary } from '../protocol/run';
import { listRuns } from './directory';
import { Engine } from './engine';
import { summaryOf } from './summary';
import type { Workspace } from './workspace';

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
