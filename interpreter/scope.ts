import type { Argument, Flow, Operand, Reference, Template, Value } from '../dsl/plan';
import { type Outcome, valueOf } from './outcome';
import { asData, asText, follow, partOf } from './values';

interface Variable {
  outcome: Outcome;
  /** Its output read as JSON, kept so that a thousand uses of a field parse it once. */
  data?: Value;
}

/** The variables and parameters that a step can see. Each branch and item has its own, over its parent's. */
export class Scope {
  private readonly captures = new Map<string, Variable>();

  private constructor(
    private readonly params: { given: Map<string, Value>; defaults: Map<string, string | undefined> },
    private readonly parent?: Scope,
  ) {}

  static of(flow: Flow, given: Record<string, Value>): Scope {
    const defaults = new Map(flow.params.map((param) => [param.name, param.default]));
    return new Scope({ given: new Map(Object.entries(given)), defaults });
  }

  child(): Scope {
    return new Scope(this.params, this);
  }

  capture(name: string, outcome: Outcome): void {
    this.captures.set(name, { outcome });
  }

  adopt(child: Scope): void {
    for (const [name, variable] of child.captures) this.captures.set(name, variable);
  }

  outcomeOf(name: string): Outcome | undefined {
    return this.find(name)?.outcome;
  }

  variables(): Record<string, Value> {
    return Object.fromEntries([...this.captures].map(([name, { outcome }]) => [name, valueOf(outcome)]));
  }

  resolve(reference: Reference): Value {
    if ('param' in reference) {
      const { given, defaults } = this.params;
      return given.get(reference.param) ?? reference.default ?? defaults.get(reference.param) ?? '';
    }
    const { variable: name, path } = reference;
    const variable = this.find(name);
    if (!variable) return path.at(-1) === 'length' ? 0 : '';
    const { outcome } = variable;
    const [first] = path;
    if (first === undefined) return valueOf(outcome);

    // A command may print JSON and still fail, as linters do. Its fields are then those of that JSON.
    const data = (variable.data ??= asData(outcome.captured ?? outcome.output));
    const isInData = typeof data === 'object' && partOf(data, first) !== undefined;
    return follow(name, isInData ? data : valueOf(outcome), path);
  }

  render(template: Template): string {
    return template.map((part) => (typeof part === 'string' ? part : asText(this.resolve(part)))).join('');
  }

  /** A text that is one reference and nothing else keeps that value's type. */
  evaluate(source: Argument | Operand): Value {
    if ('literal' in source) return source.literal;
    if ('list' in source) return source.list.map((item) => this.evaluate(item));
    if ('fields' in source) return this.evaluateAll(source.fields);
    if (!('text' in source)) return this.resolve(source);
    const [only, ...rest] = source.text;
    return typeof only === 'object' && rest.length === 0 ? this.resolve(only) : this.render(source.text);
  }

  evaluateAll(fields: Record<string, Argument>): Record<string, Value> {
    return Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, this.evaluate(field)]));
  }

  private find(name: string): Variable | undefined {
    return this.captures.get(name) ?? this.parent?.find(name);
  }
}
