import { InvalidArgumentError } from 'commander';

export function addParam(assignment: string, params: Record<string, string> = {}): Record<string, string> {
  const equals = assignment.indexOf('=');
  if (equals < 1) throw new InvalidArgumentError('Write it as NAME=value.');
  return { ...params, [assignment.slice(0, equals)]: assignment.slice(equals + 1) };
}

export function amount(text: string): number {
  const usd = Number(text.replace(/^\$/, ''));
  if (!Number.isFinite(usd) || usd <= 0)
    throw new InvalidArgumentError('It must be an amount above 0, such as 2.50.');
  return usd;
}

export function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number above 0.');
  return Number(text);
}

export function integer(text: string): number {
  if (!/^[+-]?\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}
