import type { Argument, Node, Reference, Template } from './compiled-flow';

export function showReference(reference: Reference): string {
  if ('param' in reference) return `{{${reference.param}}}`;
  const path = reference.path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${part}`));
  return `{${reference.variable}${path.join('')}}`;
}

/** A template with its references written as in a flow. */
export function showTemplate(template: Template): string {
  return template.map((part) => (typeof part === 'string' ? part : showReference(part))).join('');
}

export function showArgument(argument: Argument): string {
  if ('literal' in argument) return String(argument.literal);
  if ('text' in argument) return showTemplate(argument.text);
  if ('list' in argument) return `[${argument.list.map(showArgument).join(', ')}]`;
  const fields = Object.entries(argument.fields).map(([name, value]) => `${name}: ${showArgument(value)}`);
  return `{${fields.join(', ')}}`;
}

/** A step's prompt, command, message, check or event. Empty for a node that has none. */
export function showText(node: Node): string {
  if (node.kind === 'wait-for') return node.event;
  if ('prompt' in node) return showTemplate(node.prompt);
  if ('command' in node) return showTemplate(node.command);
  if ('check' in node) return showTemplate(node.check);
  return 'message' in node ? showTemplate(node.message) : '';
}
