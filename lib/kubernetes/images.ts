/** The images in objects, at any depth, since a custom resource has them where its operator wants them. */
export function imagesIn(value: unknown): string[] {
  const found = new Set<string>();
  function visit(parent: unknown): void {
    if (typeof parent !== 'object' || parent === null) return;
    for (const [key, child] of Object.entries(parent)) {
      if (typeof child === 'string' && (key === 'image' || key === 'imageName')) found.add(child);
      else visit(child);
    }
  }
  visit(value);
  return [...found];
}
