import type { Variables } from '../../../project/variables';

/** What a program needs from outside its sandbox. */
export interface Needs {
  /** The first has its login and its conversations. */
  folders: [Folder, ...Folder[]];
  /** The files in that folder that hold tokens which it refreshes. */
  logins: string[];
  /** Where the user's own login is, if not in the first of those files. */
  loginStore?(setup: Setup): LoginStore | undefined;
  /** The `.env` files in which it would look for its login, most important first. */
  dotenvs?(setup: Setup): string[];
  /** The variables that it needs as it is set up, beside those of its usual login. They may be secret. */
  wanted?(setup: Setup): (string | RegExp)[];
  /** Variables that would lead it out of its private folders. */
  withheld?: string[];
  /** Telemetry and updates, and its vendor's hosts, for when another service is in use. */
  unwanted: string[];
  openings(setup: Setup): Openings;
}

/** A folder in which a program writes. In a run, it gets a private one instead. */
export interface Folder {
  /** From the user's home. */
  path: string;
  /** The variable that moves it. */
  variable: string;
  /** The variable names the folder above it. */
  namesParent?: boolean;
  /** The entries that are the user's settings, skills and the like. The private folder has these too. */
  settings?: RegExp;
}

/** Where the user's own login is kept. */
export interface LoginStore {
  read(): string | undefined;
  write(text: string): Promise<void>;
}

/** How the user has set a program up. */
export interface Setup {
  variables: Variables;
  home: string;
  /** The user's own checkout. An agent may have had a hand in what a worktree holds. */
  project: string;
  /** The user's own first folder, such as `~/.codex`. */
  folder: string;
  model?: string;
}

export interface Openings {
  /** The URLs of its model services, and of those that refresh its login. */
  services: string[];
  /** Hidden paths that are part of its login, such as a cloud's credentials. */
  readable?: string[];
  /** More files for its first folder, by name. */
  files?: Record<string, string>;
  variables?: Variables;
}

/** For `Folder.settings`. Notes and scripts at the top count too, since settings refer to them. */
export function entries(names: string): RegExp {
  const choices = names.trim().replaceAll('.', '\\.').replaceAll('*', '.*').split(/\s+/);
  return new RegExp(`^(${choices.join('|')}|.*\\.(md|sh|py|[cm]?js|ts))$`);
}
