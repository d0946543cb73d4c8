import { post } from './post';
import type { Service } from './service';

export const webhook: Service = ({ webhook: url }) => (url ? (notice) => post(url, notice) : undefined);
