import { printable } from '../../display/printable';
import type { Mode } from '../../index';
import type { ExitCode } from '../exit';
import { follow, type FollowOptions } from '../follow/follow';
import { withTenuto } from '../session';
import { report } from '../terminal/output';

interface Options extends FollowOptions {
  yes?: boolean;
  mode: Mode;
  parallel?: number;
  budget?: number;
}

export default function planRun(plan: string | undefined, options: Options): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const { yes: endorsed, mode, parallel, budget: budgetUsd } = options;
    const { handle, overview } = await tenuto.plans.run(plan, {
      endorsed,
      mode,
      parallel,
      budgetUsd,
      followed: !options.detach,
    });
    if (!overview) report('It is running already, as it was started.');
    else if (endorsed) report(`${printable(overview)}\n`);
    else if (options.detach) report('It waits for your endorsement: see `tenuto inbox`.');
    return follow(tenuto, handle, options);
  });
}
