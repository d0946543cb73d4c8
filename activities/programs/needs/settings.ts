import { readFileSync } from 'node:fs';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { entryAt, realPath } from '../../sandbox/paths';

export type Table = Record<string, unknown>;

/** A program's own JSON or TOML file. One that is missing or broken is empty: it is for the program to complain. */
export function readTable(path: string): Table {
  if (!entryAt(realPath(path))?.isFile()) return {};
  try {
    const text = readFileSync(path, 'utf8');
    return tableAt(path.endsWith('.toml') ? parseToml(text) : parseJsonc(text));
  } catch {
    return {};
  }
}

export function tableAt(data: unknown, ...keys: string[]): Table {
  const table = typeof data === 'object' && data !== null ? (data as Table) : {};
  const [key, ...rest] = keys;
  return key === undefined ? table : tableAt(table[key], ...rest);
}

/** The texts at any depth whose key matches. */
export function textsUnder(data: unknown, key: RegExp): string[] {
  return Object.entries(tableAt(data)).flatMap(([name, value]) => {
    if (typeof value !== 'string') return textsUnder(value, key);
    return value && key.test(name) ? value : [];
  });
}
