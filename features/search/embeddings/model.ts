import { existsSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import type * as Onnx from 'onnxruntime-common';
import { TenutoError } from '../../../project/errors';
import { digest } from '../../../storage/digest';

const MAX_TOKENS = 128;
const WEIGHTS = ['onnx/model_quantized.onnx', 'onnx/model.onnx', 'model_quantized.onnx', 'model.onnx'];

export interface Embedder {
  /** Vectors can be compared only if this is the same. */
  id: string;
  /** Texts with like meanings get vectors that point the same way. */
  embed(text: string): Promise<ArrayLike<number>>;
}

const loaded = new Map<string, Promise<Embedder>>();

/** Throws if the folder holds no model. */
export function modelIdOf(folder: string): string {
  const file = weightsIn(folder);
  const { size, mtimeMs } = statSync(file);
  return digest(`${file} ${size} ${mtimeMs}`, 16);
}

/** A sentence-transformers model in ONNX form. `runtime` is the path of onnxruntime-node. */
export function loadModel(folder: string, runtime: string): Promise<Embedder> {
  const id = modelIdOf(folder);
  const model = loaded.get(id) ?? load(id, folder, runtime);
  loaded.set(id, model);
  model.catch(() => loaded.delete(id));
  return model;
}

function weightsIn(folder: string): string {
  const file = WEIGHTS.map((name) => join(folder, name)).find(existsSync);
  if (file && existsSync(join(folder, 'tokenizer.json'))) return file;
  throw new TenutoError(`${folder} must hold tokenizer.json and onnx/model.onnx`);
}

async function load(id: string, folder: string, runtime: string): Promise<Embedder> {
  const { InferenceSession, Tensor } = createRequire(__filename)(runtime) as typeof Onnx;
  const session = await InferenceSession.create(weightsIn(folder), {
    intraOpNumThreads: Math.min(4, Math.ceil(availableParallelism() / 2)),
    logSeverityLevel: 4,
    extra: { session: { intra_op: { allow_spinning: '0' } } },
  });
  const tokenizer = new Tokenizer(
    JSON.parse(readFileSync(join(folder, 'tokenizer.json'), 'utf8')) as object,
    {},
  );
  const tensorOf = (values: number[]): Onnx.Tensor => new Tensor('int64', values, [1, values.length]);
  return {
    id,
    // One text at a time: a quantized model gives other numbers for a text in a batch.
    async embed(text) {
      const { ids } = tokenizer.encode(text);
      // The last token marks the end, and stays.
      ids.splice(MAX_TOKENS - 1, ids.length - MAX_TOKENS);
      const inputs = session.inputNames.map((name): [string, Onnx.Tensor] => [
        name,
        tensorOf(name === 'input_ids' ? ids : ids.map(() => Number(name === 'attention_mask'))),
      ]);
      const [output] = Object.values(await session.run(Object.fromEntries(inputs)));
      return sumOfRows(output?.data as Float32Array, output?.dims.at(-1) ?? 0);
    },
  };
}

function sumOfRows(values: Float32Array, width: number): Float32Array {
  const sum = new Float32Array(width);
  for (let at = 0; at < values.length; at++) sum[at % width] = (sum[at % width] ?? 0) + (values[at] ?? 0);
  return sum;
}
