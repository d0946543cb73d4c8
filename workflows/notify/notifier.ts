import { CancellationScope, workflowInfo } from '@temporalio/workflow';
import type { Ending } from '../../activities/notify/notices';
import { previewed } from '../../interpreter/large-values';
import { asText } from '../../interpreter/values';
import type { Question } from '../../protocol/run';
import type { RunSetting } from '../../protocol/schemas';
import type { StepContext } from '../../protocol/step';
import { cut, mapStrings } from '../../protocol/text';
import type { End, RunView } from '../../record/view';
import { activity } from '../activity';
import { until } from '../ordering';

const TEXT_CHARS = 4000;
const QUESTIONS_AT_ONCE = 100;

/** Tells people of a run's questions and of its end. The activities see to it that nothing is told twice. */
export class Notifier {
  constructor(
    private readonly view: RunView,
    private readonly setting: RunSetting,
  ) {}

  /** Goes on beside the run, for as long as it lasts. */
  announceQuestions(schedule: string | undefined): void {
    const { view } = this;
    const told = new WeakSet<Question>();
    void CancellationScope.nonCancellable(async () => {
      for (;;) {
        const { revision } = view;
        const fresh = [...view.questions.values()]
          .filter((one) => !told.has(one))
          .slice(0, QUESTIONS_AT_ONCE);
        if (fresh.length === 0) {
          await until(() => view.revision !== revision);
          continue;
        }
        for (const question of fresh) told.add(question);
        const input = { context: this.context(), questions: this.shown(fresh), schedule };
        await activity('announceQuestions', input, 'announce a question').catch(() => undefined);
      }
    });
  }

  async announceEnd({ status, output, error }: End): Promise<void> {
    const ending = this.shown<Ending>({ status, error, output: output === null ? '' : asText(output) });
    await CancellationScope.nonCancellable(() =>
      activity('announceEnd', { context: this.context(), ending }, 'announce the end').catch(() => undefined),
    );
  }

  /** Secrets are hidden first, or half of one could be left. */
  private shown<T>(data: T): T {
    return mapStrings(this.view.hidingSecrets(data), (text) => cut(previewed(text), TEXT_CHARS));
  }

  private context(): StepContext {
    const { workflowId: run, firstExecutionRunId: spool } = workflowInfo();
    const { project, cwd, environment } = this.setting;
    return { run, project, cwd, environment, secrets: [...this.view.secrets], spool };
  }
}
