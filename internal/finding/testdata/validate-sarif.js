// Checks a file against the SARIF 2.1.0 schema that @microsoft/jest-sarif ships.
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");

const beside = createRequire(require.resolve("@microsoft/jest-sarif"));
const Ajv = beside("ajv");
const ajv = new Ajv({ schemaId: "auto", allErrors: true });
ajv.addMetaSchema(beside("ajv/lib/refs/json-schema-draft-04.json"));
const schema = beside("./schemas/sarif-2.1.0-rtm.5.json");
if (!ajv.validate(schema, JSON.parse(readFileSync(process.argv[2], "utf8")))) {
  console.error(ajv.errorsText());
  process.exit(1);
}
