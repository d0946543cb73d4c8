import { statSync } from 'node:fs';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { UsageError } from '../../../project/errors';
import { displayPath, filesIn } from '../../../project/folders';
import { suggest } from '../../../project/suggestions';
import { readTextFile } from '../../../project/text-files';
import type { Workspace } from '../../../project/workspace';
import type { WrittenTask } from './schema';

// Where plans and their prompts are.

const LOOKS_LIKE_A_FILE = /^\S+\.(md|markdown|txt)$/i;

export interface PlanFile {
  name: string;
  path: string;
}

export function plansIn(project: string): PlanFile[] {
  return filesIn(join(project, 'plans'), '{*/plan.{yaml,yml,json},*.{yaml,yml,json}}').map(planAt);
}

/** By its name, or the path of its file or folder. */
export function findPlanFile(target: string, { cwd, project }: Workspace): PlanFile | undefined {
  const given = [resolve(cwd, target), resolve(cwd, target, 'plan.yaml')].find(isFile);
  if (given && /[/.]/.test(target)) return planAt(given);
  const named = plansIn(project).filter(({ name }) => name === target);
  if (named.length > 1)
    throw new UsageError(
      `two plans are called ${target}: ${named.map(({ path }) => displayPath(path, cwd)).join(' and ')}`,
    );
  return named[0] ?? (given ? planAt(given) : undefined);
}

export function noSuchPlan(target: string, known: string[]): UsageError {
  return new UsageError(`there is no plan \`${target}\`${suggest(target, known)}`);
}

/** Text that names a file, beside the plan or from the project's root, stands for that file. */
export function promptOf(task: WrittenTask, plan: PlanFile, project: string): string {
  const written = task.prompt_file || task.prompt || task.description || '';
  const path = [dirname(plan.path), project].map((folder) => resolve(folder, written)).find(isFile);
  if (!path && (task.prompt_file || LOOKS_LIKE_A_FILE.test(written)))
    throw new UsageError(`the prompt file of ${task.id} does not exist: ${written}`);
  const prompt = (path ? readTextFile(path, written) : written).replaceAll('\r\n', '\n').trim();
  if (!prompt) throw new UsageError(`the prompt file of ${task.id} is empty: ${written}`);
  return prompt;
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // A prompt can be too long for a path.
    return false;
  }
}

/** What is left of any text as the name of a plan. */
export function asName(text: string): string {
  const words = text.normalize().match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*(\.\d+)*/gu) ?? ['plan'];
  return [...words.join('-')].slice(0, 60).join('').replace(/[.-]$/, '');
}

function planAt(path: string): PlanFile {
  const { name } = parse(path);
  const folder = dirname(path);
  return {
    name: asName(name === 'plan' && basename(dirname(folder)) === 'plans' ? basename(folder) : name),
    path,
  };
}
