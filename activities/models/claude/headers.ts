import type { Variables } from '../../../project/variables';
import { keyIn, ServiceError } from '../provider';

const HEADER = /^([\w!#$%&'*+.^`|~-]+)\s*:\s*([\t\x20-\x7e]*)$/;

/** ANTHROPIC_CUSTOM_HEADERS has `Name: value` on each line. */
export function customHeaders({ ANTHROPIC_CUSTOM_HEADERS: text = '' }: Variables): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [index, line] of text.split('\n').entries()) {
    if (!line.trim()) continue;
    const [, name, value = ''] = HEADER.exec(line.trim()) ?? [];
    if (!name)
      throw new ServiceError('fatal', `line ${index + 1} of ANTHROPIC_CUSTOM_HEADERS is not \`Name: value\``);
    headers[name.toLowerCase()] = value;
  }
  return headers;
}

/** The SDKs add the custom headers of the worker's own variables, which may be meant for another service. */
export function withoutWorkersHeaders(): Record<string, undefined> {
  const lines = process.env.ANTHROPIC_CUSTOM_HEADERS?.split('\n') ?? [];
  return Object.fromEntries(lines.map((line) => [line.replace(/:.*/s, '').trim(), undefined]));
}

/** For a gateway that stands in front of a cloud. */
export function gatewayToken(variables: Variables): Record<string, string> {
  return variables.ANTHROPIC_AUTH_TOKEN
    ? { authorization: `Bearer ${keyIn(variables, 'ANTHROPIC_AUTH_TOKEN')}` }
    : {};
}
