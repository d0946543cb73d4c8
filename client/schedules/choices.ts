import { existsSync } from 'node:fs';
import type { CompiledFlow, Fallback } from '../../dsl/compiled-flow';
import { UsageError } from '../../project/errors';
import type { Variables } from '../../project/variables';
import { Workspace } from '../../project/workspace';
import type { Engine } from '../engine';
import type { StartOptions } from '../start';
import { type Added, fileOf } from './source';

/** These describe the session that added a schedule, and nobody chose them. */
const OF_A_SESSION = /^(_|PWD|OLDPWD|SHLVL|INIT_CWD|(npm|SSH|XDG_SESSION|TERM|TMUX|VSCODE)(_.*)?)$/;

export interface ScheduleOptions extends Pick<StartOptions, 'params' | 'fallback' | 'budgetUsd'> {
  /** What to forget from the last `add`: parameters and variables by name, `budget` and `fallback`. */
  unset?: string[];
  /** Forget all of it, with the folder and the time zone. A paused schedule stays paused. */
  reset?: boolean;
  /** Gets the parameters that are given or kept, and returns them with any that it adds, as by asking a person. */
  completeParams?: (known: Record<string, string>) => Promise<Record<string, string>>;
}

export interface Kept {
  params: string[];
  budget: boolean;
  fallback: boolean;
  /** The shell's variables that are not set now. */
  variables: string[];
  /** True when it is not the current one. */
  folder: boolean;
}

interface Earlier {
  params: Record<string, string>;
  secrets: string[];
  shell: Variables;
  budgetUsd?: number;
  fallback?: Fallback;
  folder?: string;
}

interface Chosen extends Pick<Earlier, 'params' | 'budgetUsd' | 'fallback'> {
  /** The folder and the variables of its runs. */
  workspace: Workspace;
  /** The kept parameters' values that are sealed already. */
  sealed: string[];
  kept: Kept;
  warnings: string[];
}

/** What is given now, over what was chosen when the flow was last added. */
export function choose(
  engine: Engine,
  here: Workspace,
  flow: CompiledFlow,
  options: ScheduleOptions,
  existing?: Added,
): Chosen {
  const stored = existing && !options.reset ? earlierIn(engine, existing, fileOf(flow, here.cwd)) : undefined;
  const earlier = without(stored ?? { params: {}, secrets: [], shell: {} }, options.unset ?? [], flow);
  const given = Object.fromEntries(
    Object.entries(options.params ?? {}).map(([name, value]) => [name, String(value)]),
  );
  const isParam = (name: string): boolean => flow.params.some((param) => param.name === name);
  const keptParams = pick(earlier.params, (name) => isParam(name) && !Object.hasOwn(given, name));
  const { shell } = here.environment;
  const keptShell = pick(earlier.shell, (name) => !Object.hasOwn(shell, name) && !OF_A_SESSION.test(name));
  const workspace = new Workspace(
    { cwd: earlier.folder ?? here.cwd, env: { ...keptShell, ...shell } },
    here.features,
  );
  const dropped = Object.keys(earlier.params).filter((name) => !isParam(name));
  return {
    workspace,
    params: { ...keptParams, ...given },
    sealed: Object.values(keptParams).filter((value) => earlier.secrets.includes(value)),
    budgetUsd: options.budgetUsd ?? earlier.budgetUsd,
    fallback: options.fallback ?? earlier.fallback,
    kept: {
      params: Object.keys(keptParams),
      budget: options.budgetUsd === undefined && earlier.budgetUsd !== undefined,
      fallback: options.fallback === undefined && earlier.fallback !== undefined,
      variables: Object.keys(keptShell),
      folder: workspace.cwd !== here.cwd,
    },
    warnings: dropped.map(
      (name) => `${flow.name} no longer has the parameter ${name}, so its value is dropped`,
    ),
  };
}

function earlierIn(engine: Engine, existing: Added, file: string | undefined): Earlier {
  const { plan: flow, setting, params, budgetUsd, fallback } = existing.input;
  const isSecretDefault = (name: string, value: string): boolean =>
    flow.params.some(
      (param) =>
        param.name === name &&
        param.secret &&
        param.default !== undefined &&
        param.default === engine.home.vault.unseal(value),
    );
  const folder = engine.folderOf(setting);
  return {
    params: pick(params, (name, value) => existing.params?.includes(name) ?? !isSecretDefault(name, value)),
    secrets: setting.secrets,
    shell: engine.home.environments.load(setting.environment)?.shell ?? {},
    budgetUsd,
    fallback,
    // Another file of the same name brings its own folder.
    folder: existing.file?.path === file && existsSync(folder) ? folder : undefined,
  };
}

function without(earlier: Earlier, names: string[], flow: CompiledFlow): Earlier {
  const { params, shell, budgetUsd, fallback } = earlier;
  const settable = [
    ...new Set([...flow.params.map(({ name }) => name), ...Object.keys(params)]),
    'budget',
    'fallback',
  ];
  const unknown = names.find((name) => !settable.includes(name) && !Object.hasOwn(shell, name));
  if (unknown !== undefined)
    throw new UsageError(
      `there is no ${unknown} to unset. Name a saved variable, or one of: ${settable.join(', ')}`,
    );
  const stays = (name: string): boolean => !names.includes(name);
  return {
    ...earlier,
    params: pick(params, stays),
    shell: pick(shell, stays),
    budgetUsd: stays('budget') ? budgetUsd : undefined,
    fallback: stays('fallback') ? fallback : undefined,
  };
}

function pick(
  values: Record<string, string>,
  keeps: (name: string, value: string) => boolean,
): Record<string, string> {
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => keeps(name, value)));
}
