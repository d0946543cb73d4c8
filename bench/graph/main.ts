// Checks the code graph against a compiler, and times it. docs/code-graph.md has the figures.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { CodeIndex } from '../../features/search';
import { GraphSource } from '../../features/search/graph';
import { type CodeGraph, withContents } from '../../features/search/graph/model';
import { edge, type Truth } from './compiler';
import { goTruth } from './go';
import { typescriptTruth } from './typescript';

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { errors: { type: 'boolean' } },
});

async function timedGraph(project: string): Promise<CodeGraph> {
  const homePath = mkdtempSync(join(tmpdir(), 'tenuto-graph-'));
  const place = { project, homePath, variables: { HOME: homePath }, settings: { searchModel: 'off' } };
  async function timed(label: string): Promise<CodeGraph> {
    const [index, start, used] = [new CodeIndex(place), performance.now(), process.cpuUsage()];
    const graph = await new GraphSource(index).graph().finally(() => index.close());
    const { user, system } = process.cpuUsage(used);
    const [wall, cpu] = [(performance.now() - start) / 1e3, (user + system) / 1e6].map((one) =>
      one.toFixed(1),
    );
    console.log(`${label}: ${graph.files.size} files in ${wall} s, with ${cpu} s of CPU`);
    return graph;
  }
  try {
    await timed('With no index');
    return await timed('With an index');
  } finally {
    rmSync(homePath, { recursive: true });
  }
}

function score(label: string, found: string[], expected: Set<string>, allowed = expected): void {
  const ours = new Set(found);
  const wrong = [...ours].filter((one) => !allowed.has(one));
  const missed = [...expected].filter((one) => !ours.has(one));
  const share = (bad: number, all: number): string =>
    `${(100 - (100 * bad) / all).toFixed(2)}% (${all - bad}/${all})`;
  console.log(
    `${label}: precision ${share(wrong.length, ours.size)}, recall ${share(missed.length, expected.size)}`,
  );
  if (!values.errors) return;
  for (const one of wrong) console.log(`  wrong: ${one}`);
  for (const one of missed) console.log(`  missed: ${one}`);
}

function compare(graph: CodeGraph, { files, imports, importer, calls }: Truth): void {
  const judged = [...graph.files.values()].filter(({ path }) => files.has(path));
  const found = judged.flatMap((file) =>
    file.imports
      .flatMap((one) => one.files)
      .filter(({ path }) => files.has(path))
      .map(({ path }) => edge(importer(file.path), path)),
  );
  score('Imports', found, imports);
  if (!calls) return;
  const callsIn = (withGuesses: boolean): string[] =>
    judged.flatMap((file) =>
      withContents(file)
        .flatMap(({ outgoing }) => outgoing)
        .flatMap(({ kind, to, line, isGuess }) =>
          kind === 'call' && to.kind !== 'file' && files.has(to.file.path) && (withGuesses || !isGuess)
            ? edge(`${file.path}:${line}`, `${to.file.path}:${to.name}`)
            : [],
        ),
    );
  score('Sure calls', callsIn(false), calls.expected, calls.allowed);
  score('Calls with guesses', callsIn(true), calls.expected, calls.allowed);
}

async function main([folder, manifest]: string[]): Promise<void> {
  if (!folder)
    throw new Error('give a folder, and its tsconfig.json or go.mod. With neither, the graph is only timed');
  const root = realpathSync(folder);
  const graph = await timedGraph(root);
  if (manifest) compare(graph, manifest === 'go.mod' ? goTruth(root) : typescriptTruth(root, manifest));
}

void main(positionals);
