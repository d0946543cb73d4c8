import { createHash, X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Variables } from '../../../project/variables';
import { digest } from '../../../storage/digest';
import { writeDurably } from '../../../storage/files';
import { Lock } from '../../../storage/lock';
import { certificatesIn, makeIdentity } from '../network/certificates';

/** Where systems keep the certificates that they trust. */
export const SYSTEM_AUTHORITIES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/cert.pem',
];
export const AUTHORITY_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'REQUESTS_CA_BUNDLE',
  'CURL_CA_BUNDLE',
  'GIT_SSL_CAINFO',
];
const TOOL_VARIABLES = ['npm_config_cafile', 'pnpm_config_cafile', 'PIP_CERT', 'CARGO_HTTP_CAINFO'];
/** The JVM's usual one. The store holds nothing secret. */
const STORE_PASSWORD = 'changeit';

export interface Trust {
  /** The file of the proxy's `Identity`. */
  identity: string;
  variables: Variables;
  javaOptions: string[];
}

/** Lets the proxy answer for `hosts` over HTTPS, and has a command trust it beside the user's `authorities`. */
export async function trustProxy(
  hosts: string[],
  authorities: string[],
  folders: { hidden: string; shown: string },
): Promise<Trust> {
  const name = `trust-${digest([...hosts, ...authorities].join('\n'), 12)}`;
  const identity = join(folders.hidden, `${name}.json`);
  // A resumed run keeps its scratch folder, and makes a new identity.
  const shown = join(folders.shown, `trust-${digest(identity, 12)}`);
  await Lock.during(join(folders.hidden, `${name}.lock`), async () => {
    if (existsSync(identity) && existsSync(`${shown}.pem`)) return;
    const { authority, ...own } = makeIdentity(hosts);
    const trusted = [authority, ...certificatesIn(authorities)];
    await writeDurably(`${shown}.jks`, javaKeyStore(trusted));
    await writeDurably(identity, JSON.stringify(own));
    await writeDurably(`${shown}.pem`, `${trusted.join('\n')}\n`);
  });
  return {
    identity,
    variables: Object.fromEntries(
      [...AUTHORITY_VARIABLES, ...TOOL_VARIABLES].map((variable) => [variable, `${shown}.pem`]),
    ),
    javaOptions: [
      `-Djavax.net.ssl.trustStore=${shown}.jks`,
      `-Djavax.net.ssl.trustStorePassword=${STORE_PASSWORD}`,
    ],
  };
}

/** In the JKS format, since the JVM reads no PEM. */
function javaKeyStore(certificates: string[]): Buffer {
  const number = (value: number, bytes: number): Buffer =>
    Buffer.from(value.toString(16).padStart(bytes * 2, '0'), 'hex');
  const sized = (content: Buffer, bytes: number): Buffer[] => [number(content.length, bytes), content];
  const [magic, version, trustedEntry] = [0xfeedfeed, 2, 2];
  const body = Buffer.concat([
    ...[magic, version, certificates.length].map((value) => number(value, 4)),
    ...certificates.flatMap((pem, index) => [
      number(trustedEntry, 4),
      ...sized(Buffer.from(String(index)), 2),
      number(Date.now(), 8),
      ...sized(Buffer.from('X.509'), 2),
      ...sized(new X509Certificate(pem).raw, 4),
    ]),
  ]);
  const seal = createHash('sha1')
    .update(Buffer.from(STORE_PASSWORD, 'utf16le').swap16())
    .update('Mighty Aphrodite');
  return Buffer.concat([body, seal.update(body).digest()]);
}
