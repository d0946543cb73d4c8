import { engineFlow } from '../../client/flows';
import type { ExitCode } from '../exit';
import type { FollowOptions } from '../follow/follow';
import { launch, sentenceOf } from '../launch';

export default function doIt(words: string[], options: FollowOptions & { yes?: boolean }): Promise<ExitCode> {
  const { yes = false, headless = false } = options;
  return launch(engineFlow('do'), { REQUEST: sentenceOf(words), AGREED: yes, UNATTENDED: headless }, options);
}
