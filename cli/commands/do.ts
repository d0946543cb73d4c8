import { DO_FLOW } from '../../features/sentences';
import type { ExitCode } from '../exit';
import type { FollowOptions } from '../follow/follow';
import { launch, sentenceOf } from '../launch';

export default function doIt(words: string[], options: FollowOptions & { yes?: boolean }): Promise<ExitCode> {
  const { yes = false, headless = false } = options;
  const params = { REQUEST: sentenceOf(words), AGREED: yes, UNATTENDED: headless };
  return launch(DO_FLOW.path, { params, presentation: DO_FLOW.presentation }, options);
}
