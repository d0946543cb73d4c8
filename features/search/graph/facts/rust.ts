import type { Node } from 'web-tree-sitter';
import { children, type Collector, each, field, lineOf, noteCall, type Reader } from './collector';
import { dotted, pathOf, typeOf } from './name-path';
import { type NamePath, UNKNOWN } from './shapes';

function noteUse(node: Node | null, prefix: string[], file: Collector): void {
  if (!node) return;
  const partsOf = (path: Node | null): string[] => [...prefix, ...(path ? dotted(path.text).split('.') : [])];
  if (node.type === 'use_list' || node.type === 'scoped_use_list') {
    const parts = partsOf(field(node, 'path'));
    for (const one of children(field(node, 'list') ?? node)) noteUse(one, parts, file);
    return;
  }
  const isWildcard = node.type === 'use_wildcard';
  const isAliased = node.type === 'use_as_clause';
  const parts = partsOf(isWildcard || isAliased ? node.firstNamedChild : node).filter(
    (part, index) => part && (part !== 'self' || index === 0),
  );
  const name = isWildcard ? '*' : (field(node, 'alias')?.text ?? parts.at(-1) ?? '');
  file.import(parts.join('::'), node, { form: 'name' });
  file.bindName(name, usePath(parts.join('::')), node, 'import');
}

export function usePath(module: string): NamePath {
  return dotted(module.replace(/^self\b/, 'mod'));
}

function noteModule(node: Node, file: Collector): void {
  const name = field(node, 'name');
  if (field(node, 'body')) return file.define(node, name, 'namespace');
  let path: string | undefined;
  for (
    let above = node.previousNamedSibling;
    above?.type === 'attribute_item';
    above = above.previousNamedSibling
  )
    path ??= /\bpath\s*=\s*"([^"]+)"/.exec(above.text)?.[1];
  file.bind(name, file.import(path ?? name?.text ?? '', node, { form: path ? 'relative' : 'mod' }), 'import');
}

function bindPattern(pattern: Node | null, type: NamePath, file: Collector): void {
  if (pattern?.type === 'identifier') return file.bind(pattern, type);
  for (const name of pattern?.descendantsOfType('identifier') ?? [])
    if (name && /^[a-z_]/.test(name.text) && !name.parent?.type.startsWith('scoped')) file.bind(name);
}

/** The grammar leaves a macro's arguments as tokens, and much of a program's calling is done there. */
function noteMacro(node: Node, file: Collector): void {
  file.call(pathOf(field(node, 'macro')), lineOf(node));
  const tokens = node.lastNamedChild;
  const lines = tokens?.text
    .replace(/"(?:\\.|[^"\\])*"|\/\/.*/g, (text) => text.replace(/.+/g, '""'))
    .split('\n');
  for (const [index, line] of (lines ?? []).entries())
    for (const [, dot, path = ''] of line.matchAll(/(?<!\w|fn )(\.?)([A-Za-z_]\w*(?:(?:\.|::)\w+){0,8})\(/g))
      file.call(`${dot ? '?.' : ''}${dotted(path)}`, lineOf(tokens ?? node) + index);
}

export const RUST: Reader = {
  family: 'rust',
  rules: {
    use_declaration(node, file) {
      file.skip(node);
      noteUse(field(node, 'argument'), [], file);
    },
    mod_item: noteModule,
    ...each('struct_item enum_item union_item', (node, file) =>
      file.define(node, field(node, 'name'), 'class'),
    ),
    trait_item: (node, file) =>
      file.define(node, field(node, 'name'), 'interface', {
        bases: children(field(node, 'bounds')).map((bound) => pathOf(bound)),
      }),
    type_item(node, file) {
      if (file.isTopLevel)
        file.define(node, field(node, 'name'), 'type', { type: pathOf(field(node, 'type')) });
    },
    ...each('const_item static_item', (node, file) =>
      file.define(node, field(node, 'name'), 'variable', { type: pathOf(field(node, 'type')) }),
    ),
    impl_item(node, file) {
      const trait = field(node, 'trait');
      const owner = pathOf(field(node, 'type'));
      file.define(node, owner.replace(/.*\./, ''), 'class', { owner, bases: trait ? [pathOf(trait)] : [] });
    },
    ...each('function_item function_signature_item macro_definition', (node, file) =>
      file.define(node, field(node, 'name'), 'function', { type: pathOf(field(node, 'return_type')) }),
    ),
    closure_expression(node, file) {
      file.open(node);
      for (const parameter of children(field(node, 'parameters')))
        if (parameter.type !== 'parameter') bindPattern(parameter, UNKNOWN, file);
    },
    ...each('parameter let_declaration', (node, file) =>
      bindPattern(field(node, 'pattern'), typeOf(field(node, 'type'), field(node, 'value')), file),
    ),
    ...each('for_expression let_condition match_arm', (node, file) => {
      if (node.type !== 'let_condition') file.open(node);
      const pattern = field(node, 'pattern');
      bindPattern(node.type === 'match_arm' ? (pattern?.firstNamedChild ?? null) : pattern, UNKNOWN, file);
    }),
    field_declaration: (node, file) => file.bind(field(node, 'name'), pathOf(field(node, 'type')), 'field'),
    call_expression: noteCall,
    macro_invocation: noteMacro,
  },
};
