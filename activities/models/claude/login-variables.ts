import { namesFromDotenv, type Variables } from '../../../project/variables';
import { ServiceError } from '../provider';

// The search for a cloud's credentials runs in no sandbox. So it gets only the variables that it needs, and none
// such as NODE_OPTIONS or LD_PRELOAD, which could make it run a file that an agent has written.

const FOR_LIBRARIES = [
  /^(AWS|GOOGLE|GCLOUD|GCE|CLOUDSDK)_|^ANTHROPIC_VERTEX_PROJECT_ID$/,
  // How Google's library tells that the machine has an account.
  /^(METADATA_SERVER_DETECTION|DETECT_GCP_RETRIES|CLOUD_RUN_JOB|K_SERVICE|K_CONFIGURATION|FUNCTION_NAME)$/,
  /^((HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE)$/i,
];
/** What a profile's own program needs to reach a keyring or a password manager. Only the shell's count. */
const FOR_PROGRAMS =
  /^(PATH|HOME|USER|LOGNAME|LANG|TZ|TMPDIR|DISPLAY|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|GNUPGHOME|(LC|XDG|OP|BW|VAULT|SAML2AWS)_\w+)$/;
const LEADS_TO_PROGRAM =
  /^(AWS_(CONFIG|SHARED_CREDENTIALS)_FILE|GOOGLE_EXTERNAL_ACCOUNT_ALLOW_EXECUTABLES|CLOUDSDK_PYTHON\w*)$/;

export function loginVariables(variables: Variables): Variables {
  const fromDotenv = namesFromDotenv(variables);
  // To leave it out could log in to another account.
  const unsafe = fromDotenv.find((name) => variables[name] && LEADS_TO_PROGRAM.test(name));
  if (unsafe)
    throw new ServiceError(
      'fatal',
      `${unsafe} can make a login run a program, so it is not taken from .env. Export it in your shell`,
    );
  const isNeeded = (name: string): boolean =>
    FOR_LIBRARIES.some((pattern) => pattern.test(name)) ||
    (FOR_PROGRAMS.test(name) && !fromDotenv.includes(name));
  return Object.fromEntries(Object.entries(variables).filter(([name]) => isNeeded(name)));
}
