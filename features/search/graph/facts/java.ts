import type { Node } from 'web-tree-sitter';
import { children, each, field, fields, lineOf, noteCall, type Reader } from './collector';
import { pathOf, typeOf } from './name-path';
import { GLOBAL, type NamePath } from './shapes';

function basesOf(node: Node): NamePath[] {
  const lists = children(node).filter(({ type }) => type.endsWith('_interfaces'));
  const bases = [field(node, 'superclass'), ...lists.flatMap((list) => children(list.firstNamedChild))];
  return bases.filter((base) => base !== null).map((base) => pathOf(base));
}

export const JAVA: Reader = {
  family: 'java',
  sharedNames: /^([A-Z]|(com|org|net|io)$)/,
  rules: {
    package_declaration(node, file) {
      file.skip(node);
      file.defineRest(node, node.lastNamedChild?.text ?? '');
    },
    import_declaration(node, file) {
      file.skip(node);
      const name = node.firstNamedChild?.text ?? '';
      const isWildcard = children(node, 'asterisk').length > 0;
      file.import(name, node, { form: 'name' });
      file.bindName(isWildcard ? '*' : name.replace(/.*\./, ''), `${GLOBAL}.${name}`, node, 'import');
    },
    ...each('class_declaration enum_declaration record_declaration', (node, file) =>
      file.define(node, field(node, 'name'), 'class', { bases: basesOf(node) }),
    ),
    ...each('interface_declaration annotation_type_declaration', (node, file) =>
      file.define(node, field(node, 'name'), 'interface', { bases: basesOf(node) }),
    ),
    ...each('method_declaration constructor_declaration', (node, file) =>
      file.define(node, field(node, 'name'), 'function', { type: pathOf(field(node, 'type')) }),
    ),
    lambda_expression(node, file) {
      file.open(node);
      if (field(node, 'parameters')?.type !== 'formal_parameters') file.bindAll(field(node, 'parameters'));
    },
    ...each('formal_parameter enhanced_for_statement resource', (node, file) =>
      file.bind(field(node, 'name'), typeOf(field(node, 'type'))),
    ),
    ...each('field_declaration constant_declaration local_variable_declaration', (node, file) => {
      for (const one of fields(node, 'declarator'))
        file.bind(field(one, 'name'), typeOf(field(node, 'type'), field(one, 'value')));
    }),
    method_invocation: noteCall,
    method_reference(node, file) {
      const name = node.lastChild?.text;
      const object = pathOf(node.firstNamedChild);
      file.call(name === 'new' ? object : `${object}.${name}`, lineOf(node));
    },
    explicit_constructor_invocation: (node, file) =>
      file.call(pathOf(field(node, 'constructor')), lineOf(node)),
    object_creation_expression(node, file) {
      file.call(pathOf(node), lineOf(node));
      if (node.lastNamedChild?.type === 'class_body') file.open(node);
    },
  },
};
