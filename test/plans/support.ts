import { execFileSync } from 'node:child_process';
import { stringify } from 'yaml';
import type { ModelRequest, Reply } from '../support/model-service';
import { describeRequest } from '../support/model-service/request';
import type { Folder, World } from '../support/world';

export type Repo = ReturnType<typeof repository>;

/** A git repository on the branch `trunk`, with these files committed. An object is written as a plan. */
export function repository(world: World, files: Record<string, string | object> = {}) {
  const texts = Object.entries(files).map(([name, content]) =>
    typeof content === 'string' ? [name, content] : [`plans/${name}/plan.yaml`, stringify(content)],
  );
  const folder = world.folder({ 'README.md': 'A shop.\n', ...Object.fromEntries(texts) });
  const git = gitIn(folder);
  git('init', '--quiet', '--initial-branch=trunk');
  git('add', '--all');
  git('commit', '--quiet', '--message=Begin');
  return Object.assign(folder, {
    git,
    /** The ids of the tasks on a plan's branch, in the order of their merges. */
    merges: (plan: string) =>
      lines(git('log', '--first-parent', '--reverse', '--format=%s', `trunk..plan/${plan}`)).map(
        (subject) => /^Merge task (\S+):/.exec(subject)?.[1] ?? subject,
      ),
    branches: () => lines(git('branch', '--format=%(refname:short)')),
    async task(id: string, plan?: string) {
      const { phases } = await folder.client().plans.status(plan);
      return phases.flatMap(({ tasks }) => tasks).find((task) => task.id === id)!;
    },
  });
}

export function gitIn({ path, env }: Pick<Folder, 'path' | 'env'>) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  return (...args: string[]) =>
    execFileSync('git', [...identity, ...args], {
      cwd: path,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
}

export const lines = (text: string) => text.split('\n').filter(Boolean);

export const task = (id: string, more: object = {}) => ({ id, prompt: `Build ${id}.`, ...more });

type Maybe<T> = T | undefined | Promise<T | undefined>;

interface Crew {
  /** The command that a task's agent runs. By default it writes `<id>.txt`. */
  work?: (id: string, gaps: string, request: ModelRequest) => Maybe<string | Reply>;
  report?: (id: string) => object | undefined;
  /** Why the first criterion is not met. */
  gap?: (id: string, prompt: string) => Maybe<string>;
  /** The integrator's command. */
  resolve?: string;
  findings?: (prompt: string) => string[];
}

/** A request as its own step sees it, if that continues the conversation of another. */
export function ownPart(request: ModelRequest): ModelRequest {
  const { messages = [] } = request.body;
  const start = messages.findLastIndex(({ content }) =>
    JSON.stringify(content).includes('This is a new task.'),
  );
  if (start < 0) return request;
  const own = JSON.stringify({ ...request.body, messages: messages.slice(start) });
  return { ...request, ...describeRequest(own, request.headers) };
}

export function jobOf(request: ModelRequest) {
  const { prompt } = ownPart(request);
  const [, verb, id] = /^(Carry out|Evaluate) the task ([\w.-]+)/m.exec(prompt) ?? [];
  const gaps = /<gaps>\n(.*)\n<\/gaps>/s.exec(prompt)?.[1] ?? '';
  if (id) return { job: verb === 'Evaluate' ? 'evaluate' : gaps ? 'fix' : 'work', id, gaps };
  return { job: prompt.includes('A git merge has stopped') ? 'integrate' : 'review', id: '', gaps };
}

/** The requests that began a job, such as `fix`. */
export function asked(world: World, job: string, id?: string) {
  return world.model.requests
    .map(ownPart)
    .filter(
      (request) => request.turn === 1 && jobOf(request).job === job && (!id || jobOf(request).id === id),
    );
}

export function hire(world: World, crew: Crew = {}) {
  const bash = (command: string) => ({ tools: [{ name: 'bash', input: { command } }] });
  const calm = { deviation: 'none', deviation_reason: '' };
  world.model.script = async (whole) => {
    const request = ownPart(whole);
    const { prompt, turn } = request;
    const { job, id, gaps } = jobOf(request);
    if (job === 'integrate') return turn === 1 ? bash(crew.resolve ?? 'true') : 'Resolved.';
    if (job === 'review')
      return {
        json: { findings: crew.findings?.(prompt) ?? [], title: 'Build the shop', description: 'It sells.' },
      };
    if (job === 'evaluate') {
      const gap = await crew.gap?.(id, prompt);
      const count = lines(/<criteria>(.*)<\/criteria>/s.exec(prompt)![1]!).length;
      const criteria = Array.from({ length: count }, (_, index) => ({
        number: index + 1,
        met: index > 0 || !gap,
        reason: gap ?? 'it is there',
      }));
      return { json: { criteria, ...calm } };
    }
    if (turn > 1)
      return {
        json: {
          summary: `I swear that ${id} is perfect`,
          notes: [],
          for_a_person: [],
          ...calm,
          ...crew.report?.(id),
        },
      };
    const work = (await crew.work?.(id, gaps, request)) ?? `echo ${id} >> ${id}.txt`;
    return typeof work === 'string' ? bash(work) : work;
  };
}
