import type { Fallback } from '../../index';
import { compileAndReport } from '../compile';
import { EXIT, type ExitCode } from '../exit';
import { follow, type FollowOptions } from '../follow/follow';
import { withTenuto } from '../session';

interface Options extends FollowOptions {
  from?: string;
  skip?: boolean;
  flow?: string;
  param?: Record<string, string>;
  fallback?: Fallback;
  budget?: number;
}

export default function resume(run: string, options: Options): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const { from, skip, param: params, headless: unattended, fallback, budget: budgetUsd } = options;
    const flow =
      options.flow === undefined ? undefined : compileAndReport(options.flow, tenuto.workspace, options);
    if (options.flow !== undefined && !flow) return EXIT.usage;
    const handle = await tenuto.resume(run, {
      from,
      skip,
      flow,
      params,
      unattended,
      fallback,
      budgetUsd,
      followed: !options.detach,
    });
    return follow(tenuto, handle, options);
  });
}
