import type { Node } from 'web-tree-sitter';
import { children, type Collector, each, field, lineOf, noteCall, type Reader } from './collector';
import { dotted, pathOf, typeOf } from './name-path';
import type { SymbolKind } from './shapes';

function defineType(node: Node, kind: SymbolKind, file: Collector): void {
  const bases = children(children(node, 'base_list')[0]).map((base) => pathOf(field(base, 'type') ?? base));
  file.define(node, field(node, 'name'), kind, { bases });
}

export const CSHARP: Reader = {
  family: 'csharp',
  sharedNames: /^[A-Z]/,
  rules: {
    using_directive(node, file) {
      file.skip(node);
      const name = dotted(node.lastNamedChild?.text ?? '').replace(/^global\./, '');
      file.import(name, node, { form: 'name' });
      file.bindName(
        field(node, 'name')?.text ?? '*',
        name,
        node,
        node.text.startsWith('global') ? 'global' : 'import',
      );
    },
    namespace_declaration: (node, file) => file.define(node, field(node, 'name'), 'namespace'),
    file_scoped_namespace_declaration(node, file) {
      file.skip(node);
      file.defineRest(node, field(node, 'name')?.text ?? '');
    },
    ...each('class_declaration struct_declaration record_declaration', (node, file) =>
      defineType(node, 'class', file),
    ),
    interface_declaration: (node, file) => defineType(node, 'interface', file),
    ...each('enum_declaration delegate_declaration', (node, file) => defineType(node, 'type', file)),
    ...each('method_declaration constructor_declaration local_function_statement', (node, file) =>
      file.define(node, field(node, 'name'), 'function', {
        type: pathOf(field(node, 'returns') ?? field(node, 'type')),
      }),
    ),
    lambda_expression(node, file) {
      file.open(node);
      if (field(node, 'parameters')?.type !== 'parameter_list') file.bind(field(node, 'parameters'));
    },
    ...each('parameter property_declaration declaration_expression declaration_pattern', (node, file) =>
      file.bind(field(node, 'name'), typeOf(field(node, 'type'))),
    ),
    foreach_statement: (node, file) => file.bind(field(node, 'left'), typeOf(field(node, 'type'))),
    variable_declaration(node, file) {
      for (const one of children(node, 'variable_declarator')) {
        const value = one.namedChildCount > 1 ? one.lastNamedChild : null;
        const type = typeOf(field(node, 'type'), value);
        file.bind(field(one, 'name'), type);
        if (value?.type === 'implicit_object_creation_expression') file.call(type, lineOf(value));
      }
    },
    invocation_expression: noteCall,
    object_creation_expression: (node, file) => file.call(pathOf(node), lineOf(node)),
  },
};
