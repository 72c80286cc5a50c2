// Loaded into every Node process of a check. It acts only in a test runner.
const program = process.argv[1] || "";

if (process.env.NODE_TEST_CONTEXT && process.env.PACT_CANARY) require("./node-test.cjs").watchFile();
else if (process.env.PACT_REPORT && /[/]vitest([.]m?js)?$/.test(program)) require("./vitest.cjs").install();
else if (process.env.PACT_REPORT && /[/](jest(-cli)?|react-scripts|craco)([/.]|$)/.test(program)) require("./jest.cjs").install();
else if (process.env.PACT_REPORT) require("./libraries.cjs").install();
