export * from "../../../sdk/typescript/src/shell/index.js";
