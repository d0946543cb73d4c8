import { EXIT, type ExitCode } from '../exit';
import type { FollowOptions } from '../follow/follow';
import { launch, sentenceOf } from '../launch';
import { report } from '../terminal/output';

export default async function planPrepare(
  goal: string[],
  options: FollowOptions & { name?: string },
): Promise<ExitCode> {
  const code = await launch(
    'plan-prepare',
    { params: { GOAL: sentenceOf(goal), NAME: options.name ?? '' } },
    options,
  );
  if (code === EXIT.ok) report('Read the plan and change what you like. Then: tenuto plan run');
  return code;
}
