import { readFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { unescape } from 'node:querystring';
import type { Variables } from '../../../project/variables';
import { entryAt, isWithin, realPath } from '../paths';
import { basic, type Ecosystem, isWebAddress, type Login, type Registry } from './registry';

/** Stands for a token, where a package manager insists on having one. */
export const PLACEHOLDER = 'added-outside-the-sandbox';

export interface Whereabouts {
  home: string;
  /** The starter's own variables. An agent can write a `.env`, so that may give a token but never an address. */
  shell: Variables;
  secrets: Variables;
  /** The folders whose settings are the project's. */
  roots: string[];
  /** Where agents can write. */
  untrusted: string[];
}

/** A settings file as a sandbox shows it. */
export interface Redacted {
  path: string;
  text: string;
  hasSecrets: boolean;
}

/** Gathers what the package managers' settings say. */
export class PackageSettings {
  readonly registries: Registry[] = [];
  readonly logins: Login[] = [];
  readonly files: Redacted[] = [];
  /** Take the place of variables that hold a token. */
  readonly variables: Variables = {};
  readonly authorities: string[] = [];
  readonly toAsk: string[] = [];

  constructor(readonly where: Whereabouts) {}

  get configHome(): string {
    return this.where.shell.XDG_CONFIG_HOME || join(this.where.home, '.config');
  }

  /** The text of one of the user's files. It is empty if an agent could have written it. */
  userFile(path: string | undefined, redact: (text: string) => string = withoutLogins): string {
    const text = path && isAbsolute(path) ? this.file(path, redact) : '';
    return path && text && this.isTrusted(path) ? text : '';
  }

  /** The texts of the project's files of this name. A link could show an agent a file that is hidden from it. */
  projectFiles(name: string, redact: (text: string) => string = withoutLogins): string[] {
    return this.where.roots
      .map((root) => join(root, name))
      .filter((path) => entryAt(path)?.isFile())
      .map((path) => this.file(path, redact));
  }

  /** A variable that may hold URLs with logins. */
  variable(name: string): string {
    const value = this.where.shell[name] ?? '';
    if (value !== withoutLogins(value)) this.variables[name] = withoutLogins(value);
    return value;
  }

  /** A variable that holds a token. */
  secret(name: string): string {
    const value = this.where.secrets[name] ?? '';
    if (value) this.variables[name] = PLACEHOLDER;
    return value;
  }

  /** `address` may hold a login, which wins over `authorization`. */
  addRegistry(ecosystem: Ecosystem, address: string, authorization?: string): void {
    if (!isWebAddress(address)) return;
    this.registries.push({ ecosystem, url: withoutLogins(address) });
    this.addLogin(address, authorization);
  }

  addLogin(address: string, fallback?: string): void {
    if (!isWebAddress(address)) return;
    const { username, password, origin, pathname } = new URL(address);
    const authorization = username || password ? basic(unescape(username), unescape(password)) : fallback;
    // A Python index keeps its files beside its pages.
    if (authorization)
      this.logins.push({ url: origin + pathname.replace(/\/\+?simple\/?$/, '/'), authorization });
  }

  addAuthority(path: string | undefined): void {
    if (path && isAbsolute(path) && entryAt(realPath(path))?.isFile() && this.isTrusted(path))
      this.authorities.push(path);
  }

  isTrusted(path: string): boolean {
    return isOutside(this.where.untrusted, path);
  }

  private file(path: string, redact: (text: string) => string): string {
    const original = textAt(path);
    if (!original) return '';
    const text = redact(original);
    this.files.push({ path: realPath(path), text, hasSecrets: text !== original });
    return original;
  }
}

export function isOutside(folders: string[], path: string): boolean {
  const names = [path, realPath(path)];
  return !folders.some((folder) => names.some((name) => isWithin(name, folder)));
}

/** A login that is only the name of a variable stays. */
export function withoutLogins(text: string): string {
  return text.replace(/(?<=https?:\/\/)(?![^\s/"']*\$\{\w+\}@)[^\s/"']*@/gi, '');
}

/** Empty for what is no file, or cannot be read. */
export function textAt(path: string): string {
  try {
    return entryAt(path) && entryAt(realPath(path))?.isFile() ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}
