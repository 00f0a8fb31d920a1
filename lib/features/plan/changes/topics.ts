import { valueAt } from '../../../core/data';
import { imagesIn } from '../../../kubernetes/images';
import type { PlanChange, PlanTopics } from '../model';

/** A container that comes or goes. */
const CONTAINER = /[cC]ontainers\[[^\]]*\]$/;
/** The usual spellings, in pods and in custom resources: `image`, `imageName`, `sidecarImage`, `image.tag`. */
const IMAGE = /(?:\.image|[a-z]Image)(?:Name|Tag|\.(?:name|registry|repository|tag|digest|reference))?$/;
/** Maps whose keys are anyone's choice. */
const FREE_KEYS = /^(?:data|stringData|binaryData)\b|\.(?:labels|annotations|matchLabels|selector)\b/;

export function isContainer({ path, action }: PlanChange): boolean {
  return action !== 'reordered' && CONTAINER.test(path);
}

/** The images of a new object or a new container. */
export function imagesOf({ path, after }: PlanChange): string[] {
  return imagesIn(path === '' ? valueAt(after, ['spec']) : after);
}

export function topicOf(change: PlanChange): keyof PlanTopics {
  const { object, path, action } = change;
  if (object === '') return 'others';
  if (path === '' && action === 'removed') return 'removals';
  if (path === '') return imagesOf(change).length > 0 ? 'images' : 'others';
  return isContainer(change) || (IMAGE.test(path) && !FREE_KEYS.test(path)) ? 'images' : 'others';
}
