import { Cipher } from '../../storage/cipher';
import { Vault } from '../../storage/vault';

// The release 2f11030 made these samples of this text, with this key.
const KEY = Buffer.alloc(32, 'made up');
const TEXT = 'zażółć';
const PAYLOAD = 'AHRlbnV0bzH8Y1fznVCEDp6GLo0rSbAwoMLz9jgtzqGKDDEDnMwG39ejwSKJwDSgDus=';
const BLOB = 'AHRlbnV0bzH8Y1fzoEnO3i5mFKVToB7qRvpUqh2vFd+1IRJOFhRa7eQMeENhTib2dQM=';
const BLOB_NAME = 'a049cede2e6614a553a01eead609d6cd8c829ec3a6e5934d8d21efaabbf7cb7e';
const TOKEN = '<<sealed:FMZELrc0ii4_QvMc.DJNCBeQJCdkqSg.gk7e0QolN6Zr-TlvRK_T-Q>>';

const cipher = new Cipher([KEY]);
const vault = new Vault('/no/such/key', [KEY]);

test('released payloads, blobs and sealed secrets open', () => {
  const opened = [PAYLOAD, BLOB].map((sample) => cipher.decrypt(Buffer.from(sample, 'base64')).toString());
  expect([...opened, vault.unseal(TOKEN)]).toEqual([TEXT, TEXT, TEXT]);
});

test('a blob has the name and the bytes that it had', () => {
  const content = Buffer.from(TEXT);
  expect(cipher.hash(content)).toBe(BLOB_NAME);
  expect(Buffer.from(cipher.encrypt(content, { repeatable: true })).toString('base64')).toBe(BLOB);
});

test('a sealed secret has the form and the length that it had', async () => {
  const formOf = (token: string) => token.replace(/(?<=:.*)[\w-]/g, 'x');
  const token = await vault.seal(TEXT);
  expect([formOf(token), vault.unseal(token)]).toEqual([formOf(TOKEN), TEXT]);
});
