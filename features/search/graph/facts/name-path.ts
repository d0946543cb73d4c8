import type { Node } from 'web-tree-sitter';
import { BUILT_IN, GLOBAL, type NamePath, RESULT, UNKNOWN } from './shapes';

// The grammars name their nodes differently enough for one set of tables to serve them all.

const MOST_DEPTH = 12;
const MOST_PLAIN_LENGTH = 120;
const PLAIN = /^[\p{L}_$#@][\p{L}\p{N}_$]*(?:\.[\p{L}_$#][\p{L}\p{N}_$]*)*$/u;

/** The fields that hold the object and the member's name. */
const MEMBERS: Record<string, [object: string, name: string]> = {
  member_expression: ['object', 'property'],
  nested_type_identifier: ['module', 'name'],
  attribute: ['object', 'attribute'],
  selector_expression: ['operand', 'field'],
  field_expression: ['value', 'field'],
  scoped_identifier: ['path', 'name'],
  scoped_type_identifier: ['path', 'name'],
  field_access: ['object', 'field'],
  qualified_identifier: ['scope', 'name'],
  member_access_expression: ['expression', 'name'],
  qualified_name: ['qualifier', 'name'],
  scope_resolution: ['scope', 'name'],
};

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const CALLS = words('call_expression call invocation_expression method_invocation');
const CREATIONS = words('new_expression object_creation_expression composite_literal struct_expression');
const CASTS = words('cast_expression type_assertion_expression');
const GENERICS = words('generic_type generic_name template_type');
const AS_FIRST_CHILD = words(`non_null_expression satisfies_expression try_expression generic_function
  template_function template_method nullable_type type_elem type superclass instantiation_expression`);
const AS_LAST_CHILD = words(`parenthesized_expression await_expression await as_expression type_annotation
  unary_expression reference_expression pointer_expression pointer_type reference_type dynamic_type abstract_type
  type_descriptor struct_specifier`);
const LITERALS = /string|array|^(list|dictionary|hash|regex|number|integer|(slice|map|predefined)_type)$/;

/** Types through which one reaches the type that they hold. */
const HOLDERS = words(
  'Promise Readonly Optional Box Rc Arc Option Result Task ValueTask unique_ptr shared_ptr',
);

/** `a::b` as `a.b`, without type arguments. */
export function dotted(text: string): NamePath {
  return text.replace(/<.*>|\s/gs, '').replaceAll('::', '.');
}

export function pathOf(node: Node | null | undefined, depth = 0): NamePath {
  if (!node || depth > MOST_DEPTH) return UNKNOWN;
  if (node.endIndex - node.startIndex < MOST_PLAIN_LENGTH) {
    const { text } = node;
    if (PLAIN.test(text)) return text;
  }
  const { type } = node;
  const inner = (child: Node | null | undefined): NamePath => pathOf(child, depth + 1);
  const field = (name: string): Node | null => node.childForFieldName(name);
  const member = MEMBERS[type];
  if (member) {
    const object = field(member[0]) ?? field('argument');
    if (!field(member[1])) return dotted(node.text);
    // In Rust, `self::` is the module and `self.` is the value.
    const head = !object ? GLOBAL : member[0] === 'path' && object.text === 'self' ? 'mod' : inner(object);
    const name = inner(field(member[1]));
    return head === 'std' && /_ptr\b/.test(node.text) ? name : `${head}.${name}`;
  }
  if (CALLS.has(type)) return `${calleeOf(node, depth + 1)}.${RESULT}`;
  if (CREATIONS.has(type)) return inner(field('constructor') ?? field('type') ?? field('name'));
  if (CASTS.has(type)) return inner(field('type'));
  if (GENERICS.has(type)) {
    const name = inner(node.firstNamedChild);
    return HOLDERS.has(name) ? inner(node.lastNamedChild?.firstNamedChild) : name;
  }
  if (AS_FIRST_CHILD.has(type)) return inner(node.firstNamedChild);
  if (AS_LAST_CHILD.has(type)) return inner(node.lastNamedChild);
  if (type === 'conditional_access_expression')
    return `${inner(field('condition'))}.${inner(node.lastNamedChild?.lastNamedChild)}`;
  if (type === 'union_type' || type === 'binary_operator')
    return /^([\w.]+)\s*(\|\s*(null|undefined|None)\s*)+$/.exec(node.text)?.[1] ?? UNKNOWN;
  if (type === 'identifier') return node.text.slice(0, MOST_PLAIN_LENGTH);
  return LITERALS.test(type) ? BUILT_IN : UNKNOWN;
}

export function calleeOf(call: Node, depth = 0): NamePath {
  const callee = call.childForFieldName('function');
  if (callee) return pathOf(callee, depth);
  // Java and Ruby have no node for the callee.
  const object = call.childForFieldName('object') ?? call.childForFieldName('receiver');
  const name = (call.childForFieldName('name') ?? call.childForFieldName('method'))?.text ?? UNKNOWN;
  if (!object) return name;
  return name === 'new' ? pathOf(object, depth) : `${pathOf(object, depth)}.${name}`;
}

/** A declared type, or else that of the value. */
export function typeOf(type: Node | null | undefined, value?: Node | null): NamePath {
  if (!type || /^(var|auto)$/.test(type.text)) return pathOf(value);
  const path = pathOf(type);
  return /^(any|Any|unknown|object|dynamic)$/.test(path) ? UNKNOWN : path;
}
