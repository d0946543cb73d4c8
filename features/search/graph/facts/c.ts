import type { Node } from 'web-tree-sitter';
import {
  children,
  type Collector,
  each,
  field,
  fields,
  lineOf,
  noteCall,
  openScope,
  type Reader,
  unquoted,
} from './collector';
import { dotted, pathOf, typeOf } from './name-path';
import { BUILT_IN } from './shapes';

/** The name inside `*(*name)(int)`, and whether it is a function and no pointer to one. */
function declared(declarator: Node | null): { name: Node | null; isFunction: boolean } {
  let [name, isFunction] = [declarator, false];
  while (name?.type.endsWith('declarator')) {
    isFunction = name.type === 'function_declarator';
    name = field(name, 'declarator') ?? name.lastNamedChild;
  }
  return { name, isFunction };
}

const isStatic = (node: Node): boolean =>
  children(node, 'storage_class_specifier').some(({ text }) => text === 'static');

function defineFunction(node: Node, name: Node | null, file: Collector): void {
  if (!name) return file.open(node);
  file.skip(name);
  // GoogleTest's `TEST_F(Fixture, Name)` defines a method.
  const test = /^TEST(?:_[FP])?$/.test(name.text) ? name.nextSibling?.text.match(/\w+/g) : undefined;
  const parts = test ?? dotted(name.text).split('.');
  file.define(node, parts.length > 1 ? (parts.at(-1) ?? '') : name, 'function', {
    type: pathOf(field(node, 'type')),
    owner: parts.slice(0, -1).join('.') || undefined,
    isDeclaration: node.type !== 'function_definition' || undefined,
    isFileLocal: (file.isTopLevel && isStatic(node)) || undefined,
  });
}

function noteDeclaration(node: Node, file: Collector): void {
  for (const declarator of fields(node, 'declarator')) {
    const { name, isFunction } = declared(declarator);
    // In a function, `Lock lock(mutex)` makes an object.
    if (isFunction && (file.isTopLevel || file.isInType)) return defineFunction(node, name, file);
    const value = field(declarator, 'value');
    const type = typeOf(field(node, 'type'), value);
    file.bind(name, type);
    if (isFunction || value?.type === 'argument_list') file.call(type, lineOf(node));
  }
}

/** C is read with the grammar of C++. */
export const C: Reader = {
  family: 'c',
  sharedNames: /./,
  rules: {
    preproc_include(node, file) {
      const path = field(node, 'path');
      if (path && path.type !== 'identifier')
        file.import(unquoted(path), node, path.type === 'string_literal' ? { form: 'relative' } : {});
    },
    preproc_function_def: (node, file) => file.define(node, field(node, 'name'), 'function'),
    namespace_definition(node, file) {
      const name = field(node, 'name');
      if (name) file.define(node, dotted(name.text), 'namespace');
    },
    using_declaration(node, file) {
      const path = dotted(node.lastNamedChild?.text ?? '');
      file.bindName(
        /^using\s+namespace/.test(node.text) ? '*' : path.replace(/.*\./, ''),
        path,
        node,
        'import',
      );
    },
    ...each('class_specifier struct_specifier union_specifier enum_specifier', (node, file) => {
      if (!field(node, 'body')) return;
      const alias =
        node.parent?.type === 'type_definition' ? declared(field(node.parent, 'declarator')).name : null;
      const bases = children(children(node, 'base_class_clause')[0]).filter(
        ({ type }) => type !== 'access_specifier',
      );
      const name = field(node, 'name');
      file.define(node, field(name, 'name') ?? name ?? alias, 'class', {
        bases: bases.map((base) => pathOf(base)),
      });
    }),
    ...each('type_definition alias_declaration', (node, file) => {
      const name = field(node, 'name') ?? declared(field(node, 'declarator')).name;
      const type = field(node, 'type');
      const target = type?.type.endsWith('_specifier') ? field(type, 'name')?.text : pathOf(type);
      if (!name || !target || target === name.text) return;
      file.define(name, name, 'type', { type: type?.type === 'primitive_type' ? BUILT_IN : target });
      // The struct that comes before the name is not inside it.
      file.moveTo(name.endIndex);
    }),
    function_definition: (node, file) => defineFunction(node, declared(field(node, 'declarator')).name, file),
    lambda_expression: openScope,
    ...each('declaration field_declaration for_range_loop', noteDeclaration),
    ...each('parameter_declaration optional_parameter_declaration', (node, file) => {
      if (!file.isTopLevel && !file.isInType)
        file.bind(declared(field(node, 'declarator')).name, typeOf(field(node, 'type')));
    }),
    call_expression: noteCall,
    new_expression: (node, file) => file.call(pathOf(node), lineOf(node)),
  },
};
