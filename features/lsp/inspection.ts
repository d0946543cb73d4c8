import { resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { CompiledFlow, CompilerHost, SourceFile } from '../../dsl';
import { type Analysis, inspect } from '../../dsl/compile';
import { type Finding, Reporter } from '../../dsl/diagnostics/reporter';
import { type Document, readDocument } from '../../dsl/source/document';
import { Source, type Span } from '../../dsl/source/source';
import { TenutoError } from '../../project/errors';
import type { FlowLookup } from '../../project/flow-files';
import { compilerHost } from '../../project/flows';
import { displayPath } from '../../project/folders';
import { readLatest, type UnsavedFiles } from '../../project/text-files';
import type { Workspace } from '../../project/workspace';
import { readNamedFlow } from '../flow-tests/load';
import type { Place } from './buffers';
import { valueOf, type Word, wordsOf } from './front-matter';
import { type FlowRecord, Recorder } from './recorder';

/** Reading commands and agent files is half of a compilation, and a keystroke changes at most one of them. */
const remembered = new LRUCache<string, { value: unknown }>({
  maxSize: 10_000_000,
  sizeCalculation: (_, key) => key.length + 200,
});

function remember<T>(key: string, compute: () => T): T {
  const entry = remembered.get(key) ?? { value: compute() };
  remembered.set(key, entry);
  return entry.value as T;
}

/** Where flows are compiled: a folder, with the editor's texts in place of those on disk. */
export class Surroundings {
  readonly lookup: FlowLookup;
  private knownHost?: CompilerHost;

  constructor(
    readonly workspace: Workspace,
    readonly unsaved: UnsavedFiles,
  ) {
    const { cwd, homePath, features, variables } = workspace;
    this.lookup = { cwd, homePath, features, variables, unsaved, remember };
  }

  get host(): CompilerHost {
    return (this.knownHost ??= compilerHost(this.lookup));
  }

  /** A file as the compiler names it, as an absolute path. */
  pathOf(file: string): string {
    return resolve(this.workspace.cwd, file);
  }

  placeOf(span: Span): Place {
    return { path: this.pathOf(span.source.file), span };
  }

  read(path: string): SourceFile {
    const file = displayPath(path, this.workspace.cwd);
    return { file, text: readLatest(path, file, this.unsaved) };
  }
}

/** One flow or flow test, compiled as far as it goes. */
export class Inspection {
  readonly path: string;
  readonly source: Source;
  readonly isTest: boolean;
  /** Absent if the file cannot be taken apart at all. */
  readonly document?: Document;
  readonly draft?: Analysis;
  /** Its own first, then those of the flows that it calls. */
  readonly records: FlowRecord[];
  readonly findings: Finding[];
  readonly words: Word[];
  /** The key `flow` of a test, and the flow that it names. */
  readonly subject?: { word: Word; flow?: Inspection };

  constructor(
    readonly file: SourceFile,
    readonly surroundings: Surroundings,
    recorder = new Recorder(),
    isSubject = false,
  ) {
    const { draft, findings } = inspect(file, surroundings.host, recorder);
    this.path = surroundings.pathOf(file.file);
    this.isTest = !isSubject && isTestFile(file.file);
    this.draft = draft;
    this.records = recorder.records;
    this.document = draft?.document ?? documentOf(file);
    this.source = this.document?.source ?? new Source(file);
    this.words = this.document ? wordsOf(this.document) : [];
    const word = this.isTest ? valueOf(this.words, 'flow') : undefined;
    this.subject = word && { word, flow: this.inspectSubject(word.text) };
    this.findings = findings.filter(({ problem: [kind] }) => !(word && kind === 'no-steps'));
  }

  get record(): FlowRecord | undefined {
    return this.records[0];
  }

  /** The flow that this file runs: its own, or the one that it tests. */
  get tested(): Inspection {
    return this.subject?.flow ?? this;
  }

  get error(): Finding | undefined {
    return this.findings.find(({ wording }) => wording.severity === 'error');
  }

  get compiled(): CompiledFlow | undefined {
    return this.error ? undefined : this.draft?.compiled;
  }

  owns({ source }: Span): boolean {
    return source.file === this.source.file;
  }

  private inspectSubject(name: string): Inspection | undefined {
    try {
      const flow = readNamedFlow(name, this.file.file, this.surroundings.lookup);
      return new Inspection(flow, this.surroundings, new Recorder(), true);
    } catch (error) {
      // Loading the test reports it.
      if (error instanceof TenutoError) return undefined;
      throw error;
    }
  }
}

export function isTestFile(path: string): boolean {
  return path.endsWith('.flow.test');
}

export function documentOf(file: SourceFile): Document | undefined {
  const reporter = new Reporter();
  return reporter.attempt(() => readDocument(file, reporter));
}
