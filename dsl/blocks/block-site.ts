import type { WrittenOptions } from '../analysis/options';
import type { Site } from '../analysis/templates';
import type { GroupItem } from '../syntax/tree';

/** `name(options) => [ … ]`, where it stands. */
export interface BlockSite extends Site, WrittenOptions {
  item: GroupItem;
}
