import { parse } from 'smol-toml';
import type { z } from 'zod';
import { basic } from './registry';

/** The `key = value` lines of an INI or properties file, whatever their section. An indented line goes on with a value. */
export function assignmentsIn(text: string): [key: string, value: string][] {
  const lines = text.replace(/^\s*[#;].*$/gm, '').replace(/\r?\n[ \t]+(?=https?:)/g, ' ');
  return [...lines.matchAll(/^[ \t]*([^\s=[]+)[ \t]*(?:=|:(?=\s))[ \t]*(.*?)\s*$/gm)].map(
    ([, key = '', value = '']) => [key, value.replace(/^(["'])(.*)\1$/, '$2')],
  );
}

/** Nothing for a file that is not valid, which its package manager will report. */
export function tomlIn<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return text ? schema.parse(parse(text)) : undefined;
  } catch {
    return undefined;
  }
}

/** The contents of each XML element of this name. */
export function elementsIn(xml: string, name: string): string[] {
  const elements = xml.replace(/<!--.*?-->/gs, '').matchAll(new RegExp(`<${name}>(.*?)</${name}>`, 'gs'));
  return [...elements].map(([, contents = '']) => contents.trim());
}

const ENTITIES: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** The text of the first such element. */
export function xmlText(xml: string, name: string): string {
  const [text = ''] = elementsIn(xml, name);
  return (
    /^<!\[CDATA\[(.*)\]\]>$/s.exec(text)?.[1] ??
    text.replace(/&(\w+);/g, (all, entity: string) => ENTITIES[entity] ?? all)
  );
}

/** The `Authorization` header that a `.netrc` gives for a URL's host. */
export function netrcLogin(netrc: string, url: string): string | undefined {
  const host = URL.canParse(url) ? new URL(url).hostname : undefined;
  const entry = netrc
    .split(/(?:^|\s)(?:machine|default)\s+/)
    .find((one) => one.split(/\s/, 1)[0]?.toLowerCase() === host);
  const field = (name: string): string =>
    new RegExp(`\\s${name}\\s+(?:"([^"]*)"|(\\S+))`)
      .exec(entry ?? '')
      ?.slice(1)
      .join('') ?? '';
  return field('password') ? basic(field('login'), field('password')) : undefined;
}
