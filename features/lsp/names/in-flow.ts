import { type Agent, type Flow, nameOfFile } from '../../../dsl';
import type { Moment } from '../../../dsl/analysis/timeline';
import type { Document } from '../../../dsl/source/document';
import type { Entry } from '../../../dsl/source/entries';
import { Source, type Span, textOf } from '../../../dsl/source/source';
import { asTyped } from '../../../dsl/syntax/text';
import { leavesOf, termsOf } from '../../../dsl/syntax/expression';
import type { ActionItem, StepItem, TestItem } from '../../../dsl/syntax/tree';
import { valueOf, type Word, wordsOf } from '../front-matter';
import type { Surroundings } from '../inspection';
import type { FlowRecord } from '../recorder';
import { everyMoment, narrow } from '../syntax';
import type { Mention, Named } from './mention';
import { FlowVariables } from './variables';

const AGENT_NAME = /^\s*---[ \t]*\n(?:(?!---).*\n)*?["']?name["']? *:[ \t]*(.*)/di;

/** Every name in one flow, with the definitions that it uses from other files. */
export class FlowNames {
  readonly mentions: Mention[] = [];
  readonly variables: FlowVariables;
  /** What a step's name means, by that name as a flow test writes it. */
  readonly steps: [name: string, mention: Mention][] = [];
  private readonly path: string;
  private readonly document: Document;
  private readonly seen = new Map<string, Mention>();
  private readonly paths = new Map<string, string>();
  private readonly agentFiles = new Set<string>();

  constructor(
    private readonly record: FlowRecord,
    private readonly surroundings: Surroundings,
  ) {
    this.document = record.flow.document;
    this.path = this.pathOf(this.document.source.file);
    this.variables = new FlowVariables(record, this.path);
    const words = wordsOf(this.document);
    this.addFlow(words);
    this.addDeclarations();
    this.addValues(words);
    for (const { agent, span } of record.agents) this.addAgent(agent, span);
    for (const moment of everyMoment(record.items)) this.addMoment(moment);
  }

  private add(named: Named, span: Span, defines = false): Mention {
    const path = this.pathOf(span.source.file);
    // An action is compiled at each use.
    const key = `${span.start} ${span.end} ${path} ${named.id}`;
    const mention = this.seen.get(key) ?? { named, path, span, defines };
    if (!this.seen.has(key)) this.mentions.push(mention);
    this.seen.set(key, mention);
    return mention;
  }

  private pathOf(file: string): string {
    const path = this.paths.get(file) ?? this.surroundings.pathOf(file);
    this.paths.set(file, path);
    return path;
  }

  private own<Kind extends Named['kind']>(
    kind: Kind,
    name: string,
  ): { kind: Kind; id: string; name: string } {
    return { kind, id: `${this.path} ${kind} ${name}`, name };
  }

  private addFlow(words: Word[]): void {
    const named = flowNamed(this.path, this.document.name);
    const declared = valueOf(words, 'name');
    this.add(named, this.document.source.span(0, 0), true);
    if (declared) this.add(named, declared.span, true);
  }

  private addDeclarations(): void {
    for (const declaration of this.document.declarations) {
      if (declaration.kind === 'agents') {
        for (const { name } of declaration.agents)
          this.add(this.own('agent', name.text), narrow(name.span, name.text), true);
      } else if ('name' in declaration) {
        const { text, span } = declaration.name;
        this.add(
          this.own(declaration.kind === 'constant' ? 'constant' : 'definition', text),
          narrow(span, text),
          true,
        );
      }
    }
    for (const entry of this.document.entries) this.defineEntry(entry);
  }

  private addValues(words: Word[]): void {
    const flow = { params: this.record.flow.params.list() };
    for (const { variable, span } of this.variables.definitions) this.add(variable, span, true);
    for (const { path, text, span } of words) {
      const isListed = /^param(eter)?s(,name)?$/.test(path.join()) && this.record.flow.params.has(text);
      if (isListed) this.add(paramNamed(this.path, text, flow), span, true);
    }
    const params = new Set(this.record.values.flatMap(({ kind, span }) => (kind === 'param' ? span : [])));
    for (const { item, name, span } of this.record.values) {
      const named = params.has(span) ? paramNamed(this.path, name, flow) : this.variables.find(name, item);
      if (named) this.add(named, narrow(span, name));
    }
    for (const { name, span } of this.record.constants)
      this.add(this.own('constant', name), narrow(span, name));
  }

  private addAgent(agent: Agent, span: Span): void {
    const name = agent.name.replace(/^\$/, '');
    const file = agent.origin === 'file' ? this.record.flow.host.agentFiles.get(name) : undefined;
    const home = agent.origin === 'temporary' ? this.path : file ? this.pathOf(file.file) : '';
    const named: Named = {
      kind: 'agent',
      id: `${home} agent ${name}`,
      name,
      agent,
      description: file?.description,
    };
    this.steps.push([textOf(span), this.add(named, narrow(span, name, 'last'))]);
    if (!file || file.problem || this.agentFiles.has(home)) return;
    this.agentFiles.add(home);
    this.add(named, nameInAgentFile(new Source(this.surroundings.read(home)), name), true);
  }

  private addMoment(moment: Moment): void {
    if (moment.kind === 'test') this.addCondition(moment);
    else if (moment.kind === 'action') this.addAction(moment);
    else if (moment.kind === 'step') this.addStep(moment);
    else if (moment.kind === 'jump') this.add(this.labelNamed(moment.target), withoutMark(moment.span));
  }

  private addStep(item: StepItem): void {
    const { name, span } = item;
    const { symbols } = this.record.flow;
    const node = this.record.nodes.get(item);
    if (node?.kind === 'call') return this.addCall(item, node.flow);
    if (node?.kind === 'agent' || (item.token.segments.length === 1 && symbols.isBuiltInStep(item.token)))
      return;
    const entry = name.startsWith('@')
      ? (symbols.entry('guard', name) ?? symbols.entry('checkpoint', name))
      : (symbols.entry('tool', name.replace(/^tool:/i, '')) ?? symbols.entry('guard', name));
    if (entry) this.steps.push([name, this.add(this.defineEntry(entry), narrow(span, entry.name, 'last'))]);
    else if (item.isJumpedTo || node?.kind === 'checkpoint')
      this.steps.push([name, this.add(this.labelNamed(item), withoutMark(span), true)]);
  }

  private addCall({ name, span, token }: StepItem, flow: Flow): void {
    if (flow.file === '') return;
    const path = this.pathOf(flow.file);
    const written = flowNameIn({ ...span, start: span.start + '@call:'.length });
    this.steps.push([name, this.add(flowNamed(path, textOf(written), flow), written)]);
    for (const { name } of token.options?.list ?? [])
      if (name) this.add(paramNamed(path, name.text, flow), name.span);
  }

  private addAction({ name, span }: ActionItem): void {
    const isDeclared = this.document.declarations.some(
      (one) => one.kind === 'action' && `@${one.name.text}` === name,
    );
    const entry = isDeclared ? undefined : this.record.flow.symbols.entry('action', name);
    this.add(entry ? this.defineEntry(entry) : this.own('definition', name.slice(1)), withoutMark(span));
  }

  private addCondition({ token: { expression, prose } }: TestItem): void {
    const terms = expression
      ? leavesOf(expression)
          .flatMap(termsOf)
          .filter((term) => term.kind === 'name')
      : [];
    for (const { name, span } of [...terms, { name: asTyped(prose), span: prose.span }]) {
      const entry = this.record.flow.symbols.entry('condition', name);
      if (entry) this.add(this.defineEntry(entry), narrow(span, name));
    }
  }

  private defineEntry({ kind, name, span }: Entry): Named {
    const named: Named = { kind: 'definition', id: `${this.pathOf(span.source.file)} ${kind} ${name}`, name };
    return this.add(named, narrow(span, name), true).named;
  }

  private labelNamed({ name, span }: StepItem): Named {
    return { kind: 'label', id: `${this.pathOf(span.source.file)} label ${span.start}`, name: name.slice(1) };
  }
}

/** A flow has two names if its front matter gives another than its file does. `name` is the one that is used. */
export function flowNamed(path: string, name: string, flow?: Flow): Named {
  return { kind: 'flow', id: `${path} flow`, name, path, flow };
}

export function paramNamed(path: string, name: string, flow: Pick<Flow, 'params'>): Named {
  return { kind: 'param', id: `${path} param ${name}`, name, flow };
}

/** The `summarize` of `./parts/summarize.flow`. */
export function flowNameIn(span: Span): Span {
  const stem = nameOfFile(textOf(span).replace(/(\.flow)?$/, '.flow'));
  const end = span.end - (textOf(span).endsWith('.flow') ? '.flow'.length : 0);
  return span.source.span(Math.max(span.start, end - stem.length), end);
}

function withoutMark(span: Span): Span {
  return { ...span, start: span.start + 1 };
}

function nameInAgentFile(source: Source, name: string): Span {
  const [start, end] = AGENT_NAME.exec(source.text)?.indices?.[1] ?? [0, 0];
  return end > start ? narrow(source.span(start, end), name) : source.span(0, 0);
}
