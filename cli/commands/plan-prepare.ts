import { EXIT, type ExitCode } from '../exit';
import { detach, follow, type FollowOptions } from '../follow/follow';
import { withTenuto } from '../session';
import { report } from '../terminal/output';
import { commandLine } from '../terminal/words';

interface Options extends FollowOptions {
  name?: string;
  detach?: boolean;
}

export default function planPrepare(goal: string[], options: Options): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const handle = await tenuto.start('plan-prepare', {
      params: { GOAL: goal.join(' '), NAME: options.name ?? '' },
      unattended: options.headless,
      followed: !options.detach,
    });
    if (options.detach) return detach(handle, options);
    const code = await follow(tenuto, handle, options);
    const { name } = ((await handle.status()).vars.saved ?? {}) as { name?: string };
    if (code === EXIT.ok && name)
      report(`Read it, change what you like, and then: ${commandLine('plan', 'run', name)}`);
    return code;
  });
}
