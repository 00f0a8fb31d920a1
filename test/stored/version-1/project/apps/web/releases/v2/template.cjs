// A frozen release, made by "cdk8s-fleet release". Its digest is checked, so do not edit it.
// biome-ignore-all format: frozen
// biome-ignore-all lint: frozen
// biome-ignore-all assist: frozen
/* eslint-disable */
// @ts-nocheck
"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// apps/web/index.ts
var index_exports = {};
__export(index_exports, {
  default: () => index_default
});
module.exports = __toCommonJS(index_exports);
var import_node_fs = require("node:fs");
var import_cdk8s_fleet = require("cdk8s-fleet");
var import_zod = require("zod");
var index_default = (0, import_cdk8s_fleet.defineTemplate)({
  name: "web",
  values: import_zod.z.object({
    replicas: import_zod.z.int().default(1),
    weight: import_zod.z.number().default(1),
    token: import_zod.z.string().meta({ secret: true }).optional()
  }),
  render(scope, { values, file }) {
    new import_cdk8s_fleet.TemplatedDeployment(scope, "main", {
      image: "acme/web:2",
      replicas: values.replicas,
      env: { WEIGHT: String(values.weight), BANNER: (0, import_node_fs.readFileSync)(file("banner.txt"), "utf8") }
    });
  }
});
