import { existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type CompiledFlow, frontMatterOf, type Node, type SourceFile, walk } from '../../dsl';
import { Reporter } from '../../dsl/diagnostics/reporter';
import { readDocument } from '../../dsl/source/document';
import { CompileError, TenutoError } from '../../project/errors';
import { type FlowLookup, readFlow } from '../../project/flow-files';
import { compileText } from '../../project/flows';
import { displayPath } from '../../project/folders';
import { readLatest, readTextFile, type UnsavedFiles } from '../../project/text-files';
import { MockQueue } from './mock-queue';
import { checkNames } from './names';
import { TestProblem } from './problem';
import { parseSpec, type Spec } from './spec';

export interface FlowTest {
  compiled: CompiledFlow;
  spec: Spec;
  params: Record<string, string>;
}

export function loadTest(file: string, lookup: FlowLookup, unsaved = lookup.unsaved): FlowTest {
  const { cwd } = lookup;
  const text = readLatest(resolve(cwd, file), file, unsaved);
  const spec = parseSpec(frontMatterOf(text));
  const reporter = new Reporter();
  const document = reporter.attempt(() => readDocument({ file, text }, reporter));
  if (spec.flow !== undefined && document && document.tokens.length > 0)
    throw new TestProblem('flow: this test also has flow text of its own; keep one of the two');
  if (spec.flow !== undefined && reporter.hasErrors) throw new CompileError(reporter.diagnostics());

  const source = spec.flow === undefined ? { file, text } : readNamedFlow(spec.flow, file, lookup, unsaved);
  const { compiled, diagnostics } = compileText(source.text, source.file, lookup);
  if (!compiled) throw new CompileError(diagnostics);

  // The compiler reads them as they were written, so that `1.10` is not `1.1`.
  const given = (document?.frontMatter.params ?? []).filter(({ name }) => spec.params.has(name));
  const params = Object.fromEntries(given.map((param) => [param.name, param.default ?? '']));
  checkNames(compiled, spec, params);
  return { compiled: withMockedCalls(compiled, spec), spec, params };
}

/** The file of the flow that a test names, from `cwd`. Absent if it names none, or cannot be read. */
export function subjectOf(file: string, lookup: FlowLookup): string | undefined {
  const { cwd } = lookup;
  try {
    const { flow } = frontMatterOf(readTextFile(resolve(cwd, file), file));
    return typeof flow === 'string' ? readNamedFlow(flow, file, lookup).file : undefined;
  } catch (error) {
    if (error instanceof TenutoError) return undefined;
    throw error;
  }
}

/** A path is relative to the test. A bare name is looked up as `run` does it. */
export function readNamedFlow(
  flow: string,
  testFile: string,
  lookup: FlowLookup,
  unsaved: UnsavedFiles | undefined = lookup.unsaved,
): SourceFile {
  const { cwd } = lookup;
  const isPath = /[/\\]|\.flow$|^-$/.test(flow);
  const path = resolve(cwd, dirname(testFile), flow);
  const file = displayPath(path, cwd);
  // Reading a pipe or a device might never end.
  const stats = isPath && existsSync(path) && statSync(path);
  if (stats && !stats.isFile() && !stats.isDirectory()) throw new TestProblem(`flow: ${file} is not a file`);
  return isPath ? { file, text: readLatest(path, file, unsaved) } : readFlow(flow, lookup);
}

/** Turns each `@call` that has a mock into a single step, so that the flow it calls does not run. */
function withMockedCalls(compiled: CompiledFlow, { mocks }: Spec): CompiledFlow {
  const queue = new MockQueue(mocks);
  const standIns = new Map<unknown, Node>();
  for (const node of walk(compiled.body)) {
    if (node.kind !== 'call' || queue.keyFor(node) === undefined) continue;
    // An MCP step is the one that takes arguments as a call does.
    const { flow, ...call } = node;
    standIns.set(node, { ...call, kind: 'mcp', server: '', tool: flow.name });
  }
  return JSON.parse(
    JSON.stringify(compiled, (_key, part: unknown) => standIns.get(part) ?? part),
  ) as CompiledFlow;
}
