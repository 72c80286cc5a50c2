// Runs inside each of Vitest's test files, after the project's own setup. It cannot import Vitest from here.
import { createRequire } from "node:module";

const { canary } = createRequire(import.meta.url)("./report.cjs");
const vitest = globalThis.__vitest_index__;
vitest?.afterAll(canary(() => ({ expect: vitest.expect, test: globalThis.test, it: globalThis.it, global: globalThis.expect })));
