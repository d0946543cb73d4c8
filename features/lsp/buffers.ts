import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Location, Position, Range } from 'vscode-languageserver';
import type { Source, Span } from '../../dsl/source/source';
import { findProjectRoot, isProjectRoot } from '../../project/locations';
import type { UnsavedFiles } from '../../project/text-files';

/** A span, and the absolute path of its file. */
export interface Place {
  path: string;
  span: Span;
}

interface Folder {
  /** As the editor names it, which may be through a link. */
  named: string;
  real: string;
}

/** What the editor has open, and how its addresses and positions answer to the compiler's. */
export class Buffers {
  readonly texts: UnsavedFiles = new Map();
  private readonly uris = new Map<string, string>();
  private folders: Folder[] = [];

  setFolders(uris: string[]): void {
    const paths = uris.filter(isFileUri).map((uri) => resolve(fileURLToPath(uri)));
    this.folders = paths
      .map((named) => ({ named, real: realFolder(named) }))
      .sort((a, b) => b.real.length - a.real.length);
  }

  set(uri: string, text: string): void {
    const path = this.pathOf(uri);
    this.texts.set(path, text);
    this.uris.set(path, uri);
  }

  close(uri: string): void {
    const path = this.pathOf(uri);
    this.texts.delete(path);
    this.uris.delete(path);
  }

  /** A text that is no file yet, such as `untitled:1`, is taken to lie in the first folder. */
  pathOf(uri: string): string {
    if (!isFileUri(uri))
      return join(this.folders[0]?.real ?? process.cwd(), encodeURIComponent(uri).slice(-200));
    const path = fileURLToPath(uri);
    return join(realFolder(dirname(path)), basename(path));
  }

  uriOf(path: string): string {
    const folder = this.folders.find(({ real }) => isInside(path, real));
    const named = folder ? join(folder.named, relative(folder.real, path)) : path;
    return this.uris.get(path) ?? pathToFileURL(named).href;
  }

  /** Where a person would run `tenuto` for this file: in its project, or in the editor's folder within that. */
  cwdOf(path: string): string {
    let beside = dirname(path);
    while (!existsSync(beside)) beside = dirname(beside);
    const project = findProjectRoot(beside);
    const folder = this.folders.find(({ real }) => isInside(beside, real))?.real;
    return folder && (isInside(folder, project) || !isProjectRoot(project)) ? folder : project;
  }

  offsetOf(path: string, source: Source, { line, character }: Position): number {
    return source.offsetOf({ line: line + 1, column: character + 1 - this.markBefore(path, line) });
  }

  rangeOf({ path, span: { source, start, end } }: Place): Range {
    const positionOf = (offset: number): Position => {
      const { line, column } = source.positionOf(offset);
      return { line: line - 1, character: column - 1 + this.markBefore(path, line - 1) };
    };
    return { start: positionOf(start), end: positionOf(end) };
  }

  locationOf(place: Place): Location {
    return { uri: this.uriOf(place.path), range: this.rangeOf(place) };
  }

  /** The compiler drops a byte order mark. Most editors do too, but one that sends it also counts it. */
  private markBefore(path: string, line: number): number {
    return line === 0 && this.texts.get(path)?.startsWith('\ufeff') ? 1 : 0;
  }
}

export function isInside(path: string, folder: string): boolean {
  return join(path, sep).startsWith(join(folder, sep));
}

function isFileUri(uri: string): boolean {
  return uri.startsWith('file:');
}

/** Also of a folder that is yet to be made. */
function realFolder(path: string): string {
  return existsSync(path) ? realpathSync(path) : join(realFolder(dirname(path)), basename(path));
}
