import { defineConfig } from '@playwright/test';
import dashboard from '../ui/playwright.config';

export default defineConfig(dashboard, { timeout: 600_000, use: { actionTimeout: 90_000 } });
