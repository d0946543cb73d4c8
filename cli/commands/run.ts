import { dryRun } from '../../client/dry-run';
import type { Fallback, StartOptions } from '../../index';
import { UsageError } from '../../project/errors';
import { compileAndReport } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { follow, type FollowOptions } from '../follow/follow';
import { askForParams } from '../params';
import { withTenuto } from '../session';
import { dryRunText } from '../terminal/dry-run';
import { print, printJson, report } from '../terminal/output';
import { commandLine } from '../terminal/words';

interface RunOptions extends FollowOptions {
  param?: Record<string, string>;
  dryRun?: boolean;
  fallback?: Fallback;
  budget?: number;
  id?: string;
  queue?: string;
  priority?: number;
  concurrency?: number;
}

export default function run(flow: string, options: RunOptions): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const compiled = compileAndReport(flow, tenuto.workspace, options);
    if (!compiled) return EXIT.usage;
    const { param: params = {}, headless: unattended, fallback, budget: budgetUsd, id, json } = options;
    const queue = queueOf(options);
    if (options.dryRun) {
      const preview = dryRun(compiled, tenuto.workspace, { params, unattended, fallback, budgetUsd });
      if (json) printJson(preview);
      else print(dryRunText(preview));
      return EXIT.ok;
    }

    const handle =
      (await tenuto.attach(id)) ??
      (await tenuto.start(compiled, {
        params: await askForParams(params, compiled, options),
        unattended,
        fallback,
        budgetUsd,
        id,
        queue,
        followed: !options.detach,
      }));
    if (compiled.schedule)
      report(`This runs it once. To run it on its schedule: ${commandLine('schedule', 'add', flow)}`);
    if (queue) report(`It waits in the queue ${queue.name}. \`tenuto ls\` shows its place.`);
    return follow(tenuto, handle, options);
  });
}

function queueOf({ queue: name, priority, concurrency }: RunOptions): StartOptions['queue'] {
  if (name !== undefined) return { name, priority, concurrency };
  if ((priority ?? concurrency) !== undefined)
    throw new UsageError('--priority and --concurrency need --queue');
  return undefined;
}
