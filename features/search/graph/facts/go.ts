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
import { pathOf, typeOf } from './name-path';
import { type NamePath, UNKNOWN } from './shapes';

/** The type of the first of a list of parameters or results. */
function firstType(list: Node | null): NamePath {
  return pathOf(list?.type === 'parameter_list' ? field(list.firstNamedChild, 'type') : list);
}

function noteType(node: Node, file: Collector): void {
  const type = field(node, 'type');
  const isInterface = type?.type === 'interface_type';
  if (!isInterface && type?.type !== 'struct_type')
    return file.define(
      node,
      field(node, 'name'),
      'type',
      node.type === 'type_alias' ? { type: pathOf(type) } : {},
    );
  const members = children(isInterface ? type : type.firstNamedChild);
  const embedded = members.filter((member) => !field(member, 'name'));
  const bases = embedded.map((member) => pathOf(field(member, 'type') ?? member));
  file.define(node, field(node, 'name'), isInterface ? 'interface' : 'class', { bases });
  for (const [index, base] of bases.entries())
    file.bindName(base.replace(/.*\./, ''), base, embedded[index] ?? node, 'field');
}

function noteVariables(node: Node, names: Node[], values: Node[], file: Collector): void {
  for (const [index, name] of names.entries()) {
    const type = typeOf(field(node, 'type'), values[index]);
    file.moveTo(name.startIndex);
    if (file.scope > 0) file.bind(name, type);
    else if (name.text !== '_') file.define(names.length === 1 ? node : name, name, 'variable', { type });
  }
}

export const GO: Reader = {
  family: 'go',
  sharedNames: /./,
  rules: {
    package_clause(node, file) {
      file.skip(node);
      file.facts.package = node.firstNamedChild?.text;
    },
    import_spec(node, file) {
      const alias = field(node, 'name')?.text;
      // With no alias, the name is in the package's own files. An empty one is filled in when files are linked.
      const module = file.import(unquoted(field(node, 'path')), node);
      file.bindName(alias === '.' ? '*' : (alias ?? ''), module, node, 'import');
      file.skip(node);
    },
    ...each('function_declaration method_declaration method_elem', (node, file) => {
      const receiver = field(node, 'receiver');
      file.define(node, field(node, 'name'), 'function', {
        type: firstType(field(node, 'result')),
        owner: receiver ? firstType(receiver) : undefined,
      });
    }),
    ...each('func_literal function_type for_statement if_statement', openScope),
    ...each('type_spec type_alias', noteType),
    ...each('parameter_declaration variadic_parameter_declaration field_declaration', (node, file) => {
      const role = node.type === 'field_declaration' ? 'field' : undefined;
      if (role && !file.isInType) return;
      for (const name of fields(node, 'name')) file.bind(name, typeOf(field(node, 'type')), role);
    }),
    ...each('var_spec const_spec', (node, file) =>
      noteVariables(node, fields(node, 'name'), children(field(node, 'value')), file),
    ),
    short_var_declaration: (node, file) =>
      noteVariables(node, children(field(node, 'left')), children(field(node, 'right')), file),
    range_clause: (node, file) => file.bindAll(field(node, 'left')),
    type_switch_statement(node, file) {
      file.open(node);
      file.bind(field(node, 'alias'), UNKNOWN);
    },
    call_expression: noteCall,
    // The grammar cannot tell `Map[int](x)` from a conversion.
    type_conversion_expression: (node, file) => file.call(pathOf(field(node, 'type')), lineOf(node)),
  },
};
