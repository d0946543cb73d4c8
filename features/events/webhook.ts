import type { Value } from '../../dsl/compiled-flow';
import { parseJson } from '../../interpreter/values';
import { UsageError } from '../../project/errors';
import { digest } from '../../storage/digest';
import { hasBodySignature, hasStandardSignature } from './signatures';
import type { Delivery, Source } from './source';

const MOST_DEPTH = 50;

export const webhook: Source<{ source: 'webhook' }> = {
  receiving: {
    isSigned: (delivery, secret) =>
      (idIn(delivery) === undefined ? hasBodySignature : hasStandardSignature)(delivery, secret),
    eventsIn(_site, delivery) {
      const given = idIn(delivery);
      // An id that the signature does not cover could be changed, to play a delivery again.
      const id = given ?? digest(delivery.body);
      return Promise.resolve([{ id, data: { id, body: bodyOf(delivery) } }]);
    },
  },
};

function idIn({ headers }: Delivery): string | undefined {
  return headers['webhook-id']?.toString();
}

function bodyOf({ headers, body }: Delivery): Value {
  const text = textOf(body);
  const data = parseJson(text);
  if (data === undefined && text !== '' && /\bjson\b/i.test(headers['content-type'] ?? ''))
    throw new UsageError('the body is not valid JSON');
  if (data !== undefined && isDeeperThan(MOST_DEPTH, data))
    throw new UsageError(`the body has more than ${MOST_DEPTH} levels`);
  return data === undefined ? text : data;
}

function textOf(body: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(body);
  } catch {
    throw new UsageError('the body is not UTF-8 text');
  }
}

function isDeeperThan(levels: number, value: Value): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}
