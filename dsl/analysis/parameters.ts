import type { Param, ParamReference } from '../compiled-flow';
import type { Document } from '../source/document';
import type { Data } from '../syntax/data';
import type { Text } from '../syntax/text';
import type { Declaration, Token } from '../syntax/tokens';

const CAPITALS = /^_*\p{Lu}[\p{Lu}\p{N}_-]*$/u;

/** A flow's parameters: those that it declares, then those in capitals in order of appearance. */
export class Parameters {
  private readonly byName = new Map<string, Param>();

  constructor({ frontMatter, declarations, tokens }: Document) {
    for (const param of frontMatter.params) this.byName.set(param.name, { ...param });
    // A condition may name a parameter that only a later string brings in.
    for (const token of [...declarations, ...tokens]) {
      for (const { pieces } of textsOf(token)) {
        for (const piece of pieces)
          if (typeof piece !== 'string' && piece.kind === 'param') this.refer(piece.name, piece.default);
      }
    }
  }

  list(): Param[] {
    return [...this.byName.values()];
  }

  has(name: string): boolean {
    return this.byName.has(name);
  }

  /** What `{{name:fallback}}` refers to. Nothing, if it is plain text. */
  refer(name: string, fallback?: string): ParamReference | undefined {
    const param = this.byName.get(name) ?? (CAPITALS.test(name) ? { name } : undefined);
    if (!param) return undefined;
    this.byName.set(name, param);
    param.default ??= fallback;
    return fallback === undefined || fallback === param.default
      ? { param: name }
      : { param: name, default: fallback };
  }
}

function textsOf(token: Token | Declaration): Text[] {
  switch (token.kind) {
    case 'step': {
      const inOptions = token.options?.list.flatMap(({ value }) => textsIn(value)) ?? [];
      return token.prompt ? [...inOptions, token.prompt] : inOptions;
    }
    case 'condition':
      return [token.prose];
    case 'constant':
      return textsIn(token.value);
    default:
      return [];
  }
}

function textsIn(data: Data): Text[] {
  if (data.kind === 'text') return [data.text];
  if (data.kind === 'list') return data.items.flatMap(textsIn);
  return data.kind === 'record' ? data.fields.flatMap(({ value }) => textsIn(value)) : [];
}
