import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { log } from '@temporalio/activity';
import { parse } from 'dotenv';
import { withoutAppCredentials } from '../../project/claude-service';
import type { Variables } from '../../project/variables';
import { namesIn } from '../../storage/files';
import { Lock } from '../../storage/lock';
import type { Spool } from '../../storage/spool';
import type { ActivityContext } from '../context';
import { entryAt, realPath } from '../sandbox/paths';
import { userHome } from '../sandbox/policy';
import { rulesFor } from '../sandbox/rules';
import type { ConfinedJob } from '../sandbox/sandbox';
import { LoginCopy, loginFile } from './login';
import { NEEDS } from './needs';
import type { Needs, Setup } from './needs/needs';
import { furnish, putFile } from './private-folder';
import { privateHome, stateFolder, type Tenant, usualFolder } from './state';

/** How long a login that the user's own program has refreshed may take to reach a run. */
const LOOK_MS = 5000;

/** What one job of a program has in place of the user's home: its settings, its login, and the run's conversations. */
export class ProgramHome {
  private readonly needs: Needs;
  private readonly path: string;
  /** What Tenuto notes about it, out of the program's sight. */
  private readonly records: string;
  /** It says that this job needs the login. */
  private readonly mark: string;
  private copies?: LoginCopy[];
  private lastLook = 0;

  constructor(
    private readonly activity: ActivityContext,
    private readonly tenant: Tenant,
    job: Spool,
  ) {
    this.needs = NEEDS[tenant.name];
    this.path = privateHome(activity, tenant);
    this.records = `${this.path}.records`;
    this.mark = join(this.records, 'jobs', job.name.replaceAll('/', '.'));
  }

  /** What it would find in the user's own `.env` files, which the sandbox hides. */
  dotenv(): Variables {
    const files = this.needs.dotenvs?.(this.setup(this.activity.variables)) ?? [];
    const present = files.filter((path) => entryAt(realPath(path))?.isFile());
    return Object.fromEntries(present.reverse().flatMap((path) => Object.entries(parse(readFileSync(path)))));
  }

  /** The run's variables that it needs for the service and the model that it is set to use. */
  wanted(model?: string): Variables {
    const variables = withoutAppCredentials(this.activity.variables);
    const wanted = this.needs.wanted?.(this.setup(variables, model)) ?? [];
    const isWanted = (name: string): boolean =>
      wanted.some((one) => (typeof one === 'string' ? one === name : one.test(name)));
    return Object.fromEntries(Object.entries(variables).filter(([name, value]) => value && isWanted(name)));
  }

  /** Makes it ready, and returns the job that uses it. */
  enter(job: ConfinedJob, model?: string): Promise<ConfinedJob> {
    const { needs, activity } = this;
    const { services, readable = [], files = {}, variables } = needs.openings(this.setup(job.env, model));
    const kept = Object.entries(job.env).filter(([name]) => !needs.withheld?.includes(name));
    const places = needs.folders.map((folder) => ({ folder, path: join(this.path, folder.path) }));
    const pointers = places.map(
      ({ folder, path }) => [folder.variable, folder.namesParent ? dirname(path) : path] as const,
    );
    return this.locked(async () => {
      const rules = places.flatMap(({ folder, path }) =>
        furnish(path, usualFolder(folder, activity.variables), folder),
      );
      for (const [name, text] of Object.entries(files))
        putFile(join(stateFolder(activity, this.tenant), name), text);
      mkdirSync(dirname(this.mark), { recursive: true });
      writeFileSync(this.mark, '');
      for (const login of this.logins()) await login.exchange();
      return {
        ...job,
        env: { ...Object.fromEntries([...kept, ...pointers]), ...variables },
        rules: [
          ...(job.rules ?? []),
          ...rulesFor('read', [this.path, ...readable.map((path) => realPath(path))]),
          ...rules,
        ],
        services,
        unwanted: needs.unwanted,
      };
    });
  }

  /** Call it often while the job runs. */
  async shareLogin(): Promise<void> {
    if (!entryAt(this.mark)) return;
    if (Date.now() - this.lastLook < LOOK_MS && !this.logins().some((login) => login.wasWritten())) return;
    this.lastLook = Date.now();
    await this.locked(async () => {
      for (const login of this.logins()) await login.exchange();
    }).catch(warn);
  }

  /** The last job to leave takes the copy of the login away. */
  async leave(): Promise<void> {
    if (!entryAt(this.mark)) return;
    await this.locked(async () => {
      for (const login of this.logins()) await login.exchange();
      rmSync(this.mark, { force: true });
      if (namesIn(dirname(this.mark)).length === 0) for (const login of this.logins()) login.remove();
    }).catch(warn);
  }

  private logins(): LoginCopy[] {
    return (this.copies ??= this.needs.logins.map((name, index) => {
      const setup = this.setup(this.activity.variables);
      const store = (index === 0 && this.needs.loginStore?.(setup)) || loginFile(join(setup.folder, name));
      return new LoginCopy(
        store,
        join(stateFolder(this.activity, this.tenant), name),
        join(this.records, name),
      );
    }));
  }

  private setup(variables: Variables, model?: string): Setup {
    const { context, variables: usual } = this.activity;
    const folder = usualFolder(this.needs.folders[0], usual);
    return { variables, model, folder, home: userHome(usual), project: realPath(context.project) };
  }

  private locked<T>(work: () => Promise<T>): Promise<T> {
    return Lock.during(join(this.records, 'lock'), work);
  }
}

/** The program's work is not lost for this. The copy stays, and the next exchange tries again. */
function warn(error: unknown): void {
  log.warn("A program's login could not be shared with the user's own", { error });
}
