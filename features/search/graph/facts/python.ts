import type { Node } from 'web-tree-sitter';
import {
  children,
  type Collector,
  each,
  field,
  fields,
  lineOf,
  noteCall,
  type Reader,
  unquoted,
} from './collector';
import { calleeOf, pathOf, typeOf } from './name-path';
import { type NamePath, PARENT } from './shapes';

/** An annotation may be in quotes. */
function annotated(type: Node | null, value?: Node | null): NamePath {
  return /^["']([\w.]+)["']$/.exec(type?.text ?? '')?.[1] ?? typeOf(type, value);
}

function bindParameters(node: Node, file: Collector, hasSelf = false): void {
  for (const [index, parameter] of children(field(node, 'parameters')).entries()) {
    const name = field(parameter, 'name') ?? parameter.firstNamedChild ?? parameter;
    file.bind(name, hasSelf && index === 0 ? 'this' : annotated(field(parameter, 'type')));
  }
}

function noteFunction(node: Node, file: Collector): void {
  const decorators = children(node.parent?.type === 'decorated_definition' ? node.parent : null, 'decorator');
  const has = (name: RegExp): boolean => decorators.some(({ text }) => name.test(text));
  const hasSelf = file.isInType && !has(/^@staticmethod/);
  file.define(node, field(node, 'name'), 'function', {
    type: annotated(field(node, 'return_type')),
    isDeclaration: has(/overload$/) || undefined,
  });
  bindParameters(node, file, hasSelf);
}

function noteAssignment(node: Node, file: Collector): void {
  const left = field(node, 'left');
  const type = annotated(field(node, 'type'), field(node, 'right'));
  if (left?.type === 'identifier') {
    if (file.scope === 0) file.define(node, left, 'variable', { type });
    else file.bind(left, type);
  } else if (/^self\.\w+$/.test(left?.text ?? '')) file.bind(field(left, 'attribute'), type, 'field');
  else if (left?.type.includes('pattern')) for (const name of children(left, 'identifier')) file.bind(name);
}

function noteFromImport(node: Node, file: Collector): void {
  file.skip(node);
  const from = field(node, 'module_name')?.text ?? '';
  const names = fields(node, 'name');
  if (names.length === 0) file.bindName('*', file.import(from, node), node, 'import');
  for (const one of names) {
    const member = (field(one, 'name') ?? one).text;
    file.bind(field(one, 'alias') ?? one, `${file.import(from, node, { member })}.${member}`, 'import');
  }
}

export const PYTHON: Reader = {
  family: 'python',
  rules: {
    function_definition: noteFunction,
    class_definition: (node, file) =>
      file.define(node, field(node, 'name'), 'class', {
        bases: children(field(node, 'superclasses'))
          .filter(({ type }) => type !== 'keyword_argument')
          .map((base) => pathOf(base.type === 'subscript' ? base.firstNamedChild : base)),
      }),
    lambda(node, file) {
      file.open(node);
      bindParameters(node, file);
    },
    assignment: noteAssignment,
    ...each('for_statement for_in_clause', (node, file) => file.bindAll(field(node, 'left'))),
    as_pattern: (node, file) => file.bind(field(node, 'alias'), pathOf(node.firstNamedChild)),
    import_from_statement: noteFromImport,
    import_statement(node, file) {
      file.skip(node);
      for (const one of fields(node, 'name')) {
        const name = (field(one, 'name') ?? one).text;
        const module = file.import(name, node);
        const [top = '', ...rest] = name.split('.');
        const alias = field(one, 'alias');
        if (alias) file.bind(alias, module, 'import');
        else file.bindName(top, [module, ...rest.map(() => PARENT)].join('.'), node, 'import');
      }
    },
    decorator(node, file) {
      if (node.firstNamedChild?.type !== 'call') file.call(pathOf(node.firstNamedChild), lineOf(node));
    },
    call(node, file) {
      noteCall(node, file);
      if (!/^(importlib\.)?import_module$/.test(calleeOf(node))) return;
      const name = unquoted(field(node, 'arguments')?.firstNamedChild);
      if (/^\w[\w.]*$/.test(name) && /\(\s*["']/.test(node.text)) file.import(name, node);
    },
  },
};
