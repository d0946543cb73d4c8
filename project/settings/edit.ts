import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, isScalar, isSeq, parseDocument } from 'yaml';
import { TenutoError } from '../errors';
import { saveFile } from '../save-file';
import { readTextFile } from '../text-files';

export function projectSettingsFile(project: string): string {
  return join(project, '.tenuto', 'config.yaml');
}

/** Changes a `config.yaml`, and keeps its comments and line endings. `shown` names it in messages. */
export function editSettings(path: string, shown: string, change: (document: Document) => void): void {
  const before = existsSync(path) ? readTextFile(path, shown) : '';
  const document = parseDocument(before);
  change(document);
  const after = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  try {
    saveFile(path, before.includes('\r\n') ? after.replace(/\r?\n/g, '\r\n') : after);
  } catch (error) {
    throw new TenutoError(`${shown} cannot be written: ${(error as Error).message}`);
  }
}

/** Sets a value. A table is changed entry by entry, so that the comments in it stay. */
export function replaceIn(document: Document, path: string[], value: unknown): void {
  const table = document.getIn(path);
  if (!isMap(table) || typeof value !== 'object' || value === null) return document.setIn(path, value);
  const wanted = new Map(Object.entries(value).filter(([, entry]) => entry !== undefined));
  for (const name of table.items.map(({ key }) => String(key)))
    if (!wanted.has(name)) removeIn(document, path, name);
  for (const [name, entry] of wanted) replaceIn(document, [...path, name], entry);
}

/** Takes an entry out of a table. The comment above it stays, since it may be about something else. */
export function removeIn(document: Document, path: string[], name: string): void {
  const table = document.getIn(path);
  if (!isMap(table)) throw new TenutoError(`\`${path.join('.')}\` is not a plain table, so edit it by hand`);
  const index = table.items.findIndex(({ key }) => String(key) === name);
  if (index < 0) return;
  const [removed, next] = [table.items.splice(index, 1)[0]?.key, table.items[index]?.key];
  const above = isScalar(removed) && removed.commentBefore;
  if (!above) return;
  if (isScalar(next)) next.commentBefore = [above, next.commentBefore].filter(Boolean).join('\n');
  else table.comment = [above, table.comment].filter(Boolean).join('\n');
}

export function allowHost(project: string, host: string): void {
  const path = projectSettingsFile(project);
  editSettings(path, path, (document) => {
    const hosts = document.getIn(['allow', 'hosts']);
    if (!isSeq(hosts)) document.setIn(['allow', 'hosts'], document.createNode([host]));
    else if (!hosts.items.map(String).includes(host)) hosts.add(host);
  });
}
