import type { Node } from 'web-tree-sitter';
import {
  children,
  type Collector,
  each,
  field,
  lineOf,
  noteCall,
  openScope,
  type Reader,
  unquoted,
} from './collector';
import { dotted, pathOf } from './name-path';

function noteRequire(method: string, node: Node, file: Collector): void {
  const source = field(node, 'arguments')?.lastNamedChild;
  if (source?.type !== 'string' || source.text.includes('#{')) return;
  file.import(unquoted(source), node, method === 'require_relative' ? { form: 'relative' } : {});
}

export const RUBY: Reader = {
  family: 'ruby',
  sharedNames: /^[A-Z]/,
  rules: {
    ...each('class module', (node, file) => {
      const name = field(node, 'name');
      const superclass = field(node, 'superclass');
      if (name) file.skip(name);
      const bases = superclass ? [pathOf(superclass)] : [];
      file.define(node, dotted(name?.text.replace(/^::/, '') ?? ''), 'class', { bases });
    }),
    ...each('method singleton_method', (node, file) => file.define(node, field(node, 'name'), 'function')),
    ...each('block do_block', openScope),
    ...each('method_parameters block_parameters lambda_parameters', (node, file) => {
      for (const parameter of children(node)) file.bind(field(parameter, 'name') ?? parameter);
    }),
    assignment(node, file) {
      const [left, right] = [field(node, 'left'), field(node, 'right')];
      if (left?.type === 'constant') file.define(node, left, 'variable', { type: pathOf(right) });
      else if (left?.type === 'instance_variable') file.bindName(left.text, pathOf(right), left, 'field');
      else if (left?.type === 'identifier') file.bind(left, pathOf(right));
      else if (left?.type === 'left_assignment_list') file.bindAll(left);
    },
    call(node, file) {
      const method = field(node, 'receiver') ? '' : (field(node, 'method')?.text ?? '');
      if (/^(require|require_relative|autoload|load)$/.test(method)) noteRequire(method, node, file);
      else if (/^(include|extend|prepend)$/.test(method))
        file.enclosing?.bases?.push(...children(field(node, 'arguments')).map((one) => pathOf(one)));
      else noteCall(node, file);
    },
    // A bare name is a call unless it is a variable, which is found out when it is looked up.
    identifier(node, file) {
      const { parent } = node;
      const isMethodName = parent?.type === 'call' && field(parent, 'method')?.id === node.id;
      if (!isMethodName && !file.skipped.has(node.startIndex)) file.call(node.text, lineOf(node));
    },
  },
};
