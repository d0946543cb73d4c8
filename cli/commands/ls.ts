import { basename } from 'node:path';
import { printableLine } from '../../display/printable';
import { ago, cost } from '../../display/words';
import type { ListOptions, QueuePosition, RunSummary } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { withTenuto } from '../session';
import { table, widthOf } from '../terminal/layout';
import { colorsFor, type JsonOption, print, printJson, report } from '../terminal/output';
import { inColorOf } from '../terminal/words';

const DEFAULT_LIMIT = 50;

type Listed = RunSummary & { queue?: QueuePosition };

export default async function ls({
  json,
  all,
  ...filter
}: ListOptions & JsonOption & { all?: boolean }): Promise<ExitCode> {
  const limit = filter.limit ?? (all || json ? Infinity : DEFAULT_LIMIT);
  const runs = await withTenuto(async (tenuto): Promise<Listed[]> => {
    const listed = await tenuto.list({ ...filter, limit });
    if (!listed.some(({ status }) => status === 'running')) return listed;
    const places = await tenuto.queues.positions();
    return listed.map((run) => ({ ...run, queue: places.get(run.id) }));
  });
  if (json) printJson(runs);
  else if (runs.length === 0) report('No runs. Start one with `tenuto run <file>`.');
  else print(runTable(runs));
  if (!json && runs.length === limit) report(`These are the latest ${limit}. --all lists every run.`);
  return EXIT.ok;
}

function runTable(runs: Listed[]): string {
  const colors = colorsFor(process.stdout);
  const rows = runs.map(({ id, status, startedAt, usage, project, queue }) => [
    printableLine(id),
    queue ? colors.dim(printableLine(`#${queue.place} in ${queue.name}`)) : inColorOf(status, status, colors),
    ago(startedAt),
    cost(usage.costUsd),
    printableLine(basename(project)),
  ]);
  const heading = ['RUN', 'STATUS', 'STARTED', 'COST', 'PROJECT'].map((name) => colors.dim(name));
  return table([heading, ...rows], widthOf(process.stdout));
}
