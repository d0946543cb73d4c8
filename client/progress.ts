import { isActive, type Run, type StepRecord } from '../protocol/run';
import { hiding, oneLine } from '../protocol/text';
import type { Home } from '../storage/home';

export type Redactor = <T>(data: T) => T;

/** Spools hold what really happened, so secrets are hidden when they are read. */
export function redactorFor(home: Home, secrets: string[]): Redactor {
  return hiding(secrets.flatMap((token) => [token, home.vault.unseal(token)]));
}

/** Adds what each running step is doing and has cost so far, which only its spool knows. */
export function withProgress(run: Run, home: Home, hide: Redactor): Run {
  let unreportedUsd = 0;
  const steps = run.steps.map((step): StepRecord => {
    if (!isActive(step)) return step;
    if (run.endedAt)
      return { ...step, status: 'cancelled', ms: Date.parse(run.endedAt) - Date.parse(step.startedAt) };
    const spool = home.spool(step.spool);
    const { action, retryAt, costUsd = 0 } = spool.progress();
    const command = spool.part(0);
    const doing =
      action ?? (lastLine(command.tail('stdout', 2000)) || lastLine(command.tail('stderr', 2000)));
    unreportedUsd += Math.max(0, costUsd - step.costUsd);
    return {
      ...step,
      ms: Math.max(0, Date.now() - Date.parse(step.startedAt)),
      costUsd: Math.max(costUsd, step.costUsd),
      action: (step.status === 'running' && oneLine(hide(doing), 300)) || undefined,
      retryAt,
    };
  });
  const deciding = (run.endedAt ? [] : run.deciding).map((decision) => {
    const { action, retryAt } = home.spool(decision.spool).progress();
    return { ...decision, action: hide(action), retryAt };
  });
  return { ...run, steps, deciding, usage: { ...run.usage, costUsd: run.usage.costUsd + unreportedUsd } };
}

function lastLine(text: string): string {
  return (
    text
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1) ?? ''
  );
}
