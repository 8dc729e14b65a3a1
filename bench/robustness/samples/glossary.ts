// Generated
export const llkbGlossary = new Map<string, IRPrimitive>([
  ['pay for the basket', { type: "click", locator: { strategy: 'testid', value: 'pay' } }],
]);
export const llkbGlossaryMeta = { exportedAt: '2026-01-05T10:00:00.000Z', entryCount: 1 };
