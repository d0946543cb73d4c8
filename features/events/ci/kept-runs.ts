import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from '../../../client/engine';
import type { RunHandle } from '../../../client/run-handle';
import type { CompiledFlow } from '../../../dsl/compiled-flow';
import { TenutoError } from '../../../project/errors';
import type { Run } from '../../../protocol/run';
import { digest } from '../../../storage/digest';
import { namesIn, readJson, writeDurably } from '../../../storage/files';

// What `status` shows of an ephemeral run, once its server is gone. A file's name is `START PROJECT ID.json`.

const FOLDER = 'ephemeral-runs';
const MOST = 100;

export interface KeptRun {
  run: Run;
  flow?: CompiledFlow;
}

export async function keepRun(home: string, { run, flow }: KeptRun): Promise<void> {
  const name = `${Date.parse(run.startedAt)} ${digest(run.project, 16)} ${digest(run.id, 16)}.json`;
  await writeDurably(join(home, FOLDER, name), JSON.stringify({ run, flow }));
  for (const old of newestFirst(home).slice(MOST)) rmSync(join(home, FOLDER, old), { force: true });
}

/** The latest with this id, or for `last` the latest of this project. */
export function readKeptRun(home: string, project: string, run: string): KeptRun | undefined {
  const part = run === 'last' ? ` ${digest(project, 16)} ` : ` ${digest(run, 16)}.`;
  const name = newestFirst(home).find((one) => one.includes(part));
  return name === undefined ? undefined : readJson<KeptRun>(join(home, FOLDER, name));
}

/** The ephemeral run that `name` means, unless it means a later run of the usual server. It seldom starts that server. */
export async function findKeptRun(
  { home, workspace, remote }: Engine,
  name: string,
  findOnServer: () => Promise<RunHandle>,
): Promise<KeptRun | undefined> {
  const kept = readKeptRun(home.path, workspace.project, name);
  if (!kept) return undefined;
  const { startedAt } = kept.run;
  // Every run saves its variables there as it starts.
  const changedAt = statSync(join(home.path, 'environments'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (!remote && !home.server.isAlive() && changedAt < Date.parse(startedAt)) return kept;
  try {
    const other = await (await findOnServer()).summary();
    return other.startedAt > startedAt && [other.id, 'last'].includes(name) ? undefined : kept;
  } catch (error) {
    if (error instanceof TenutoError) return kept;
    throw error;
  }
}

function newestFirst(home: string): string[] {
  return namesIn(join(home, FOLDER))
    .filter((name) => name.endsWith('.json'))
    .sort()
    .reverse();
}
