import { generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { rootCertificates } from 'node:tls';

const DAY_MS = 24 * 60 * 60_000;
const VALID_DAYS = 365;
const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The DER tags and object identifiers of RFC 5280 that a certificate here is made of. */
const TAG = {
  boolean: 1,
  integer: 2,
  bits: 3,
  octets: 4,
  id: 6,
  text: 12,
  time: 23,
  sequence: 0x30,
  set: 0x31,
  keyId: 0x80,
  dns: 0x82,
  ip: 0x87,
  version: 0xa0,
  extensions: 0xa3,
};
const ID = {
  ecdsaWithSha256: '2a8648ce3d040302',
  commonName: '550403',
  subjectKey: '551d0e',
  keyUsage: '551d0f',
  altNames: '551d11',
  constraints: '551d13',
  authorityKey: '551d23',
  purposes: '551d25',
  server: '2b06010505070301',
};

/** What a TLS server needs, in PEM. */
export interface Identity {
  key: string;
  cert: string;
}

/** Node's own, and those in these files. */
export function certificatesIn(files: string[]): string[] {
  const all = [
    ...rootCertificates,
    ...[...new Set(files)].flatMap((path) => readFileSync(path, 'utf8').match(PEM) ?? []),
  ];
  return [...new Map(all.map((pem) => [pem.replace(/\s/g, ''), pem])).values()];
}

/** The authority's key is thrown away, so whoever trusts it trusts this one certificate and no other. */
export function makeIdentity(hosts: string[]): Identity & { authority: string } {
  const newKeys = (): { publicKey: KeyObject; privateKey: KeyObject } =>
    generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const [authority, server] = [newKeys(), newKeys()];
  const keyId = randomBytes(20);
  const algorithm = sequence(id('ecdsaWithSha256'));
  const issuer = named('Tenuto sandbox authority');
  const issue = (subject: Buffer, key: KeyObject, extensions: Buffer[]): string => {
    const body = sequence(
      der('version', der('integer', Buffer.of(2))),
      der('integer', Buffer.of(1), randomBytes(15)),
      algorithm,
      issuer,
      sequence(daysFromNow(-1), daysFromNow(VALID_DAYS)),
      subject,
      key.export({ type: 'spki', format: 'der' }),
      der('extensions', sequence(...extensions)),
    );
    const signature = der('bits', Buffer.of(0), sign('sha256', body, authority.privateKey));
    return new X509Certificate(sequence(body, algorithm, signature)).toString();
  };
  const yes = der('boolean', Buffer.of(0xff));
  const signsCertificates = der('bits', Buffer.of(2, 0b100));
  const names = hosts.map((host) =>
    isIPv4(host) ? der('ip', Buffer.from(host.split('.').map(Number))) : der('dns', Buffer.from(host)),
  );
  return {
    authority: issue(issuer, authority.publicKey, [
      sequence(id('constraints'), yes, der('octets', sequence(yes))),
      sequence(id('keyUsage'), yes, der('octets', signsCertificates)),
      sequence(id('subjectKey'), der('octets', der('octets', keyId))),
    ]),
    cert: issue(named('Tenuto sandbox'), server.publicKey, [
      sequence(id('altNames'), der('octets', sequence(...names))),
      sequence(id('purposes'), der('octets', sequence(id('server')))),
      sequence(id('authorityKey'), der('octets', sequence(der('keyId', keyId)))),
    ]),
    key: server.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}

function der(tag: keyof typeof TAG, ...parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const { length } = content;
  const size =
    length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(TAG[tag], ...size), content]);
}

function sequence(...parts: Buffer[]): Buffer {
  return der('sequence', ...parts);
}

function id(name: keyof typeof ID): Buffer {
  return der('id', Buffer.from(ID[name], 'hex'));
}

function named(name: string): Buffer {
  return sequence(der('set', sequence(id('commonName'), der('text', Buffer.from(name)))));
}

function daysFromNow(days: number): Buffer {
  const digits = new Date(Date.now() + days * DAY_MS).toISOString().replace(/\D/g, '');
  return der('time', Buffer.from(`${digits.slice(2, 14)}Z`));
}
