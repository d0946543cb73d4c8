import { realpathSync } from 'node:fs';
import { UsageError } from './errors';
import type { Features } from './features';
import { findProjectRoot, homePathFrom } from './locations';
import { readSettings } from './settings/read';
import type { Settings } from './settings/schema';
import { type Environment, readEnvironment, type Variables, variablesOf } from './variables';

export interface WorkspaceOptions {
  /** Where runs work, and where the project is looked for. Default: the current folder. */
  cwd?: string;
  /** The variables that steps get. Default: this process's. */
  env?: NodeJS.ProcessEnv;
}

/** Where a command is given: the folder, its project, and the variables, settings and features that hold there. */
export class Workspace {
  readonly cwd: string;
  readonly project: string;
  readonly homePath: string;
  private readonly shell: NodeJS.ProcessEnv;

  constructor(
    { cwd, env = process.env }: WorkspaceOptions,
    readonly features: Features,
    project?: string,
  ) {
    try {
      this.cwd = realpathSync(cwd ?? process.cwd());
    } catch {
      throw new UsageError(
        cwd === undefined ? 'the current folder no longer exists' : `the folder ${cwd} does not exist`,
      );
    }
    this.project = project ?? findProjectRoot(this.cwd);
    this.shell = env;
    this.homePath = homePathFrom(this.variables, this.cwd);
  }

  /** The same home in another folder, by default with the same shell. Its project is looked for there, unless it is given. */
  at(cwd: string, project?: string, shell = this.shell): Workspace {
    return new Workspace({ cwd, env: { ...shell, TENUTO_HOME: this.homePath } }, this.features, project);
  }

  /** Read afresh each time, so that a long-lived program sees a key that was added to `.env`. */
  get environment(): Environment {
    return readEnvironment(this.project, this.cwd, this.shell);
  }

  get variables(): Variables {
    return variablesOf(this.environment);
  }

  get settings(): Settings {
    return readSettings(this.project, this.homePath, this.variables);
  }
}
