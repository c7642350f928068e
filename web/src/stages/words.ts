// Parts what an agent said in a stage from what is there for the engine.

/** One that is quoted as code stays. */
const TAG = /(?<!`)<(\/?)document>(?!`)/g;

export function withoutTags(text: string): { text: string; opens: boolean } {
  return { text: text.replace(TAG, ''), opens: [...text.matchAll(TAG)].some(([, closes]) => !closes) };
}

/** Nothing while it is still being written, or if it is other JSON. */
export function readReport(json: string): { summary: string; count: number } | undefined {
  try {
    const { summary, findings } = JSON.parse(json) as Record<string, unknown>;
    if (!Array.isArray(findings)) return undefined;
    return { summary: typeof summary === 'string' ? summary : '', count: findings.length };
  } catch {
    return undefined;
  }
}
