import { modelId } from '../../project/models';

export function holdKey(runner: string, model = 'default'): string {
  return `${runner}/${modelId(model)}`;
}
