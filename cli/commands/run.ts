import type { Fallback, Plan } from '../../client';
import { dryRun } from '../../client/dry-run';
import { compileAndReport } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { detach, follow, type FollowOptions } from '../follow/follow';
import { withTenuto } from '../session';
import { dryRunText } from '../terminal/dry-run';
import { print, printJson } from '../terminal/output';
import { printableLine } from '../terminal/printable';
import { Screen } from '../terminal/screen';

interface RunOptions extends FollowOptions {
  param?: Record<string, string>;
  detach?: boolean;
  dryRun?: boolean;
  fallback?: Fallback;
  budget?: number;
  id?: string;
}

export default function run(flow: string, options: RunOptions): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const plan = compileAndReport(flow, tenuto.workspace.cwd, options);
    if (!plan) return EXIT.usage;
    const { param: params = {}, headless: unattended, fallback, budget: budgetUsd, id, json } = options;
    if (options.dryRun) {
      const preview = dryRun(plan, tenuto.workspace, { params, unattended, fallback, budgetUsd });
      if (json) printJson(preview);
      else print(dryRunText(preview));
      return EXIT.ok;
    }

    const handle =
      (await tenuto.attach(id)) ??
      (await tenuto.start(plan, {
        params: await completed(params, plan, options),
        unattended,
        fallback,
        budgetUsd,
        id,
      }));
    return options.detach ? detach(handle, options) : follow(tenuto, handle, options);
  });
}

/** On a terminal, asks for the parameters that are missing. */
async function completed(
  given: Record<string, string>,
  plan: Plan,
  { headless }: RunOptions,
): Promise<Record<string, string>> {
  const missing = plan.params.filter(
    (param) => param.default === undefined && !Object.hasOwn(given, param.name),
  );
  if (missing.length === 0 || headless || !Screen.canAsk()) return given;
  const params = { ...given };
  const screen = new Screen(true);
  for (const { name, description, secret } of missing) {
    const title = printableLine(`? ${name}${description ? `: ${description}` : ''}`);
    params[name] = (await screen.keyboard?.text(title, { secret })) ?? '';
  }
  screen.close();
  return params;
}
