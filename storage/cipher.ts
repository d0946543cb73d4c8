import { createCipheriv, createDecipheriv, createHash, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { StorageError } from './errors';

/** No JSON and no protobuf message starts with a zero byte. */
const MAGIC = Buffer.from('\0tenuto1');
const ALGORITHM = 'aes-256-gcm';
const ID_BYTES = 4;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

interface Key {
  id: Buffer;
  encrypting: Buffer;
  hashing: Buffer;
}

export interface Encrypted {
  nonce: Buffer;
  body: Buffer;
  tag: Buffer;
}

/** AES-256-GCM, behind every stored format. */
export function encryptWith(
  key: Buffer,
  content: Uint8Array,
  nonce: Buffer = randomBytes(NONCE_BYTES),
): Encrypted {
  const cipher = createCipheriv(ALGORITHM, key, nonce);
  const body = Buffer.concat([cipher.update(content), cipher.final()]);
  return { nonce, body, tag: cipher.getAuthTag() };
}

/** Absent if the key is another, or the data was altered. */
export function decryptWith(key: Buffer, { nonce, body, tag }: Encrypted): Buffer | undefined {
  try {
    const decipher = createDecipheriv(ALGORITHM, key, nonce, { authTagLength: TAG_BYTES }).setAuthTag(tag);
    return Buffer.concat([decipher.update(body), decipher.final()]);
  } catch {
    return undefined;
  }
}

/** Encrypts payloads and blobs under the first key. Earlier keys still decrypt, and what was never encrypted passes through. */
export class Cipher {
  private readonly keys: Key[];

  constructor(secrets: Buffer[]) {
    this.keys = secrets.map((secret) => {
      const derive = (use: string, bytes: number): Buffer =>
        Buffer.from(hkdfSync('sha256', secret, '', `tenuto ${use}`, bytes));
      return { id: derive('id', ID_BYTES), encrypting: derive('encrypt', 32), hashing: derive('hash', 32) };
    });
  }

  get isOn(): boolean {
    return this.keys.length > 0;
  }

  /** Keyed if there is a key, so that a blob's name does not confirm a guess at its content. */
  hash(content: Uint8Array): string {
    const [key] = this.keys;
    return (key ? createHmac('sha256', key.hashing) : createHash('sha256')).update(content).digest('hex');
  }

  /** With `repeatable`, the same content gives the same bytes, and so is stored once. */
  encrypt(content: Uint8Array, { repeatable = false } = {}): Uint8Array {
    const [key] = this.keys;
    if (!key) return content;
    const fixed = repeatable ? Buffer.from(this.hash(content), 'hex').subarray(0, NONCE_BYTES) : undefined;
    const { nonce, body, tag } = encryptWith(key.encrypting, content, fixed);
    return Buffer.concat([MAGIC, key.id, nonce, body, tag]);
  }

  decrypt(content: Uint8Array): Buffer {
    const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
    if (!bytes.subarray(0, MAGIC.length).equals(MAGIC)) return bytes;
    const nonceAt = MAGIC.length + ID_BYTES;
    const bodyAt = nonceAt + NONCE_BYTES;
    const key = this.keys.find(({ id }) => id.equals(bytes.subarray(MAGIC.length, nonceAt)));
    if (!key) {
      throw new StorageError(
        this.isOn
          ? 'a run is encrypted with a key that is not in TENUTO_ENCRYPTION_KEY'
          : 'a run is encrypted, and TENUTO_ENCRYPTION_KEY is not set',
      );
    }
    const plain = decryptWith(key.encrypting, {
      nonce: bytes.subarray(nonceAt, bodyAt),
      body: bytes.subarray(bodyAt, -TAG_BYTES),
      tag: bytes.subarray(-TAG_BYTES),
    });
    if (!plain) throw new StorageError('encrypted data is damaged, or was altered');
    return plain;
  }
}
