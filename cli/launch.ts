import { type StartOptions, UsageError } from '../index';
import type { ExitCode } from './exit';
import { follow, type FollowOptions } from './follow/follow';
import { withTenuto } from './session';

/** For a command that is a flow. */
export function launch(
  flow: string,
  start: Pick<StartOptions, 'params' | 'presentation'>,
  options: FollowOptions,
): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const handle = await tenuto.start(flow, {
      ...start,
      unattended: options.headless,
      followed: !options.detach,
    });
    return follow(tenuto, handle, options);
  });
}

export function sentenceOf(words: string[]): string {
  const sentence = words.join(' ').trim();
  if (!sentence) throw new UsageError('say what you want, in a sentence');
  return sentence;
}
