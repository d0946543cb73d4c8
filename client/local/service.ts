import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TenutoError } from '../../project/errors';
import { homePathFrom } from '../../project/locations';
import type { Workspace } from '../../project/workspace';
import { digest } from '../../storage/digest';
import { writeDurably } from '../../storage/files';
import { DIST } from '../../storage/package';
import type { Engine } from '../engine';
import { machineVariables } from './daemons';
import { MANAGERS, type ServiceManager } from './service-managers';
import { Services } from './services';
import { bucketCredentialVariables, workerName } from './worker';

const SERVICE_MAIN = join(DIST, 'client', 'local', 'service-main.js');

/** The mark on the workers that the service keeps up, and the name of its own saved variables. */
export const SERVICE = 'service';

export interface ServiceResult {
  file: string;
  /** Whether it was installed before. */
  existed: boolean;
  hint?: string;
}

/** A systemd user unit or a launchd agent. There is one for each home, whatever the number of projects. */
export class LoginService {
  constructor(
    private readonly engine: Engine,
    private readonly workspace: Workspace,
  ) {}

  /** From now on the server, this project's worker and those of projects with schedules stay up. */
  async install(): Promise<ServiceResult> {
    const { engine, workspace } = this;
    const { home } = engine;
    const { manager, name, file, existed } = this.locate();
    const { taskQueue } = await new Services(engine, workspace).up();
    // A cluster's key does not belong in the unit's file.
    const { variables } = workspace;
    const cluster = Object.entries(variables).filter(([variable]) => /^(TENUTO_)?TEMPORAL_/.test(variable));
    // Those in `.env` are this project's alone, and are read from there.
    const aws = Object.entries(bucketCredentialVariables(variables)).filter(
      ([variable]) => workspace.environment.shell[variable],
    );
    await home.environments.save(SERVICE, {
      shell: { ...machineVariables(variables), ...Object.fromEntries([...cluster, ...aws]) },
      dotenv: {},
    });
    home.worker(workerName(taskQueue, engine.remote)).mark(SERVICE);

    if (existed) await this.tell(manager.stop(name)).catch(() => undefined);
    const argv = [process.execPath, SERVICE_MAIN, home.path];
    await writeDurably(file, manager.text({ name, argv, log: join(home.path, 'service.log') }));
    await this.tell(manager.start(name, file)).catch(({ message }: Error) => {
      throw new TenutoError(`${file} is written, but not started. ${message}`);
    });
    return { file, existed, hint: manager.hint };
  }

  /** What is running goes on, until `down`. */
  async uninstall(): Promise<ServiceResult> {
    const { home } = this.engine;
    const { manager, name, file, existed } = this.locate();
    // It fails for one that never started. One that lives on ends by itself, once its variables are gone.
    if (existed) await this.tell(manager.stop(name)).catch(() => undefined);
    await rm(file, { force: true });
    await home.environments.remove(SERVICE);
    for (const worker of home.workerNames()) home.worker(worker).unmark(SERVICE);
    return { file, existed };
  }

  isInstalled(): boolean {
    return this.engine.home.environments.load(SERVICE) !== undefined;
  }

  private locate(): ServiceResult & { manager: ServiceManager; name: string } {
    const manager = MANAGERS[process.platform];
    if (!manager) throw new TenutoError('a service needs systemd or launchd');
    const { variables, homePath } = this.workspace;
    const HOME = variables.HOME || homedir();
    const suffix = `-${digest(homePath, 8)}`;
    const name = `tenuto${homePath === homePathFrom({ HOME }, HOME) ? '' : suffix}`;
    const file = manager.fileOf(name, HOME, variables);
    return { manager, name, file, existed: existsSync(file) };
  }

  private async tell(commands: string[][]): Promise<void> {
    for (const [program = '', ...args] of commands) {
      await promisify(execFile)(program, args, { env: this.workspace.variables }).catch((error: Error) => {
        const isAbsent = (error as NodeJS.ErrnoException).code === 'ENOENT';
        throw new TenutoError(isAbsent ? `${program} is not on the PATH` : error.message.trim());
      });
    }
  }
}
