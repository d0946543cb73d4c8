// How fast search is, on projects made of the source files in a folder. docs/search.md says how to run it.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import { Tenuto } from '../../dist';
import { isCode, syntaxOf } from '../../dist/features/search/syntax/languages';
import { Table } from '../table';

const CLI = join(__dirname, '..', '..', 'dist', 'cli', 'main.js');
const PRINT_PEAK =
  'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';
const RUN = 250;
const QUERIES = [
  'how are request headers parsed',
  'retry with exponential backoff',
  'Session',
  'close idle connections in the pool',
  'serialize a value to JSON',
  'read configuration from environment variables',
  'parse_args',
];

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { files: { type: 'string', default: '5000,50000' }, embed: { type: 'boolean' } },
});
const sizes = values.files.split(',');
const table = new Table(sizes);

/**
 * Runs of neighbouring files, so that folders are as full as real ones, spread over `sources`.
 * If those are too few, each further copy ends differently, so none is reused.
 */
function makeProject(project: string, sources: string, count: number): string[] {
  const all = execFileSync(rgPath, ['--files', '--sort=path'], {
    cwd: sources,
    encoding: 'utf8',
    maxBuffer: 2 ** 30,
  })
    .split('\n')
    .filter((path) => isCode(syntaxOf(path)));
  return Array.from({ length: count }, (_, at) => {
    const start = Math.floor(((at - (at % RUN)) * all.length) / count);
    const path = all[count < all.length ? start + (at % RUN) : at % all.length]!;
    const file = join(project, `copy${Math.floor(at / all.length)}`, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, `${readFileSync(join(sources, path), 'utf8')}\n${' '.repeat(at / all.length + 1)}\n`);
    return file;
  });
}

async function measure(size: string, folder: string): Promise<void> {
  const cwd = join(folder, size);
  const files = makeProject(cwd, positionals[0]!, Number(size));
  const env = {
    ...process.env,
    TENUTO_HOME: join(folder, 'home'),
    TENUTO_SEARCH_MODEL: values.embed ? '' : 'off',
  };
  function tenuto(...args: string[]) {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', PRINT_PEAK, CLI, ...args], {
      cwd,
      env,
      encoding: 'utf8',
    });
    if (status !== 0) throw new Error(stderr);
    return { stdout, seconds: (performance.now() - start) / 1000, mb: Number(/\d+\s*$/.exec(stderr)) / 1024 };
  }
  let edits = 0;
  const edit = (): void => appendFileSync(files[(++edits * 997) % files.length]!, `// edit ${edits}\n`);

  const first = tenuto('search', QUERIES[0]!);
  table.add(size, { 'First answer, s': first.seconds, 'First answer, peak MB': first.mb });
  tenuto('down');
  const whole = tenuto('index', '--json');
  table.add(size, { 'The rest of the index, s': whole.seconds, 'The rest, peak MB': whole.mb });
  table.add(size, { 'On disk, MB': JSON.parse(whole.stdout).bytes / 1e6 });
  for (const query of QUERIES) {
    edit();
    table.add(size, { 'After an edit, from the command line, s': tenuto('search', query).seconds });
  }
  const client = new Tenuto({ cwd, env });
  await client.search('warm up');
  for (const query of [...QUERIES, ...QUERIES, ...QUERIES]) {
    edit();
    const start = performance.now();
    const { mode } = await client.search(query);
    table.add(size, { [`After an edit, in a running process (${mode}), ms`]: performance.now() - start });
  }
  await client.close();
  tenuto('down');
  for (const query of QUERIES) {
    const start = performance.now();
    spawnSync(rgPath, ['--count', '--ignore-case', '--fixed-strings', query, '.'], { cwd, stdio: 'ignore' });
    table.add(size, { 'ripgrep, ms': performance.now() - start });
  }
}

async function main(): Promise<void> {
  if (positionals.length !== 1) throw new Error('give a folder of source files');
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'tenuto-bench-')));
  try {
    for (const size of sizes) await measure(size, folder);
    console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.version}\n\n${table}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

void main();
