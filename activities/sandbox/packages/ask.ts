import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../../storage/find-program';
import { readJson, writeDurably } from '../../../storage/files';
import { Lock } from '../../../storage/lock';
import { type Ecosystem, isWebAddress, type PackageRules, type Registry } from './registry';
import { isOutside, withoutLogins } from './settings';

const TIMEOUT_MS = 90_000;

/** Keeps a package manager from fetching anything, itself included. */
const OFFLINE = {
  npm_config_update_notifier: 'false',
  npm_config_logs_max: '0',
  COREPACK_ENABLE_NETWORK: '0',
  COREPACK_ENABLE_PROJECT_SPEC: '0',
  RUSTUP_AUTO_INSTALL: '0',
  CARGO_HTTP_PROXY: 'none://none',
  CARGO_NET_RETRY: '0',
  GOTOOLCHAIN: 'local',
  COLUMNS: '500',
};

interface Question {
  ecosystem: Ecosystem;
  /** The arguments, given an empty folder. */
  args(folder: string): string[];
  /** Finds the addresses in its output. */
  answer: RegExp;
  /** It takes seconds, so it is asked only once it has made this cache. */
  onceUsed?: string;
}

const NPM: Question = {
  ecosystem: 'npm',
  args: () => ['config', 'list', '--json'],
  answer: /(?<="(?:@[^"]+:)?registry": ")[^"]+/g,
};
const PIP: Question = {
  ecosystem: 'python',
  args: () => ['install', '--help'],
  answer: /(?<=Package Index \(default\s+)[^\s)]+/g,
};

const QUESTIONS: Record<string, Question> = {
  npm: NPM,
  pnpm: NPM,
  yarn: { ecosystem: 'npm', args: () => ['config', 'get', 'registry'], answer: /^http\S+/gm },
  pip: PIP,
  pip3: PIP,
  uv: { ecosystem: 'python', args: () => ['help', 'pip', 'install'], answer: /(?<=by\s+default:\s+<)[^>]+/g },
  // Only its nightly build shows settings. It does say what it failed to fetch.
  cargo: { ecosystem: 'cargo', args: () => ['info', 'none'], answer: /http[^\s`]+(?=config\.json)/g },
  // The checksum database goes by its bare name.
  go: {
    ecosystem: 'go',
    args: () => ['env', 'GOPROXY', 'GOSUMDB'],
    answer: /https?:[^\s,|]+|^[\w-]+(\.[\w-]+)+/gm,
  },
  mvn: {
    ecosystem: 'maven',
    args: (folder) => ['--offline', '--batch-mode', `-Dmaven.repo.local=${folder}`, 'none:none:0:none'],
    answer: /(?<=Cannot access \S+ \()[^)]+/g,
    onceUsed: 'maven',
  },
  gradle: {
    ecosystem: 'maven',
    args(folder) {
      const script =
        'pluginManagement.repositories { [mavenCentral(), gradlePluginPortal(), google()].each { println "at $it.url" } }';
      writeFileSync(join(folder, 'settings.gradle'), script);
      return [
        '--offline',
        '--no-daemon',
        '--quiet',
        '--project-dir',
        folder,
        '--gradle-user-home',
        join(folder, 'home'),
        'help',
      ];
    },
    answer: /(?<=^at )\S+/gm,
    onceUsed: 'gradle/caches',
  },
};

/** What each package manager reports. Each is asked once for a run, however many commands want to know. */
export function askPackageManagers(rules: PackageRules): Promise<Registry[]>[] {
  return Object.entries(QUESTIONS)
    .filter(
      ([name, { onceUsed }]) =>
        rules.toAsk.includes(name) && (!onceUsed || existsSync(join(rules.cache, onceUsed))),
    )
    .map(([name, question]) => once(rules, name, () => ask(name, question, rules)));
}

/** Keeps what `work` finds for the rest of the run. A failure finds nothing, and is not kept. */
export function once<T>({ answers }: PackageRules, name: string, work: () => Promise<T[]>): Promise<T[]> {
  const record = join(answers, `${name}.json`);
  return Lock.during(join(answers, `${name}.lock`), async () => {
    const known = readJson<T[]>(record);
    if (known) return known;
    const found = await work();
    await writeDurably(record, JSON.stringify(found));
    return found;
  }).catch(() => []);
}

async function ask(
  name: string,
  question: Question,
  { variables, untrusted, answers }: PackageRules,
): Promise<Registry[]> {
  const program = findProgram(name, variables);
  if (!program || !isOutside(untrusted, program)) return [];
  const folder = join(answers, name);
  mkdirSync(folder, { recursive: true });
  const env = { ...variables, ...OFFLINE, CARGO_HOME: folder, MAVEN_OPTS: `-Duser.home=${variables.HOME}` };
  // From the root, it finds no project's settings, wrapper or toolchain file on its way up.
  const output = await new Promise<string>((resolve, reject) => {
    execFile(
      program,
      question.args(folder),
      { cwd: '/', env, timeout: TIMEOUT_MS },
      (error, stdout, stderr) =>
        error?.killed ? reject(new Error(`${name} did not answer`)) : resolve(`${stdout}\n${stderr}`),
    ).stdin?.end();
  }).finally(() => rmSync(folder, { recursive: true, force: true }));
  return (output.match(question.answer) ?? [])
    .map((address) => (address.includes('://') ? withoutLogins(address) : `https://${address}`))
    .filter(isWebAddress)
    .map((url) => ({ ecosystem: question.ecosystem, url }));
}
