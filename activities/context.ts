import { ApplicationFailure, Context } from '@temporalio/activity';
import { readSettings } from '../project/settings/read';
import type { Settings } from '../project/settings/schema';
import { type Environment, readEnvironment, type Variables, variablesOf } from '../project/variables';
import { isPool } from '../protocol/pool';
import { FATAL_FAILURE, type PartContext, type StepContext } from '../protocol/step';
import { replacer } from '../protocol/text';
import type { Home } from '../storage/home';
import type { Spool } from '../storage/spool';

/** What a worker gives its activities. */
export interface WorkerContext {
  home: Home;
  project: string;
  /** The name of this worker's folder in the home. */
  name: string;
}

/** What an activity has to work with. */
export class ActivityContext {
  readonly home: Home;
  /** Puts secrets in place of their tokens. */
  readonly unseal: <T>(data: T) => T;
  /** Puts the tokens back, in anything that goes to history. */
  readonly mask: <T>(data: T) => T;
  private loadedEnvironment?: Environment;
  private loadedVariables?: Variables;
  private loadedSettings?: Settings;

  constructor(
    readonly worker: WorkerContext,
    readonly context: StepContext,
  ) {
    this.home = worker.home;
    const secrets = context.secrets.map((token) => [token, worker.home.vault.unseal(token)] as const);
    this.unseal = replacer(new Map(secrets));
    this.mask = replacer(
      new Map(
        secrets.flatMap(([token, secret]) => [
          [secret, token],
          [token, token],
        ]),
      ),
    );
  }

  /** Read when first needed, so that a run which has lost it can still log its end. */
  get environment(): Environment {
    return (this.loadedEnvironment ??= environmentOf(this.worker, this.context.environment));
  }

  get variables(): Variables {
    return (this.loadedVariables ??= variablesOf(this.environment));
  }

  get settings(): Settings {
    return (this.loadedSettings ??= readSettings(this.context.project, this.home.path, this.variables));
  }

  get step(): Spool {
    return this.home.spool(this.context.spool);
  }

  partOf({ part }: PartContext): Spool {
    return this.step.part(part);
  }
}

function environmentOf({ home, project, name: worker }: WorkerContext, name: string): Environment {
  const saved = home.environments.load(name);
  if (saved) return saved;
  // In a pool, a run that was started on another machine has this worker's.
  if (isPool(home.worker(worker).state()?.taskQueue ?? ''))
    return readEnvironment(project, project, process.env);
  throw fatal(
    `${home.environments.pathOf(name)} has gone missing, and with it this run's variables. \`tenuto resume\` goes on with those of your shell`,
  );
}

/** Fires when this attempt is no longer wanted, for whatever reason. A job goes on regardless. */
export function detachSignal(): AbortSignal {
  return Context.current().cancellationSignal;
}

/**
 * Fires only when the workflow cancelled the activity. An attempt that merely timed out, as when the
 * server was down, finishes its paid work and leaves the result for the next one.
 */
export function cancelSignal(): AbortSignal {
  const context = Context.current();
  const controller = new AbortController();
  context.cancellationSignal.addEventListener('abort', () => {
    if (context.cancellationDetails?.cancelRequested) controller.abort();
  });
  return controller.signal;
}

export function fatal(message: string): ApplicationFailure {
  return ApplicationFailure.nonRetryable(message, FATAL_FAILURE);
}
