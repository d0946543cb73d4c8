import type { Argument, Flow, Operand, Reference, Template, Value } from '../dsl/compiled-flow';
import type { Conversation } from './conversation';
import { hasToken } from './large-values';
import { type Outcome, passed, valueOf } from './outcome';
import type { Reader } from './reader';
import { asData, asText, follow, labelOf, partOf } from './values';

interface Variable {
  outcome: Outcome;
  /** Its output read as JSON, kept so that a thousand uses of a field parse it once. */
  data?: Value;
  /** It is the run's event, or a part of it. */
  isFromEvent: boolean;
}

interface Params {
  given: Map<string, Value>;
  defaults: Map<string, string | undefined>;
  /** As a model is to read them, for those that hold text of the run's event. */
  marked: Map<string, string>;
}

/** The variables and parameters that a step can see. Each branch and item has its own, over its parent's. */
export class Scope {
  /** Goes up with every change, so that a watcher need not be sent the same values again. */
  version = 0;
  private readonly captures = new Map<string, Variable>();
  private readonly conversations = new Map<string, Conversation | undefined>();

  private constructor(
    readonly reader: Reader,
    private readonly params: Params,
    private readonly parent?: Scope,
  ) {}

  static of(
    flow: Flow,
    given: Record<string, Value>,
    reader: Reader,
    event: Value = {},
    marked = new Map<string, string>(),
  ): Scope {
    const defaults = new Map(flow.params.map((param) => [param.name, param.default]));
    const params = { given: new Map(Object.entries(given)), defaults, marked };
    const scope = new Scope(reader, params);
    if (flow.hasEvent) scope.capture('event', passed('event', event), true);
    return scope;
  }

  child(): Scope {
    return new Scope(this.reader, this.params, this);
  }

  /** Later captures in either one do not reach the other. */
  copy(): Scope {
    const copy = new Scope(this.reader, this.params, this.parent);
    copy.adopt(this);
    return copy;
  }

  capture(name: string, outcome: Outcome, isFromEvent = false): void {
    this.captures.set(name, { outcome, isFromEvent });
    this.version++;
  }

  adopt(child: Scope): void {
    for (const [name, variable] of child.captures) this.captures.set(name, variable);
    for (const [name, conversation] of child.conversations) this.conversations.set(name, conversation);
    this.version++;
  }

  keepConversation(name: string | undefined, conversation: Conversation | undefined): void {
    if (name !== undefined) this.conversations.set(name, conversation);
  }

  conversationOf(name: string): Conversation | undefined {
    return this.conversations.has(name) ? this.conversations.get(name) : this.parent?.conversationOf(name);
  }

  outcomeOf(name: string): Outcome | undefined {
    return this.find(name)?.outcome;
  }

  isFromEvent(reference: Reference): boolean {
    if ('param' in reference) return this.params.marked.has(reference.param);
    return this.find(reference.variable)?.isFromEvent ?? false;
  }

  markedParam(name: string): string | undefined {
    return this.params.marked.get(name);
  }

  variables(): Record<string, Value> {
    return Object.fromEntries([...this.captures].map(([name, { outcome }]) => [name, valueOf(outcome)]));
  }

  async resolve(reference: Reference): Promise<Value> {
    if ('param' in reference) return this.param(reference);
    const { variable: name, path } = reference;
    const variable = this.find(name);
    if (!variable) return path.at(-1) === 'length' ? 0 : '';
    const [first] = path;
    if (first === undefined) return valueOf(variable.outcome);

    let current = await this.holderOf(variable, first);
    let label = name;
    for (const [index, key] of path.entries()) {
      if (typeof current === 'string') return this.reader.read('follow', current, label, path.slice(index));
      current = follow(label, current, [key]);
      label = labelOf(label, key);
    }
    return current;
  }

  /** The same at once, for a label. Absent if the value lacks the part, or if that lies within a large value. */
  peek(reference: Reference): Value | undefined {
    if ('param' in reference) return this.param(reference);
    const { variable: name, path } = reference;
    const variable = this.find(name);
    if (!variable) return path.at(-1) === 'length' ? 0 : '';
    const [first] = path;
    if (first === undefined) return valueOf(variable.outcome);

    let current: Value | undefined = smallHolderOf(variable, first);
    for (const key of path)
      current = current === undefined || isStored(current) ? undefined : partOf(current, key);
    return current;
  }

  /** As a step is given it. */
  async text(reference: Reference): Promise<string> {
    return asText(await this.reader.small(await this.resolve(reference)));
  }

  async render(template: Template): Promise<string> {
    const parts = template.map(async (part) => (typeof part === 'string' ? part : this.text(part)));
    return (await Promise.all(parts)).join('');
  }

  /** A text that is one reference and nothing else keeps that value's type. */
  async evaluate(source: Argument | Operand): Promise<Value> {
    if ('literal' in source) return source.literal;
    if ('list' in source) return Promise.all(source.list.map((item) => this.evaluate(item)));
    if ('fields' in source) return this.evaluateAll(source.fields);
    if (!('text' in source)) return this.resolve(source);
    const [only, ...rest] = source.text;
    return typeof only === 'object' && rest.length === 0 ? this.resolve(only) : this.render(source.text);
  }

  async evaluateAll(fields: Record<string, Argument>): Promise<Record<string, Value>> {
    const values: [string, Value][] = [];
    for (const [name, field] of Object.entries(fields))
      values.push([name, await this.reader.small(await this.evaluate(field))]);
    return Object.fromEntries(values);
  }

  /** A command may print JSON and still fail, as linters do. Its fields are then those of that JSON. */
  private async holderOf(variable: Variable, key: string | number): Promise<Value> {
    const { outcome } = variable;
    const output = outcome.captured ?? outcome.output;
    if (typeof output === 'string' && hasToken(output)) {
      const isInData = !outcome.failure || (await this.reader.read('hasPart', output, key));
      return isInData ? output : valueOf(outcome);
    }
    return smallHolderOf(variable, key);
  }

  private param({ param, default: usual }: Extract<Reference, { param: string }>): Value {
    const { given, defaults } = this.params;
    return given.get(param) ?? usual ?? defaults.get(param) ?? '';
  }

  private find(name: string): Variable | undefined {
    return this.captures.get(name) ?? this.parent?.find(name);
  }
}

function isStored(value: Value): boolean {
  return typeof value === 'string' && hasToken(value);
}

function smallHolderOf(variable: Variable, key: string | number): Value {
  const { outcome } = variable;
  const data = (variable.data ??= asData(outcome.captured ?? outcome.output));
  return typeof data === 'object' && partOf(data, key) !== undefined ? data : valueOf(outcome);
}
