import type { Node } from 'web-tree-sitter';
import { children, type Collector, each, field, lineOf, noteCall, type Reader } from './collector';
import { pathOf, typeOf } from './name-path';
import { importIn, MODULE_RULES, noteCommonJsExport, noteImportCall } from './script-modules';
import { type BindingRole, type NamePath, UNKNOWN } from './shapes';

const FUNCTION_VALUES = /^(arrow_function|function_expression|generator_function|function_type)$/;

const isFunction = (node: Node | null | undefined): boolean => FUNCTION_VALUES.test(node?.type ?? '');

function defineFunction(
  node: Node,
  name: Node | null,
  value: Node | null,
  file: Collector,
  owner?: NamePath,
): void {
  const returned = field(value, 'return_type');
  file.define(node, name, 'function', {
    type: returned ? typeOf(returned) : undefined,
    isDeclaration: field(value, 'body') ? undefined : true,
    owner,
  });
}

function bindPattern(pattern: Node | null, value: NamePath, file: Collector, role?: BindingRole): void {
  if (pattern?.type === 'identifier') return file.bind(pattern, value, role);
  if (pattern?.type !== 'object_pattern') return file.bindAll(pattern);
  for (const part of children(pattern)) {
    const name = part.type === 'object_assignment_pattern' ? field(part, 'left') : part;
    if (part.type === 'pair_pattern')
      bindPattern(field(part, 'value'), `${value}.${pathOf(field(part, 'key'))}`, file, role);
    else if (part.type === 'rest_pattern') file.bindAll(part);
    else file.bind(name, `${value}.${name?.text}`, role);
  }
}

function noteVariable(node: Node, file: Collector): void {
  const [name, value] = [field(node, 'name'), field(node, 'value')];
  const module = importIn(value, file);
  if (module) return bindPattern(name, module, file, 'import');
  const isNamed = name?.type === 'identifier';
  if (isNamed && isFunction(value)) return defineFunction(node, name, value, file);
  if (isNamed && value?.type === 'class') return file.define(node, name, 'class', { bases: basesOf(value) });
  const type = typeOf(field(node, 'type'), value);
  if (isNamed && file.isTopLevel) file.define(node, name, 'variable', { type });
  else bindPattern(name, type, file);
}

function noteField(node: Node, file: Collector): void {
  const name = field(node, 'name') ?? field(node, 'property');
  const [type, value] = [field(node, 'type'), field(node, 'value')];
  if (node.type === 'property_signature' && !isOwnMember(node)) return;
  if (isFunction(value)) defineFunction(node, name, value, file);
  else if (isFunction(type?.firstNamedChild)) defineFunction(node, name, null, file);
  else file.bind(name, typeOf(type, value));
}

/** Whether it is a member of the class, type or variable being defined, and not of some object further in. */
function isOwnMember({ parent }: Node): boolean {
  let holder = parent?.parent;
  if (/^(satisfies|as)_expression$/.test(holder?.type ?? '')) holder = holder?.parent;
  return /class|interface|type_alias|variable_declarator/.test(holder?.type ?? '');
}

function noteMethod(node: Node, name: Node | null, value: Node | null, file: Collector): void {
  if (name?.type === 'computed_property_name') return file.open(node);
  const object = node.parent;
  const isInObject = object?.type === 'object' || object?.type === 'object_type';
  // An object's methods are not names of the scope around it.
  if (isInObject && !(isOwnMember(node) && /variable|type/.test(file.enclosing?.kind ?? ''))) {
    const isExported =
      file.scope === 0 && /^(module\.exports|export default)\b/.test(object.parent?.text ?? '');
    if (isExported) file.bind(name, name?.text, 'export');
    else file.open(node);
  }
  defineFunction(node, name, value, file);
}

function noteAssignment(node: Node, file: Collector): void {
  const [left, right] = [field(node, 'left'), field(node, 'right')];
  const target = pathOf(left);
  const name = field(left, 'property');
  if (/^this\.[^.]+$/.test(target)) return file.bind(name, pathOf(right), 'field');
  if (file.scope > 0) return;
  const isExport = /^(module\.)?exports\b/.test(target);
  if (isExport) noteCommonJsExport(target, right, file);
  if (!isFunction(right)) return;
  if (target === 'module.exports') file.define(node, field(right, 'name') ?? 'default', 'function');
  else if (name) {
    const owner = isExport ? undefined : target.replace(/(\.prototype)?\.[^.]+$/, '');
    defineFunction(node, name, right, file, owner);
  }
}

function basesOf(node: Node): NamePath[] {
  const heritage = children(node).filter(({ type }) => /^(class_heritage|extends_type_clause)$/.test(type));
  return heritage
    .flatMap((clause) => children(clause))
    .flatMap((base) => (base.type.endsWith('_clause') ? children(base) : [base]))
    .map((base) => pathOf(base));
}

export const SCRIPT: Reader = {
  family: 'script',
  rules: {
    ...MODULE_RULES,
    ...each('function_declaration generator_function_declaration function_signature', (node, file) =>
      defineFunction(node, field(node, 'name'), node, file),
    ),
    ...each('method_definition method_signature abstract_method_signature', (node, file) =>
      noteMethod(node, field(node, 'name'), node, file),
    ),
    ...each('arrow_function function_expression generator_function', (node, file) => {
      file.open(node);
      file.bind(field(node, 'parameter'));
    }),
    ...each('class_declaration abstract_class_declaration', (node, file) =>
      file.define(node, field(node, 'name'), 'class', { bases: basesOf(node) }),
    ),
    ...each('public_field_definition field_definition property_signature', noteField),
    ...each('jsx_opening_element jsx_self_closing_element', (node, file) => {
      const name = pathOf(field(node, 'name'));
      if (/^[A-Z]|\./.test(name)) file.call(name, lineOf(node));
    }),
    class(node, file) {
      if (node.parent?.type === 'variable_declarator') return;
      file.define(node, field(node, 'name') ?? 'default', 'class', { bases: basesOf(node) });
    },
    interface_declaration: (node, file) =>
      file.define(node, field(node, 'name'), 'interface', { bases: basesOf(node) }),
    type_alias_declaration: (node, file) =>
      file.define(node, field(node, 'name'), 'type', { type: pathOf(field(node, 'value')) }),
    enum_declaration: (node, file) => file.define(node, field(node, 'name'), 'type'),
    internal_module: (node, file) => file.define(node, field(node, 'name'), 'namespace'),
    variable_declarator: noteVariable,
    assignment_expression: noteAssignment,
    pair(node, file) {
      if (file.scope > 0 && file.enclosing?.kind !== 'variable') return;
      const [key, value] = [field(node, 'key'), field(node, 'value')];
      if (isFunction(value) && key?.type === 'property_identifier') noteMethod(node, key, value, file);
    },
    formal_parameters(node, file) {
      // Those of a function type name nothing.
      if (node.parent?.type.endsWith('_type')) return;
      for (const parameter of children(node)) {
        const pattern = field(parameter, 'pattern') ?? field(parameter, 'left') ?? parameter;
        const type = typeOf(field(parameter, 'type'), field(parameter, 'value'));
        bindPattern(pattern, type, file);
        if (/^(private|public|protected|readonly)\s/.test(parameter.text)) file.bind(pattern, type, 'field');
      }
    },
    for_in_statement(node, file) {
      file.open(node);
      bindPattern(field(node, 'left'), UNKNOWN, file);
    },
    new_expression: (node, file) => file.call(pathOf(node), lineOf(node)),
    call_expression(node, file) {
      if (!noteImportCall(node, file)) noteCall(node, file);
    },
  },
};
