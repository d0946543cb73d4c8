import type { CompiledFlow, Shape, Step, Value, VariableReference } from '../../dsl';

/** The outputs of steps that have no mock. */
export class Placeholders {
  private readonly highestIndex = new Map<string, number>();

  constructor(flow: CompiledFlow) {
    // References sit in a dozen kinds of field, and `stringify` visits them all.
    JSON.stringify(flow, (_key, part: Partial<VariableReference> | null) => {
      if (part?.variable && Array.isArray(part.path)) this.note(part.variable, part.path);
      return part;
    });
  }

  /** A list has one item, or as many as the flow's indexes need. */
  of(step: Step, shape: Shape = { type: 'string' }): Value {
    const length = 1 + (this.highestIndex.get(step.capture ?? '') ?? 0);
    return fitting(shape, `(output of ${step.name})`, length);
  }

  private note(variable: string, path: VariableReference['path']): void {
    const indexes = path.filter((key) => typeof key === 'number');
    this.highestIndex.set(variable, Math.max(this.highestIndex.get(variable) ?? 0, ...indexes));
  }
}

function fitting(shape: Shape, text: string, length: number): Value {
  switch (shape.type) {
    case 'any':
    case 'string':
      return text;
    case 'number':
      return 1;
    case 'boolean':
      return true;
    case 'enum':
      return shape.values[0] ?? text;
    case 'list':
      return new Array<Value>(length).fill(fitting(shape.items, text, length));
    case 'object':
      return Object.fromEntries(
        Object.entries(shape.fields).map(([name, field]) => [name, fitting(field, text, length)]),
      );
  }
}
