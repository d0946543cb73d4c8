import { openWorkspace } from '../../features';
import { CREATE_FLOW } from '../../features/sentences';
import { readFlow } from '../../project/flow-files';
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
    EDIT: edit === undefined ? '' : readFlow(edit, openWorkspace()).file,
    THEN: then ? CHOICES[then] : '',
    UNATTENDED: options.headless ?? false,
  };
  return launch(CREATE_FLOW.path, { params, presentation: CREATE_FLOW.presentation }, options);
}
