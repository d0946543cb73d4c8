import type { Reporter } from '../diagnostics/reporter';
import type { AgentFile, CompilerHost } from '../host';
import { type Document, readDocument, readSource } from '../source/document';
import { type Entry, readEntries } from '../source/entries';
import { linesOf } from '../source/source';

type CalledFlow = Document | { problem: string };

/** The compiler's host, with each part read once and only when it is needed. */
export class CachingHost {
  readonly endpoints: Set<string>;
  private agents?: Map<string, AgentFile>;
  private entries?: Map<string, Entry>;
  private readonly flowsByCall = new Map<string, CalledFlow>();
  private readonly flowsByFile = new Map<string, Document>();

  constructor(
    private readonly host: CompilerHost,
    private readonly reporter: Reporter,
  ) {
    this.endpoints = new Set(host.endpoints);
  }

  get agentFiles(): Map<string, AgentFile> {
    return (this.agents ??= firstOfEach(this.host.agentFiles?.() ?? [], ({ name }) => name));
  }

  /** By kind and name, as in `tool npm:test`. */
  get library(): Map<string, Entry> {
    return (this.entries ??= firstOfEach(this.readLibrary(), ({ kind, name }) => `${kind} ${name}`));
  }

  /** The names of each operation's arguments. */
  get operations(): Map<string, string[]> {
    const signatures = Object.entries(this.host.operations?.() ?? {});
    return new Map(signatures.map(([name, { arguments: schema }]) => [name, Object.keys(schema.shape)]));
  }

  remember<T>(key: string, compute: () => T): T {
    return this.host.remember ? this.host.remember(key, compute) : compute();
  }

  flow(name: string, caller: Document): CalledFlow {
    const call = `${name}\n${caller.source.file}`;
    const flow = this.flowsByCall.get(call) ?? this.readFlow(name, caller);
    this.flowsByCall.set(call, flow);
    return flow;
  }

  private readFlow(name: string, caller: Document): CalledFlow {
    const found = this.host.flow?.(name, caller.source.file) ?? { problem: 'no flow has that name' };
    if ('problem' in found) return found;
    const document = this.flowsByFile.get(found.file) ?? readDocument(found, this.reporter);
    this.flowsByFile.set(found.file, document);
    return document;
  }

  private readLibrary(): Entry[] {
    return (this.host.library?.() ?? []).flatMap((file) => {
      const source = readSource(file, this.reporter);
      return readEntries([...linesOf(source.span())], this.reporter);
    });
  }
}

function firstOfEach<T>(items: T[], keyOf: (item: T) => string): Map<string, T> {
  const firsts = new Map<string, T>();
  for (const item of items) if (!firsts.has(keyOf(item))) firsts.set(keyOf(item), item);
  return firsts;
}
