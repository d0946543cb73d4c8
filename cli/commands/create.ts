import { engineFlow, readFlow } from '../../client/flows';
import type { ExitCode } from '../exit';
import type { FollowOptions } from '../follow/follow';
import { launch, sentenceOf } from '../launch';

const CHOICES = { save: 'Save', run: 'Run', schedule: 'Schedule' };

interface Options extends FollowOptions {
  edit?: string;
  then?: keyof typeof CHOICES;
}

export default function create(words: string[], { edit, then, ...options }: Options): Promise<ExitCode> {
  const params = {
    WISH: sentenceOf(words),
    EDIT: edit === undefined ? '' : readFlow(edit, process.cwd()).file,
    THEN: then ? CHOICES[then] : '',
    UNATTENDED: options.headless ?? false,
  };
  return launch(engineFlow('create'), params, options);
}
