/**
 * @journey JRN-0001
 * @llkb-version 2026-01-05T10:00:00.000Z
 * @llkb-entries 2
 */
import { test, expect } from '@playwright/test';

test('JRN-0001: Pay', async ({ page }) => {
  await test.step('Pay for the basket', async () => {
    await page.getByRole('button', { name: 'Pay' }).click();
    await page.waitForTimeout(500);
    await expect(page.locator('#total')).toHaveText(`12 €`);
  });
});
