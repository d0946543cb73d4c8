import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isSeq, parseDocument } from 'yaml';
import { TenutoError } from '../errors';
import { saveFile } from '../save-file';
import { readTextFile } from '../text-files';

export function projectSettingsFile(project: string): string {
  return join(project, '.tenuto', 'config.yaml');
}

/** Changes the project's `config.yaml`, and keeps its comments and line endings. `shown` names it in messages. */
export function editSettings(project: string, shown: string, change: (document: Document) => void): void {
  const path = projectSettingsFile(project);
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

export function allowHost(project: string, host: string): void {
  editSettings(project, projectSettingsFile(project), (document) => {
    const hosts = document.getIn(['allow', 'hosts']);
    if (!isSeq(hosts)) document.setIn(['allow', 'hosts'], document.createNode([host]));
    else if (!hosts.items.map(String).includes(host)) hosts.add(host);
  });
}
