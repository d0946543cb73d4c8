import type { ExitCode } from '../exit';
import { follow, type FollowOptions } from '../follow/follow';
import { withTenuto } from '../session';

export default function watch(run: string, options: FollowOptions): Promise<ExitCode> {
  return withTenuto(async (tenuto) => follow(tenuto, await tenuto.find(run), options));
}
