import type { GitConfig } from './git-config';
import type { NetworkRules } from './network/hosts';
import type { Placeholder } from './placeholders';
import type { Rule } from './rules';

/** On Linux, shows a file or a folder in the place of another. */
export interface Mount {
  from: string;
  to: string;
  access: 'read' | 'write';
}

/** All that it takes to run one program in a sandbox. */
export interface Confinement {
  /** `bwrap` or `sandbox-exec`. */
  program: string;
  rules: Rule[];
  /** These win over the rules. */
  mounts?: Mount[];
  cwd: string;
  /** Shown in place of a hidden file. */
  emptyFile: string;
  argv: string[];
  network: NetworkRules;
  /** Absent if the command cannot write. */
  watched?: Watched;
  /** For a launcher that comes later than its sandbox: the mounts that it must keep up. */
  guards?: Rule[];
}

/** What the launcher looks after while a command runs. */
export interface Watched {
  /** What stands in for each control that goes missing. */
  placeholders: Placeholder[];
  /** Where the launcher lists those that it has made. */
  remadeFile: string;
  gitConfigs: GitConfig[];
}

/**
 * The launcher runs outside the sandbox, where `NODE_OPTIONS`, `BASH_ENV` or `LD_LIBRARY_PATH` could have it
 * load what an agent wrote. So a command's variables reach it under this prefix.
 */
export const INNER = 'TENUTO_INNER_';
