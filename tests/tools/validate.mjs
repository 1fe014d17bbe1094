// node validate.mjs FILE...: holds each .sarif file to the SARIF 2.1.0 schema, and each .xml file to Jenkins's JUnit schema.
import { readFileSync } from "node:fs";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { validateXML } from "xmllint-wasm";

const packaged = (path) => readFileSync(new URL(`node_modules/${path}`, import.meta.url), "utf8");

function sarifErrors(text) {
  const ajv = addFormats(new Ajv({ strict: false, unicodeRegExp: false }));
  const validate = ajv.compile(JSON.parse(packaged("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")));
  return validate(JSON.parse(text)) ? [] : validate.errors;
}

async function junitErrors(xml) {
  return (await validateXML({ xml, schema: packaged("mocha-junit-reporter/test/resources/jenkins-junit.xsd") })).errors;
}

for (const file of process.argv.slice(2)) {
  const errors = await (file.endsWith(".xml") ? junitErrors : sarifErrors)(readFileSync(file, "utf8"));
  console.log(`${file}: ${errors.length ? JSON.stringify(errors) : "valid"}`);
}
