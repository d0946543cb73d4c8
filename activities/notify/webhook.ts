import { post } from './post';
import type { Service } from './service';

export const webhook: Service = ({ webhook: url }, variables) =>
  url ? (notice) => post(variables, url, notice) : undefined;
