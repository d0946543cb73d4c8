import type { Argument, Node, Reference, Template } from './compiled-flow';

export function showReference(reference: Reference): string {
  if ('param' in reference) return `{{${reference.param}}}`;
  const path = reference.path.map((part) => (typeof part === 'number' ? `[${part}]` : `.${part}`));
  return `{${reference.variable}${path.join('')}}`;
}

/** What stands in place of a reference. By default, it is written as in a flow. */
type ShowReference = (reference: Reference) => string;

export function showTemplate(template: Template, show: ShowReference = showReference): string {
  return template.map((part) => (typeof part === 'string' ? part : show(part))).join('');
}

export function showArgument(argument: Argument, show?: ShowReference): string {
  if ('literal' in argument) return String(argument.literal);
  if ('text' in argument) return showTemplate(argument.text, show);
  if ('list' in argument) return `[${argument.list.map((item) => showArgument(item, show)).join(', ')}]`;
  const fields = Object.entries(argument.fields).map(
    ([name, value]) => `${name}: ${showArgument(value, show)}`,
  );
  return `{${fields.join(', ')}}`;
}

/** A step's prompt, command, message, check or event. Empty for a node that has none. */
export function showText(node: Node, show?: ShowReference): string {
  if (node.kind === 'wait-for') return node.event;
  if ('prompt' in node) return showTemplate(node.prompt, show);
  if ('command' in node) return showTemplate(node.command, show);
  if ('check' in node) return showTemplate(node.check, show);
  return 'message' in node ? showTemplate(node.message, show) : '';
}

/** The same, or else its value, its arguments or the variable that says how long it waits. */
export function showDetail(node: Node, show?: ShowReference): string {
  if (node.kind === 'value') return showArgument(node.value, show);
  if ('ms' in node && typeof node.ms !== 'number') return `${showArgument(node.ms, show)} seconds`;
  if (!('arguments' in node)) return showText(node, show);
  return Object.entries(node.arguments)
    .map(([name, value]) => `${name}=${showArgument(value, show)}`)
    .join(', ');
}
