// A vector is stored with a length of 1, in one byte for each dimension.

/** No dimension of a sentence's vector comes near half of its length. */
const SCALE = 254;

export function unitOf(values: ArrayLike<number>): Float32Array {
  const vector = Float32Array.from(values);
  const length = Math.hypot(...vector) || 1;
  return vector.map((value) => value / length);
}

export function quantized(values: ArrayLike<number>): Int8Array {
  return Int8Array.from(unitOf(values), (value) => Math.max(-127, Math.min(127, Math.round(value * SCALE))));
}

export function meanOf(vectors: Int8Array[]): Int8Array {
  const sum = new Float32Array(vectors[0]?.length ?? 0);
  for (const vector of vectors) vector.forEach((value, at) => (sum[at] = (sum[at] ?? 0) + value));
  return quantized(sum);
}

/** The cosine between `query` and the vector with this index, among those that lie in a row in `stored`. */
export function similarity(query: Float32Array, stored: Int8Array, index = 0): number {
  const start = index * query.length;
  let sum = 0;
  for (let at = 0; at < query.length; at++) sum += (query[at] as number) * (stored[start + at] as number);
  return sum / SCALE;
}

export function fromBlob({ buffer, byteOffset, length }: Buffer): Int8Array {
  return new Int8Array(buffer, byteOffset, length);
}

export function toBlob(vectors: Int8Array[]): Buffer {
  return Buffer.concat(
    vectors.map(({ buffer, byteOffset, length }) => Buffer.from(buffer, byteOffset, length)),
  );
}
