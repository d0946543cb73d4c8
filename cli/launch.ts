import { type StartOptions, UsageError } from '../client';
import type { ExitCode } from './exit';
import { detach, follow, type FollowOptions } from './follow/follow';
import { withTenuto } from './session';

export interface LaunchOptions extends FollowOptions {
  detach?: boolean;
}

/** For a command that is a flow. */
export function launch(
  flow: string,
  params: StartOptions['params'],
  options: LaunchOptions,
): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const handle = await tenuto.start(flow, {
      params,
      unattended: options.headless,
      followed: !options.detach,
    });
    return options.detach ? detach(handle, options) : follow(tenuto, handle, options);
  });
}

export function sentenceOf(words: string[]): string {
  const sentence = words.join(' ').trim();
  if (!sentence) throw new UsageError('say what you want, in a sentence');
  return sentence;
}
