import type { Language } from './languages';

export type SymbolKind =
  | 'function'
  | 'method'
  | 'class'
  | 'interface'
  | 'type'
  | 'module'
  | 'impl'
  | 'macro'
  | 'variable'
  | 'declaration'
  | 'heading';

/** `assignment` is a definition only if it gives a name to a function. */
export type NodeKind = SymbolKind | 'assignment';

type Table = Partial<Record<NodeKind, string>>;

const JAVASCRIPT: Table = {
  function: 'function_declaration generator_function_declaration method_definition',
  class: 'class_declaration abstract_class_declaration',
  interface: 'interface_declaration',
  type: 'type_alias_declaration enum_declaration',
  module: 'internal_module',
  variable: 'variable_declarator',
  declaration: 'function_signature method_signature abstract_method_signature',
  assignment: 'assignment_expression pair public_field_definition field_definition',
};

const C: Table = {
  function: 'function_definition',
  class: 'class_specifier struct_specifier union_specifier',
  type: 'enum_specifier type_definition alias_declaration concept_definition',
  module: 'namespace_definition',
  macro: 'preproc_function_def',
  variable: 'preproc_def init_declarator',
  declaration: 'function_declarator',
};

/** The nodes of each grammar that define a name. */
const TABLES: Record<Language, Table> = {
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  javascript: JAVASCRIPT,
  python: { function: 'function_definition', class: 'class_definition', variable: 'assignment' },
  go: {
    function: 'function_declaration',
    method: 'method_declaration',
    type: 'type_spec type_alias',
    variable: 'const_spec var_spec',
    declaration: 'method_elem',
  },
  rust: {
    function: 'function_item',
    class: 'struct_item union_item',
    interface: 'trait_item',
    type: 'enum_item type_item',
    module: 'mod_item',
    impl: 'impl_item',
    macro: 'macro_definition',
    variable: 'const_item static_item',
    declaration: 'function_signature_item',
  },
  java: {
    function: 'method_declaration constructor_declaration',
    class: 'class_declaration record_declaration enum_declaration',
    interface: 'interface_declaration annotation_type_declaration',
    variable: 'variable_declarator',
  },
  c: C,
  cpp: C,
  'c-sharp': {
    function: 'method_declaration constructor_declaration local_function_statement',
    class: 'class_declaration struct_declaration record_declaration',
    interface: 'interface_declaration',
    type: 'enum_declaration delegate_declaration',
    module: 'namespace_declaration',
    variable: 'property_declaration variable_declarator',
  },
  ruby: { function: 'method singleton_method', class: 'class', module: 'module', variable: 'assignment' },
  php: {
    function: 'function_definition method_declaration',
    class: 'class_declaration trait_declaration enum_declaration',
    interface: 'interface_declaration',
  },
  bash: { function: 'function_definition' },
};

export function definingNodes(language: Language): Map<string, NodeKind> {
  return new Map(
    Object.entries(TABLES[language]).flatMap(([kind, types]) =>
      types.split(' ').map((type) => [type, kind as NodeKind]),
    ),
  );
}
