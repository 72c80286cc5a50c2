// Runs inside each of Jest's test files, after the project's own setup.
if (typeof afterAll === "function") {
  const { canary } = jest.requireActual("./report.cjs");
  afterAll(canary(() => ({ test: globalThis.test, it: globalThis.it, expect: globalThis.expect })));
}
