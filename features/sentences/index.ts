import { join } from 'node:path';
import type { Presentation } from '../../protocol/schemas';
import { DIST } from '../../storage/package';

// `tenuto do` and `tenuto create` are flows. They are started by path, so no flow of a project can take their place.

const FLOWS = join(DIST, 'features', 'sentences', 'flows');

interface CommandFlow {
  path: string;
  presentation: Presentation;
}

export const DO_FLOW: CommandFlow = {
  path: join(FLOWS, 'do.flow'),
  presentation: { quiet: true, transient: true },
};

export const CREATE_FLOW: CommandFlow = {
  path: join(FLOWS, 'create.flow'),
  presentation: { quiet: true },
};
