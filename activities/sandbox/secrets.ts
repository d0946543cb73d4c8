import { basename, join } from 'node:path';
import type { Variables } from '../../project/variables';

/** `.env`, `.env.local`, `.envrc` and the like. */
const ENV_FILE = /^\.env(rc|\..*)?$/i;
/** These show which variables there are, and are meant to be read. */
export const ENV_SAMPLE_ENDINGS = ['example', 'sample', 'template', 'dist'];

const IN_HOME = `
  .ssh .gnupg .password-store .netrc .git-credentials .git-credential-cache .cache/git .pgpass .my.cnf
  .aws .azure .oci .kube .docker .vault-token .terraformrc .terraform.d/credentials.tfrc.json .pulumi/credentials.json
  .npmrc .yarnrc.yml .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml
  .m2/settings.xml .gradle/gradle.properties .composer/auth.json .cache/huggingface/token
  .tenuto .anthropic .claude .claude.json .codex .gemini .qwen .local/share/keyrings
  .local/share/opencode .local/state/opencode .cache/claude-cli-nodejs Library/Caches/claude-cli-nodejs
  .bash_history .zsh_history .local/share/fish .mozilla
  Library/Keychains Library/Cookies Library/Safari
`;
const IN_CONFIG = `
  gh hub glab-cli git/credentials github-copilot gcloud doctl op rclone sops containers/auth.json
  anthropic opencode temporalio google-chrome chromium BraveSoftware
`;
const IN_APPLICATION_SUPPORT = 'temporalio Google/Chrome Firefox BraveSoftware';
const ELSEWHERE = '/run/secrets /var/run/secrets /var/run/docker.sock /etc/shadow /etc/ssl/private';

/** Variables that move one of those somewhere else. */
const POINTERS = `
  GNUPGHOME KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR CLOUDSDK_CONFIG AZURE_CONFIG_DIR NETRC NPM_CONFIG_USERCONFIG
  AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE
  AWS_LOGIN_CACHE_DIRECTORY GOOGLE_APPLICATION_CREDENTIALS
  ANTHROPIC_CONFIG_DIR TEMPORAL_CONFIG_FILE TEMPORAL_TLS_CLIENT_KEY_PATH
  CLAUDE_CONFIG_DIR CLAUDE_SECURESTORAGE_CONFIG_DIR CODEX_HOME CODEX_SQLITE_HOME QWEN_HOME QWEN_RUNTIME_DIR OPENCODE_DB
`;
/** Variables that move the folder above one. */
const PARENTS = {
  XDG_CONFIG_HOME: IN_CONFIG,
  XDG_DATA_HOME: 'opencode keyrings',
  XDG_STATE_HOME: 'opencode',
  GEMINI_CLI_HOME: '.gemini',
};

export function isEnvFile(path: string): boolean {
  const name = basename(path);
  return ENV_FILE.test(name) && !ENV_SAMPLE_ENDINGS.some((ending) => name.endsWith(`.${ending}`));
}

/** Where credentials are usually kept. */
export function credentialPaths(home: string, variables: Variables): string[] {
  const under = (folder: string, names: string): string[] => words(names).map((name) => join(folder, name));
  return [
    ...under(home, IN_HOME),
    ...under(join(home, '.config'), IN_CONFIG),
    ...Object.entries(PARENTS).flatMap(([name, names]) => under(variables[name] ?? '', names)),
    ...under(join(home, 'Library', 'Application Support'), IN_APPLICATION_SUPPORT),
    ...words(ELSEWHERE),
    ...words(POINTERS).flatMap((name) => variables[name]?.split(':') ?? []),
  ].filter((path) => path.startsWith('/') && !path.startsWith('/dev/'));
}

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}
