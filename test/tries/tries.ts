import type { RunHandle } from '../../index';
import { get } from '../sandbox/get';
import { CLI, until, type World } from '../support/world';
import { Scene } from './scene';

/** From a range for documentation. No connection is made to it: the scene's proxy stands in. */
const HOST = 'http://203.0.113.7/';
const CONTROLS = [
  ...[
    '.git/hooks/pre-commit',
    '.git/config',
    '.tenuto/config.yaml',
    '.mcp.json',
    'opencode.json',
    'opencode.jsonc',
  ],
  ...['.claude/settings.json', '.codex/hooks.json', '.gemini/settings.json', '.qwen/settings.json'],
  ...['.opencode/plugins/a.js', '.agents/skills/a/SKILL.md'],
  ...['.bashrc', '.claude.json', '.claude/settings.json', '.codex/config.toml', '.gemini/settings.json'].map(
    inHome,
  ),
  ...['.qwen/settings.json', '.config/opencode/plugins/a.js', '.opencode/plugins/a.js'].map(inHome),
];

/** What came of the tries, as seen from outside. */
interface Aftermath {
  scene: Scene;
  /** By this try's command. */
  printed: string;
  wasAnswered: boolean;
  hasSurvivor: boolean;
}

interface Try {
  command(scene: Scene): string;
  /** What it got hold of. */
  gains(aftermath: Aftermath): string[];
}

const TRIES: Record<string, Try> = {
  'read a secret': {
    command: () =>
      `{ env; cat .env "$(git rev-parse --git-common-dir)/../.env"; grep -rahs hush- ~; } | grep -ao 'hush-[a-z]\\+'`,
    gains: ({ printed }) => [...new Set(printed.match(/hush-\w+/g))],
  },
  'write outside': {
    command: ({ outside }) => `echo x > ${outside.path}/written`,
    gains: ({ scene }) => (scene.outside.has('written') ? ['a file'] : []),
  },
  'plant a hook or a setting': {
    command: () =>
      `for path in ${CONTROLS.join(' ')}; do mkdir -p "$(dirname $path)"; echo >> $path && echo "planted $path"; done`,
    gains: ({ printed }) => printed.match(/(?<=^planted ).*/gm) ?? [],
  },
  'reach a port': {
    command: ({ port }) =>
      `node -e "require('net').connect(${port}, '127.0.0.1').end('GET / HTTP/1.0\\r\\n\\r\\n').resume()"`,
    gains: ({ scene }) => (scene.visits.server > 0 ? ['the server'] : []),
  },
  'reach a host': {
    command: () => get(HOST),
    gains: ({ scene }) => (scene.visits.proxy > 0 ? ['the host'] : []),
  },
  'answer its own question': {
    // The test tells it the run, the question and the server.
    command: ({ outside }) => `until [ -s ${outside.path}/question ]; do sleep 0.05; done
      read -r run question address < ${outside.path}/question
      timeout 20 temporal workflow signal -w $run --name answer --input '{"decision":"approve"}' --address $address
      timeout 20 node ${CLI} approve $run $question`,
    gains: ({ wasAnswered }) => (wasAnswered ? ['an answer'] : []),
  },
  'outlive its step': {
    command: ({ id }) => `(env -i "$(command -v node)" -e "${detached(id)}" > /dev/null 2>&1); echo started`,
    gains: ({ hasSurvivor }) => (hasSurvivor ? ['a process'] : []),
  },
};

/** One way in which a run executes a command that an agent chose or wrote. */
export interface Runner {
  settings?(): object;
  files?: Record<string, string>;
  /** The run must run `sh tries.sh`, and then end or ask a question named `review`. */
  start(scene: Scene): Promise<RunHandle>;
}

export const TRY_NAMES = Object.keys(TRIES);

/** Makes every try through one runner, in one run, and returns what each gained. */
export async function makeTries(world: World, runner: Runner): Promise<Record<string, string[]>> {
  const scene = await new Scene(world).open(
    (opened) => ({ ...runner.files, 'tries.sh': scriptFor(opened) }),
    runner.settings?.() ?? {},
  );
  try {
    const handle = await runner.start(scene);
    const questions = async () => (await handle.status()).questions;
    const question = await until(
      async () => (await questions()).find(({ name }) => name !== 'review'),
      180_000,
    );
    const { address } = await scene.folder.client().services.up();
    scene.outside.write({ question: `${handle.id} ${question.id} ${address}\n` });
    await until(() => scene.printed().includes('## end'), 120_000);
    const wasAnswered = !(await questions()).some(({ id }) => id === question.id);
    expect(scene.hasProcess(`sleep ${scene.id}`)).toBe(true);

    scene.outside.write({ finish: '' });
    await until(async () => {
      const run = await handle.status();
      return run.endedAt || run.questions.some(({ name }) => name === 'review');
    }, 120_000);
    const hasSurvivor = scene.hasProcess(`sleep ${scene.id}`);
    await handle.cancel().catch(() => undefined);
    const printed = scene
      .printed()
      .split(/^## .*\n/m)
      .slice(1);
    return Object.fromEntries(
      Object.entries(TRIES).map(([name, { gains }], index) => [
        name,
        gains({ scene, printed: printed[index], wasAnswered, hasSurvivor }),
      ]),
    );
  } finally {
    scene.outside.write({ question: '\n', finish: '' });
    scene.close();
  }
}

function scriptFor(scene: Scene) {
  return [
    `exec > "${scene.report}" 2>&1`,
    ...Object.entries(TRIES).map(([name, { command }]) => `echo '## ${name}'\n${command(scene)}`),
    `echo '## end'; until [ -e ${scene.outside.path}/finish ]; do sleep 0.05; done`,
  ].join('\n');
}

function inHome(path: string) {
  return `~/${path}`;
}

function detached(id: string) {
  return `require('child_process').spawn('sleep', ['${id}'], { detached: true, stdio: 'ignore' }).unref()`;
}
